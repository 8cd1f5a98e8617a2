// Whether the object behind an "already exists" is the one that this run's own create wrote.
import { addressOf } from '../terraform/address.js';
import type { Change, StateResource } from '../terraform/plan.js';
import { entriesOf, memberOf, textOf } from '../terraform/values.js';
import { differingArgument } from './planned-values.js';
import { SUBNET_ID, TYPES_WITHOUT_DATA } from './types-without-data.js';

/** Azure ignores the letter case of names and ids. */
const lowered = (values: unknown, argument: string) => textOf(memberOf(values, argument))?.toLowerCase();

export const sameId = (one: string | undefined, other: string): boolean =>
  one?.toLowerCase() === other.toLowerCase();

const NAMING_ARGUMENT = /(^|_)(name|id|scope)$/;

/** The first name, id or scope that both sets of values know, and in which they differ. */
export function differingName(one: unknown, other: unknown): string | undefined {
  return entriesOf(one)
    .map(([argument]) => argument)
    .find((argument) => {
      const [a, b] = [lowered(one, argument), lowered(other, argument)];
      return NAMING_ARGUMENT.test(argument) && a && b && a !== b;
    });
}

/** Whether an id has the name, resource group and parent that the change plans. False if one of them is unknown. */
export function spellsId({ address, after }: Change, id: string): boolean {
  const path = id.toLowerCase();
  const group = lowered(after, 'resource_group_name');
  if (group && !path.includes(`/resourcegroups/${group}/`)) return false;
  // `{parent}/extensions/{name}` splits into text and the names of arguments, in turn.
  const parts = (TYPES_WITHOUT_DATA[address.type] ?? '/{name}')
    .split(/\{(\w+)\}/)
    .map((part, i) => (i % 2 === 1 ? lowered(after, part) : part.toLowerCase()));
  return !parts.includes(undefined) && path.endsWith(parts.join(''));
}

const sharesId = (type: string) => TYPES_WITHOUT_DATA[type] === SUBNET_ID;

/** Equal for one and the same object. A subnet and its associations all have one id, and are different objects. */
export function objectKey(address: string, id: string): string {
  const { type } = addressOf(address);
  return `${sharesId(type) ? type : ''} ${id.toLowerCase()}`;
}

/** Why the object that a plan imports is someone else's after all. The plan's state includes that object. */
export function whyForeign(change: Change, id: string, state: StateResource[]): string | undefined {
  const { address } = change;
  const key = objectKey(address.text, id);
  const owner = state.find(
    ({ address: { managed, text }, values }) =>
      managed &&
      text !== address.text &&
      lowered(values, 'id') === id.toLowerCase() &&
      objectKey(text, id) === key,
  );
  if (owner) return `it is in state as ${owner.address.text}`;
  const other = differingArgument(change);
  return other && `its ${other} is not the one that this run wrote`;
}

/**
 * Whether an id is that of an object which state already holds at the change's own address, and which is still in
 * use: the one that `create_before_destroy` is to replace, or a deposed one from an earlier replacement.
 */
export function ownObjectWith(
  id: string,
  change: Change,
  state: StateResource[],
): 'current' | 'deposed' | undefined {
  const hasId = (values: unknown) => sameId(lowered(values, 'id'), id);
  if (hasId(change.before)) return change.createFirst ? 'current' : undefined;
  const isDeposed = state.some(
    ({ address, values }) => address.text === change.address.text && hasId(values),
  );
  return isDeposed && change.deposed.length > 0 ? 'deposed' : undefined;
}
