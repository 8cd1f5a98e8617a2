// Gives a run's next state from what an action came to.
import { hasWork } from '../plan/cut/batch.js';
import { Refusal } from '../plan/refusal.js';
import { isStalePlan } from '../terraform/known-diagnostics.js';
import type { Moment, Outcome, StepTaken } from './action.js';
import { countSurprise } from './approval/surprises.js';
import { acceptFullPlan } from './full-plan/accept.js';
import { acceptPassPlan } from './pass/accept.js';
import { withMoves } from './pass/moves.js';
import { recordApply } from './pass/record.js';
import { giveUp, recordRetriesInPlace } from './retry/attempts.js';
import { recordFailedPlan } from './retry/failures.js';
import { isUntouched } from './state/outlook.js';
import { changesIn } from './state/pending.js';
import { afterDelete, failing, NO_ADDRESS, workAt } from './state/resource.js';
import { updateAll, updateEach, withNote, type RunState } from './state/run-state.js';

/** It throws a Refusal where the outcome ends the run. It never does so for an apply that has begun. */
export function nextState(before: RunState, outcome: Outcome, moment: Moment): RunState {
  // A delete has removed whatever an earlier failed create left at its address. It is recorded first, because a create
  // that the relay retried after it may have left a new object.
  const steps = outcome.kind === 'applied' ? outcome.log.steps : [];
  const deleted = steps.filter(({ action, ok }) => action === 'delete' && ok).map(({ change }) => change);
  let state = recordRetriesInPlace(updateEach(before, deleted, afterDelete), outcome.retriedInPlace ?? []);
  if (outcome.kind !== 'stopped' && (outcome.stateChanged || wasStale(outcome))) {
    state = afterOtherRun(state);
    if (outcome.kind !== 'planned-all') return state;
  }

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
      return updateEach({ ...state, review: undefined }, outcome.changes, (it, approved) => ({
        ...it,
        approved,
      }));
    case 'declined':
      return { ...state, ended: 'declined' };
    case 'step-taken':
      return recordBatchStep(state, outcome);
    case 'applied': {
      const { pass } = outcome.ready;
      const tried = pass && outcome.began ? new Set([...state.tried, pass]) : state.tried;
      return recordApply({ ...state, tried, latestPass: pass?.number ?? state.latestPass }, outcome, moment);
    }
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

function wasStale(outcome: Outcome): boolean {
  const errors =
    outcome.kind === 'applied' && !outcome.began ? outcome.failed.flatMap((it) => it.errors) : [];
  return errors.some(({ diagnostic }) => isStalePlan(diagnostic));
}

/**
 * Another run has written the state. If this one has done nothing yet and has no plan file, it plans again, just as
 * `terraform apply` would have after waiting for the lock. Otherwise it stops.
 */
function afterOtherRun(state: RunState): RunState {
  if (!isUntouched(state) || state.savedPlan) {
    throw new Refusal(
      'state-changed',
      [],
      'Another run has written the state since this one made its plan',
      'That run may be from a newer commit, so this one applies nothing more. Make a new plan from the latest commit.',
    );
  }
  const noted = withNote(
    countSurprise(state),
    'warning',
    'Another run has changed the state, so this one plans again.',
  );
  return { ...noted, ready: undefined, startsAfresh: true };
}

function recordBatchStep(state: RunState, { batch, step, failure, valuesBefore }: StepTaken): RunState {
  const known = state.batches.get(batch.id) ?? {
    batch,
    done: [],
    failed: [],
    hadWork: hasWork(batch),
    changes: changesIn(state, batch),
  };
  const progress = {
    ...known,
    valuesBefore: valuesBefore ?? known.valuesBefore,
    done: step && (!failure || step === 'finally') ? [...known.done, step] : known.done,
    failed: step && failure ? [...known.failed, { step, failure }] : known.failed,
  };
  return { ...state, batches: new Map(state.batches).set(batch.id, progress) };
}
