// Creates that must come in a certain order, though no reference says so.
import { blockOf } from '../terraform/address.js';
import { reach, type Dependencies } from '../terraform/graph.js';
import type { Tie, Ties } from './ties.js';
import type { Item } from './work.js';

export const SOFT_ORDERINGS = [
  {
    first: 'databricks_metastore_assignment',
    then: [
      'databricks_catalog',
      'databricks_credential',
      'databricks_storage_credential',
      'databricks_external_location',
      'databricks_permission_assignment',
      'databricks_mws_permission_assignment',
    ],
    reason: 'Unity Catalog objects need the metastore to be assigned first',
  },
  {
    first: 'azurerm_role_assignment',
    then: ['databricks_external_location'],
    reason: 'an external location is validated against its storage, so role assignments come first',
  },
];

const creates =
  (types: string[]) =>
  ({ address, change }: Item) =>
    change?.action === 'create' && types.includes(address.type);

/** Splits the items of a pass by these orderings. One that Terraform's own order contradicts is dropped. */
export function softPhases<T extends Item>(items: T[], ties: Ties): { items: T[]; reasons: string[] }[] {
  const phases = [];
  for (let [left, reasons] = [items, [] as string[]]; left.length > 0;) {
    const open = new Set<Item>(left);
    let now = left;
    const next: string[] = [];
    for (const { first, then, reason } of SOFT_ORDERINGS) {
      const later = ties.waitingFor(left.filter(creates(then)), (it) => open.has(it));
      const isEarlier = (item: Item) => !later.has(item);
      const earlier = now.filter(isEarlier);
      if (later.size === 0 || earlier.length === 0 || !left.filter(isEarlier).some(creates([first])))
        continue;
      now = earlier;
      next.push(reason);
    }
    phases.push({ items: now, reasons });
    const taken = new Set(now);
    [left, reasons] = [left.filter((item) => !taken.has(item)), next];
  }
  return phases;
}

/** The creates in no stage that an item of a stage needs by these orderings, and that wait for no stage's work. */
export function softPrerequisites(later: Item, items: Item[], graph: Dependencies): Tie[] {
  return SOFT_ORDERINGS.flatMap(({ first, then }) => {
    if (!then.includes(later.address.type) || (later.change && !creates(then)(later))) return [];
    const waiting = reach([later, ...items.filter(({ change }) => !change)].map(blockOf), graph.children);
    return items
      .filter((item) => !item.owner && creates([first])(item) && !waiting.has(blockOf(item)))
      .map((earlier): Tie => ({ kind: 'reference', earlier, later }));
  });
}
