// The loop of a run: choose an action, perform it, take its outcome into the state.
//
// It ends, whatever Terraform does, because each action uses up something of which there is only so much:
// - An apply or a plan that fails uses up an attempt of some address (retry/attempts.ts). Only a plan that
//   succeeds gives back the attempts of plans, and only an apply that succeeds those of applies.
// - An apply without errors finishes each of its changes, or counts against the change (pass/record.ts).
// - A plan that succeeds is applied, drops pending work, or brings new work. Beyond the deferred blocks, of
//   which fewer are left each time, new work is taken only so often (approval/surprises.ts).
// - Each step of a batch, such as its gates, is taken once, and a move is recorded once.
// - An approval, a backoff or giving up only follows one of the above.
import type { Action, Outcome } from './action.js';
import { approve } from './approval/approve.js';
import { takeStep } from './checks/steps.js';
import { makeFullPlan } from './full-plan/make.js';
import { nextAction } from './next-action.js';
import { nextState } from './next-state.js';
import { applyPlan } from './pass/apply.js';
import { planPass } from './pass/plan.js';
import { planStateOnly } from './pass/refresh-only.js';
import type { Tools } from './project/tools.js';
import { backOff } from './retry/back-off.js';
import { awaitingFinally } from './state/batches.js';
import { runningStage } from './state/pending.js';
import { failuresOf, type RunState } from './state/run-state.js';
import { failureOf } from './summary/failure.js';
import { tellChanges } from './summary/tell.js';

/** Never throws: what was applied must reach the summary. `first` stands in for the first plan, if that is a file. */
export async function loop(tools: Tools, start: RunState, first?: () => Promise<Outcome>): Promise<RunState> {
  const { clock, signal, recorder, retriedInPlace, stateWatch } = tools;
  let state = start;
  const take = (outcome: Outcome) => {
    const before = state;
    const meanwhile = { retriedInPlace: retriedInPlace.take(), stateChanged: stateWatch.takeChanged() };
    state = nextState(before, { ...outcome, ...meanwhile }, { now: clock.now(), chance: clock.random() });
    tellChanges(recorder, before, state);
  };
  const hasFailed = (stage: string) => failuresOf(state).some((failure) => failure.stage === stage);
  try {
    if (first) take(await first());
    for (let action = nextAction(state); action.kind !== 'end'; action = nextAction(state)) {
      signal.throwIfAborted();
      if (action.stages) {
        state = { ...state, running: action.stages };
        recorder.enter(action.stages, hasFailed);
      }
      // A batch has begun as soon as its `before` is due, so that `finally` also follows an interrupt in that hook.
      if (action.kind === 'batch-step' && action.step === 'before')
        take({ kind: 'step-taken', batch: action.batch });
      take(await perform(tools, state, action));
      tools.project.scratch.removePlansBut([state.fullPlan?.file, state.review?.file, state.ready?.file]);
    }
  } catch (error) {
    const failure = { ...failureOf(error, state.request.env), stage: runningStage(state) };
    take({ kind: 'stopped', failure: signal.aborted ? undefined : failure });
  }
  for (const batch of awaitingFinally(state.batches)) take(await takeStep(tools, state, batch, 'finally'));
  return state;
}

function perform(tools: Tools, state: RunState, action: Exclude<Action, { kind: 'end' }>): Promise<Outcome> {
  switch (action.kind) {
    case 'plan-all':
      return makeFullPlan(tools, state, action);
    case 'plan-pass':
      return planPass(tools, state, action);
    case 'plan-state':
      return planStateOnly(tools, state, action.moves);
    case 'approve':
      return approve(tools, state, action.review);
    case 'batch-step':
      return takeStep(tools, state, action.batch, action.step);
    case 'apply':
      return applyPlan(tools, state, action.ready);
    case 'back-off':
      return backOff(tools, state, action.addresses, action.until);
    case 'give-up':
      return Promise.resolve({ kind: 'gave-up', reasons: action.reasons });
  }
}
