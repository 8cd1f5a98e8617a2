// How far each batch has come with its hooks and checks. A stage without a rollout is one batch.
import { hasGates, type Batch } from '../../plan/cut/batch.js';
import type { ChangeView, Failure } from '../summary/types.js';

/** In order. The batch's changes are applied between `gates` and `verify`. A step that has nothing to run is taken too. */
export type BatchStep = 'before' | 'gates' | 'verify' | 'bake' | 'after' | 'finally';

export interface BatchProgress {
  batch: Batch;
  /** The steps that have succeeded, and `finally` once it has run. */
  done: readonly BatchStep[];
  /** It had changes or deferred blocks when it began, so its `before` was due. */
  hadWork: boolean;
  failed: readonly { step: BatchStep; failure: Failure }[];
  /** All that the batch applies, also what it had applied before the passes were cut again. */
  changes: readonly ChangeView[];
  /** The attributes of the instances in state before it began. Hooks read those of a removed key from here. */
  valuesBefore?: ReadonlyMap<string, unknown>;
}

/** By the id of the batch. One that is missing has not begun. */
export type Batches = ReadonlyMap<string, BatchProgress>;

export const hasDone = (batches: Batches, { id }: Batch, step: BatchStep): boolean =>
  batches.get(id)?.done.includes(step) ?? false;

/** Whether the manifest gives a step anything to run. */
export function runsSomething(batch: Batch, step: BatchStep): boolean {
  if (step === 'before' || step === 'finally') return batch.stage[step] !== undefined;
  return { gates: hasGates(batch), verify: batch.verifies, bake: batch.bakeMs > 0, after: batch.runsAfter }[
    step
  ];
}

/** Whether the batch's `verify`, bake and `after` have succeeded, so that later batches and stages may begin. */
export const hasPassed = (batches: Batches, batch: Batch): boolean => hasDone(batches, batch, 'after');

/** The batches that have begun and whose `finally` is still to run, the latest first. */
export const awaitingFinally = (batches: Batches): Batch[] =>
  [...batches.values()].flatMap(({ batch, done }) => (done.includes('finally') ? [] : batch)).reverse();

export const batchFailures = (batches: Batches): Failure[] =>
  [...batches.values()].flatMap(({ failed }) => failed.map(({ failure }) => failure));
