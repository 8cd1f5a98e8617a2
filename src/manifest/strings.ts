// The small languages inside a manifest's strings. Each check returns the mistake in words, if there is one.
import { parseDuration } from './duration.js';
import { quote } from './problems.js';
import { parseRegExp } from './regexp.js';
import { splitTemplate, templateMistake } from './template.js';
import type { BatchSize } from './types.js';

const NAME = String.raw`[\p{ID_Start}_][\p{ID_Continue}-]*`;
const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const MODULE = String.raw`module\.${NAME}(?:${KEY})?`;
const RESOURCE = String.raw`(?:data\.)?(?!module\.)${NAME}\.${NAME}(?:${KEY})?`;
const ADDRESS = new RegExp(String.raw`^(?:${MODULE}\.)*(?:${MODULE}|${RESOURCE})$`, 'u');

// A star can stand for any part of an address, dots included, so a pattern can have any number of parts.
const STEP = String.raw`[\p{ID_Continue}*-]+(?:\[(?:[\d*]+|\*?"(?:[^"\\]|\\.)*"\*?)\]\*?)?`;
const PATTERN = new RegExp(String.raw`^${STEP}(?:\.${STEP})*$`, 'u');

export function targetMistake(text: string): string | undefined {
  if ((text.includes('*') ? PATTERN : ADDRESS).test(text)) return undefined;
  return `malformed target ${quote(text)}: ${targetAdvice(text)}`;
}

function targetAdvice(text: string): string {
  const withoutKeys = text.replace(new RegExp(KEY, 'g'), '');
  if (text.startsWith('-target')) return 'give the address alone, without -target';
  if (/[“”‘’]/.test(withoutKeys)) return 'use straight quotes';
  if (/[^\s,][\s,]+[^\s,]/.test(withoutKeys)) return 'write several targets as a list, one item each';
  if (/[[\]]/.test(withoutKeys)) return 'an instance key is a number or in double quotes: [0] or ["a"]';
  if (/^[a-z\d]+_\w+$/.test(text)) return `for every resource of this type, write "${text}.*"`;
  return 'expected TYPE.NAME, module.NAME, an instance of either, or a pattern with *';
}

/** Node's timers fire at once when given more than 2^31 ms, a little under 25 days. */
const MAX_HOURS = 24 * 24;

export function durationMistake(text: string): string | undefined {
  const ms = parseDuration(text);
  if (ms !== undefined) {
    return ms > MAX_HOURS * 36e5 ? `bad duration ${quote(text)}: the longest is ${MAX_HOURS}h` : undefined;
  }
  const advice = /^\d+$/.test(text)
    ? `add a unit, as in ${text}s`
    : 'write it like 500ms, 90s, 1m30s or 1.5h';
  return `bad duration ${quote(text)}: ${advice}`;
}

export const BATCH_SIZE = /^\d+$|^\d+(?:\.\d+)?%$/;

export const parseBatchSize = (text: string): BatchSize =>
  text.endsWith('%') ? { percent: parseFloat(text) } : { count: Number(text) };

export function batchSizeMistake(text: string): string | undefined {
  const bad = (advice: string) => `bad batch size ${quote(text)}: ${advice}`;
  if (!BATCH_SIZE.test(text)) return bad('write a number of keys, a share such as 25%, or a list: [1, 25%]');
  const amount = parseFloat(text);
  if (amount === 0) return bad('a batch has at least one key');
  if (text.endsWith('%') && amount > 100) return bad('a share is at most 100%');
  return amount > Number.MAX_SAFE_INTEGER ? bad('for all keys at once, write 100%') : undefined;
}

export function regExpMistake(text: string): string | undefined {
  try {
    parseRegExp(text);
    return undefined;
  } catch (error) {
    // V8 repeats the expression before the reason.
    return `bad regular expression ${quote(text)}: ${String(error).split(': ').at(-1)?.toLowerCase()}`;
  }
}

function literalText(template: string): string {
  return splitTemplate(template)
    .map((part) => (typeof part === 'string' ? part : '_'))
    .join('');
}

export function urlMistake(text: string): string | undefined {
  const literal = literalText(text);
  if (/^(?:https?:\/\/)?[^/?#]*@/i.test(literal)) return 'an http gate cannot sign in; use a command gate';
  const usable = !/\s/.test(literal) && !/^(?!https?:)[a-z]+:\/\//i.test(literal);
  return templateMistake(text) ?? (usable ? undefined : `${quote(text)} is not an http or https address`);
}

/** A lone string with spaces is nearly always a command line that was meant for a shell. */
export function programMistake(text: string): string | undefined {
  const mistake = templateMistake(text);
  if (mistake !== undefined || !/\s/.test(literalText(text))) return mistake;
  return (
    `${quote(text)} would be taken as one program name, because no shell splits it. ` +
    'Write a list: [program, argument, ...], or [sh, -c, "..."] for a shell'
  );
}

/**
 * `[az, login]` is one command with a pair of brackets missing, but would run `az` and then `login`.
 * Only a list of paths, such as `[./a.sh, ./b.sh]`, is taken for several programs.
 */
export function flatListMistake(value: unknown): string | undefined {
  if (typeof value === 'string' && /\s/.test(literalText(value))) {
    return (
      `${quote(value)} would be taken as one program name, because no shell splits it. ` +
      'Write a list of commands: [[program, argument, ...]], or [[sh, -c, "..."]] for a shell'
    );
  }
  if (!Array.isArray(value) || !value.every((item) => typeof item === 'string')) return undefined;
  const [first = '', second] = value;
  // A first item with spaces is a shell's command line, which has a message of its own.
  if (second === undefined || /\s/.test(literalText(first))) return undefined;
  if (value.every((item) => /^\.{0,2}[\\/]/.test(item))) return undefined;
  return (
    `this list would run ${quote(first)} and ${quote(second)} as separate programs. ` +
    'For one command write [[program, argument, ...]], and for several [[program], [program]]'
  );
}
