import type { Stage } from '../../manifest/types.js';
import type { Item } from '../work.js';

export interface BatchKey {
  /** With its brackets: `["east"]`. */
  index: string;
  /** What `each.key` gives: `east`. */
  text: string;
  /** All its instances are deleted, so there is nothing to verify. */
  removed: boolean;
}

/** What a stage's gates, checks and hooks run around: all of its work, or in a rollout the work of some keys. */
export interface Batch {
  /** It stays the same when the passes are cut again for deferred blocks. */
  id: string;
  stage: Stage;
  /**
   * The changes and deferred blocks that its stage's targets match. If there are none, only `verify` and `after` run.
   */
  items: Item[];
  /** Empty outside a rollout. */
  keys: BatchKey[];
  /** In a rollout, its number and the number of batches. It is 0 for keys that are only verified. */
  count?: { number: number; of: number };
  /** Whether the stage's `verify` follows this batch. `runsAfter` says the same of the `after` hook. */
  verifies: boolean;
  runsAfter: boolean;
  bakeMs: number;
}

/** A batch that the run had already begun when the passes were cut again for deferred blocks. */
export interface Begun {
  batch: Batch;
  /** Its `verify` and `after` have succeeded. */
  passed: boolean;
}

export const hasWork = ({ items }: Batch): boolean => items.length > 0;

export const hasGates = (batch: Batch): boolean => hasWork(batch) && batch.stage.gates.length > 0;

/** Whether stages and batches that come after this one need a later pass, because something is checked in between. */
export const endsInCheckpoint = ({ stage, verifies, runsAfter }: Batch): boolean =>
  verifies || runsAfter || stage.rollout !== undefined;

/** Whether a stage has anything that a run in one pass could skip. */
export const hasChecks = (stage: Stage): boolean =>
  stage.gates.length > 0 ||
  (stage.verify ?? stage.rollout ?? stage.before ?? stage.after ?? stage.finally) !== undefined;
