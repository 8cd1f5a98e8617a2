// Chooses what a run does next, from its state alone.
import { afterDue, beforeDue } from '../checks/due.js';
import type { Stage } from '../manifest/types.js';
import type { Pass, Step } from '../plan/schedule.js';
import { destroys } from '../terraform/plan.js';
import type { Action } from './action.js';
import { checkBeforeApply } from './pass/check.js';
import { movesToRecord } from './pass/moves.js';
import { allowsOnePassOnly } from './request.js';
import { nextBackoff } from './retry/attempts.js';
import { scheduleOf, needsRefresh, stagesOf } from './state/pending.js';
import { changeAt, NO_ADDRESS } from './state/resource.js';
import {
  at,
  failuresOf,
  openGates,
  pendingChanges,
  waiting,
  type FullPlan,
  type RunState,
} from './state/run-state.js';

const END: Action = { kind: 'end' };

export function nextAction(state: RunState): Action {
  const { request, fullPlan, fullPlanWanted, review, ready } = state;
  const unaddressed = at(state, NO_ADDRESS).status.kind;
  const finished = finishedStage(state);
  if (finished) return { kind: 'after', stage: finished };
  if (state.ended || unaddressed === 'failed') return END;
  if (review) return { kind: 'approve', review };
  if (ready) return checkBeforeApply(state, ready);

  const backoff = nextBackoff(state);
  if (!fullPlan) return backoff ?? { kind: 'plan-all', label: 'Planning', refresh: request.refresh };
  if (request.command === 'plan') return END;
  if (fullPlanWanted)
    return backoff ?? { kind: 'plan-all', label: 'Planning what is left', ...fullPlanWanted };

  const [step] = scheduleOf(state).steps;
  const asItIs = appliesAsItIs(state, fullPlan);
  const pass = step && !asItIs ? step.passes[0] : everything(state);
  // Retries come before new work, and a retry that is due does not wait for one that is not.
  if (backoff && (!pass?.isRetry || unaddressed === 'waiting')) return backoff;
  if (cannotGoOn(state, step, pass)) return END;

  const gated = asItIs ? [] : (step?.gated ?? []).filter(({ name }) => !state.gates.has(name));
  const working = pass ? stagesOf(state, pass.changes) : (step?.items ?? []).map(({ stage }) => stage);
  const stages = [...new Set([...gated.map(({ name }) => name), ...working])];
  const begins = beforeDue(state.manifest.stages, state.hooks, step?.items ?? []);
  if (begins) return { kind: 'before', stage: begins, stages };
  if (gated[0]) return { kind: 'wait-at-gates', stage: gated[0], stages };
  if (!pass || mayGainDependents(state, fullPlan, pass)) return { ...planDeferred(state, fullPlan), stages };
  const { targets } = pass;
  return { ...(targets ? planPass(state, fullPlan, pass, targets) : finish(state, fullPlan, pass)), stages };
}

/** A stage whose `after` hook is due. While a plan is awaited or under review, it may yet have more to do. */
function finishedStage(state: RunState): Stage | undefined {
  const { manifest, hooks, ended = 'complete', fullPlanWanted, review, ready } = state;
  if (ended !== 'complete' || (fullPlanWanted ?? review ?? ready)) return undefined;
  const hasError = (name: string) =>
    [...failuresOf(state), ...waiting(state).map(({ attempt }) => attempt)].some(
      ({ stage = name }) => stage === name,
    );
  return afterDue(manifest.stages, hooks, () => scheduleOf(state).placed.values(), hasError);
}

/** A plan file from plain Terraform has no stages, and some flags allow no second plan. */
function appliesAsItIs({ request, savedPlan }: RunState, { first, stale }: FullPlan): boolean {
  return first && !stale && (allowsOnePassOnly(request) || savedPlan?.fromAzstage === false);
}

function everything(state: RunState): Pass {
  return {
    changes: pendingChanges(state),
    parallelism: state.parallelism,
    isRetry: false,
    reasons: [],
    conflicts: [],
  };
}

/**
 * After a failure, the stages that do not need the failed change go on. A failure with no change left, such as a
 * postcondition's, does not say what it should hold back, so only retries go on after it.
 */
function cannotGoOn(state: RunState, step?: Step, pass?: Pass): boolean {
  if (failuresOf(state).length === 0) return false;
  const holdsNothingBack = [...state.resources.values()].some(
    (resource) => resource.status.kind === 'failed' && !changeAt(resource),
  );
  return !step || (holdsNothingBack && !pass?.isRetry);
}

/** Terraform orders a delete only with the dependents in its plan, and the deferred ones may be plannable by now. */
function mayGainDependents({ layout, deferred }: RunState, { stale }: FullPlan, pass: Pass): boolean {
  if (!stale || pass.isRetry) return false;
  const above = layout.graph.above(deferred.keys());
  return pass.changes.some((change) => destroys(change) && above.has(change.address.block));
}

/** If nothing was applied and no gate opened since the blocks were deferred, nothing will cure them. */
function planDeferred(state: RunState, { stale, gatesOpened }: FullPlan): Action {
  const lastChance = !stale && gatesOpened === openGates(state).size;
  return {
    kind: 'plan-all',
    label: 'Planning what was deferred',
    refresh: state.request.refresh,
    lastChance,
  };
}

function planPass(state: RunState, { first, stale }: FullPlan, pass: Pass, targets: string[]): Action {
  // Each pass is planned anew, so all of a saved plan must still hold before the first one changes anything.
  if (state.savedPlan && first && !stale) {
    const refresh = needsRefresh(state, everything(state));
    return { kind: 'plan-all', label: 'Checking that the saved plan still holds', refresh };
  }
  const moves = movesToRecord(state);
  return moves.length > 0 ? { kind: 'plan-state', moves } : { kind: 'plan-pass', pass, targets };
}

/** The last pass has no targets, so that nothing is left out and the outputs are written. */
function finish(state: RunState, fullPlan: FullPlan, pass: Pass): Action {
  const { file, plan, stale, idle, repeats } = fullPlan;
  if (stale) {
    const label =
      pass.changes.length > 0 ? `Planning pass ${state.passes + 1}` : 'Checking that nothing is left';
    return { kind: 'plan-all', label, refresh: needsRefresh(state, pass) };
  }
  if (idle) return END;
  if (repeats) return { kind: 'plan-state' };
  return checkBeforeApply(state, {
    kind: 'full',
    file,
    plan,
    parallelism: pass.parallelism,
    reasons: pass.reasons,
  });
}
