import { UserError } from '../terraform/diagnostic.js';
import { invalidValue, lastOf, readFlags, undefinedFlag, type FlagTypes } from './flags.js';
import type { Caller } from './caller.js';
import { manifestFileIn, variablesIn } from './options.js';

export const FORMATS = ['yaml', 'mermaid'] as const;

export const STAGES_FLAGS: FlagTypes = {
  chdir: 'value',
  format: 'value',
  manifest: 'value',
  'no-color': 'boolean',
  var: 'value',
  'var-file': 'value',
  why: 'value',
};

export function parseStages(args: string[], caller: Caller) {
  const flags = readFlags(args, STAGES_FLAGS);
  const [unknown] = flags.unknown;
  if (unknown !== undefined) throw undefinedFlag(unknown);
  if (flags.positionals.length > 0) {
    throw new UserError('Too many command line arguments', 'To ask about one resource, use --why ADDRESS.');
  }
  const value = lastOf(flags, 'format') ?? 'yaml';
  const format = FORMATS.find((candidate) => candidate === value);
  if (format === undefined) throw invalidValue({ name: 'format', value }, `must be ${FORMATS.join(' or ')}`);
  return {
    format,
    why: lastOf(flags, 'why'),
    chdir: lastOf(flags, 'chdir'),
    manifestFile: manifestFileIn(flags, caller),
    variables: variablesIn(flags),
  };
}
