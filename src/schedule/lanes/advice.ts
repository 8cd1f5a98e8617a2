import type { Change } from '../../terraform/plan.js';
import { entriesOf, memberOf, textOf } from '../../terraform/values.js';
import { nameFor } from '../stages/infer.js';

const NO_PARENT = /^(sku|tier|display|tenant|client|object|principal|subscription|admin\w*|role_definition)_/;

/** The `lanes` entry that would have kept a change apart from those it ran beside; undefined if none would. */
export function suggestLane(loser: Change, beside: Change[]): string | undefined {
  const values = ({ after, before }: Change) => after ?? before;
  const parentAttributes = entriesOf(values(loser))
    .filter(([name, value]) => /_(id|name)$/.test(name) && !NO_PARENT.test(name) && textOf(value))
    .map(([name]) => name);
  const shared = (other: Change) =>
    parentAttributes.filter((name) => memberOf(values(other), name) === memberOf(values(loser), name));
  const sharesParent = (other: Change) => shared(other).some((name) => name !== 'resource_group_name');
  const others = beside.filter(({ address }) => address.text !== loser.address.text);
  const related = others.filter(sharesParent);
  const rivals =
    related.length > 0 ? related : others.filter(({ address }) => address.type === loser.address.type);
  if (rivals.length === 0) return undefined;

  const attributes = parentAttributes.filter(
    (name) => related.length > 0 && rivals.every((it) => shared(it).includes(name)),
  );
  const types = new Set([loser, ...rivals].map(({ address }) => address.type));
  return [
    'lanes:',
    `  - name: ${nameFor(loser.address, new Set())}`,
    '    members:',
    ...[...types].map((type) => `      '${type}.*': [${attributes.join(', ')}]`),
  ].join('\n');
}
