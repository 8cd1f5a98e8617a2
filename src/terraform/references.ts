// Terraform's graph names no attributes, and drops each edge that a longer path implies. The source has both.
import type { ProviderNode } from './graph.js';
import type { Source } from './source.js';
import { entriesOf } from './values.js';

export interface Reference {
  /** It may name no block at all: any dotted word in a string looks like one. */
  block: string;
  /** Absent where the whole object is used. */
  attribute?: string;
}

/** A reference as it is written, such as `local.hosts["a"].url`, and its steps without the indexes. */
export interface Traversal {
  /** The module in which it is written. */
  path: string;
  text: string;
  steps: string[];
  /** It names a local, a variable, an output or an ephemeral resource, whose own references come too. */
  followed: boolean;
  /** The expression that it names, if it was followed. */
  definition?: unknown;
}

type Declarations = Pick<Source, 'declared'>;

// It also starts after a hyphen, which may be a minus sign: a reference too many does no harm.
const TRAVERSAL =
  /(?<![\p{IDC}.])(?=(?:resource\.)?([\p{IDS}_][\p{IDC}-]*(?:\.[\p{IDC}*-]+|\[[^[\]]*\])+))/gu;
const INDEX = /\[[^\]]*\]|\.(?:\*|\d+)(?![\w-])/g;

/** What a provider's configuration refers to, through locals, variables and outputs. Undefined if unclear. */
export async function referencesOf(source: Source, provider: ProviderNode): Promise<Reference[] | undefined> {
  const start = provider.node.slice(0, provider.node.lastIndexOf('provider['));
  const body = await source.provider(start, provider.name);
  if (!body) return undefined;
  const traversals = await traversalsFrom(source, start, body);
  if (traversals.some(({ steps }) => steps[0] === 'ephemeral')) return undefined;
  return traversals
    .filter(({ followed }) => !followed)
    .map(({ path, steps }) => {
      const length = steps[0] === 'data' ? 3 : 2;
      return { block: path + steps.slice(0, length).join('.'), attribute: steps[length] };
    });
}

/** The references in a parsed value of the module at `start`, and in all that those lead to. */
export async function traversalsFrom(
  source: Declarations,
  start: string,
  value: unknown,
): Promise<Traversal[]> {
  const traversals = new Map<string, Traversal>();
  const open: [path: string, value: unknown][] = [[start, value]];
  for (const [path, expression] of open) {
    for (const [, text = ''] of textsIn(expression).join(' ').matchAll(TRAVERSAL)) {
      if (traversals.has(path + text)) continue;
      const steps = text.replace(INDEX, '').split('.');
      const onward = await follow(source, path, steps);
      if (onward) open.push(onward);
      traversals.set(path + text, {
        path,
        text,
        steps,
        followed: onward !== undefined,
        definition: onward?.[1],
      });
    }
  }
  return [...traversals.values()];
}

function textsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : entriesOf(value).flatMap(([key, it]) => [key, ...textsIn(it)]);
}

/** The expression behind a reference, and the module that it stands in. */
async function follow(
  source: Declarations,
  path: string,
  [root, name = '', third = '']: string[],
): Promise<[string, unknown] | undefined> {
  if (root === 'local') return [path, (await source.declared(path, 'locals')).get('')?.[name]];
  if (root === 'ephemeral') return [path, (await source.declared(path, 'ephemeral')).get(`${name}.${third}`)];
  if (root === 'module') {
    const inner = `${path}module.${name}.`;
    const outputs = await source.declared(inner, 'output');
    const wanted = outputs.get(third);
    return [inner, (wanted ? [wanted] : [...outputs.values()]).map(({ value }) => value)];
  }
  const [, caller, call = ''] = /^(.*)module\.([^.]+)\.$/.exec(path) ?? [];
  if (root !== 'var' || caller === undefined) return undefined;
  const given = (await source.declared(caller, 'module')).get(call);
  return [caller, [given?.[name], given?.for_each]];
}
