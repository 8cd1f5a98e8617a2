// The one record of what a run has written. The summary's list of writes and all its counts come from it.
import type { Change } from '../../terraform/plan.js';
import type { RecordedWrite, Resource } from '../state/resource.js';
import type { Resources } from '../state/run-state.js';
import { COUNTED_AS, countsOf, tally } from './counts.js';
import type { Counts, Write } from './types.js';

export type NewWrite = Pick<RecordedWrite, 'action' | 'order'>;

interface WriteOrigin {
  stage: string;
  /** The change is a never-ending diff that the run has applied before, or only follows from one. */
  repeats?: 'wholly' | 'in-part';
}

/** Adds the writes that have happened for one planned change, and marks those that go beyond the approved one. */
export function withWrites(
  resource: Resource,
  change: Change,
  added: readonly NewWrite[],
  { stage, repeats }: WriteOrigin,
): Resource {
  const approved = countsOf(resource.approved ?? change);
  const writes = [...resource.writes];
  for (const { action, order } of added) {
    const earlier = writes.filter((it) => it.action === action && !it.extra).length;
    const isBeyond = earlier >= approved[COUNTED_AS[action]];
    const cleansUp = isBeyond && action !== 'create' && resource.failedCreate === true;
    const isRepeat = repeats === 'wholly' || (repeats === 'in-part' && isBeyond);
    const extra = isRepeat ? 'repeat' : cleansUp ? 'recovery' : undefined;
    writes.push({ action, order, stage, ...(extra && { extra }) });
  }
  return { ...resource, writes };
}

/** Terraform's stream has no message for an import or a forget, so they are taken from the change itself. */
export function unannounced({ writes }: Resource, change: Change, order: number): NewWrite[] {
  const planned = countsOf(change);
  // The same object can be imported by two plans, if the apply of the first did not get that far.
  const isImported = writes.findLast(({ action }) => action !== 'update')?.action === 'import';
  const isForgotten = writes.some(({ action }) => action === 'forget');
  return [
    ...(planned.import > 0 && !isImported ? [{ action: 'import', order } as const] : []),
    ...(planned.forget > 0 && !isForgotten ? [{ action: 'forget', order } as const] : []),
  ];
}

/** For a change that a failed apply carried out without saying so, as the next plan shows by leaving it out. */
export function allWritesOf(resource: Resource, change: Change, order: number): NewWrite[] {
  const { change: updates, destroy } = countsOf(change);
  const steps = [...Array<'update'>(updates).fill('update'), ...Array<'delete'>(destroy).fill('delete')];
  return [...unannounced(resource, change, order), ...steps.map((action) => ({ action, order }))];
}

export function writesOf(state: Resources | undefined): Write[] {
  return [...(state?.resources ?? [])]
    .flatMap(([address, { writes }]) => writes.map((write) => ({ address, ...write })))
    .sort((a, b) => a.order - b.order)
    .flatMap(({ address, action, stage, extra }) =>
      action === 'forget' ? [] : { address, action, stage, ...(extra && { extra }) },
    );
}

export function appliedCounts(state: Resources | undefined, stage?: string): Counts {
  const all = [...(state?.resources.values() ?? [])].flatMap(({ writes }) => writes);
  return tally(all.filter((it) => stage === undefined || it.stage === stage));
}
