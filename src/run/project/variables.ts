import { readFileSync, statSync } from 'node:fs';
import { UserError } from '../../terraform/diagnostic.js';
import { isForImports } from '../../terraform/import-file.js';
import type { PlanFile } from '../../terraform/plan-file.js';
import type { Scratch } from '../../terraform/scratch.js';
import { literalsIn, parseHcl } from '../../terraform/hcl.js';
import type { Source, VariableDeclaration } from '../../terraform/source.js';
import { memberOf, toJson } from '../../terraform/values.js';
import { fileNamesIn, readIfThere, type Workdir } from '../../terraform/workdir.js';
import type { VariableArgument } from '../request.js';

/** The input variables of a run, which every plan must be given alike. */
export class Variables {
  readonly #given: VariableArgument[];
  /** The file that holds a saved plan's values. */
  #fromPlan?: string;

  constructor(
    given: VariableArgument[],
    private readonly workdir: Workdir,
    private readonly scratch: Scratch,
  ) {
    this.#given = given.map((it) =>
      it.flag === 'var-file' ? { ...it, value: this.#rereadable(it.value) } : it,
    );
  }

  readonly flags = (): string[] => [
    ...this.#given.map(({ flag, value }) => `-${flag}=${value}`),
    ...(this.#fromPlan === undefined ? [] : [`-var-file=${this.#fromPlan}`]),
  ];

  /** The files that Terraform loads unasked, in its order. */
  autoLoaded(): string[] {
    const names = fileNamesIn(this.workdir.dir);
    return [/^terraform\.tfvars(\.json)?$/, /\.auto\.tfvars(\.json)?$/].flatMap((it) =>
      names.filter((name) => it.test(name)),
    );
  }

  /** Every file that values come from. */
  files(): string[] {
    return [
      ...this.autoLoaded(),
      ...this.#given.filter(({ flag }) => flag === 'var-file').map(({ value }) => value),
    ];
  }

  /** Makes a saved plan's values win over all others. Ephemeral ones are not in a plan, and stay the caller's. */
  pin(values: Record<string, unknown>, declared: Map<string, VariableDeclaration>): void {
    const pinned = new Map(Object.entries(values).filter(([name]) => !declared.get(name)?.ephemeral));
    // A later file may have overridden a value when the plan was made, too.
    const last = this.#given.slice(this.#given.findLastIndex(({ flag }) => flag === 'var-file') + 1);
    for (const [name, value] of new Map(assignmentsIn(last))) {
      const planned = pinned.get(name);
      if (typeof planned !== 'string' || planned === value) continue;
      throw new UserError(
        "Can't change variable when applying a saved plan",
        `The variable "${name}" was planned with another value. Make a new plan to change it.`,
      );
    }
    this.#usePlanned([...pinned]);
  }

  /**
   * Uses a saved plan's values until `pin` has the exact ones. Terraform cannot even show a plan without the variables
   * that its module sources use.
   */
  async borrow(zip: PlanFile): Promise<void> {
    // A module's source is short, and a large value would be copied several times for nothing.
    const encoded = [...zip.encodedVariables()].filter(([, bytes]) => bytes.length < 2 ** 20);
    if (encoded.length === 0) return;
    const { decode } = await import('@msgpack/msgpack');
    this.#usePlanned(encoded.map(([name, bytes]) => [name, memberOf(decode(bytes), '1')]));
  }

  /** Every value offered for a sensitive or ephemeral variable. A plan that fails early cannot tell them. */
  async secrets(source: Source, env: NodeJS.ProcessEnv): Promise<unknown[]> {
    const declared = [...(await declarations(source))].filter(([, it]) => it.sensitive || it.ephemeral);
    if (declared.length === 0) return [];
    const parse = async (file: string, text = '') => {
      const values = await parseHcl(file, text).catch(() => ({}));
      return (name: string) => literalsIn(memberOf(values, name), text);
    };
    const files = await Promise.all(
      this.files().map((name) => parse(name, readIfThere(this.workdir.path(name)))),
    );
    const secrets: unknown[] = [];
    for (const [name, declaration] of declared) {
      const assigned = assignmentsIn(this.#given).filter(([other]) => other === name);
      const texts = [env[`TF_VAR_${name}`] ?? '', ...assigned.map(([, value]) => value)];
      const structured = texts
        .filter((text) => /^\s*[[{]/.test(text))
        .map((text) => parse('value', `${name} = ${text}`));
      const sources = [...files, ...(await Promise.all(structured))];
      secrets.push(
        literalsIn(declaration.default, ''),
        texts,
        sources.map((valuesOf) => valuesOf(name)),
      );
    }
    return secrets;
  }

  #usePlanned(values: [name: string, value: unknown][]): void {
    const declared = values.filter(([name]) => !isForImports(name));
    this.#fromPlan = this.scratch.write('plan.tfvars.json', toJson(Object.fromEntries(declared)));
  }

  /** A pipe, such as `<(...)`, can be read only once, and only by this process. */
  #rereadable(given: string): string {
    const path = this.workdir.path(given);
    const isOurs = /^\/(dev|proc)\//.test(path) || statSync(path, { throwIfNoEntry: false })?.isFIFO();
    if (!isOurs) return given;
    try {
      return this.scratch.write(
        path.endsWith('.json') ? 'piped.tfvars.json' : 'piped.tfvars',
        readFileSync(path),
      );
    } catch {
      // Terraform reports it.
      return given;
    }
  }
}

function assignmentsIn(given: VariableArgument[]): [name: string, value: string][] {
  return given
    .filter(({ flag, value }) => flag === 'var' && value.includes('='))
    .map(({ value }) => [value.slice(0, value.indexOf('=')), value.slice(value.indexOf('=') + 1)]);
}

/** The root variables that are sensitive or ephemeral, and those in the same files. */
export function declarations(source: Source): Promise<Map<string, VariableDeclaration>> {
  // Terraform has the better message for a syntax error.
  return source.variables(/\b(sensitive|ephemeral)\b/).catch(() => new Map<string, VariableDeclaration>());
}
