import type { ParsedError } from '../parse/index.js';
import { GUID, shorten } from '../parse/text.js';
import { idsIn } from './azure-id.js';

/** What an error names, in lower case. */
export interface Mentions {
  /** The service's message, or the whole error if none can be told apart. */
  message: string;
  /** The Azure ids in the message. */
  ids: string[];
  /** The quoted names and the GUIDs in the message. */
  names: Set<string>;
  /** The quoted names and the first labels of hosts anywhere in the error, the provider's own words included. */
  around: Set<string>;
  /** The identity that was refused. */
  callers: string[];
}

const LIMIT = 16 * 1024;
const QUOTED = /(?<!\w)["']([^\s"'][^"']{0,260})["'](?!\w)/g;
const BARE_GUID = new RegExp(`(?<![\\w/-])(${GUID})`, 'g');
const HOST = /(?:https:\/\/|lookup |vault: )([\w-]{1,63})[.;]/g;
const CALLER = new RegExp(`(?:object id '|oid=)(${GUID})`, 'g');

const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);

export function mentionsIn({ flat, faults }: ParsedError): Mentions {
  const whole = shorten(flat, LIMIT).toLowerCase();
  const message = shorten(faults.flatMap((it) => it.message ?? []).join(' '), LIMIT).toLowerCase() || whole;
  return {
    message,
    ids: idsIn(message),
    names: new Set([...all(message, QUOTED), ...all(message, BARE_GUID), ...all(message, HOST)]),
    around: new Set([...all(whole, QUOTED), ...all(whole, HOST)]),
    callers: all(whole, CALLER),
  };
}
