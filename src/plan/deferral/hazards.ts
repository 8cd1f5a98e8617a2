// What can go wrong when resources that already exist are deferred. No single plan then has both them and what they
// depend on, so Terraform cannot order their deletes or evaluate their `replace_triggered_by`.
import { isDeepStrictEqual } from 'node:util';
import { blockOf, leadingAddress, resourceOf, type Address } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { hasUnknown, memberOf, pathOf } from '../../terraform/values.js';
import { groupBy } from '../../collections.js';
import { edgesOf, type Work } from '../work.js';

export interface Hazard {
  destroyed: Change;
  dependents: Address[];
}

/** The deletes and replacements of objects that deferred instances in state still depend on. */
export function findHazards(
  work: Pick<Work, 'changes' | 'graph' | 'stateGraph'>,
  existing: Address[],
): Hazard[] {
  const blocks = existing.map(({ block }) => block);
  const above = reach(blocks, edgesOf(work, 'parents'));
  const doomed = work.changes.filter((change) => destroys(change) && above.has(blockOf(change)));
  return [...groupBy(doomed, blockOf)].flatMap(([block, some]) => {
    const below = reach([block], edgesOf(work, 'children'));
    const dependents = existing.filter((address) => below.has(address.block));
    return some.map((destroyed) => ({ destroyed, dependents }));
  });
}

export interface Triggered {
  address: Address;
  trigger: Change;
  /** False if the reference is one that azstage cannot evaluate. */
  certain: boolean;
}

/** Evaluates the `replace_triggered_by` references of deferred instances, as Terraform would in one plan. */
export function findTriggered(
  changes: Change[],
  existing: Address[],
  references: ReadonlyMap<string, string[]>,
): Triggered[] {
  const firing = changes.filter(({ action }) => action === 'update' || action === 'replace');
  const byResource = groupBy(firing, ({ address }) => resourceOf(address));
  return existing.flatMap((address) =>
    (references.get(address.block) ?? []).flatMap((written) => {
      const reference = address.module + written.replace(/\[(each\.key|count\.index)\]/, () => address.key);
      const named = leadingAddress(reference);
      if (!named) return [];
      const path = pathOf(reference.slice(named.text.length));
      return (byResource.get(resourceOf(named)) ?? [])
        .filter((trigger) => named.key === '' || named.key === trigger.address.key)
        .filter((trigger) => !path?.length || attributeChanges(trigger, path))
        .map((trigger) => ({ address, trigger, certain: path !== undefined }));
    }),
  );
}

function attributeChanges({ before, after }: Change, path: string[]): boolean {
  const [old, planned] = [path.reduce(memberOf, before), path.reduce(memberOf, after)];
  return hasUnknown(planned) || !isDeepStrictEqual(old, planned);
}
