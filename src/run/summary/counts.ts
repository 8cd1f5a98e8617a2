import type { Change } from '../../terraform/plan.js';
import { isDone, type Resource } from '../state/resource.js';
import type { ChangeView, Counts } from './types.js';

export const NO_COUNTS: Readonly<Counts> = { add: 0, change: 0, destroy: 0, import: 0, forget: 0 };

export function countsOf({ action, forgetsOld, deposed, importing }: Change): Counts {
  return {
    add: Number(action === 'create' || action === 'replace'),
    change: Number(action === 'update'),
    destroy: Number(action === 'delete' || (action === 'replace' && !forgetsOld)) + deposed.length,
    import: Number(importing !== undefined),
    forget: Number(action === 'forget' || (action === 'replace' && forgetsOld === true)),
  };
}

function combine(a: Counts, b: Counts, how: (x: number, y: number) => number): Counts {
  return {
    add: how(a.add, b.add),
    change: how(a.change, b.change),
    destroy: how(a.destroy, b.destroy),
    import: how(a.import, b.import),
    forget: how(a.forget, b.forget),
  };
}

export function sum(all: Counts[]): Counts {
  return all.reduce((total, counts) => combine(total, counts, (x, y) => x + y), { ...NO_COUNTS });
}

export function viewOf({ address, action, forgetsOld, deposed, importing }: Change): ChangeView {
  if (action === 'replace' && forgetsOld) return { address: address.text, action: 'create' };
  if (action !== 'no-op') return { address: address.text, action };
  if (deposed.length > 0) return { address: address.text, action: 'delete' };
  return { address: address.text, action: importing === undefined ? 'move' : 'import' };
}

/** Adds an apply's steps to what the summary counts. A retry's extra steps are attempts, and not more changes. */
export function withApplied(resource: Resource, change: Change, steps: Counts, stage: string): Resource {
  const planned = countsOf(resource.approved ?? change);
  // Imports and forgets have no steps in the stream, and the create of a leftover that was kept never completed.
  const silent = isDone(resource) && { import: planned.import, forget: planned.forget };
  const kept = isDone(resource) && resource.recoveries !== undefined && { add: planned.add };
  const earlier = resource.applied ?? { stage, counts: NO_COUNTS };
  const capped = combine(sum([earlier.counts, { ...steps, ...silent, ...kept }]), planned, Math.min);
  return { ...resource, applied: { ...earlier, counts: combine(earlier.counts, capped, Math.max) } };
}
