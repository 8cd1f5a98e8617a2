// Where Terraform's order and the manifest's meet: each holds, but for what the manual's table allows.
import { workOf } from './checkpoints.js';
import type { Facts } from './facts.js';
import { hasCheckpoint, isTargeted, runsStages } from './scenario.js';
import type { Constraint, Step } from './steps.js';

/** Judges the first try at the later step. In a run that got to its end, a missing step is for the states to show. */
export function violations(constraints: Constraint[], steps: Step[], isComplete = true): Constraint[] {
  return constraints.filter(([earlier, later]) => {
    const end = steps.find((it) => it.name === earlier && it.end !== undefined)?.end;
    const start = steps.find((it) => it.name === later)?.start;
    return start !== undefined && (end === undefined ? !isComplete : end > start);
  });
}

/** Whether a gate, a `verify`, an `after`, the end of a batch or the end of a run lies between two places. */
function isCheckpointBetween({ runs, stages }: Facts, from: number, to: number): boolean {
  return runs.some(({ checks, applies, steps }) => {
    const ends = applies.filter((it) => it.steps.some(({ address }) => stages.of(address)?.rollout));
    return [
      ...checks.filter(({ kind }) => kind !== 'before' && kind !== 'finally').map(({ place }) => place),
      ...ends.map(({ end }) => end),
      ...steps.slice(-1).map(({ start }) => start + 0.5),
    ].some((place) => from < place && place < to);
  });
}

/** Why `second` may come ahead of `first`, which Terraform would put first. */
function excuseFor(facts: Facts, first: Step, second: Step): string | undefined {
  const { stages, steps, scenario } = facts;
  const [own, other] = [first, second].map(({ address }) => stages.partingKeys(address));
  if (own.some((key) => other.some((it) => it !== key))) return 'different keys';
  // A new object has never used the old one that is deleted.
  if (first.action === 'create' && second.action === 'delete' && first.address !== second.address)
    return 'a new user';
  // What is in no stage goes by the stages whose changes it follows.
  const [later, earlier] = [first, second].map(({ address }) => stages.of(address));
  const followed = facts.plain.steps.filter(({ address }) => facts.dependsOn(first.address, address));
  const deciding = later ? [later] : followed.map(({ address }) => stages.of(address));
  const isSameBatch =
    later && later === earlier && stages.rolloutKey(first.address) === stages.rolloutKey(second.address);
  const isIgnored = !isSameBatch && deciding.some((it) => it?.ignore_delete_order);
  if (first.address === second.address && second.name.includes('deposed')) return 'two old objects';
  if (first.action !== 'delete')
    return isIgnored && second.action === 'delete' ? 'ignore_delete_order' : undefined;
  // Nor can a new object be in the way of the delete of something that is to use it.
  const isNewParent = second.action === 'create' && !facts.dependsOn(second.address, first.address);
  if (isNewParent && first.address !== second.address) return 'a new parent';
  if (facts.isDeferred(first.address) && scenario.approval === 'prompt') return 'a yes at the prompt';
  if (second.action !== 'delete' && facts.mayWait(first) && hasCheckpoint(scenario))
    return 'a delete that waits';
  if (isSameBatch) return undefined;
  if (isIgnored) return 'ignore_delete_order';
  // A rollout's deferred blocks are a batch of their own, which comes first.
  if (later?.rollout && facts.plain.workaround && second.action === 'update') return 'stage order';
  const startOf = ({ name }: Step) => steps.find((it) => it.name === name)?.start ?? Infinity;
  const isParted = isCheckpointBetween(facts, startOf(second), startOf(first));
  return second.action !== 'delete' && isParted ? 'stage order' : undefined;
}

/** `excuses` are the rules by which the run rightly left Terraform's order. */
export function againstTerraform(facts: Facts): { problems: string[]; excuses: string[] } {
  const { plain, steps, runs, scenario } = facts;
  const isComplete = runs[runs.length - 1].summary.result === 'succeeded';
  const broken = violations(plain.constraints, steps, isComplete).map((names) => {
    const [first, second] = names.map((name) => plain.steps.find((it) => it.name === name) as Step);
    return { first, second, excuse: runsStages(scenario) ? excuseFor(facts, first, second) : undefined };
  });
  const excuses = broken.flatMap(({ excuse }) => excuse ?? []);
  // Two changes that have nothing to do with each other are ordered only through a third, whose order may be excused.
  const areRelated = (a: string, b: string) => a === b || facts.dependsOn(a, b) || facts.dependsOn(b, a);
  const problems = broken
    .filter(
      ({ excuse, first, second }) =>
        !excuse && (excuses.length === 0 || areRelated(first.address, second.address)),
    )
    .map(({ first, second }) => `${second.name} before ${first.name}`);
  return { problems, excuses };
}

/** The changed addresses that cannot be changed before this one, or that share a never-ending diff with it. */
function tiedAfter(facts: Facts, start: string, perpetual: string[]): string[] {
  const { steps, constraints } = facts.plain;
  const all = [...steps, ...facts.steps];
  const addressOf = (name: string) => steps.find((it) => it.name === name)?.address;
  const reached = new Set([start]);
  for (const address of reached) {
    for (const [a, b] of constraints) if (addressOf(a) === address) reached.add(addressOf(b) as string);
    for (const { address: other } of all) {
      const isShared = perpetual.includes(other) && facts.dependsOn(address, other);
      if (isShared || facts.dependsOn(other, address)) reached.add(other);
    }
  }
  return [...reached];
}

/** Only tied changes leave their stage, and what is in no stage does not move ahead of a rollout or a `verify`. */
export function againstStages(facts: Facts, perpetual: string[]): string[] {
  const { stages, scenario, plain } = facts;
  if (!runsStages(scenario)) return [];
  const steps = facts.steps.filter((it) => !facts.isRepeat(it));
  const ties = new Map(steps.map(({ address }) => [address, tiedAfter(facts, address, perpetual)]));
  const isOnlyRemoved = (address: string) =>
    plain.steps.every((it) => it.address !== address || it.action === 'delete');

  return steps.flatMap((step) => {
    const stage = stages.of(step.address);
    const tied = ties.get(step.address) ?? [];
    const isPulled = tied.some((it) => (stages.of(it) ? stages.of(it) !== stage : isOnlyRemoved(it)));
    // What a deferred block waits for is applied before anything is known of that block.
    if (isPulled || (plain.workaround && !stage)) return [];
    const guards = stages.all.filter(({ rollout, verify }) => rollout ?? verify);
    return (stage ? stages.neededBy(stage) : guards).flatMap((earlier) => {
      const isHeld = ({ address }: Step) =>
        facts.isDeferred(address) ||
        [...ties].some(([other, after]) => {
          const owner = stages.of(other);
          return (
            after.includes(address) && owner && owner !== earlier && !stages.neededBy(earlier).includes(owner)
          );
        });
      const late = workOf(facts, steps, earlier).find((it) => it.start > step.start && !isHeld(it));
      if (late) return `${step.name} ahead of ${late.name} of ${earlier.name}`;
      const isVerified = facts.runs.some(({ checks }) =>
        checks.some(
          (it) => it.stage === earlier.name && it.kind === 'verify' && it.passed && it.place < step.start,
        ),
      );
      const isDue = !stage && earlier.verify && !earlier.rollout && !isTargeted(scenario);
      return isDue && !isVerified ? `${step.name} ahead of the verify of ${earlier.name}` : [];
    });
  });
}
