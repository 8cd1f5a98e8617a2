import type { Pass } from '../../plan/schedule.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { laterReview } from '../approval/decide.js';
import { dropMissing } from '../approval/missing.js';
import { countSurprise } from '../approval/surprises.js';
import { expect } from '../state/pending.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { asScheduled, changeAt } from '../state/resource.js';
import { at, failuresOf, withDrift, type PlanOnDisk, type RunState } from '../state/run-state.js';

/** Makes a targeted plan the next to apply, unless it shows something that calls for another schedule. */
export function acceptPassPlan(
  before: RunState,
  { pass, file, plan }: PlanOnDisk & { pass: Pass },
): RunState {
  const state = withDrift(before, plan);
  const { expected, unexpected } = sortChanges(state, plan.changes);
  const isSurprise = unexpected.length > 0 || expected.some((change) => turnedDestructive(state, change));
  // Only a full plan shows what else a surprise bears on.
  if (isSurprise && (state.fullPlan?.stale || state.fullPlan?.first)) {
    return { ...state, fullPlanWanted: { refresh: state.request.refresh || pass.isRetry } };
  }
  const next = expect(dropMissing(state, pass.changes, plan), [...expected, ...unexpected]);
  if (isSurprise) return { ...countSurprise(next), review: laterReview({ file, plan }) };
  if (expected.length === 0 || failuresOf(next).length > failuresOf(state).length) return next;
  return {
    ...next,
    ready: { kind: 'targeted', file, plan, parallelism: pass.parallelism, reasons: pass.reasons },
  };
}

/** Whether a change destroys something, which the schedule did not know and so did not order. */
function turnedDestructive(state: RunState, change: Change): boolean {
  const resource = at(state, change.address.text);
  const known = changeAt(resource);
  return known !== undefined && !destroys(known) && destroys(asScheduled(resource, change));
}
