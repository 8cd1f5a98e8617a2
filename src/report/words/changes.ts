// What every view says of what a run changed, and of what it did not.
import type { ChangeView, Summary, Write } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { oneLine } from '../text.js';
import { isUnnamed } from './plan.js';

export interface ChangeRow {
  action: ChangeView['action'] | 'deferred';
  address: string;
  /** Its stage if it has one, and anything else that a reader must know of it. It may be empty. */
  aside: string;
}

export interface ChangeList {
  title: string;
  rows: ChangeRow[];
}

/** After these failures Terraform may have applied more than its output showed. */
export const mayHaveDoneMore = ({ failures }: Summary): boolean =>
  failures.some(({ rule }) => rule === 'terraform-output-lost' || rule === 'terraform-killed');

export const remainingTitle = (summary: Summary): string =>
  mayHaveDoneMore(summary) ? 'Not known to be applied' : 'Not applied';

/** The addresses whose last write began and did not complete. */
function unfinished({ timeline }: Summary): Set<string> {
  const writes = timeline.filter(({ kind, action }) => kind === 'resource' && action !== 'read');
  const endedWell = new Map(writes.map(({ label, ok }) => [label, ok]));
  return new Set([...endedWell].flatMap(([address, ok]) => (ok ? [] : address)));
}

export const hasChanged = ({ counts }: Summary): boolean => Object.values(counts).some((count) => count > 0);

/** For a run whose counts are all zero. A write that failed half-way may still have changed its object. */
export function nothingChanged(summary: Summary): string {
  if (mayHaveDoneMore(summary)) return 'No change is known to be complete';
  return unfinished(summary).size > 0 ? 'No change was completed' : 'No resource was changed';
}

const asideOf = (stage: string, ...remarks: (string | false | undefined)[]) =>
  [!isUnnamed(stage) && oneLine(stage), ...remarks].filter(Boolean).join('; ');

/** One row for each address: a delete and a create make a replacement. */
function changedRows({ writes = [], remaining }: Summary): ChangeRow[] {
  const left = new Map(remaining.map(({ address, action }) => [address, action]));
  const planned = writes.filter(({ extra }) => !extra);
  const rows = [...groupBy(planned, ({ address }) => address)].flatMap(([address, own]) => {
    const last = own.at(-1);
    if (!last) return [];
    const has = (action: Write['action']) => own.some((write) => write.action === action);
    const action = has('create') && has('delete') ? 'replace' : last.action;
    const isGone = action === 'delete' && ['create', 'replace'].includes(left.get(address) ?? '');
    const aside = asideOf(last.stage, isGone && 'destroyed, and not yet created again');
    return { isGone, row: { action, address, aside } satisfies ChangeRow };
  });
  // What is down comes first, so that a long list cannot hide it.
  return rows.toSorted((a, b) => Number(b.isGone) - Number(a.isGone)).map(({ row }) => row);
}

const EXTRA_REASONS = {
  repeat: 'its diff never goes away, so a later pass applied it again',
  recovery: 'to clean up after a failed create',
};

export function unplannedRows({ writes = [] }: Summary): ChangeRow[] {
  return writes.flatMap(({ action, address, stage, extra }) =>
    extra ? { action, address, aside: asideOf(stage, EXTRA_REASONS[extra]) } : [],
  );
}

function remainingRows(summary: Summary): ChangeRow[] {
  const begun = unfinished(summary);
  return summary.remaining.map(({ action, address, stage, deposed }) => ({
    action,
    address,
    aside: asideOf(
      stage,
      deposed && 'only its old object, which is still there',
      begun.has(address) && 'begun, and may be partly done',
    ),
  }));
}

/** The lists that are not empty. After a run that applied its whole plan, that plan says what changed. */
export function changeLists(summary: Summary): ChangeList[] {
  const isWhole = summary.result === 'succeeded' && summary.remaining.length === 0;
  return [
    { title: 'Changed', rows: isWhole ? [] : changedRows(summary) },
    { title: 'Changed beyond the plan', rows: unplannedRows(summary) },
    { title: remainingTitle(summary), rows: remainingRows(summary) },
  ].filter(({ rows }) => rows.length > 0);
}
