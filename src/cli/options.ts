// The options that more than one command takes, and azstage's own with their AZSTAGE_* variables.
import { resolve } from 'node:path';
import { DEFERRED_POLICIES, type DeferredPolicy } from '../manifest/types.js';
import type { VariableArgument } from '../run/request.js';
import { UserError } from '../terraform/diagnostic.js';
import type { Caller } from './caller.js';
import { lastOf, valuesOf, type Flags } from './flags.js';
import { reportPath } from './origin.js';

export function variablesIn({ known }: Flags): VariableArgument[] {
  return known.flatMap(({ name, value }) =>
    name === 'var' || name === 'var-file' ? { flag: name, value } : [],
  );
}

/** Relative to the caller's folder, and not to `-chdir`. */
export function manifestFileIn(flags: Flags, { cwd, env }: Caller): string | undefined {
  const file = lastOf(flags, 'manifest') ?? env.AZSTAGE_MANIFEST;
  return file ? resolve(cwd, file) : undefined;
}

export function reportFilesIn(flags: Flags, caller: Caller): string[] {
  const given = valuesOf(flags, 'report');
  const files =
    given.length > 0 ? given : (caller.env.AZSTAGE_REPORT ?? '').split(/[,\n]/).map((file) => file.trim());
  return [...new Set(files.filter((file) => file !== '').map((file) => reportPath(file, caller)))];
}

export function deferredIn(flags: Flags, { env }: Caller, planFile?: string): DeferredPolicy | undefined {
  const flag = lastOf(flags, 'deferred');
  if (planFile !== undefined) {
    // The variable is often set for a whole pipeline, plan and apply alike.
    if (flag === undefined) return undefined;
    throw new UserError(
      "Can't set --deferred when applying a saved plan",
      `It is part of what was approved, so it is given at plan time: azstage plan --deferred=${flag} -out=FILE`,
    );
  }
  const text = flag ?? env.AZSTAGE_DEFERRED;
  const policy = DEFERRED_POLICIES.find((candidate) => candidate === text);
  if (!text || policy !== undefined) return policy;
  throw new UserError(
    `Invalid ${flag === undefined ? 'AZSTAGE_DEFERRED' : '--deferred'} value`,
    `${JSON.stringify(text)} is not one of: ${DEFERRED_POLICIES.join(', ')}.`,
  );
}
