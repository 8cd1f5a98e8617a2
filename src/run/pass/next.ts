// Chooses how the next changes are applied: from the full plan that is at hand, a new full plan, or a targeted one.
import { hasGates } from '../../plan/cut/batch.js';
import type { Pass, Placed } from '../../plan/schedule.js';
import { firstThatFit, fitsCommandLine, targetsFor } from '../../plan/targets.js';
import type { Item } from '../../plan/work.js';
import type { Action } from '../action.js';
import { outlookOf } from '../state/outlook.js';
import { needsRefresh, stagesOf } from '../state/pending.js';
import { changeAt, isWaitingOrFailed } from '../state/resource.js';
import { at, failuresOf, pendingChanges, type FullPlan, type RunState } from '../state/run-state.js';
import { checkBeforeApply } from './check.js';
import { movesToRecord } from './moves.js';
import { targetContextOf } from './targets.js';

/** `items` are those of the pass that can be applied now. */
export function applyNext(state: RunState, fullPlan: FullPlan, pass: Pass, items: Placed[]): Action {
  const { left, unforeseen } = outlookOf(state);
  const extra = unforeseen.filter(({ address }) => !isWaitingOrFailed(at(state, address.text)));
  const changesAt = (some: Item[]) => [
    ...new Set([...some.flatMap(({ address }) => changeAt(at(state, address.text)) ?? []), ...extra]),
  ];
  const changes = changesAt(items);
  const stages = stagesOf(state, changes);
  const isRetry = state.tried.has(pass);

  // The last pass has no targets, so that nothing is left out and the outputs are written.
  // That cannot be done after a failure, because such a plan would have the change that failed.
  const isLast = items.length === left.size && extra.length === unforeseen.length;
  const takesAll = state.endsInOnePass ?? (isLast && !isRetry && !fullPlan.repeats);
  if (takesAll && failuresOf(state).length === 0) {
    const { file, plan, stale } = fullPlan;
    const refresh = needsRefresh(state, pendingChanges(state), { isRetry });
    return stale
      ? { kind: 'plan-all', label: `Planning pass ${pass.number}`, refresh, stages }
      : { ...checkBeforeApply(state, { kind: 'full', file, plan, pass, postponed: [] }), stages };
  }

  // Each pass is planned anew, so all of a saved plan must still hold before the first one changes anything.
  if (state.savedPlan && !state.request.resume && fullPlan.first && !fullPlan.stale) {
    const refresh = needsRefresh(state, pendingChanges(state));
    return { kind: 'plan-all', label: 'Checking that the saved plan still holds', refresh, stages };
  }
  const moves = movesToRecord(state);
  if (moves.length > 0) return { kind: 'plan-state', moves, stages };

  const { ties } = state.schedule;
  const fits = fitsCommandLine(targetsFor(changes, targetContextOf(state, changes)));
  const now = new Set(fits ? items : firstThatFit(items, ties, state.layout));
  const postponed = [...now].flatMap((item) => {
    const twin = ties.twinOf(item);
    return twin?.old && left.has(twin) && !now.has(twin) ? item.address.text : [];
  });
  return { kind: 'plan-pass', pass, changes: fits ? changes : changesAt([...now]), postponed, stages };
}

/** How many batches have passed a gate or a `before` hook, either of which may make a deferred block plannable. */
export function timesOpened({ batches }: RunState): number {
  const opened = [...batches.values()].filter(({ done }) => done.includes('gates'));
  return opened.filter(({ batch }) => hasGates(batch) || batch.stage.before).length;
}

/**
 * Plans the deferred blocks again. If no apply, gate or `before` hook has run since they were deferred, this is their
 * last try.
 */
export function planDeferred(state: RunState, { stale, opened }: FullPlan): Action {
  const lastChance = !stale && opened === timesOpened(state);
  return {
    kind: 'plan-all',
    label: 'Planning what was deferred',
    refresh: state.request.refresh,
    lastChance,
  };
}

/** After the last pass: makes sure that nothing is left, and writes the outputs that targeted passes leave out. */
export function closeRun(state: RunState, { file, plan, stale, idle, repeats }: FullPlan): Action {
  const stages: string[] = [];
  if (stale)
    return {
      kind: 'plan-all',
      label: 'Checking that nothing is left',
      refresh: needsRefresh(state, []),
      stages,
    };
  if (idle) return { kind: 'end' };
  if (repeats) return { kind: 'plan-state', stages };
  return { ...checkBeforeApply(state, { kind: 'full', file, plan, postponed: [] }), stages };
}
