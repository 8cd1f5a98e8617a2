/* Every pattern here runs on text of any size, so each repetition is bounded or cannot overlap itself. */

/** Copying a log from a browser drops the escape character and leaves the rest. */
// eslint-disable-next-line no-control-regex
const COLOUR = /\u001b\[[\d;?]{0,40}[A-Za-z]|[←\ufffd]?\[(?:[014]|[39]\d)m(?!\])/g;
const ESCAPE = /(?<!\\)\\+(?:(["'])|[rnt]|u00(22|26|27|3[ce]))/g;
const GAP = /[\s\p{Cc}│╷╵]{2,}|[^\S ]|[\p{Cc}│╷╵]/gu;

export const GUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

export function withoutColour(text: string): string {
  return text.replace(COLOUR, '');
}

/** One line, so that wrapping, boxes and JSON quoted inside JSON make no difference to what matches. */
export function flatten(text: string): string {
  return withoutColour(text)
    .replace(ESCAPE, (_, quote?: string, hex?: string) =>
      hex === undefined ? (quote ?? ' ') : String.fromCharCode(parseInt(hex, 16)),
    )
    .replace(GAP, ' ')
    .trim();
}

const URL = /\bhttps?:\/\/[^\s"']*/g;
/** Where the Kubernetes and Vault clients go when they are given no host. */
const FALLBACK_URL = /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::(?:80|8080|8200))?\//;
const PATH = /\/(?:subscriptions|providers)\/[^\s"']*/gi;
const ADDRESS = /\b(?:module|data|[a-z]{2,20}_[a-z0-9_]{1,100})\.[\w.-]+/g;
/** A quoted value, unless what stands before it announces a message, or it is a failed request. */
const DOUBLE_QUOTED =
  /(?<=[\w:] |[([=]|":)(?<!(?:message|error|description|parsed|response|body|details?|reason|output|server)"?(?:[:=] ?| \())"(?![a-z]{3,6} <url>)[^\s"][^"]{0,260}"(?!\w)/gi;
const SINGLE_QUOTED =
  /(?<=[\w:] |[[="])(?<!(?:message|error|details|reasons?)'?: )'[^\s'][^']{0,260}'(?!\w)/gi;
/** An unquoted name such as `rg-timeout-503`, also in a host or file name, but none of the hyphenated words of messages. */
const HYPHENATED = /(?<![\w.-])(?!(?:in|re|non|self|soft|rate|time|terraform)-)\w+-[\w-]+/gi;
/** States of a resource that end by themselves. */
export const PASSING_STATE =
  'Accepted|Activating|Creating|Deleting|Deploying|InProgress|Initializing|Migrating|Provisioning|Registering|Resizing|Restarting|Restoring|Resuming|Scaling|Starting|Stopping|Transitioning|Updating|Upgrading';
/** States that last until someone acts. */
export const RESTING_STATE = 'Deallocated|Disabled|Paused|Stopped|Suspended';
/** Messages quote these as they quote names. */
const STATE = new RegExp(`^.(?:${PASSING_STATE}|${RESTING_STATE}|Failed|Succeeded).$`);

/** What the error says with its names, ids and URLs blanked, so that no rule can match inside one. */
export function withoutNames(flat: string): string {
  const blank = (quoted: string) => (STATE.test(quoted) ? quoted.slice(1, -1) : '<name>');
  return flat
    .replace(URL, (url) => (FALLBACK_URL.test(url) ? '<localhost>' : '<url>'))
    .replace(/"(<localhost>|<url>)"/g, '$1')
    .replace(PATH, '<id>')
    .replace(DOUBLE_QUOTED, blank)
    .replace(SINGLE_QUOTED, blank)
    .replace(ADDRESS, '<address>')
    .replace(HYPHENATED, '<name>');
}

/** Keeps both ends: Go wraps errors from the left, so the reason comes last. */
export function shortenInMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.ceil(limit * 0.6);
  return `${text.slice(0, head)} … ${text.slice(head + 3 - limit)}`.replace(/\p{Cs}/gu, '');
}
