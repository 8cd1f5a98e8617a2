import type { StreamOutput } from './stream.js';
import { isRecord, parseJson } from './values.js';

interface StateInstance {
  index_key?: string | number;
  deposed?: string;
  create_before_destroy?: boolean;
  attributes?: unknown;
}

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
    instances: StateInstance[];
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

/** Every object in a state, deposed ones too, each with its address. */
export function instancesOf({ resources = [] }: State): (StateInstance & { address: string })[] {
  return resources.flatMap(({ module, mode, type, name, instances }) => {
    const resource = `${module ? `${module}.` : ''}${mode === 'data' ? 'data.' : ''}${type}.${name}`;
    return instances.map((instance) => {
      const key = instance.index_key === undefined ? '' : `[${JSON.stringify(instance.index_key)}]`;
      return { ...instance, address: resource + key.replace(/([$%])\{/g, '$1$1{') };
    });
  });
}

/** The attributes of each instance's current object, by its address. */
export function instancesIn(state: State): Map<string, unknown> {
  const current = instancesOf(state).filter(({ deposed }) => !deposed);
  return new Map(current.map(({ address, attributes }) => [address, attributes]));
}

/** State wraps the value of an attribute of any type with that type. */
export function unwrapped(value: unknown): unknown {
  return isRecord(value) && Object.keys(value).sort().join() === 'type,value' ? value.value : value;
}
