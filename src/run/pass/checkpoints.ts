// Nothing in a stage is touched until its `before` hook and its gates, and the `verify` and `after` of all that it
// needs, have passed. This goes by the manifest and by what has run, so a fault in the planner cannot get past it.
import { groupBy } from '../../collections.js';
import { hooksOf, type Stage } from '../../manifest/types.js';
import { hasChecks, hasGates, type Batch } from '../../plan/cut/batch.js';
import { openLevelIn } from '../../plan/keys/rollout-keys.js';
import { Refusal } from '../../plan/refusal.js';
import { DESTROY } from '../../plan/work.js';
import { reach } from '../../terraform/graph.js';
import { writes, type Change } from '../../terraform/plan.js';
import { hasDone, hasPassed, type BatchProgress } from '../state/batches.js';
import { outlookOf } from '../state/outlook.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { at, type ReadyPlan, type RunState } from '../state/run-state.js';

export function refuseOutOfTurn(state: RunState, { plan }: ReadyPlan): void {
  const { manifest, layout, request, schedule, batches } = state;
  const touching = plan.changes.filter((it) => writes(it) || it.importing !== undefined);
  if (request.mode === 'destroy') {
    const isOpen = [...batches.values()].some(
      ({ done }) => done.includes('before') && !done.includes('finally'),
    );
    if (touching[0] && hooksOf(manifest.destroy ?? {}).length > 0 && !isOpen)
      throw tooEarly(touching[0], `the before hook of ${DESTROY}`);
    return;
  }
  const repeats = new Set(sortChanges(state, touching).repeats);
  const { left } = outlookOf(state);
  const beyond = schedule.passes.flatMap(({ items, leftOut }) => (leftOut ? items : []));
  const leftOut = new Set(beyond.filter((it) => left.has(it) && !it.old).map(({ address }) => address.text));
  const outside = touching.find(({ address }) => leftOut.has(address.text));
  if (outside) throw tooEarly(outside, `the stop after stage ${request.until}`);

  for (const [stage, changes] of groupBy(touching, ({ address }) => layout.membership.ofInstance(address))) {
    if (!stage) continue;
    const unmet = unmetNeed(state, stage);
    if (unmet && changes[0]) throw tooEarly(changes[0], unmet);
    for (const change of hasChecks(stage) ? changes : [])
      refuseUnlessOpen(state, stage, change, repeats.has(change));
  }
}

/** The batches of a stage, in order: those that have begun, and those still to come. */
function batchesToPass({ schedule, batches }: RunState, name: string): Batch[] {
  const planned = schedule.passes.flatMap(({ closes }) => closes);
  const ids = new Set(planned.map(({ id }) => id));
  const past = [...batches.values()].filter(({ batch, done, failed }) => {
    return !ids.has(batch.id) && (done.includes('after') || failed.length > 0);
  });
  return [...past.map(({ batch }) => batch), ...planned].filter(({ stage }) => stage.name === name);
}

function unmetNeed(state: RunState, { needs }: Stage): string | undefined {
  const { manifest, batches, request } = state;
  const stages = new Map(manifest.stages.map((stage) => [stage.name, stage]));
  for (const name of reach(needs, (it) => stages.get(it)?.needs ?? [])) {
    const needed = stages.get(name);
    if (!needed || !hasChecks(needed)) continue;
    const own = batchesToPass(state, name);
    if (own.some((it) => hasGates(it) && !hasDone(batches, it, 'gates'))) return `the gate of stage ${name}`;
    const closing = needed.verify ? 'verify' : needed.after ? 'after hook' : needed.rollout && 'rollout';
    // The user's `-target` can leave a stage out, and so can an environment that lacks its keys.
    const mayLack = request.targets.length > 0 || needed.optionalKeys === true || closing === 'rollout';
    const hasRun = own.length > 0 ? own.every((it) => hasPassed(batches, it)) : mayLack;
    if (closing && !hasRun) return `the ${closing} of stage ${name}`;
  }
  return undefined;
}

function refuseUnlessOpen(state: RunState, stage: Stage, change: Change, isRepeat: boolean): void {
  const { address, action } = change;
  const key = stage.rollout && openLevelIn(stage)(address)?.key;
  const all = batchesToPass(state, stage.name);
  const isKeyed = all.some(({ keys }) => keys.some(({ index }) => index === key));
  const placed = state.schedule.placed.get(address.text)?.batch;
  const own = placed ?? all.findLast(({ keys }) => !isKeyed || keys.some(({ index }) => index === key));
  const progress = own && state.batches.get(own.id);
  const hasOpened = progress?.hadWork && progress.done.includes('gates');
  if (!own || !progress || !hasOpened) {
    const first = stage.gates.length > 0 ? 'gate' : stage.before ? 'before hook' : 'checks and hooks';
    throw tooEarly(change, `the ${first} of stage ${stage.name}`);
  }
  const earlier = all.slice(
    0,
    all.findIndex(({ id }) => id === own.id),
  );
  if (stage.rollout && earlier.some((it) => !hasPassed(state.batches, it)))
    throw tooEarly(change, `an earlier batch of stage ${stage.name}`);
  // Once a batch's checks have run, a further change in it would go unchecked. The exceptions are a delete that waited
  // for a later stage, and a diff that never goes away.
  const mayFollow = isRepeat || action === 'delete' || action === 'no-op';
  if (!mayFollow && isClosed(progress)) throw tooLate(state, change, stage);
}

function isClosed({ batch, done }: BatchProgress): boolean {
  const isChecked = batch.verifies || batch.runsAfter || batch.count !== undefined;
  return (
    (isChecked && done.includes('verify')) || (batch.stage.finally !== undefined && done.includes('finally'))
  );
}

function tooEarly({ address: { text } }: Change, checkpoint: string): Refusal {
  return new Refusal(
    'ahead-of-gate',
    [text],
    `The next pass would change ${text} ahead of ${checkpoint}`,
    'That pass was not applied. Run again: the new plan gives this change a pass of its own, or says why it cannot.',
  );
}

function tooLate(state: RunState, { address: { text } }: Change, { name, rollout }: Stage): Refusal {
  const cause = `${text} has a change again, after its ${rollout ? 'batch' : 'stage'} has finished`;
  if (!at(state, text).approved)
    return new Refusal(
      'ahead-of-gate',
      [text],
      cause,
      `Run again, so that the checks and hooks of stage ${name} cover it.`,
    );
  const reorder = rollout
    ? 'Put that key first in the "order" of the rollout'
    : 'Move that to an earlier stage';
  const advice = `It refers to an instance that a later pass changes, such as that of another key. ${reorder}, and run again.`;
  return new Refusal('other-key', [text], cause, advice);
}
