import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from './diagnostic.js';
import { namesIn } from './workdir.js';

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

export function removeStrayImports(dir: string): void {
  for (const name of namesIn(dir))
    if (name.endsWith('.tf') && isForImports(name)) rmSync(join(dir, name), { force: true });
}
