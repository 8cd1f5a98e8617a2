import { entriesOf, isRecord, textOf } from '../../terraform/values.js';

const MASK = '(sensitive value)';
// Masking "1" or "true" everywhere would ruin the log and give the value away besides.
const SHORTEST = 4;
const KEYWORDS = new Set(['true', 'false', 'null']);

/** Fields that hold names from the configuration, or words that renderers switch on. Never values. */
const STRUCTURAL = new Set(
  `type kind phase level severity class rule action result command mode name stage stages needs tool address
   addresses block label filename startedAt savedPlan workspace resource previous_resource ui terraform tofu
   @level @module @timestamp`.split(/\s+/),
);

/** The sensitive values seen so far. */
export class Secrets {
  /** By their first characters. A regular expression could not hold a certificate, or thousands of keys. */
  readonly #texts = new Map<string, Set<string>>();

  /** Each string and number inside the values is a secret. */
  add(values: unknown[]): void {
    for (const text of [...new Set(values.flatMap(leaves))].flatMap(spellings).map(folded)) {
      if (text.length < SHORTEST || KEYWORDS.has(text)) continue;
      const start = text.slice(0, SHORTEST);
      this.#texts.set(start, (this.#texts.get(start) ?? new Set<string>()).add(text));
    }
  }

  /** Secrets that overlap get one mask. */
  mask(text: string, ...others: Secrets[]): string {
    const [lower, sets] = [folded(text), [this, ...others]];
    let [masked, end] = ['', 0];
    for (let at = 0; at + SHORTEST <= lower.length; at++) {
      const start = lower.slice(at, at + SHORTEST);
      for (const set of sets) {
        for (const secret of set.#texts.get(start) ?? []) {
          if (!lower.startsWith(secret, at)) continue;
          if (at >= end) masked += text.slice(end, at) + MASK;
          end = Math.max(end, at + secret.length);
        }
      }
    }
    return masked + text.slice(end);
  }

  /** Masks all free text in an event. */
  maskAll<T>(value: T): T {
    return this.#texts.size > 0 ? (this.#walk(value, false) as T) : value;
  }

  /** Within an output's value every key is the user's own, and a number can be a secret too. */
  #walk(value: unknown, isData: boolean): unknown {
    if (Array.isArray(value)) return value.map((member) => this.#walk(member, isData));
    if (typeof value === 'string') return this.mask(value);
    if (!isRecord(value)) return isData && this.mask(textOf(value) ?? '') === MASK ? MASK : value;
    const member = (key: string, it: unknown) => {
      if (key === 'outputs' && !isData) return mapValues(it, (output) => this.#walk(output, false));
      return !isData && STRUCTURAL.has(key) ? it : this.#walk(it, isData || key === 'value');
    };
    return mapValues(value, (it, key) => member(key, it));
  }
}

/** Azure quotes names in whatever case it likes. Only ASCII is folded, so that every character keeps its place. */
function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function mapValues(value: unknown, map: (member: unknown, key: string) => unknown): unknown {
  return Object.fromEntries(entriesOf(value).map(([key, member]) => [key, map(member, key)]));
}

function leaves(value: unknown): string[] {
  const text = textOf(value);
  return text === undefined ? entriesOf(value).flatMap(([, member]) => leaves(member)) : [text];
}

/** A secret as errors quote it: in JSON (Go's also escapes HTML), in a URL, in base64, or a line at a time. */
function spellings(text: string): string[] {
  if (text.length < SHORTEST) return [];
  const quote = (it: string) => JSON.stringify(it).slice(1, -1);
  const json = quote(text);
  const goJson = json.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
  const query = new URLSearchParams({ v: text }).toString().slice(2);
  const lines = text.split('\n').map((line) => line.trim());
  const base64 = Buffer.from(text).toString('base64').replace(/=+$/, '');
  return [
    text,
    json,
    goJson,
    quote(json),
    quote(goJson),
    query,
    query.replaceAll('+', '%20'),
    base64,
    ...lines,
  ];
}
