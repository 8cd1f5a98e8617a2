// Which changes must be applied together, because they use a value that differs from one apply to the next.
import { instanceUsedBy, sends, type OneTimeValue } from '../../terraform/one-time-values.js';
import type { Change } from '../../terraform/plan.js';
import { groupBy } from '../../collections.js';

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
  const list =
    addresses.slice(0, 5).join(', ') + (addresses.length > 5 ? ` and ${addresses.length - 5} more` : '');
  return `${list} use ${name}, which is new in each apply, so one apply must write them all`;
}
