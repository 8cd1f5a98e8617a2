// The manifest's `protect`, and `--allow-delete`.
import type { Manifest } from '../manifest/types.js';
import { addressOf, type Address } from '../terraform/address.js';
import { quoted } from '../terraform/import-file.js';
import { destroys, type Change } from '../terraform/plan.js';
import { listed, Refusal } from './refusal.js';
import { anyOf, matcher } from './stages/match.js';

/** A `moved` block must not take an object out of its protection in the very plan that deletes it. */
const addressesOf = ({ address, movedFrom }: Change): Address[] =>
  movedFrom === undefined ? [address] : [address, addressOf(movedFrom)];

/** The changes that delete or replace something that is protected. */
export function protectedChanges(
  { protect = [] }: Manifest,
  allowed: string[] = [],
  changes: Change[],
): Change[] {
  const [isProtected, isAllowed] = [
    anyOf(protect.map(({ text }) => matcher(text))),
    anyOf(allowed.map(matcher)),
  ];
  return changes.filter(
    (it) => destroys(it) && addressesOf(it).some(isProtected) && !addressesOf(it).some(isAllowed),
  );
}

export function protectionRefusal(changes: Change[]): Refusal {
  const addresses = changes.map(({ address }) => address.text);
  const flags = addresses.slice(0, 20).map((address) => `--allow-delete ${quoted(address)}`);
  return new Refusal(
    'protected',
    addresses,
    `The plan deletes or replaces what the manifest protects: ${listed(addresses)}`,
    `If that is meant, plan again with ${flags.join(' ')}${addresses.length > 20 ? ' and so on, or with a pattern' : ''}`,
  );
}
