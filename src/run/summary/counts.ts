import type { Change } from '../../terraform/plan.js';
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

export const COUNTED_AS = {
  create: 'add',
  update: 'change',
  delete: 'destroy',
  import: 'import',
  forget: 'forget',
} as const;

export function tally(writes: readonly { action: keyof typeof COUNTED_AS }[]): Counts {
  const counts = { ...NO_COUNTS };
  for (const { action } of writes) counts[COUNTED_AS[action]]++;
  return counts;
}

export function sum(all: Counts[]): Counts {
  const total = { ...NO_COUNTS };
  for (const counts of all) for (const field of Object.values(COUNTED_AS)) total[field] += counts[field];
  return total;
}

export function viewOf({ address, action, forgetsOld, deposed, importing }: Change): ChangeView {
  if (action === 'replace' && forgetsOld) return { address: address.text, action: 'create' };
  if (action !== 'no-op') return { address: address.text, action };
  if (deposed.length > 0) return { address: address.text, action: 'delete' };
  return { address: address.text, action: importing === undefined ? 'move' : 'import' };
}
