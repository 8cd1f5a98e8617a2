// What is left to do: taking it from a plan, and handing it to the scheduler.
import { stoppedByHooks } from '../../checks/due.js';
import { schedule, type Pass, type Schedule } from '../../plan/schedule.js';
import type { Work } from '../../plan/work.js';
import { blockOf, withoutKeys, type Address } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { expecting, isHeld, NO_ADDRESS, workAt } from './resource.js';
import {
  addressesWhere,
  at,
  failuresOf,
  NO_GRAPH,
  pendingChanges,
  updateEach,
  type Resources,
  type RunState,
} from './run-state.js';

/** Takes changes from the latest plan as the work to do. */
export function expect(state: RunState, changes: Change[]): RunState {
  // A leftover is replaced only for as long as it counts as this run's own.
  const requested = changes.filter(
    ({ address, reason }) => reason === 'replace_by_request' && !at(state, address.text).leftover,
  );
  return {
    ...updateEach(state, changes, expecting),
    pendingReplacements: new Set([...state.pendingReplacements, ...requested.map((it) => it.address.text)]),
  };
}

export function doneAddresses({ resources }: Resources): Address[] {
  return [...resources.values()].map(workAt).flatMap((it) => (it.kind === 'done' ? it.change.address : []));
}

export function workOf(state: RunState): Work {
  const { request, manifest, layout, fullPlan, gates } = state;
  return {
    ...layout,
    manifest,
    changes: pendingChanges(state),
    deferred: state.deferred,
    stateGraph: fullPlan?.stateGraph ?? NO_GRAPH,
    destroy: request.mode === 'destroy',
    parallelism: state.parallelism,
    held: new Set(addressesWhere(state, isHeld).filter((address) => address !== NO_ADDRESS)),
    failedStages: new Set([
      ...[...gates.keys()].filter((stage) => gates.get(stage) !== 'open'),
      ...stoppedByHooks(manifest.stages, state.hooks),
    ]),
    retrying: new Set(addressesWhere(state, (it) => workAt(it).kind === 'unfinished')),
    failedUpdates: new Set(addressesWhere(state, (it) => it.attempts.some(({ step }) => step === 'update'))),
    contended: new Set(addressesWhere(state, (it) => it.collided)),
    relayed: ({ provider }) => fullPlan?.relayed.has(provider) ?? false,
    mayEndUntargeted: !fullPlan?.repeats && failuresOf(state).length === 0,
    // Targeting a whole block would widen the user's targets, or repeat a finished instance's perpetual diff.
    piecemeal: request.targets.length > 0 || new Set(doneAddresses(state).map(({ block }) => block)),
  };
}

// A state never changes, so neither does what follows from it.
const schedules = new WeakMap<RunState, Schedule>();

export function scheduleOf(state: RunState): Schedule {
  const known = schedules.get(state) ?? schedule(workOf(state));
  schedules.set(state, known);
  return known;
}

/** Undefined for an address with nothing left to do. */
export function stageOf(state: RunState, address: string): string | undefined {
  const { placed } = scheduleOf(state);
  return (placed.get(address) ?? placed.get(withoutKeys(address)))?.stage;
}

export function stagesOf(state: RunState, changes: Change[]): string[] {
  return [...new Set(changes.flatMap(({ address }) => stageOf(state, address.text) ?? []))];
}

/**
 * A pass is planned with `-refresh=false`, unless a plan found drift in what it touches or it is a retry: after a
 * failed update, state holds values that Azure does not have. A pass that destroys refreshes too, because only a
 * refresh brings the configuration's new or moved dependencies into the order of destruction.
 */
export function needsRefresh(
  { request, layout, drifted, moves }: RunState,
  { changes, targets, isRetry }: Pick<Pass, 'changes' | 'targets' | 'isRetry'>,
): boolean {
  const touched = reach(changes.map(blockOf), layout.graph.parents);
  const hasDrift = [...drifted.values()].some(({ block }) => !targets || touched.has(block));
  return isRetry || hasDrift || ((request.refresh || moves.size > 0) && changes.some(destroys));
}
