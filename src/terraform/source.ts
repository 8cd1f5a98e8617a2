import { join, relative } from 'node:path';
import {
  bodiesIn,
  expression,
  mayBeTrue,
  parseHcl,
  skimVariables,
  withoutIndexes,
  type Body,
} from './hcl.js';
import { entriesOf, memberOf, textOf } from './values.js';
import { configFilesIn, readIfThere, type Workdir } from './workdir.js';

const LABELS = {
  resource: 2,
  data: 2,
  ephemeral: 2,
  module: 1,
  provider: 1,
  variable: 1,
  output: 1,
  locals: 0,
  import: 0,
  terraform: 0,
};
type Kind = keyof typeof LABELS;

export interface VariableDeclaration {
  sensitive: boolean;
  ephemeral: boolean;
  description?: string;
  default: unknown;
}

function labelled(value: unknown, depth: number, labels: string[] = []): [string, Body][] {
  return bodiesIn(value).flatMap((body) => {
    if (depth === 0) return [[labels.join('.'), body] as [string, Body]];
    return entriesOf(body).flatMap(([label, inner]) => labelled(inner, depth - 1, [...labels, label]));
  });
}

const REQUIRED_PROVIDERS = /\brequired_providers\b/;
/** A block starts a line, or follows a comment. The word alone is in the description of many a variable. */
const PROVIDER_BLOCK = /(^|\*\/)[ \t]*provider\b/m;
/** The word `version`, or the older form `azurerm = "~> 4.0"`. A module with neither has no version constraint. */
const VERSION = /\bversion\b|=\s*"[\s=!<>~]*\d[\d.]*\s*[",-]/;

/**
 * The `.tf` files, for what neither the plan nor the graph tells. The parser reads only about 100 kB a second, so a
 * `mention` spares it the files that cannot matter. That must be the name of an argument, a block type or a function,
 * which HCL can spell in one way only. JSON can escape any letter, so those files are always parsed.
 */
export class Source {
  readonly #parsed = new Map<string, Promise<Body>>();
  readonly #declared = new Map<string, Promise<Map<string, Body>>>();

  constructor(
    private readonly workdir: Workdir,
    private readonly tofu: boolean,
  ) {}

  async variables(mention?: RegExp): Promise<Map<string, VariableDeclaration>> {
    const blocks = await this.#merged(this.workdir.dir, 'variable', mention);
    return new Map(
      [...blocks].map(([name, body]) => [
        name,
        {
          sensitive: mayBeTrue(body.sensitive),
          ephemeral: mayBeTrue(body.ephemeral),
          description: typeof body.description === 'string' ? body.description : undefined,
          default: body.default,
        },
      ]),
    );
  }

