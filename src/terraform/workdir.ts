import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, resolve, sep } from 'node:path';
import { decodeText } from '../text.js';
import type { Launch } from './client.js';
import { UserError } from './diagnostic.js';
import { isForImports } from './import-file.js';

export function readIfThere(file: string): string | undefined {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return undefined;
  }
}

export function checksumIfThere(file: string): string {
  try {
    return hash('sha256', readFileSync(file));
  } catch {
    return '';
  }
}

function readJson<T>(file: string): T | undefined {
  try {
    return JSON.parse(readIfThere(file) ?? '') as T;
  } catch {
    // Terraform has the better message for its own damaged files.
    return undefined;
  }
}

export function fileNamesIn(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch {
    return [];
  }
}

/**
 * The user's files of a module. OpenTofu reads `a.tofu` in place of `a.tf`. The file that carries a run's imports
 * is left out, because another run in this folder may add or remove one at any time.
 */
export function configFilesIn(dir: string, tofu: boolean): string[] {
  const names = fileNamesIn(dir).filter((name) => !name.startsWith('.') && !isForImports(name));
  return names.filter((name) =>
    /\.tofu(\.json)?$/.test(name)
      ? tofu
      : /\.tf(\.json)?$/.test(name) && !(tofu && names.includes(name.replace(/\.tf(\.json)?$/, '.tofu$1'))),
  );
}

/** `a.b`, as `init` names a module, is `module.a.module.b.`; the root's path is empty. */
export function modulePath(key: string): string {
  return key === '' ? '' : `module.${key.replaceAll('.', '.module.')}.`;
}

/** Terraform really enters its folder, so from behind a link `..` leads to the parent of the link's target. */
function withoutLinks(cwd: string, chdir: string): string {
  const dir = isAbsolute(chdir) ? chdir : cwd + sep + chdir;
  return existsSync(dir) ? realpathSync.native(dir) : resolve(dir);
}

interface Backend {
  type: string;
  config?: unknown;
}

/** The configuration's folder, and what `init` left in it. */
export class Workdir {
  readonly dir: string;
  /** Where `init` records the backend. */
  readonly backendFile: string;
  readonly #dataDir: string;

  constructor(private readonly launch: Launch) {
    this.dir = withoutLinks(launch.cwd, launch.chdir ?? '.');
    this.#dataDir = resolve(this.dir, launch.env.TF_DATA_DIR || '.terraform');
    this.backendFile = join(this.#dataDir, 'terraform.tfstate');
  }

  assertExists(): void {
    if (statSync(this.dir, { throwIfNoEntry: false })?.isDirectory()) return;
    throw new UserError('Error handling -chdir option', `${this.dir} is not a folder.`);
  }

  /** Terraform reads a path on its command line from the folder that `-chdir` names. */
  path(given: string): string {
    return resolve(this.dir, given);
  }

  workspace(): string {
    return (
      this.launch.env.TF_WORKSPACE || readIfThere(join(this.#dataDir, 'environment'))?.trim() || 'default'
    );
  }

  backend(): Backend {
    return readJson<{ backend?: Backend }>(this.backendFile)?.backend ?? { type: 'local' };
  }

  /** Whether it is plain, without asking Terraform, that nothing has been deployed yet. */
  hasNoState(): boolean {
    const { type, config } = this.backend();
    const isDefault = type === 'local' && config === undefined && this.workspace() === 'default';
    return isDefault && !existsSync(this.path('terraform.tfstate'));
  }

  /** Whether the backend is one that can run plans on another machine. */
  mayRunRemotely(): boolean {
    const { type } = this.backend();
    return type === 'remote' || type === 'cloud';
  }

  /** Each installed module's folder, by its path. */
  modules(): Map<string, string> {
    const record = readJson<{ Modules?: { Key: string; Dir: string }[] }>(
      join(this.#dataDir, 'modules/modules.json'),
    );
    const called = (record?.Modules ?? []).filter(({ Key }) => Key !== '');
    return new Map([
      ['', this.dir],
      ...called.map(({ Key, Dir }) => [modulePath(Key), this.path(Dir)] as const),
    ]);
  }
}
