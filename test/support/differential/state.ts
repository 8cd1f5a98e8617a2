// Prepares the state that both runs start from, and puts the states they end with in comparable form.
import { randomUUID } from 'node:crypto';
import type { Scenario } from './scenario.js';

export const STATE = 'terraform.tfstate';

const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;
const LONG_AGO = '2000-01-01T00:00:00Z';

interface Instance {
  index_key?: string | number;
  deposed?: string;
  status?: string;
  create_before_destroy?: boolean;
  dependencies?: string[];
  attributes: Record<string, unknown>;
}

interface StateFile {
  outputs: Record<string, unknown>;
  resources: { module?: string; type: string; name: string; instances: Instance[] }[];
}

function objectsOf({ resources }: StateFile) {
  return resources.flatMap((resource) =>
    resource.instances.map((instance) => {
      const block = [resource.module, resource.type, resource.name].filter(Boolean).join('.');
      const key = instance.index_key === undefined ? '' : `[${JSON.stringify(instance.index_key)}]`;
      const deposed = instance.deposed ? ` (deposed ${instance.deposed})` : '';
      return { address: block + key + deposed, resource, instance };
    }),
  );
}

/** Leaves what failed applies would have. Times go back, or `timestamp()` could equal day one's. */
export function age(
  text: string,
  { tainted = [], deposed = [] }: Pick<Scenario, 'tainted' | 'deposed'>,
): string {
  const state: StateFile = JSON.parse(text.replace(TIME, LONG_AGO));
  const instances = objectsOf(state);
  const find = (address: string) => {
    const found = instances.find((it) => it.address === address);
    if (!found) throw new Error(`Day one has no ${address}`);
    return found;
  };
  deposed.map(find).forEach(({ resource, instance }, i) => {
    resource.instances.push({
      ...instance,
      deposed: String(i + 1).padStart(8, '0'),
      create_before_destroy: true,
      attributes: { ...instance.attributes, id: randomUUID() },
    });
  });
  for (const { instance } of tainted.map(find)) instance.status = 'tainted';
  return JSON.stringify(state);
}

export const objectsIn = (text: string) => objectsOf(JSON.parse(text));

/**
 * Every field of every object and output, by a path such as `terraform_data.a dependencies`. Day one's ids
 * stay. A new id or `uuid()` is named after its first place, so a stale copy differs from a fresh one.
 */
export function snapshot(text: string, dayOne: string, ignored: string[]): Map<string, string> {
  const state: StateFile = JSON.parse(text);
  const objects = objectsOf(state).sort((a, b) => a.address.localeCompare(b.address));
  const names = new Map<string, string>();
  for (const { address, instance } of objects) names.set(String(instance.attributes.id), `<new ${address}>`);

  const fields = objects.flatMap(({ address, instance: { attributes, ...rest } }) =>
    Object.entries({ ...attributes, ...rest })
      .filter(([name]) => !ignored.includes(name))
      .map(([name, value]) => [`${address} ${name}`, value] as const),
  );
  const outputs = Object.entries(state.outputs).map(([name, value]) => [`output.${name}`, value] as const);
  return new Map(
    [...fields, ...outputs].map(([path, value]) => {
      let count = 0;
      const name = (uuid: string) => {
        if (dayOne.includes(uuid)) return uuid;
        if (!names.has(uuid)) names.set(uuid, `<uuid ${++count} of ${path}>`);
        return names.get(uuid) ?? uuid;
      };
      const timeless = JSON.stringify(value).replace(TIME, (time) => (time === LONG_AGO ? time : '<now>'));
      return [path, timeless.replace(UUID, name)];
    }),
  );
}

export function differences(plain: Map<string, string>, staged: Map<string, string>): string[] {
  return [...new Set([...plain.keys(), ...staged.keys()])]
    .filter((path) => plain.get(path) !== staged.get(path))
    .map((path) => `${path}\n    Terraform: ${plain.get(path)}\n    azstage:   ${staged.get(path)}`);
}
