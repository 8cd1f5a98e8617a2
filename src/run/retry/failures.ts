// Decides what the errors of a plan or an apply mean for each address.
import { groupBy } from '../../schedule/work.js';
import { protectedInstance } from '../../terraform/known-diagnostics.js';
import type { Change } from '../../terraform/plan.js';
import type { Moment } from '../action.js';
import type { Attempt } from '../state/resource.js';
import { at, failuresOf, updateEach, type RunState } from '../state/run-state.js';
import { giveUp, hasClass, retryOrFail } from './attempts.js';
import { recordExisting } from './leftovers.js';
import { leaveTainted } from './tainted.js';

export function recordFailedPlan(
  state: RunState,
  failed: Attempt[],
  endsRun: boolean,
  moment: Moment,
): RunState {
  if (endsRun) {
    // One permanent error ends the run, so no retry is announced beside it.
    const permanent = failed.filter(({ errors }) => errors.some(({ verdict }) => !verdict.retry));
    const next = retryOrFail(state, permanent.length > 0 ? permanent : failed, moment);
    return failuresOf(next).length > failuresOf(state).length ? { ...next, ended: 'stopped' } : next;
  }
  // Where `prevent_destroy` refuses a retry, the error to show is the one that called for that retry.
  const protectedIn = ({ errors }: Attempt) =>
    errors
      .flatMap(({ diagnostic }) => protectedInstance(diagnostic) ?? [])
      .filter((address) => at(state, address).failedCreate);
  const reasons = failed.flatMap(protectedIn).map((it) => leaveTainted(it, 'it has prevent_destroy'));
  const others = failed.filter((attempt) => protectedIn(attempt).length < attempt.errors.length);
  return retryOrFail(giveUp(state, reasons), others, moment);
}

/** `changes` are those of the plan that was applied. */
export function recordFailedSteps(
  state: RunState,
  failed: Attempt[],
  changes: Change[],
  moment: Moment,
): RunState {
  const planned = new Map(changes.map((change) => [change.address.text, change]));
  const exists = groupBy(failed, (attempt) => planned.has(attempt.address) && hasClass(attempt, 'exists'));
  const others = exists.get(false) ?? [];
  const noted = updateEach(state, others, (resource, attempt) => {
    const change = planned.get(attempt.address);
    return {
      ...resource,
      ...(change && attempt.step === 'update' && { failedUpdate: { change, attempt } }),
      ...(change && hasClass(attempt, 'contention') && { collided: true }),
    };
  });
  return recordExisting(retryOrFail(noted, others, moment), exists.get(true) ?? [], planned, moment);
}
