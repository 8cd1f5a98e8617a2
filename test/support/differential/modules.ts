// The text of a tree of modules, with the variables and outputs that carry values between them.
import { join } from 'node:path';
import { requireScriptable } from '../scriptable/index.js';
import { callsTo, local, type Repeated, type Resource, type Scope } from './layout.js';
import type { Texts } from './scenario.js';

/** The `count` or `for_each` argument, from an expression for the number of instances. */
export function repetitionOf({ by, keys }: Repeated, size = String(keys.length)): string[] {
  if (by === 'none') return [];
  return [by === 'count' ? `count = ${size}` : `for_each = toset(slice(["a", "b", "c", "d"], 0, ${size}))`];
}

export const block = (header: string, lines: string[]) =>
  `${header} {\n${lines.map((line) => `${line.replace(/^/gm, '  ')}\n`).join('')}}`;

const ofEach = ({ by }: Repeated, address: string, attribute: string) =>
  by === 'none' ? `${address}.${attribute}` : `[for it in ${address} : it.${attribute}]`;

/** The list of local modules that `terraform get` would write, which saves a process. */
export function moduleList(files: Texts): Texts {
  const callsIn = (Dir: string, prefix: string): object[] =>
    [...files[join(Dir, 'main.tf')].matchAll(/^module "(\w+)" {\s*source = "(.*)"/gm)].flatMap(
      ([, name, Source]) => [
        { Key: prefix + name, Source, Dir: join(Dir, Source) },
        ...callsIn(join(Dir, Source), `${prefix}${name}.`),
      ],
    );
  const Modules = [{ Key: '', Source: '', Dir: '.' }, ...callsIn('.', '')];
  return { '.terraform/modules/modules.json': JSON.stringify({ Modules }) };
}

export class Modules {
  readonly #modules = new Map<Scope, { blocks: Set<string>; arguments: Set<string> }>();

  add(scope: Scope, text: string): void {
    this.#of(scope).blocks.add(text);
  }

  pass(scope: Scope, argument: string): void {
    this.#of(scope).arguments.add(argument);
  }

  /** An expression, valid in `scope`, for an attribute of every instance of `source`. */
  read(source: Resource, attribute: string, scope: Scope): string {
    if (source.scope === scope) return ofEach(source, local(source), attribute);
    const name = `${source.label}_${attribute}`;
    const child = callsTo(source.scope).find(({ parent }) => parent === scope);
    if (child) {
      this.add(child, `output "${name}" { value = ${this.read(source, attribute, child)} }`);
      return ofEach(child, `module.${child.name}`, name);
    }
    this.add(scope, `variable "${name}" {}`);
    this.pass(scope, `${name} = ${this.read(source, attribute, scope.parent ?? scope)}`);
    return `var.${name}`;
  }

  files(): Texts {
    for (const [scope, module] of this.#modules) {
      const { parent, name, formerName, folder } = scope;
      if (!parent) continue;
      const source = `source = "./${folder.slice(parent.folder.length, -1)}"`;
      this.add(parent, block(`module "${name}"`, [source, ...repetitionOf(scope), ...module.arguments]));
      if (formerName)
        this.add(parent, block('moved', [`from = module.${formerName}`, `to = module.${name}`]));
    }
    return Object.fromEntries(
      [...this.#modules].map(([{ folder }, { blocks }]) => [
        `${folder}main.tf`,
        [requireScriptable.trim(), ...blocks].join('\n'),
      ]),
    );
  }

  #of(scope: Scope) {
    const module = this.#modules.get(scope) ?? { blocks: new Set<string>(), arguments: new Set<string>() };
    this.#modules.set(scope, module);
    return module;
  }
}
