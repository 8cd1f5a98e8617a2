// Which modules, resources and instances the genes give on one day.
import type { Genes, Repetition, ResourceGenes } from './genes.js';

export type Day = 'day one' | 'day two';

export interface Repeated {
  by: Repetition['by'];
  /** Such as `[0]` or `["a"]`; one empty key if it is not repeated. */
  keys: string[];
}

export interface Scope extends Repeated {
  /** Absent for the root module. */
  parent?: Scope;
  folder: string;
  name: string;
  formerName?: string;
  dependsOn: boolean;
}

export interface Resource extends Repeated {
  genes: ResourceGenes;
  /** The same on both days, whatever it is called. */
  label: string;
  name: string;
  formerName?: string;
  scope: Scope;
  present: boolean;
}

export interface Layout {
  day: Day;
  /** The day whose values it has: day one's, if only outputs change. */
  values: Day;
  root: Scope;
  /** Dependencies first, and each module's together, so that references make no cycle. */
  resources: Resource[];
}

export const pick = <T>(options: T[], choice: number): T | undefined => options[choice % options.length];

export const holdsOn = (day: Day, when: string) => when === 'both' || when === day;

function repeated({ by, sizes }: Repetition, day: Day): Repeated {
  const indexes = [...Array(sizes[day === 'day one' ? 0 : 1]).keys()];
  const keys = indexes.map((i) => (by === 'count' ? `[${i}]` : `["${'abcd'[i]}"]`));
  return { by, keys: by === 'none' ? [''] : keys };
}

export function layout(genes: Genes, day: Day): Layout {
  const values = genes.edit === 'outputs only' ? 'day one' : day;
  const named = (name: string, renamed: boolean) => {
    if (!renamed) return { name };
    return values === 'day one' ? { name: `old_${name}` } : { name, formerName: `old_${name}` };
  };
  const root: Scope = { folder: '', name: '', by: 'none', keys: [''], dependsOn: false };
  const call = (name: keyof Genes['calls'], parent: Scope): Scope => {
    const { repetition, dependsOn, renamed } = genes.calls[name];
    const folder = `${parent.folder}${name}/`;
    return { parent, folder, dependsOn, ...named(name, renamed), ...repeated(repetition, values) };
  };
  const outer = call('outer', root);
  const places = [root, outer, call('inner', outer), root, call('other', root), root];

  const absent = values === 'day one' ? ['added', 'imported'] : ['deleted', 'forgotten'];
  const resources = genes.resources
    .toSorted((a, b) => a.place - b.place)
    .map((it, i): Resource => {
      const move = it.life === 'kept' ? it.move : 'none';
      const by = move !== 'gains count' ? it.repetition.by : values === 'day one' ? 'none' : 'count';
      return {
        genes: it,
        label: `r${i}`,
        scope: places[it.place],
        present: !absent.includes(it.life) && !(genes.edit === 'first apply' && day === 'day one'),
        ...named(`r${i}`, move === 'renamed'),
        ...repeated({ ...it.repetition, by }, values),
      };
    });
  return { day, values, root, resources };
}

/** The module calls that lead to a scope, outermost first. */
export const callsTo = (scope: Scope): Scope[] => (scope.parent ? [...callsTo(scope.parent), scope] : []);

export const local = ({ genes, name }: Resource) => `${genes.type}.${name}`;

export const blockOf = (resource: Resource) =>
  [...callsTo(resource.scope).map(({ name }) => `module.${name}`), local(resource)].join('.');

export function instancesOf(resource: Resource): string[] {
  const modules = callsTo(resource.scope).reduce(
    (paths, { name, keys }) => paths.flatMap((path) => keys.map((key) => `${path}module.${name}${key}.`)),
    [''],
  );
  const keys = resource.present ? resource.keys : [];
  return modules.flatMap((path) => keys.map((key) => path + local(resource) + key));
}
