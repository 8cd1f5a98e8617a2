import { differingName, spellsId, whyForeign } from '../../recover/ownership.js';
import { RECOVERED_ON_CREATE } from '../../recover/types-that-take-over.js';
import type { Change, StateResource } from '../../terraform/plan.js';

export { REPLACEABLE_LEFTOVERS } from '../../recover/types-without-data.js';

/** `replaceable` is the manifest's own list of types that may be deleted. */
export function mayHoldRecoveredData({ address: { type } }: Change, replaceable: string[] = []): boolean {
  return RECOVERED_ON_CREATE.includes(type) && !replaceable.includes(type);
}

export interface Existing {
  /** The create that was refused because the object exists. */
  change: Change;
  id: string;
  /** The same address's earlier create, if Azure accepted it and it then failed. */
  accepted?: Change;

  replaceable: readonly string[];
}

/** Why an object that already exists must be left alone; undefined if it may be imported and replaced. */
export function whyNotRecoverable({ change, id, accepted, replaceable }: Existing): string | undefined {
  if (!accepted) return 'nothing shows that this run made it';
  if (!spellsId(change, id) || differingName(accepted.after, change.after))
    return 'its id is not the one that this run wrote';

  if (!replaceable.includes(change.address.type)) {
    return `this run left it behind, but deleting a ${change.address.type} could destroy data`;
  }
  return undefined;
}

/** Why the plan that imports and replaces a leftover must not be applied. Its state includes what it imports. */
export function whyNotReplaceable(change: Change, id: string, state: StateResource[]): string | undefined {
  const foreign = whyForeign(change, id, state);
  if (foreign) return foreign;
  if (change.action !== 'replace' || change.forgetsOld)
    return 'Terraform would import it without replacing it';
  return change.createFirst ? 'create_before_destroy keeps it from being deleted first' : undefined;
}