  /** Resources and data sources by block. Files that lack `mention` are not parsed. */
  async resources(mention?: RegExp): Promise<Map<string, Body>> {
    const found = new Map<string, Body>();
    for (const [path, dir] of this.workdir.modules()) {
      for (const [name, body] of await this.#merged(dir, 'resource', mention)) found.set(path + name, body);
      for (const [name, body] of await this.#merged(dir, 'data', mention))
        found.set(`${path}data.${name}`, body);
    }
    return found;
  }

  /** The blocks that the root's `import` blocks fill. */
  async importTargets(): Promise<string[]> {
    const blocks = await this.#blocks(this.workdir.dir, 'import', /\bimport\b/);
    return blocks.flatMap(([, { to }]) => withoutIndexes(expression(to) ?? '') || []);
  }

  /** A module's blocks of one kind, by their labels. All its locals are one block, whose label is empty. */
  async declared(
    path: string,
    kind: 'module' | 'output' | 'locals' | 'ephemeral',
  ): Promise<Map<string, Body>> {
    const known = this.#declared.get(path + kind);
    if (known) return known;
    const dir = this.workdir.modules().get(path);
    if (dir === undefined) return new Map();
    const blocks = this.#merged(dir, kind, new RegExp(`\\b${kind}\\b`));
    this.#declared.set(path + kind, blocks);
    return blocks;
  }

  /** The locals, of any module, whose whole value is one expression that matches: `module.a.local.b`. */
  async localsMatching(pattern: RegExp): Promise<string[]> {
    const found: string[] = [];
    for (const [path, dir] of this.workdir.modules()) {
      for (const [name, value] of entriesOf((await this.#merged(dir, 'locals', pattern)).get(''))) {
        if (typeof value === 'string' && pattern.test(value)) found.push(`${path}local.${name}`);
      }
    }
    return found;
  }

  /** The block that configures `name` or `name.alias` in that very module. */
  async provider(path: string, name: string): Promise<Body | undefined> {
    const dir = this.workdir.modules().get(path);
    const blocks = dir === undefined ? [] : await this.#blocks(dir, 'provider', PROVIDER_BLOCK);
    return blocks
      .filter(([type, { alias }]) => (typeof alias === 'string' ? `${type}.${alias}` : type) === name)
      .reduce<Body | undefined>((merged, [, body]) => ({ ...merged, ...body }), undefined);
  }

  /** Every block that configures a provider, in any module and under any name. Files that lack `mention` are not parsed. */
  async providers(mention: RegExp): Promise<Body[]> {
    const dirs = new Set(this.workdir.modules().values());
    const blocks = await Promise.all([...dirs].map((dir) => this.#blocks(dir, 'provider', mention)));
    return blocks.flat().map(([, body]) => body);
  }

  /** From `required_providers` and `provider` blocks of all modules. `provider` is a source as it is written there. */
  async versionConstraints(): Promise<{ provider: string; constraint: string }[]> {
    const found = [];
    for (const dir of new Set(this.workdir.modules().values())) {
      const candidates = [REQUIRED_PROVIDERS, PROVIDER_BLOCK].flatMap((it) => this.#filesIn(dir, it));
      if (!candidates.some(({ file, text }) => file.endsWith('.json') || VERSION.test(text))) continue;
      const settings = await this.#blocks(dir, 'terraform', REQUIRED_PROVIDERS);
      // Override files come last, and their entry for a provider replaces the earlier one.
      const required = new Map(
        settings.flatMap(([, it]) => bodiesIn(it.required_providers)).flatMap(entriesOf),
      );
      const inBlocks = new Map<string, [name: string, version: unknown]>();
      for (const [name, { alias, version }] of await this.#blocks(dir, 'provider', PROVIDER_BLOCK))
        if (version !== undefined) inBlocks.set(`${name}.${textOf(alias)}`, [name, version]);
      const inRequired = [...required].map(
        ([name, it]) => [name, textOf(it) ?? memberOf(it, 'version')] as const,
      );
      for (const [name, version] of [...inRequired, ...inBlocks.values()]) {
        const provider = textOf(memberOf(required.get(name), 'source')) ?? name;
        const constraint = textOf(version);
        if (constraint) found.push({ provider, constraint });
      }
    }
    return found;
  }

  /** Whole files of all modules, each with its module's path. */
  async files(mention: RegExp): Promise<[path: string, body: Body][]> {
    const found: [string, Body][] = [];
    for (const [path, dir] of this.workdir.modules())
      for (const { file, text } of this.#filesIn(dir, mention))
        found.push([path, await this.#parse(file, text)]);
    return found;
  }

  /** Follows a provider's name in a module, `name` or `name.alias`, up to the block that configures it. */
  async resolveProvider(path: string, name: string): Promise<string> {
    const [, callerPath = '', call] = /^(.*)module\.([^.]+)\.$/.exec(path) ?? [];
    if (call === undefined) return name;
    const passed = memberOf((await this.declared(callerPath, 'module')).get(call)?.providers, name);
    const own = await this.provider(path, name);
    if (own && passed === undefined) return name;
    // In OpenTofu a provider can have `for_each`, and is then passed as `name.alias[each.key]`.
    return this.resolveProvider(callerPath, expression(passed)?.replace(/\s*\[.*/s, '') ?? name);
  }

  async #merged(dir: string, kind: Kind, mention?: RegExp): Promise<Map<string, Body>> {
    const merged = new Map<string, Body>();
    for (const [name, body] of await this.#blocks(dir, kind, mention)) {
      // Of a lifecycle only `replace_triggered_by` is read, and Terraform ignores an override of that.
      merged.set(name, { ...merged.get(name), ...body, lifecycle: (merged.get(name) ?? body).lifecycle });
    }
    return merged;
  }

  async #blocks(dir: string, kind: Kind, mention?: RegExp): Promise<[string, Body][]> {
    const blocks: [string, Body][] = [];
    for (const { file, text } of this.#filesIn(dir, mention)) {
      const parsed = this.#parse(file, text);
      const body = await (kind === 'variable' ? parsed.catch(() => skimVariables(file, text)) : parsed);
      blocks.push(...labelled(body[kind], LABELS[kind]));
    }
    return blocks;
  }

  /** Override files come last. */
  #filesIn(dir: string, mention?: RegExp): { file: string; text: string }[] {
    const overrides = (name: string) => Number(/(^|_)override\.(tf|tofu)/.test(name));
    const files = configFilesIn(dir, this.tofu)
      .sort((a, b) => overrides(a) - overrides(b))
      .map((name) => ({ name, file: join(dir, name), text: readIfThere(join(dir, name)) ?? '' }));
    const mentioning = files.filter(
      ({ name, text }) => name.endsWith('.json') || (mention?.test(text) ?? true),
    );
    // A block and its override need not both have the mention.
    return mentioning.length > 0 && files.some(({ name }) => overrides(name)) ? files : mentioning;
  }

  /** `init` makes a copy of a module for each call of it, so files are remembered by their text. */
  #parse(file: string, text: string): Promise<Body> {
    const parsed =
      this.#parsed.get(text) ??
      parseHcl(file, text).catch((cause: unknown) => {
        // The parser's own message can quote the file, which may hold a secret.
        throw new Error(`${relative(this.workdir.dir, file)} has syntax that azstage cannot parse`, {
          cause,
        });
      });
    this.#parsed.set(text, parsed);
    return parsed;
  }
}
