import { addressOf, type Address } from './address.js';
import type { StreamOutput } from './stream.js';
import { isRecord, parseJson } from './values.js';

/** A state file, as `state pull` prints it and as a plan file embeds it. */
export interface State {
  lineage?: string;
  serial?: number;
  outputs?: Record<string, { value: unknown; type: unknown; sensitive?: boolean }>;
  resources?: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    instances: { index_key?: string | number; deposed?: string; attributes?: unknown }[];
  }[];
  check_results?: unknown;
}

/** Before the first apply there is no state, and Terraform prints nothing. */
export function parseState(text: string): State {
  const state = text.trim() === '' ? {} : parseJson(text);
  if (!isRecord(state)) throw new SyntaxError('The state is not a JSON object');
  return state;
}

export function outputsOf({ outputs = {} }: State): Record<string, StreamOutput> {
  return Object.fromEntries(
    Object.entries(outputs).map(([name, { value, type, sensitive = false }]) => [
      name,
      sensitive ? { sensitive, type } : { sensitive, type, value },
    ]),
  );
}

export function attributesAt({ resources = [] }: State, wanted: Address): unknown {
  for (const { module, mode, type, name, instances } of resources) {
    const resource = `${module ? `${module}.` : ''}${mode === 'data' ? 'data.' : ''}${type}.${name}`;
    if (addressOf(resource).block !== wanted.block) continue;
    const instance = instances.find(({ index_key: key, deposed }) => {
      return !deposed && resource + (key === undefined ? '' : `[${JSON.stringify(key)}]`) === wanted.text;
    });
    if (instance) return instance.attributes;
  }
  return undefined;
}

/** State wraps the value of an attribute of any type with that type. */
export function unwrapped(value: unknown): unknown {
  return isRecord(value) && Object.keys(value).sort().join() === 'type,value' ? value.value : value;
}
