// The reference: day two as plain Terraform applies it.
import type { Project } from '../project.js';
import { isTargeted, withKnownCounts, type Scenario } from './scenario.js';
import { STATE } from './state.js';
import { constraintsIn, linesOf, stepsIn, type Constraint, type Line, type Step } from './steps.js';

/** Plain Terraform cannot apply the scenario, so there is nothing to compare with. */
export class Rejected extends Error {}

export interface Reference {
  /** What the applies streamed, planned changes included. */
  stream: Line[];
  steps: Step[];
  constraints: Constraint[];
  /** Whether an unknown count called for `-target`. */
  workaround: boolean;
  /** The state that it ended with. */
  state: string;
}

export const UNKNOWN_COUNT = /^Invalid (count|for_each) argument/;
const PLAN = 'plain.tfplan';

/** Errors other than the `expected` reject the scenario. */
export async function terraform(p: Project, [command, ...args]: string[], expected?: RegExp) {
  const { stdout, stderr, exitCode } = await p.terraform(command, '-json', ...args);
  const stream = linesOf(String(stdout));
  const errors = stream.flatMap(({ diagnostic: it }) => (it?.severity === 'error' ? [it] : []));
  const error = errors.find(({ summary }) => !expected?.test(summary));
  if (error) throw new Rejected(`${error.summary}\n${error.detail}`);
  if (exitCode !== 0 && errors.length === 0) throw new Rejected(String(stderr));
  return { stream, changes: stream.flatMap(({ change }) => change ?? []), complete: errors.length === 0 };
}

export async function applyPlain(p: Project, scenario: Scenario, dayOne: string): Promise<Reference> {
  const { flags = [] } = scenario;
  const reference: Reference = { stream: [], steps: [], constraints: [], workaround: false, state: dayOne };
  const apply = async () => {
    const { stdout: dot } = await p.terraform('graph', `-plan=${PLAN}`);
    reference.stream.push(...(await terraform(p, ['apply', PLAN])).stream);
    reference.state = p.read(STATE);
    const earlier = new Set(reference.steps.map(({ name }) => name));
    reference.steps = stepsIn(reference.stream, dayOne);
    const fresh = reference.steps.filter(({ name }) => !earlier.has(name));
    reference.constraints.push(...constraintsIn(String(dot), fresh));
  };

  let whole: string | undefined;
  let replaces = flags.filter((flag) => flag.startsWith('-replace='));
  const others = flags.filter((flag) => !replaces.includes(flag));
  for (let targeted = ''; ;) {
    const planned = await terraform(p, ['plan', `-out=${PLAN}`, ...others, ...replaces], UNKNOWN_COUNT);
    const targets = planned.changes.map(({ resource }) => `-target=${resource.addr}`).sort();
    if (planned.complete) {
      // A targeted apply drops some of what its plan shows, unless that is targeted too.
      if (isTargeted(scenario))
        await terraform(p, ['plan', `-out=${PLAN}`, ...others, ...targets, ...replaces]);
      break;
    }
    if (!reference.workaround) {
      reference.workaround = true;
      const prepared = await prepareWorkaround(p, scenario, reference);
      replaces.push(...prepared.replaces);
      whole = prepared.graph;
      continue;
    }
    // The workaround at its most careful: all that can be planned goes into one targeted apply.
    if (targets.join() === targeted) throw new Rejected('The -target workaround makes no progress');
    targeted = targets.join();
    await terraform(p, ['plan', `-out=${PLAN}`, ...targets, ...replaces]);
    await apply();
    replaces = replaces.filter(
      (flag) => !reference.steps.some((it) => it.name === `create ${flag.slice(9)}`),
    );
  }
  await apply();
  if (whole === undefined) return reference;
  // The workaround's own refresh and repeats add orders that one plan of the same edit does not have.
  const inOnePlan = new Set(constraintsIn(whole, reference.steps).map(String));
  return { ...reference, constraints: reference.constraints.filter((it) => inOnePlan.has(String(it))) };
}

/**
 * A targeted apply refuses pending moves and loses `replace_triggered_by`. With the counts known, this records
 * the moves, and gives the graph of one whole plan and a `-replace` for what that would have replaced.
 */
async function prepareWorkaround(p: Project, { after, flags = [] }: Scenario, { stream }: Reference) {
  p.write(withKnownCounts(after));
  const { changes } = await terraform(p, ['plan', `-out=${PLAN}`, ...flags]);
  const graph = String((await p.terraform('graph', `-plan=${PLAN}`)).stdout);
  if (changes.some((it) => it.previous_resource)) {
    stream.push(...(await terraform(p, ['apply', '-refresh-only', '-auto-approve'])).stream);
  }
  p.write(after);
  const triggered = changes.filter(({ reason }) => reason === 'replace_triggered_by');
  return { graph, replaces: triggered.map(({ resource }) => `-replace=${resource.addr}`) };
}
