// The manifest's `errors` entries. Their patterns are the user's, and can backtrack for ever.
import { createContext, Script } from 'node:vm';
import { formatRegExp } from '../manifest/regexp.js';
import { CLASSES } from './classes.js';
import type { Ruling, UserRule } from './types.js';

export const MATCH_LIMIT_MS = 1000;
/** For a pattern that has already run out of time, so that a thousand errors do not cost a second each. */
const REPEAT_LIMIT_MS = 25;

const tooSlow = new WeakSet<RegExp>();
/** Only a script can be stopped in the middle of a match. Unlike test(), search() keeps no position. */
const search = new Script('texts.some((text) => text.search(pattern) >= 0)');
let variables: object | undefined;

/** Undefined if the time ran out. */
function matches(pattern: RegExp, texts: string[]): boolean | undefined {
  variables = Object.assign(variables ?? createContext(), { pattern, texts });
  try {
    const timeout = tooSlow.has(pattern) ? REPEAT_LIMIT_MS : MATCH_LIMIT_MS;
    return search.runInContext(variables, { timeout }) as boolean;
  } catch {
    tooSlow.add(pattern);
    return undefined;
  }
}

/** The first entry that matches one of the texts decides. */
export function byManifest(texts: string[], entries: readonly UserRule[] = []): Ruling | undefined {
  for (const { match, class: kind, at } of entries) {
    const found = matches(match, texts);
    if (found === false) continue;
    const entry = `The manifest's \`errors\` entry /${formatRegExp(match)}/${at ? ` at ${at.file}:${at.line}` : ''}`;
    if (found) {
      const { meaning, retry } = CLASSES[kind];
      return {
        class: kind,
        retry: retry !== undefined,
        rule: 'manifest',
        advice: `${entry} matches. ${meaning}`,
      };
    }
    // The entry may be there to forbid a retry, so the built-in rules must not decide in its place.
    const advice = `${entry} was stopped at its time limit of ${MATCH_LIMIT_MS / 1000} s, so this error is not retried. Simplify the pattern: a repetition inside a repetition, such as (\\w+\\s?)+, can take for ever.`;
    return { class: 'permanent', retry: false, rule: 'manifest-too-slow', advice };
  }
  return undefined;
}
