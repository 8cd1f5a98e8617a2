import type { ParsedError } from '../parse/index.js';
import { GUID, shortenInMiddle } from '../parse/text.js';
import type { Mentions } from '../types.js';
import { idsIn } from './azure-id.js';

const LIMIT = 16 * 1024;
const QUOTED = /(?<!\w)["']([^\s"'][^"']{0,260})["'](?!\w)/g;
const BARE_GUID = new RegExp(`(?<![\\w/-])(${GUID})`, 'g');
const HOST = /(?:https:\/\/|lookup |vault: )([\w-]{1,63})[.;]/g;
const CALLER = new RegExp(`(?:object id '|oid=)(${GUID})`, 'g');

/** An id or a URL is taken whole, so that the names inside it do not count as words. */
const WORD = /[\w/](?:[\w./:-]{0,1000}\w)?/g;

function wordsIn(message: string): Mentions['words'] {
  const words = new Map<string, Set<string>>();
  const list = message.match(WORD) ?? [];
  for (const [i, word] of list.entries())
    words.set(word, (words.get(word) ?? new Set()).add(list[i - 1] ?? ''));
  return words;
}

const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);

export function mentionsIn({ flat, faults }: ParsedError): Mentions {
  const whole = shortenInMiddle(flat, LIMIT).toLowerCase();
  const message =
    shortenInMiddle(faults.flatMap((it) => it.message ?? []).join(' '), LIMIT).toLowerCase() || whole;
  return {
    message,
    ids: idsIn(message),
    names: new Set([...all(message, QUOTED), ...all(message, BARE_GUID), ...all(message, HOST)]),
    words: wordsIn(message),
    around: new Set([...all(whole, QUOTED), ...all(whole, HOST)]),
    callers: all(whole, CALLER),
  };
}
