// Gives a run's next state from what an action came to.
import type { Moment, Outcome } from './action.js';
import { acceptFullPlan } from './full-plan/accept.js';
import { acceptPassPlan } from './pass/accept.js';
import { withMoves } from './pass/moves.js';
import { recordApply } from './pass/record.js';
import { giveUp, recordRetriesInPlace } from './retry/attempts.js';
import { recordFailedPlan } from './retry/failures.js';
import { afterDelete, failing, isDone, NO_ADDRESS, workAt } from './state/resource.js';
import { updateAll, updateEach, type RunState } from './state/run-state.js';

export function nextState(before: RunState, outcome: Outcome, moment: Moment): RunState {
  const { retriedInPlace = [], changedByOthers = [] } = outcome;
  // A delete ends this run's claim to an object. The relay's attempts come after it, and can make a new claim.
  const steps = outcome.kind === 'applied' ? outcome.log.steps : [];
  const deleted = steps.filter(({ action, ok }) => action === 'delete' && ok).map(({ change }) => change);
  const unclaimed = updateEach(before, deleted, afterDelete);
  const state = updateAll(recordRetriesInPlace(unclaimed, retriedInPlace), changedByOthers, (resource) =>
    isDone(resource) || resource.written ? { ...resource, overwritten: true } : resource,
  );

  switch (outcome.kind) {
    case 'planned-all':
      return acceptFullPlan(state, outcome);
    case 'planned-pass':
      return acceptPassPlan(state, outcome);
    case 'planned-state':
      return { ...withMoves(state, outcome.moves), ready: outcome.ready };
    case 'moves-listed':
      return withMoves(state, outcome.addresses);
    case 'plan-failed':
      return recordFailedPlan(state, outcome.failed, outcome.endsRun, moment);
    case 'approved':
      return updateEach({ ...state, review: undefined }, outcome.changes, (resource, approved) => ({
        ...resource,
        ...(resource.overwritten && { overwritten: false, written: false }),
        approved,
      }));
    case 'declined':
      return { ...state, ended: 'declined' };
    case 'gates-tried':
      return { ...state, gates: new Map(state.gates).set(outcome.stage, outcome.failure ?? 'open') };
    case 'hooks-tried':
      return { ...state, hooks: new Map(state.hooks).set(outcome.stage, outcome.progress) };
    case 'applied':
      return recordApply(state, outcome, moment);
    case 'backed-off':
      return updateAll(state, outcome.addresses, (resource) => ({ ...resource, status: workAt(resource) }));
    case 'gave-up':
      return { ...giveUp(state, outcome.reasons), ready: undefined };
    case 'stopped': {
      const { failure } = outcome;
      const failed = failure ? updateAll(state, [NO_ADDRESS], (it) => failing(it, [failure])) : state;
      return { ...failed, ended: 'stopped' };
    }
  }
}
