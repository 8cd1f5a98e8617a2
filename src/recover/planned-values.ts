// Whether an object that a plan imports has the values that this run's create wrote.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../terraform/plan.js';
import { entriesOf, isRecord, memberOf, parseJson, textOf, UNKNOWN } from '../terraform/values.js';

/** azapi's other arguments only steer the provider, and an import gives them their defaults. */
const AZAPI_VALUES = ['name', 'parent_id', 'location', 'identity', 'tags', 'body'];

/** The first argument for which Azure returns another value than the planned one. */
export function differingArgument({ address, action, before, after }: Change): string | undefined {
  return entriesOf(after).find(([name, planned]) => {
    if (address.type === 'azapi_resource' && !AZAPI_VALUES.includes(name)) return false;
    const found = memberOf(before, name);
    return name === 'tags' ? !hasTags(found, planned, action === 'replace') : !agrees(found, planned);
  })?.[0];
}

/** Azure Policy adds tags of its own. An object that lacks a planned tag can be given it, but is not deleted. */
function hasTags(found: unknown, planned: unknown, needsAll: boolean): boolean {
  return entriesOf(planned).every(([key, value]) => {
    const tag = memberOf(found, key);
    return tag === undefined ? !needsAll : agrees(tag, value);
  });
}

/** What an import gives for an argument that Azure does not return, such as a password. */
const isEmpty = (value: unknown) =>
  value == null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);

function agrees(found: unknown, planned: unknown): boolean {
  if (planned === UNKNOWN || isEmpty(found)) return true;
  if (isEmpty(planned)) return found === false || found === 0;
  if (Array.isArray(found) && Array.isArray(planned)) {
    // The members of a set come in any order.
    const isFound = (member: unknown) => found.some((it) => agrees(it, member));
    return found.length === planned.length && planned.every(isFound);
  }
  if (isRecord(planned)) return entriesOf(planned).every(([key, it]) => agrees(memberOf(found, key), it));
  return isDeepStrictEqual(normalised(found), normalised(planned));
}

/** Azure changes letter case, writes "West Europe" as "westeurope", and formats JSON in its own way. */
function normalised(value: unknown): unknown {
  const text = textOf(value)?.toLowerCase().replace(/\s/g, '');
  try {
    return text === undefined ? value : parseJson(text);
  } catch {
    return text;
  }
}
