// The grammar of Go's flag package, which Terraform uses, with its messages.
import { UserError } from '../terraform/diagnostic.js';

export type FlagTypes = Readonly<Record<string, 'boolean' | 'value'>>;

export interface Flag {
  name: string;
  /** `true` or `false` for a boolean. */
  value: string;
}

export interface Flags {
  /** In the order given. */
  known: Flag[];
  /** The words as given. */
  unknown: string[];
  positionals: string[];
}

export const flagError = (detail: string) => new UserError('Failed to parse command-line flags', detail);

export const undefinedFlag = (word: string) =>
  flagError(`flag provided but not defined: -${word.replace(/^-+|=.*/gs, '')}`);

export const invalidValue = ({ name, value }: Flag, why = 'parse error') =>
  flagError(`invalid value ${JSON.stringify(value)} for flag -${name}: ${why}`);

export function parseBoolean(text = ''): boolean | undefined {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  return /^(0|f|F|false|FALSE|False)$/.test(text) ? false : undefined;
}

function booleanValue(name: string, text: string): string {
  const value = parseBoolean(text);
  if (value !== undefined) return String(value);
  throw flagError(`invalid boolean value ${JSON.stringify(text)} for -${name}: parse error`);
}

/** Flags end at `--` or at the first word that is not one. An unknown flag is taken to be a single word. */
export function readFlags(args: readonly string[], types: FlagTypes): Flags {
  const rest = [...args];
  const flags: Flags = { known: [], unknown: [], positionals: rest };
  while (/^-./s.test(rest[0] ?? '')) {
    const word = rest.shift() ?? '';
    if (word === '--') break;
    const [, name, inline] = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) throw flagError(`bad flag syntax: ${word}`);
    if (!Object.hasOwn(types, name)) {
      flags.unknown.push(word);
      continue;
    }
    const value = types[name] === 'boolean' ? booleanValue(name, inline ?? 'true') : (inline ?? rest.shift());
    if (value === undefined) throw flagError(`flag needs an argument: -${name}`);
    flags.known.push({ name, value });
  }
  return flags;
}

export const named = ({ known }: Flags, ...names: string[]) =>
  known.filter(({ name }) => names.includes(name));

export const valuesOf = (flags: Flags, name: string) => named(flags, name).map(({ value }) => value);

/** The last one wins, and an empty value takes the flag back. */
export const lastOf = (flags: Flags, name: string) => valuesOf(flags, name).at(-1) || undefined;

export const isOn = (flags: Flags, name: string, otherwise = false) =>
  parseBoolean(lastOf(flags, name)) ?? otherwise;
