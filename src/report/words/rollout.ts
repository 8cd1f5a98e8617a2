// What every view says of the batches of a rollout.
import type { BatchResult, BatchView, StageResult, Summary } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { oneLine } from '../text.js';
import { names } from './basic.js';

/** The empty text is a valid key of `for_each`, and would leave a gap in a list. */
export const keyNames = (keys: string[], limit = 5): string =>
  names(
    keys.map((key) => oneLine(key) || JSON.stringify(key)),
    limit,
  );

export const batchName = ({ number, of }: Omit<BatchView, 'keys'>): string =>
  number === 0 ? 'keys without changes' : `batch ${number} of ${of}`;

/** Such as "batch 2 of 5 (east, west)". */
export const batchTitle = (batch: BatchView): string => `${batchName(batch)} (${keyNames(batch.keys)})`;

export interface BatchRow extends Omit<BatchResult, 'number'> {
  /** Such as "batch 2 of 5". */
  name: string;
}

export function batchRows({ batches = [] }: StageResult): BatchRow[] {
  const of = batches.reduce((highest, { number }) => Math.max(highest, number), 0);
  return batches.map(({ number, ...batch }) => ({ ...batch, name: batchName({ number, of }) }));
}

export const BATCH_COLUMNS = ['Batch', 'Result', 'Keys'];

/** Its last cell is such as "east: done; west, north: failed". */
export function batchCells({ name, result, keys }: BatchRow, limit: number): string[] {
  const groups = [...groupBy(keys, (it) => it.result)].map(([outcome, members]) => {
    const listed = keyNames(
      members.map(({ key }) => key),
      limit,
    );
    if (outcome === 'unchanged' && result === 'unchanged') return listed;
    return `${listed}: ${outcome === 'unverified' ? 'changed but not verified' : outcome}`;
  });
  return [name, result.replace('-', ' '), groups.join('; ')];
}

/** In a long rollout, neighbours with the same result share a row, so that the batch which failed stays in sight. */
export function foldedBatchRows(stage: StageResult, limit: number): BatchRow[] {
  const rows = batchRows(stage);
  if (rows.length <= limit) return rows;
  let run = 0;
  const runs = rows.map((row, index) => ({ row, run: row.result === rows[index - 1]?.result ? run : ++run }));
  return [...groupBy(runs, (it) => it.run).values()].flatMap((members) => {
    const [first] = members;
    if (!first || members.length === 1) return first?.row ?? [];
    return { ...first.row, name: `${members.length} batches`, keys: members.flatMap(({ row }) => row.keys) };
  });
}

export const rolloutsOf = ({ stages }: Summary): StageResult[] => stages.filter((it) => it.batches?.length);
