import { isDeepStrictEqual } from 'node:util';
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

/** The attributes of each instance's current object, by its address. */
export function instancesIn({ resources = [] }: State): Map<string, unknown> {
  const all = resources.flatMap(({ module, mode, type, name, instances }) => {
    const resource = `${module ? `${module}.` : ''}${mode === 'data' ? 'data.' : ''}${type}.${name}`;
    return instances
      .filter(({ deposed }) => !deposed)
      .map(
        ({ index_key: key, attributes }) =>
          [resource + (key === undefined ? '' : `[${JSON.stringify(key)}]`), attributes] as const,
      );
  });
  return new Map(all);
}

export function differingInstances(a: State, b: State): string[] {
  const [before, after] = [instancesIn(a), instancesIn(b)];
  const addresses = new Set([...before.keys(), ...after.keys()]);
  return [...addresses].filter((address) => !isDeepStrictEqual(before.get(address), after.get(address)));
}

/** State wraps the value of an attribute of any type with that type. */
export function unwrapped(value: unknown): unknown {
  return isRecord(value) && Object.keys(value).sort().join() === 'type,value' ? value.value : value;
}
