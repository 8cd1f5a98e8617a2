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

export const missingValue = (name: string) => flagError(`flag needs an argument: -${name}`);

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

/** A flag has one dash or two, and may carry its value after `=`. */
export function splitFlag(word: string): { name: string; inline?: string } | undefined {
  const [, name, inline] = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return name === undefined ? undefined : { name, inline };
}

/** Removes the flag at `index` from `words`, with its value. It removes nothing if that word is not in `types`. */
export function takeFlag(words: string[], types: FlagTypes, index = 0): Flag | undefined {
  const { name = '', inline } = splitFlag(words[index] ?? '') ?? {};
  if (!Object.hasOwn(types, name)) return undefined;
  const isBoolean = types[name] === 'boolean';
  const [, next] = words.splice(index, isBoolean || inline !== undefined ? 1 : 2);
  const value = isBoolean ? booleanValue(name, inline ?? 'true') : (inline ?? next);
  if (value === undefined) throw missingValue(name);
  return { name, value };
}

/** Flags end at `--` or at the first word that is not one. An unknown flag is taken to be a single word. */
export function readFlags(args: readonly string[], types: FlagTypes): Flags {
  const rest = [...args];
  const flags: Flags = { known: [], unknown: [], positionals: rest };
  for (let [word = ''] = rest; /^-./s.test(word) && word !== '--'; [word = ''] = rest) {
    if (!splitFlag(word)) throw flagError(`bad flag syntax: ${word}`);
    const flag = takeFlag(rest, types);
    if (flag) flags.known.push(flag);
    else flags.unknown.push(...rest.splice(0, 1));
  }
  if (rest[0] === '--') rest.shift();
  return flags;
}

/** The words before `--`. */
export const beforeEnd = (words: readonly string[]) =>
  words.slice(0, words.includes('--') ? words.indexOf('--') : undefined);

/** Every word that looks like a flag. For a command line that is Terraform's to judge, or that has a mistake. */
export function skimFlags(words: readonly string[]): Flags {
  const found = beforeEnd(words).flatMap((word) => splitFlag(word) ?? []);
  const known = found.map(({ name, inline = 'true' }) => ({ name, value: inline }));
  return { known, unknown: [], positionals: [] };
}

export const named = ({ known }: Flags, ...names: string[]) =>
  known.filter(({ name }) => names.includes(name));

export const valuesOf = (flags: Flags, name: string) => named(flags, name).map(({ value }) => value);

/** The last one wins, and an empty value takes the flag back. */
export const lastOf = (flags: Flags, name: string) => valuesOf(flags, name).at(-1) || undefined;

export const isOn = (flags: Flags, name: string, otherwise = false) =>
  parseBoolean(lastOf(flags, name)) ?? otherwise;
