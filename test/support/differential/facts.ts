// What the oracle's rules are given about one case.
import type { Summary } from '../../../src/run/summary/types.js';
import type { Timeline } from './journal.js';
import type { Reference } from './plain.js';
import type { Scenario } from './scenario.js';
import { Stages, withoutKeys } from './stages.js';
import { objectsIn } from './state.js';
import type { Step } from './steps.js';

/** One run of azstage: what the journal says of it, and what it says of itself. */
export interface Run extends Timeline {
  summary: Summary;
  /** The addresses that a plan showed as deleted or replaced when azstage asked again, and got a yes. */
  approvedLater: string[];
}

export class Facts {
  readonly stages: Stages;
  /** Of all runs. */
  readonly steps: Step[];
  readonly #dependencies = new Set<string>();

  constructor(
    readonly scenario: Scenario,
    readonly dayOne: string,
    readonly plain: Reference,
    readonly runs: Run[],
  ) {
    this.stages = new Stages(scenario);
    this.steps = runs.flatMap(({ steps }) => steps);
    // An object is known by its id: Terraform may move it to `[0]` before one run deletes it, and not in the other.
    for (const step of this.steps.filter(({ deletes }) => deletes)) {
      step.name = plain.steps.find(({ deletes }) => deletes === step.deletes)?.name ?? step.name;
    }
    for (const { address, instance } of [dayOne, plain.state].flatMap(objectsIn)) {
      const block = withoutKeys(address).replace(/ .*/, '');
      for (const other of instance.dependencies ?? []) this.#dependencies.add(`${block} ${other}`);
    }
  }

  /** Reads `terraform graph`, for the dependencies of a block that has no instance to remember them. */
  addGraph(dot: string): void {
    const blockOf = (node: string) => node.replace(/^\[root\] | \(expand\)$/g, '');
    const edges = [...dot.matchAll(/"(.*)" -> "(.*)"/g)].map(([, from, to]) => [from, to].map(blockOf));
    for (const [user] of edges) {
      const reached = new Set([user]);
      for (const each of reached) for (const [from, to] of edges) if (from === each) reached.add(to);
      for (const used of reached) if (used !== user) this.#dependencies.add(`${user} ${used}`);
    }
  }

  /** Directly or not, on either day. Terraform's dependencies are between blocks. */
  dependsOn = (user: string, used: string) =>
    this.#dependencies.has(`${withoutKeys(user)} ${withoutKeys(used)}`);

  /** The address that one plan gives this step's object. */
  plannedAt = ({ name, address }: Step) =>
    this.plain.steps.find((it) => it.name === name)?.address ?? address;

  /** The steps of plain Terraform that its graph puts before this one. */
  awaitedBy = ({ name }: Step) =>
    this.plain.steps.filter((it) => this.plain.constraints.some(([a, b]) => a === it.name && b === name));

  /** Its address was created or updated before, so that this is more than the plan's one change. */
  isRepeat = (step: Step) =>
    step.name.endsWith('(new)') ||
    (step.action !== 'delete' &&
      this.steps.some(
        (it) => it.address === step.address && it.action !== 'delete' && (it.end ?? Infinity) < step.start,
      ));

  /** A delete that may come after its stage or batch, because Terraform puts it after a change elsewhere. */
  mayWait(step: Step): boolean {
    // A module instance that is gone cannot be targeted in parts.
    const module = /^(module\.\w+\[.*?\])\./.exec(step.address)?.[1];
    const isGone = module && !objectsIn(this.plain.state).some(({ address }) => address.startsWith(module));
    const together = isGone ? this.plain.steps.filter(({ address }) => address.startsWith(module)) : [];
    return [step, ...together].some((it) => this.#followsElsewhere(it));
  }

  #followsElsewhere(step: Step): boolean {
    const { stages, plain } = this;
    const isRemade = plain.constraints.some(([a, b]) => a === step.name && b === `create ${step.address}`);
    const placeOf = (address: string) => `${stages.of(address)?.name} ${stages.rolloutKey(address)}`;
    return (
      step.action === 'delete' &&
      !isRemade &&
      this.awaitedBy(step).some(({ address }) => placeOf(address) !== placeOf(step.address))
    );
  }

  /** Whether a block that the first plan could not show holds this address. */
  isDeferred = (address: string) =>
    (this.runs[0].summary.plan?.stages ?? [])
      .flatMap(({ deferred }) => deferred)
      .some(({ block }) => `${withoutKeys(address)}.`.startsWith(`${withoutKeys(block)}.`));
}
