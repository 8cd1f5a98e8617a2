import { accessSync, closeSync, constants, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { UserError } from './diagnostic.js';

export interface Search {
  /** From `--terraform` or AZSTAGE_TERRAFORM: a path, or a name to look up on PATH. */
  wanted?: string;
  /** The file that was run to start azstage. Under the name `tofu` it prefers OpenTofu. */
  startedAs?: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Found {
  binary: string;
  env: NodeJS.ProcessEnv;
}

const EXTENSION = process.platform === 'win32' ? '.exe' : '';

/** Provisioners may nest azstage a little. Deeper than this, a shim that was not recognised is calling it back. */
const DEEPEST = 4;

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The start of a script without its comments; undefined for anything else. */
function scriptText(file: string): string | undefined {
  const head = Buffer.alloc(4096);
  try {
    const descriptor = openSync(file, 'r');
    const text = head.toString('latin1', 0, readSync(descriptor, head));
    closeSync(descriptor);
    return text.startsWith('#!') ? text.replace(/^\s*#.*/gm, '') : undefined;
  } catch {
    // A binary may be executable without being readable.
    return undefined;
  }
}

const isAzstage = (file: string) => /^azstage(\.js)?$/.test(basename(realpathSync(file)));

/** A script that runs azstage, or a copy of bin/azstage.js under another name. */
const isShim = (file: string) =>
  /\bazstage(\.js)?(?![\w./-])|\/dist\/cli\/main\.js/.test(scriptText(file) ?? '');

/** setup-terraform and setup-opentofu leave a script that hides exit code 2 and signals, beside `NAME-bin`. */
function unwrapped(file: string, env: NodeJS.ProcessEnv): string {
  if (scriptText(file) === undefined) return file;
  const name = basename(file);
  const folders = [env[`${name.toUpperCase()}_CLI_PATH`] ?? [], dirname(realpathSync(file))].flat();
  return folders.map((folder) => join(folder, `${name}-bin`)).find(isProgram) ?? file;
}

function onPath(names: string[], { cwd, env }: Search): string | undefined {
  const folders = (env.PATH ?? env.Path ?? '').split(delimiter).filter((folder) => folder !== '');
  // On Windows the wrapper has no extension, so it is passed over and its binary has to be looked for.
  const files = EXTENSION ? names.flatMap((name) => [name, `${name}.exe`, `${name}-bin.exe`]) : names;
  return files
    .filter((file) => file.endsWith(EXTENSION))
    .flatMap((file) => folders.map((folder) => resolve(cwd, folder, file)))
    .find((file) => isProgram(file) && !isAzstage(file) && !isShim(file));
}

function locate(search: Search): string {
  const { wanted, startedAs = '', cwd } = search;
  const advice = 'Name the real binary with --terraform or AZSTAGE_TERRAFORM.';
  if (wanted === undefined) {
    // Atlantis looks for names such as terraform1.9.8.
    const alias = /^(?:terraform|tofu)[\d.]*$/.exec(basename(startedAs)) ?? [];
    const found = onPath([...alias, 'terraform', 'tofu'], search);
    if (found !== undefined) return found;
    throw new UserError(
      'Terraform was not found',
      'azstage runs Terraform or OpenTofu, and neither is on PATH. Install one, or give its path with --terraform or AZSTAGE_TERRAFORM.',
    );
  }
  const isName = basename(wanted) === wanted;
  const file = isName ? onPath([wanted], search) : resolve(cwd, wanted);
  if (file === undefined)
    throw new UserError('Terraform was not found', `"${wanted}" is not on PATH. ${advice}`);
  if (!isProgram(file)) {
    throw new UserError('Terraform was not found', `${file} is not an executable file. ${advice}`);
  }
  if (isAzstage(file)) throw new UserError('Terraform was not found', `${file} is azstage itself. ${advice}`);
  return file;
}

/** The real Terraform or OpenTofu, never azstage or a CI wrapper, and the environment to start it in. */
export function findTerraform(search: Search): Found {
  const binary = unwrapped(locate(search), search.env);
  const depth = Number(search.env.AZSTAGE_DEPTH) || 0;
  if (depth >= DEEPEST) {
    throw new UserError(
      'Terraform was not found',
      `${binary} starts azstage again. Name the real binary with --terraform or AZSTAGE_TERRAFORM.`,
    );
  }
  return { binary, env: { ...search.env, AZSTAGE_DEPTH: String(depth + 1) } };
}
