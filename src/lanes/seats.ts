// Which lanes a write is in. Its values come from the plan, or from the call that the relay sees.
import { memberOf, textOf, UNKNOWN } from '../terraform/values.js';
import { groupBy } from '../collections.js';
import { withParentId } from './azapi.js';
import { BUILT_IN_LANES } from './table.js';

/** A lane of the manifest, with the attributes that name the parent of one of its members. */
export interface OwnLane {
  name: string;
  attributes: string[];
  width?: number;
}

/** A write's membership of one lane, for one parent. */
export interface Seat {
  name: string;
  reason: string;
  /** A strict lane takes turns from the start. Any other does so only once two of its writes have collided. */
  strict: boolean;
  /** How many writes to the parent may be in flight while the lane takes turns. */
  width: number;
  /** Absent while the parent is unknown. The write then counts as a child of every parent in the lane. */
  parent?: string;
}

const BUILT_IN = groupBy(
  BUILT_IN_LANES.flatMap((lane) => [...lane.members, ...lane.azapi].map((member) => ({ lane, member }))),
  ({ member }) => member.type,
);

/** `mayLeadTo` says whether an id that is not known yet can be that of a resource of one of these types. */
export function seatsOf(
  type: string,
  values: unknown,
  own: OwnLane[],
  mayLeadTo: (types: string[]) => boolean = () => true,
): Seat[] {
  const azureType = textOf(memberOf(values, 'type')) ?? '';
  const known = withParentId(type, values);
  const builtIn = (BUILT_IN.get(type) ?? []).flatMap(({ lane: { name, reason, strict }, member }) => {
    const found = member.attributes.map((path) => valueAt(known, path));
    const { only, azapiType } = member;
    if (found.some((value) => value == null) || azapiType?.test(azureType) === false) return [];
    if (only && !(found[0] === UNKNOWN ? mayLeadTo(only.parentTypes) : only.id.test(textOf(found[0]) ?? '')))
      return [];
    return [{ name, reason, strict, width: 1, parent: keyOf(found, member.key) }];
  });
  const reason = 'the manifest puts them in one lane';
  const parentBy = (attributes: string[]) => keyOf(attributes.map((path) => valueAt(values, path)));
  return [
    ...builtIn,
    ...own.map(({ name, attributes, width = 1 }) => ({
      name,
      reason,
      strict: true,
      width,
      parent: parentBy(attributes),
    })),
  ];
}

/** Follows a dotted path. Of a list of nested blocks it takes the first, unless the path gives an index. */
function valueAt(value: unknown, path: string): unknown {
  const step = (it: unknown, name: string) =>
    memberOf(Array.isArray(it) && !/^\d+$/.test(name) ? it[0] : it, name);
  return path.split('.').reduce(step, value);
}

/** Undefined if a value is unknown or missing. So a misspelt attribute makes all members take turns, which is safe. */
function keyOf(
  values: unknown[],
  key = (texts: string[]) => texts.join('/').toLowerCase(),
): string | undefined {
  const texts = values.map((value) => (value === null ? '' : textOf(value)));
  return texts.every((text) => text !== undefined) ? key(texts) : undefined;
}
