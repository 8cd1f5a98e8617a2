// Nothing in a stage is touched until its gates, and the `verify` and `after` of all that it needs, have passed
// in this run. Its `before` and `finally` go around its changes.
import type { Facts, Run } from './facts.js';
import type { Check, CheckKind } from './journal.js';
import { isTargeted, runsStages, type Stage } from './scenario.js';
import { commandsOf, isForEachKey } from './stages.js';
import { objectsIn } from './state.js';
import type { Step } from './steps.js';

const has = (stage: Stage, kind: CheckKind) => commandsOf(stage, kind).length > 0;

export const checksOf = ({ checks }: Run, stage: Stage, kind: CheckKind, key?: string): Check[] =>
  checks.filter(
    (it) =>
      it.stage === stage.name && it.kind === kind && (!key || !isForEachKey(stage, kind) || it.key === key),
  );

/** Whether the check ran between two places, and passed the last time that it did. */
export function passed(run: Run, stage: Stage, kind: CheckKind, [from, to]: number[], key?: string): boolean {
  const last = checksOf(run, stage, kind, key).findLast(({ place }) => place < to);
  return !has(stage, kind) || (last !== undefined && last.passed && last.place > from);
}

/** The steps that a stage's checks speak for. */
export const workOf = (facts: Facts, steps: Step[], stage: Stage) =>
  steps.filter((it) => facts.stages.of(it.address) === stage && !facts.isRepeat(it) && !facts.mayWait(it));

export const lastOf = (steps: Step[]) => Math.max(-1, ...steps.map(({ start, end }) => end ?? start));

/** The keys of a rollout that exist on day two. */
export function keysOf({ plain, stages, scenario }: Facts, stage: Stage): string[] {
  const keysIn = (some: { address: string }[]) =>
    some.flatMap(({ address }) => (stages.of(address) === stage && stages.rolloutKey(address)) || []);
  const [deleted, written] = [true, false].map((is) =>
    keysIn(plain.steps.filter((it) => (it.action === 'delete') === is)),
  );
  // A `-target` can leave some objects of a removed key in state.
  const isRemoved = (key: string) => isTargeted(scenario) && deleted.includes(key) && !written.includes(key);
  return [...new Set(keysIn(objectsIn(plain.state)))].filter((key) => !isRemoved(key));
}

/** What a stage still lacked at this place, of the checks that follow its work. */
function unconfirmed(facts: Facts, run: Run, stage: Stage, place: number, kinds: CheckKind[]): string[] {
  // A deferred block that stages share by key cannot be planned until all its keys can. Its checks then run again.
  const awaitsOtherKeys = ({ address, start }: Step) =>
    start > place &&
    facts.isDeferred(address) &&
    !stage.rollout &&
    facts.stages.partingKeys(address).length > 0;
  const work = workOf(facts, facts.steps, stage).filter((it) => !awaitsOtherKeys(it));
  const isLeftOut = work.length === 0 && isTargeted(facts.scenario);
  return (isLeftOut ? [] : kinds).flatMap((kind) => {
    const keyOf = ({ address }: Step) => facts.stages.rolloutKey(address);
    // A key that is being removed is not verified, and a hook is not for keys that stay as they are.
    const isDue = (key: string) =>
      (kind === 'verify' && !isTargeted(facts.scenario)) || work.some((it) => keyOf(it) === key);
    const keys = stage.rollout ? keysOf(facts, stage).filter(isDue) : [undefined];
    return keys
      .filter(
        (key) => !passed(run, stage, kind, [lastOf(work.filter((it) => keyOf(it) === key)), place], key),
      )
      .map((key) => `the ${kind} of ${stage.name}${key ? ` for ${key}` : ''}`);
  });
}

/** A batch's `finally` may be what puts its keys back into service, so it does not wait for a delete. */
const outlastsBatch = (facts: Facts, step: Step) =>
  facts.stages.of(step.address)?.rollout && facts.mayWait(step);

