// Takes one step of a batch: its hooks, its gates, its `verify` or its bake.
import { hasGates, type Batch } from '../../plan/cut/batch.js';
import { instancesIn } from '../../terraform/state.js';
import type { StepTaken } from '../action.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import { hasPassed, type BatchStep } from '../state/batches.js';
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
  // A stage whose deferred blocks turned out to have no changes has had its `before`, so it gets its `finally`.
  const hadWork = state.batches.get(batch.id)?.hadWork;
  switch (step) {
    case 'gates':
      return hasGates(batch) ? waitForChecks(tools, state, batch, 'gate') : undefined;
    case 'verify':
      return batch.verifies ? waitForChecks(tools, state, batch, 'verify') : undefined;
    case 'bake':
      return batch.bakeMs > 0 ? bake(tools, state, batch) : undefined;
    case 'after':
      return batch.runsAfter ? tryBatchHooks(tools, state, batch, step) : undefined;
    case 'before':
    case 'finally':
      return hadWork ? tryBatchHooks(tools, state, batch, step) : undefined;
  }
}
