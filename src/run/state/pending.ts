// What is left to do: taking it from a plan, and handing it to the planner.
import type { Batch } from '../../plan/cut/batch.js';
import { schedule } from '../../plan/schedule.js';
import { changesOf, REST, type Work } from '../../plan/work.js';
import { blockOf, withoutKeys } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import { NO_LIFECYCLES } from '../../terraform/lifecycles.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { allowsOnePassOnly } from '../request.js';
import { viewOf } from '../summary/counts.js';
import type { ChangeView } from '../summary/types.js';
import { hasPassed } from './batches.js';
import { changeAt, expecting, isDone, type Resource } from './resource.js';
import { addressesWhere, at, NO_GRAPH, pendingChanges, updateEach, type RunState } from './run-state.js';

/** Takes changes from the latest plan as the work to do. */
export function withExpected(state: RunState, changes: Change[]): RunState {
  // A `-replace` is remembered until it is done. That of a leftover is not, because the object may turn out to be
  // someone else's.
  const requested = changes.filter(
    ({ address, reason }) => reason === 'replace_by_request' && !at(state, address.text).leftover,
  );
  // A new change at an address that was already applied is new work, so the earlier write does not count for it.
  const afresh = (it: Resource) => (isDone(it) ? { ...it, written: undefined } : it);
  return {
    ...updateEach(state, changes, (it, change) => expecting(afresh(it), change)),
    pendingReplacements: new Set([...state.pendingReplacements, ...requested.map((it) => it.address.text)]),
  };
}

export function workOf(state: RunState): Work {
  const { request, manifest, layout, fullPlan, savedPlan } = state;
  return {
    ...layout,
    // A refresh changes nothing, so there is nothing to verify.
    manifest: request.mode === 'refresh-only' ? { ...manifest, stages: [] } : manifest,
    changes: pendingChanges(state),
    unchanged: fullPlan?.plan.unchanged ?? [],
    deferred: state.deferred,
    stateGraph: fullPlan?.stateGraph ?? NO_GRAPH,
    lifecycles: fullPlan?.lifecycles ?? NO_LIFECYCLES,
    destroy: request.mode === 'destroy',
    parallelism: request.parallelism,
    targets: targetsOf(state),
    until: request.until,
    asItIs: allowsOnePassOnly(request) || (savedPlan?.fromAzstage === false && manifest.stages.length === 0),
    contended: new Set(addressesWhere(state, (it) => it.collided)),
    relayed: ({ provider }) => fullPlan?.relayed.has(provider) ?? false,
  };
}

/** A stage that a saved plan's `-target` has pulled in keeps its checks under `--resume`, when it has no change left. */
function targetsOf(state: RunState): string[] {
  const { targets, resume } = state.request;
  if (!resume || targets.length === 0) return targets;
  return [...targets, ...addressesWhere(state, ({ approved }) => approved)];
}

/** Cuts what is pending into passes. Batches that have begun go on where they are. */
export function withPasses(state: RunState): RunState {
  const progress = [...state.batches.values()];
  const begun = progress.map(({ batch }) => ({ batch, passed: hasPassed(state.batches, batch) }));
  const next = { ...state, schedule: schedule(workOf(state), begun, state.latestPass) };
  const batches = new Map(state.batches);
  for (const batch of next.schedule.passes.flatMap(({ opens }) => opens)) {
    const known = batches.get(batch.id);
    if (known && !hasPassed(batches, batch))
      batches.set(batch.id, { ...known, batch, changes: changesIn(next, batch) });
  }
  return { ...next, batches };
}

/** The changes of a batch: its stage's own, and those in no stage that go with them. */
export function changesIn({ schedule, batches }: RunState, batch: Batch): ChangeView[] {
  const own = changesOf([...schedule.placed.values()].filter((it) => it.batch === batch)).map(viewOf);
  const all = [...own, ...(batches.get(batch.id)?.changes ?? [])];
  return [...new Map(all.map((it) => [it.address, it])).values()];
}

/** Undefined for an address that no pass has, such as a data source. */
export function stageOf(state: RunState, address: string): string | undefined {
  const { placed } = state.schedule;
  const known = placed.get(address) ?? placed.get(withoutKeys(address));
  const surprise = known ? undefined : changeAt(at(state, address));
  return surprise ? (state.layout.membership.ofInstance(surprise.address)?.name ?? REST) : known?.stage;
}

export function stagesOf(state: RunState, changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ address }) => stageOf(state, address.text) ?? []))];
}

/** The stage under which an error without an address is reported, such as one of the backend. */
export const runningStage = ({ running }: RunState): string | undefined => running[0];

/**
 * A pass is planned with `-refresh=false`, unless a plan found drift in what it touches or it is a retry: after a
 * failed update, state holds values that Azure does not have. A pass that destroys refreshes too, because only a
 * refresh brings the configuration's new or moved dependencies into the order of destruction.
 */
export function needsRefresh(
  { request, layout, drifted, moves }: RunState,
  changes: Change[],
  { isRetry = false, targeted = false } = {},
): boolean {
  const touched = reach(changes.map(blockOf), layout.graph.parents);
  const hasDrift = [...drifted.values()].some(({ block }) => !targeted || touched.has(block));
  return isRetry || hasDrift || ((request.refresh || moves.size > 0) && changes.some(destroys));
}
