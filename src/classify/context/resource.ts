import type { Change } from '../../terraform/plan.js';
import { entriesOf, isRecord, UNKNOWN } from '../../terraform/values.js';
import type { ResourceFacts } from '../types.js';
import { isAzureId, nameIn } from './azure-id.js';

type Values = Pick<ResourceFacts, 'values' | 'refs'>;

/** Every error of a run looks at the same values, so each object is walked once. */
const walked = new WeakMap<object, Values>();

function read(values: unknown): Values {
  if (!isRecord(values)) return { values: {}, refs: [] };
  const known = walked.get(values) ?? { values, refs: idsAmong({ ...values, id: undefined }) };
  walked.set(values, known);
  return known;
}

function idsAmong(value: unknown): string[] {
  if (typeof value !== 'string') return entriesOf(value).flatMap(([, member]) => idsAmong(member));
  return isAzureId(value) ? [value.toLowerCase()] : [];
}

/** A delete has only its old values, and a create only its new ones. */
export function factsOf(address: string, change?: Change, action?: string, id?: string): ResourceFacts {
  const old = read(action === 'create' ? undefined : change?.before);
  const { values, refs } = action === 'delete' || !change?.after ? old : read(change.after);
  return { address, id: id?.toLowerCase() ?? attributeText(old, 'id'), values, refs, old };
}

/** An attribute's value in lower case, if it is known text. */
export function attributeText(
  { values }: Pick<ResourceFacts, 'values'>,
  attribute: string,
): string | undefined {
  const value = values[attribute];
  return typeof value === 'string' && value !== '' && value.length < 2000 ? value.toLowerCase() : undefined;
}

export function textsAt(resource: ResourceFacts, attributes: RegExp): string[] {
  return Object.keys(resource.values).flatMap(
    (key) => (attributes.test(key) && attributeText(resource, key)) || [],
  );
}

/** Whether one of the attributes has a value. One that is known only after apply may turn out empty. */
export function sets({ values }: ResourceFacts, attributes: RegExp): boolean {
  const isSet = (value: unknown) => value !== UNKNOWN && (Array.isArray(value) ? value.length > 0 : !!value);
  return Object.keys(values).some((key) => attributes.test(key) && isSet(values[key]));
}

/** What a message may call the resource. */
export function namesOf(resource: ResourceFacts): string[] {
  const names = textsAt(resource, /^(?:name|display_name|user_name)$/);
  return resource.id === undefined ? names : [...names, nameIn(resource.id)];
}

export function sameProvider(a: ResourceFacts, b: ResourceFacts): boolean {
  const providerOf = ({ address }: ResourceFacts) =>
    /(?:^|\.)([a-z\d]+)_[\w-]+\.[^.[]+(?:\[.*\])?$/.exec(address)?.[1];
  return providerOf(a) === providerOf(b);
}
