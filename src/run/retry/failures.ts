// Decides what the errors of a plan or an apply mean for each address.
import { protectedInstance } from '../../terraform/known-diagnostics.js';
import type { Applied, Moment } from '../action.js';
import { changeAt, NO_ADDRESS, type Attempt } from '../state/resource.js';
import { at, failuresOf, updateEach, type RunState } from '../state/run-state.js';
import { giveUp, hasClass, retryOrFail } from './attempts.js';
import {
  idInTheWay,
  leftoversNotFound,
  recordExisting,
  recordLookups,
  withoutLeftover,
} from './leftovers.js';
import { leaveTainted } from './tainted.js';

export function recordFailedPlan(
  state: RunState,
  failed: Attempt[],
  endsRun: boolean,
  moment: Moment,
): RunState {
  const diagnostics = failed.flatMap(({ errors }) => errors.map(({ diagnostic }) => diagnostic));
  const gone = leftoversNotFound(state, diagnostics);
  // Any other error will come again in the next plan.
  if (gone.length > 0) return gone.reduce(withoutLeftover, state);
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

export function recordFailedSteps(
  state: RunState,
  failed: Attempt[],
  { ready, log, runOnCreate = [] }: Applied,
  moment: Moment,
): RunState {
  const planned = new Map(ready.plan.changes.map((change) => [change.address.text, change]));
  const exists = (attempt: Attempt) => idInTheWay(planned.get(attempt.address), attempt) !== undefined;
  const others = failed.filter((attempt) => !exists(attempt));
  const noted = updateEach(state, others, (resource, attempt) => {
    const change = planned.get(attempt.address);
    return {
      ...resource,
      ...(change && attempt.step === 'update' && { failedUpdate: { change, attempt } }),
      ...(change && hasClass(attempt, 'contention') && { collided: true }),
    };
  });
  // A collision without an address may be that of any step that was not seen to succeed.
  const isUnplaced = others.some((it) => it.address === NO_ADDRESS && hasClass(it, 'contention'));
  const suspects = log.steps.filter(({ ok }) => isUnplaced && !ok).map(({ change }) => change);
  const marked = updateEach(noted, suspects, (it) => (changeAt(it) ? { ...it, collided: true } : it));
  const retried = recordLookups(retryOrFail(marked, others, moment), others, runOnCreate);
  return recordExisting(retried, failed.filter(exists), runOnCreate);
}
