import { reach, type Dependencies } from '../../terraform/graph.js';
import type { Change } from '../../terraform/plan.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { blockOf } from '../../terraform/address.js';
import type { Item } from '../work.js';

/** Creates that must come in this order, though no reference says so. */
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

export interface Phase {
  changes: Change[];
  /** Why it waits for the phase before. */
  reasons: string[];
}

const creates = (types: string[]) => (change: Change | undefined) =>
  change?.action === 'create' && types.includes(change.address.type);

/** Splits changes by the soft orderings. One that Terraform's own order contradicts is dropped. */
export function softPhases(changes: Change[], graph: Dependencies, destroyGroups: DestroyGroups): Phase[] {
  const phases: Phase[] = [];
  for (let phase: Phase = { changes, reasons: [] }; phase.changes.length > 0;) {
    let now = phase.changes;
    const reasons: string[] = [];
    for (const { first, then, reason } of SOFT_ORDERINGS) {
      const dependents = (node: string) => [...graph.children(node), ...destroyGroups.withinGroup(node)];
      const later = reach(phase.changes.filter(creates(then)).map(blockOf), dependents);
      const isEarlier = (change: Change) => !later.has(blockOf(change));
      const earlier = now.filter(isEarlier);
      const bears = later.size > 0 && phase.changes.filter(isEarlier).some(creates([first]));
      if (!bears || earlier.length === 0) continue;
      now = earlier;
      reasons.push(reason);
    }
    phases.push({ changes: now, reasons: phase.reasons });
    const taken = new Set(now);
    phase = { changes: phase.changes.filter((change) => !taken.has(change)), reasons };
  }
  return phases;
}

/** Blocks in `rest` that a stage's own items softly need, and that wait for no stage's work. */
export function softPrerequisites(
  own: Item[],
  open: ReadonlySet<Item>,
  owners: ReadonlyMap<Item, unknown>,
  graph: Dependencies,
): string[] {
  return SOFT_ORDERINGS.flatMap(({ first, then }) => {
    const needy = own.filter(({ address, change }) =>
      change ? creates(then)(change) : then.includes(address.type),
    );
    if (needy.length === 0) return [];
    const fixed = [...open].filter((item) => owners.has(item) || !item.change);
    const waiting = reach([...needy, ...fixed].map(blockOf), graph.children);
    return [...open]
      .filter((item) => creates([first])(item.change) && !waiting.has(blockOf(item)))
      .map(blockOf);
  });
}
