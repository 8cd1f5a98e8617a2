// Chooses what a run does next, from its state alone. It walks the passes, and stops at the first thing not yet done.
import type { Batch } from '../plan/cut/batch.js';
import type { Pass } from '../plan/schedule.js';
import type { Action } from './action.js';
import { checkBeforeApply } from './pass/check.js';
import { applyNext, closeRun, planDeferred } from './pass/next.js';
import { nextBackoff } from './retry/attempts.js';
import { withoutUnorderedDeletes } from './retry/lost-order.js';
import { awaitingFinally, hasDone, runsSomething, type BatchStep } from './state/batches.js';
import { outlookOf } from './state/outlook.js';
import { changeAt, NO_ADDRESS } from './state/resource.js';
import { at, failuresOf, pendingChanges, waiting, type FullPlan, type RunState } from './state/run-state.js';

const END: Action = { kind: 'end' };

export function nextAction(state: RunState): Action {
  const { request, fullPlan, review, ready, ended = 'complete', schedule } = state;
  if (ended !== 'complete' || at(state, NO_ADDRESS).status.kind === 'failed') return END;
  if (review) return { kind: 'approve', review };
  if (ready) return checkBeforeApply(state, ready);

  // An error that belongs to no change, such as a data source's or the state lock's, holds everything back.
  const backoff = nextBackoff(state);
  if (backoff && waiting(state).some(({ attempt }) => !changeAt(at(state, attempt.address)))) return backoff;
  if (!fullPlan || state.startsAfresh)
    return backoff ?? { kind: 'plan-all', label: 'Planning', refresh: request.refresh };
  if (request.command === 'plan') return END;

  // Once a rollout's deferred blocks are planned, they get new batches. The batch that waited for them still needs its
  // `finally`.
  const scheduled = new Set(schedule.passes.flatMap(({ leaves }) => leaves.map(({ id }) => id)));
  const dropped = awaitingFinally(state.batches).find(({ id }) => !scheduled.has(id));
  if (dropped) return stepOf(dropped, 'finally');
  for (const pass of schedule.passes.filter(({ leftOut }) => !leftOut)) {
    const action = nextIn(state, fullPlan, pass);
    if (action) return action;
  }
  if (backoff) return backoff;
  if (failuresOf(state).length > 0 || state.ended) return END;
  const { left, unforeseen } = outlookOf(state);
  if (schedule.passes.some(({ leftOut, items }) => leftOut && items.some((it) => left.has(it)))) return END;
  if (left.size > 0) throw new Error('Changes are left that no pass can apply');
  const last = schedule.passes.at(-1);
  return last && unforeseen.length > 0 ? applyNext(state, fullPlan, last, []) : closeRun(state, fullPlan);
}

const stepOf = (batch: Batch, step: BatchStep) => ({ kind: 'batch-step', batch, step }) as const;

function nextIn(state: RunState, fullPlan: FullPlan, pass: Pass): Action | undefined {
  const { batches } = state;
  const { left, stopped, delayed } = outlookOf(state);
  const items = pass.items.filter((it) => left.has(it) && !stopped.items.has(it));
  const stages = [...new Set(items.map(({ stage }) => stage))];
  const due = (some: Batch[], steps: BatchStep[]) =>
    some.flatMap((batch) =>
      steps.filter((it) => !hasDone(batches, batch, it)).map((it) => stepOf(batch, it)),
    )[0];
  const canFinish = ({ stage }: Batch) => !stopped.stages.has(stage.name);
  const goesOn = mayStartNewWork(state) || state.tried.has(pass);

  const opens = pass.opens.filter((batch) => canFinish(batch) || items.some((it) => it.batch === batch));
  const opening = goesOn && due(opens, ['before', 'gates']);
  if (opening) return { ...opening, stages: [...new Set([opening.batch.stage.name, ...stages])] };
  if (goesOn && items.length > 0) {
    const now = items.filter((it) => it.change && !delayed.has(it));
    if (now.length > 0) return applyNext(state, fullPlan, pass, withoutUnorderedDeletes(state, now));
    return { ...(nextBackoff(state) ?? planDeferred(state, fullPlan)), stages };
  }
  const closing = goesOn && due(pass.closes.filter(canFinish), ['verify', 'bake', 'after']);
  const begun = pass.leaves.filter(({ id }) => batches.has(id));
  const action = closing || due(begun, ['finally']);
  // If a stage's changes were all applied in an earlier pass, it is shown as running again only for a check or a hook.
  const name = action && runsSomething(action.batch, action.step) ? action.batch.stage.name : undefined;
  return action && name && !state.running.includes(name) ? { ...action, stages: [name] } : action;
}

/**
 * After a failure, stages that do not need what failed go on. That cannot be told if what failed is in no pass, such as
 * a data source, so then nothing new starts.
 */
function mayStartNewWork(state: RunState): boolean {
  const { placed } = state.schedule;
  const pending = failuresOf(state).length > 0 && new Set(pendingChanges(state).map((it) => it.address.text));
  return (
    !pending ||
    failuresOf(state).every(({ address }) => !address || placed.has(address) || pending.has(address))
  );
}
