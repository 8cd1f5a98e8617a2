// Finds the parent that two writes share, so that azstage can make a new lane when they collide outside any known one.
import { groupAndName } from './table.js';
import { entriesOf, memberOf, textOf } from '../terraform/values.js';

/** Attributes that look like a reference, but name nothing that a write would lock. */
const NO_PARENT =
  /^(id$|(sku|tier|display|tenant|client|object|principal|subscription|admin\w*|role_definition|resource_group)_)/;
const RESOURCE_ID = /\/resourceGroups\/[^/]+\/providers\/[^/]+\/[^/]+\/[\w.-]*\w/gi;

/** Something that a resource refers to, and so may be writing to. */
export interface Parent {
  /** The parent's resource group and name, whether the resource gives those, the parent's id or a sibling's id. */
  key: string;
  attributes: string[];
  value: string;
}

export interface Writer {
  type: string;
  parents: Parent[];
}

const keysIn = (text: string) => (text.match(RESOURCE_ID) ?? []).map((id) => groupAndName([id]));

/** The resources that these values refer to by id or by name. A resource group does not count. */
export function parentsIn(values: unknown, path = ''): Parent[] {
  const group = textOf(memberOf(values, 'resource_group_name'));
  return entriesOf(values).flatMap(([name, member]): Parent[] => {
    if (Array.isArray(member)) return parentsIn(member[0], `${path}${name}.`);
    if (typeof member !== 'string' || member === '' || NO_PARENT.test(name)) return [];
    const [value, attributes] = [member.toLowerCase(), [path + name]];
    if (value.startsWith('/subscriptions/'))
      return keysIn(value)
        .slice(0, 1)
        .map((key) => ({ key, attributes, value }));
    if (path !== '' || !/(_id|_name|^parent)$/.test(name)) return [];
    if (group === undefined || name.endsWith('_id')) return [{ key: value, attributes, value }];
    const key = `${group.toLowerCase()}/${value}`;
    return [{ key, attributes: ['resource_group_name', name], value: key }];
  });
}

/** The parent that a refused write shares with those that ran beside it, and the manifest's entry for that lane. */
export function learnLane(
  refused: Writer,
  beside: Writer[],
  error: string,
): { key: string; name: string; entry: string } | undefined {
  const inError = new Set(keysIn(error));
  const named = refused.parents.filter(({ key }) => inError.has(key));
  // If several parents are shared, take the one with the fewest children, which delays the fewest writes.
  const [found] = (named.length > 0 ? named : refused.parents)
    .map((parent) => ({
      parent,
      rivals: beside.filter((it) => it.parents.some(({ key }) => key === parent.key)),
    }))
    .filter(({ rivals }) => rivals.length > 0)
    .sort((a, b) => a.rivals.length - b.rivals.length);
  if (!found) return undefined;

  // A lane of the manifest compares attributes as text, so the entry lists only types that spell the parent alike.
  const members = new Map(
    [refused, ...found.rivals].flatMap(({ type, parents }) =>
      parents
        .filter(({ value }) => value === found.parent.value)
        .map(({ attributes }) => [type, attributes] as const),
    ),
  );
  const name = refused.type.replace(/^[^_]+_/, '').replaceAll('_', '-');
  const lines = [...members].map(([type, attributes]) => `      '${type}.*': [${attributes.join(', ')}]`);
  return {
    key: found.parent.key,
    name,
    entry: ['lanes:', `  - name: ${name}`, '    members:', ...lines].join('\n'),
  };
}
