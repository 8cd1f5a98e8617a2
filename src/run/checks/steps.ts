// Takes one step of a batch: its hooks, its gates, its `verify` or its bake.
import type { Batch } from '../../plan/cut/batch.js';
import { instancesIn } from '../../terraform/state.js';
import type { StepTaken } from '../action.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import { hasPassed, runsSomething, type BatchStep } from '../state/batches.js';
import type { RunState } from '../state/run-state.js';
import { batchView } from '../summary/batches.js';
import type { Failure } from '../summary/types.js';
import { bake, waitForChecks } from './gates.js';
import { tryBatchHooks } from './hooks.js';

/** `finally` never throws, and is not cut short by an interrupt. */
export async function takeStep(
  tools: Tools,
  state: RunState,
  batch: Batch,
  step: BatchStep,
): Promise<StepTaken> {
  const [{ recorder }, { stage }] = [tools, batch];
  const view = batchView(batch);
  if (step === 'before' && view) recorder.startBatch(stage.name, view);
  const needsOldValues =
    step === 'before' && (stage.after ?? stage.finally) && batch.keys.some((it) => it.removed);
  const valuesBefore = needsOldValues
    ? instancesIn(await currentState(tools.project, state.request))
    : undefined;
  const failure = await run(tools, state, batch, step);
  if (step !== 'finally') tools.signal.throwIfAborted();
  const isOver = step === 'after' || (step === 'finally' && !hasPassed(state.batches, batch));
  if (view && isOver) recorder.endBatch(stage.name, step === 'after' && !failure);
  return { kind: 'step-taken', batch, step, failure, valuesBefore };
}

async function run(
  tools: Tools,
  state: RunState,
  batch: Batch,
  step: BatchStep,
): Promise<Failure | undefined> {
  if (!runsSomething(batch, step)) return undefined;
  if (step === 'gates' || step === 'verify')
    return waitForChecks(tools, state, batch, step === 'gates' ? 'gate' : step);
  if (step === 'bake') return bake(tools, state, batch);
  // A stage whose deferred blocks turned out to have no changes has had its `before`, so it gets its `finally`.
  const isDue = step === 'after' || state.batches.get(batch.id)?.hadWork;
  return isDue ? tryBatchHooks(tools, state, batch, step) : undefined;
}