export function aheadOfChecks(facts: Facts, run: Run): string[] {
  const { stages, scenario } = facts;
  if (!runsStages(scenario)) {
    const hooks = run.checks.filter(({ kind }) => kind !== 'gate' && scenario.flags?.includes('-destroy'));
    return hooks.map(({ kind, stage }) => `the ${kind} of ${stage} ran in a destroy`);
  }
  return run.steps.flatMap((step) => {
    const stage = stages.of(step.address);
    // A repeat follows the first write, which was judged. In a resumed run that was in the run before.
    if (!stage || facts.isRepeat(step)) return [];
    const key = stages.rolloutKey(step.address);
    const since = (kind: CheckKind) =>
      kind === 'gate' || outlastsBatch(facts, step)
        ? -1
        : (checksOf(run, stage, 'finally', key).findLast((it) => it.place < step.start)?.place ?? -1);
    const own = (['before', 'gate'] as const)
      .filter((kind) => !passed(run, stage, kind, [since(kind), step.start], key))
      .map((kind) => `the ${kind} of ${stage.name}`);
    const needed = stages
      .neededBy(stage)
      .flatMap((it) => unconfirmed(facts, run, it, step.start, ['verify', 'after']));
    return [...own, ...needed].map((what) => `${step.name} ahead of ${what}`);
  });
}

/** `finally` runs however the run ends, and a run that succeeds leaves no `verify` or `after` out. */
export function skippedChecks(facts: Facts, run: Run): string[] {
  if (!runsStages(facts.scenario) || run.summary.command !== 'apply') return [];
  const { stages } = facts;
  const { result, until } = run.summary;
  const last = stages.all.find(({ name }) => name === until);
  const reached = last ? [last, ...stages.neededBy(last)] : stages.all;
  // A stage also needs the stages of what its changes depend on.
  const wanted = run.steps.filter(({ address }) => reached.some((it) => it === stages.of(address)));
  const used = run.steps.filter((it) => wanted.some(({ address }) => facts.dependsOn(address, it.address)));
  const allowed = [...reached, ...used.flatMap(({ address }) => stages.of(address) ?? [])].flatMap((it) => [
    it,
    ...stages.neededBy(it),
  ]);
  return stages.all.flatMap((stage) => {
    const own = run.steps.filter((it) => stages.of(it.address) === stage && !facts.isRepeat(it));
    const begun = [
      ...checksOf(run, stage, 'before'),
      ...own
        .filter((it) => !outlastsBatch(facts, it))
        .map(({ start, address }) => ({ place: start, key: stages.rolloutKey(address) })),
    ];
    const isOpen = begun.some(
      ({ place, key }) => !checksOf(run, stage, 'finally', key).some((it) => it.place > place),
    );
    const kinds: CheckKind[] = workOf(facts, run.steps, stage).length > 0 ? ['verify', 'after'] : ['verify'];
    return [
      ...(has(stage, 'finally') && isOpen ? [`the finally of ${stage.name}`] : []),
      ...(result === 'succeeded' && reached.includes(stage)
        ? unconfirmed(facts, run, stage, Infinity, kinds)
        : []),
      ...(allowed.includes(stage) ? [] : own.map(({ name }) => `--until=${until}, by ${name}`)),
    ];
  });
}

/** The gates, `verify` and hooks that failed the last time that they ran. */
export const failedChecks = ({ checks }: Run) =>
  checks.filter(
    (check, i) =>
      !check.passed &&
      !checks
        .slice(i + 1)
        .some(({ kind, stage, key }) => kind === check.kind && stage === check.stage && key === check.key),
  );

/** No check overlaps an apply, and no write follows one that wrote the state as another run would. */
export function despiteOthers({ checks, steps }: Run): string[] {
  return checks.flatMap(({ kind, stage, conduct, place }) => {
    if (conduct === 'during an apply') return `the ${kind} of ${stage} ran during an apply`;
    const next = conduct === 'writes the state' && steps.find(({ start }) => start > place);
    return next ? `${next.name} after another run wrote the state` : [];
  });
}
