import { resolve } from 'node:path';
import { UserError } from '../terraform/diagnostic.js';
import { isOn, lastOf, takeFlag, type Flags, type FlagTypes } from './flags.js';
import type { Caller } from './caller.js';
import { manifestFileIn } from './options.js';

export const EXPLAIN_FLAGS: FlagTypes = { json: 'boolean', manifest: 'value', 'no-color': 'boolean' };
const TYPES: FlagTypes = { ...EXPLAIN_FLAGS, chdir: 'value', h: 'boolean', help: 'boolean' };

/** Unlike Terraform's, these flags may also follow the file. */
export function parseExplain(args: string[], caller: Caller) {
  const words = [...args];
  const flags: Flags = { known: [], unknown: [], positionals: [] };
  for (let [word] = words; word !== undefined && word !== '--'; [word] = words) {
    const flag = takeFlag(words, TYPES);
    if (flag) flags.known.push(flag);
    else (/^-./s.test(word) ? flags.unknown : flags.positionals).push(...words.splice(0, 1));
  }
  const files = [...flags.positionals, ...words.slice(1)];
  const help = isOn(flags, 'help') || isOn(flags, 'h');
  const [unknown] = flags.unknown;
  if (!help && unknown !== undefined)
    throw new UserError(`unknown option ${unknown}; see azstage explain --help`);
  if (!help && files.length > 1)
    throw new UserError(`expected one log, got ${files.length}: ${files.join(' ')}`);
  return {
    help,
    file: files[0],
    json: isOn(flags, 'json'),
    folder: resolve(caller.cwd, lastOf(flags, 'chdir') ?? '.'),
    manifestFile: manifestFileIn(flags, caller),
  };
}
