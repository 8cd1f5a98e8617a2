import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Diagnostic } from './diagnostic.js';
import { isAlive } from './scratch.js';

const DAY_MS = 24 * 3600 * 1000;

/** Whether a file or a variable is the one that carries azstage's imports. A plan file keeps a copy of both. */
export const isForImports = (name: string) => /^azstage_import_[0-9a-f]{12}(\.tf)?$/.test(name);

export interface Import {
  address: string;
  id: string;
}

export function importBlock({ address, id }: Import, ...more: string[]): string {
  const literal = JSON.stringify(id).replace(/([$%])\{/g, '$1$1{');
  return ['import {', `  to = ${address}`, `  id = ${literal}`, ...more, '}'].join('\n');
}

/** One word in a POSIX shell. Always in quotes, so that it stays one word if a part of it is masked. */
export const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Stands in an `--adopt` flag for an id that the user has to look up. */
export const UNKNOWN_ID = 'ID';

export const adoptFlag = ({ address, id }: Import) => `--adopt ${quoted(`${address}=${id}`)}`;
export const replaceFlag = (address: string) => `-replace=${quoted(address)}`;

/**
 * Runs `plan` with import blocks in the configuration's folder, the only place where Terraform reads them.
 * Should a crash leave the file, its blocks do nothing without the flag that `plan` is given here. Where
 * `for_each` cannot switch them off, the variable is required, so Terraform stops and does not import.
 */
export async function withImports<T extends { errors: Diagnostic[] }>(
  dir: string,
  imports: Import[],
  canSwitchOff: boolean,
  plan: (flags: string[]) => Promise<T>,
): Promise<T> {
  if (imports.length === 0) return plan([]);
  const name = `azstage_import_${randomBytes(6).toString('hex')}`;
  const file = join(dir, `${name}.tf`);
  const guard = canSwitchOff ? [`  for_each = var.${name} ? toset(["on"]) : toset([])`] : [];
  const variable = [
    `# Written by process ${process.pid} on ${hostname()}`,
    `variable "${name}" {`,
    `  description = "Delete ${name}.tf: an azstage run that was killed left it behind."`,
    '  type = bool',
    ...(canSwitchOff ? ['  default = false'] : []),
    '}',
  ];
  writeFileSync(file, [...variable, ...imports.map((it) => importBlock(it, ...guard)), ''].join('\n'), {
    flag: 'wx',
  });
  try {
    const outcome = await plan([`-var=${name}=true`]);
    // The file is gone by the time anyone reads these, so they must not point into it.
    const errors = outcome.errors.map((it) =>
      it.range?.filename.endsWith(`${name}.tf`) ? { ...it, range: undefined, snippet: undefined } : it,
    );
    return { ...outcome, errors };
  } finally {
    rmSync(file, { force: true });
  }
}

/** Removes the import files that killed runs left. That of a run which is still planning in this folder stays. */
export function removeStrayImports(dir: string): void {
  for (const name of readdirSync(dir).filter((it) => it.endsWith('.tf') && isForImports(it))) {
    try {
      if (!mayBeInUse(join(dir, name))) rmSync(join(dir, name));
    } catch {
      // Its run has just removed it, or it is another user's.
    }
  }
}

/** A process on another machine or in another container cannot be looked up, so its file gets a day. */
function mayBeInUse(file: string): boolean {
  if (Date.now() - statSync(file).mtimeMs > DAY_MS) return false;
  const text = readFileSync(file, 'utf8');
  const [, pid, host] = /^# Written by process (\d+) on (.*)/.exec(text) ?? [];
  // An empty file is being written at this moment.
  if (pid === undefined) return text === '';
  // In a container that was started again, this run can have the process id of the one that was killed.
  return host !== hostname() || (Number(pid) !== process.pid && isAlive(Number(pid)));
}
