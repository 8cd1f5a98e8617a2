// Which changes must be applied together, because they use a value that differs from one apply to the next.
import { instanceUsedBy, sends, type OneTimeValue } from '../terraform/one-time-values.js';
import type { Change } from '../terraform/plan.js';
import { groupBy } from '../collections.js';
import { listed, Refusal } from './refusal.js';
import type { Work } from './work.js';

export interface Sharing {
  /** The ephemeral resource or the local. */
  name: string;
  /** At least two. */
  changes: Change[];
}

export function sharings(values: readonly OneTimeValue[] = [], changes: Change[]): Sharing[] {
  return values.flatMap((value) => {
    const senders = changes.filter((change) => sends(value, change));
    return [...groupBy(senders, ({ address }) => instanceUsedBy(value, address)).values()]
      .filter((some) => some.length > 1)
      .map((some) => ({ name: value.name, changes: some }));
  });
}

export function sharingText(name: string, addresses: string[]): string {
  return `${listed(addresses)} use ${name}, which is new in each apply, so one apply must write them all`;
}

/** A deferred block is always applied in a later pass than the changes that can be planned now. */
export function sharedWithDeferred({ oneTimeValues = [], changes, deferred }: Work): Refusal[] {
  return oneTimeValues.flatMap((value) => {
    const now = changes.find((change) => sends(value, change));
    const later = [...value.users.keys()].find((block) => deferred.has(block));
    if (!now || !later) return [];
    const addresses = [now.address.text, later];
    return new Refusal(
      'shared-value',
      addresses,
      `${sharingText(value.name, addresses)}, but ${later} cannot be planned yet`,
      'First apply what it waits for, with -target. Or store the value in a Key Vault, and read it from there.',
    );
  });
}
