import { hash } from 'node:crypto';

/** No shorter text is looked for. */
export const SHORTEST = 4;
/** Of a longer text only this much is kept, with its length and a checksum. */
const KEPT = 256;
const OPENING_BITS = 21;

export const checksumOf = (text: string) => hash('sha256', text, 'base64');

/**
 * Finds which of many texts stands at a place in another. A regular expression could not hold a certificate,
 * and trying them in turn is too slow for thousands of Azure ids, which all begin alike. So it keeps them sorted.
 */
export class TextIndex {
  #sorted: string[] = [];
  #isSorted = true;
  /** A quick way to pass over the places where no text begins. */
  readonly #openings = new Uint8Array(2 ** OPENING_BITS);
  /** By the part that is kept: the lengths of the long texts, and their checksums. */
  readonly #long = new Map<string, { lengths: Set<number>; checksums: Set<string> }>();

  get isEmpty(): boolean {
    return this.#sorted.length === 0;
  }

  add(text: string): void {
    this.#openings[openingAt(text, 0)] = 1;
    this.#isSorted = false;
    if (text.length < KEPT) return void this.#sorted.push(text);
    // A slice would keep all of the text in memory.
    const kept = structuredClone(text.slice(0, KEPT));
    const long = this.#long.get(kept) ?? { lengths: new Set(), checksums: new Set() };
    if (long.lengths.size === 0) this.#sorted.push(kept);
    long.lengths.add(text.length);
    long.checksums.add(checksumOf(text));
    this.#long.set(kept, long);
  }

  /** The length of the longest text that begins at `at`; 0 if none does. */
  longestAt(subject: string, at: number): number {
    if (!this.#openings[openingAt(subject, at)]) return 0;
    for (let wanted = subject.slice(at, at + KEPT); wanted.length >= SHORTEST;) {
      const nearest = this.#lastUpTo(wanted);
      const shared = sharedLength(nearest, wanted);
      if (shared === nearest.length && shared < KEPT) return shared;
      const long = shared === KEPT ? this.#longAt(nearest, subject, at) : 0;
      if (long > 0) return long;
      // Any text that does stand here sorts before the nearest, so it is no longer than what the two share.
      wanted = wanted.slice(0, Math.min(shared, KEPT - 1));
    }
    return 0;
  }

  #longAt(kept: string, subject: string, at: number): number {
    const { lengths = [], checksums } = this.#long.get(kept) ?? {};
    const standsHere = (length: number) =>
      at + length <= subject.length && checksums?.has(checksumOf(subject.slice(at, at + length)));
    return Math.max(0, ...[...lengths].filter(standsHere));
  }

  /** The last text that does not sort after `wanted`; empty if there is none. */
  #lastUpTo(wanted: string): string {
    if (!this.#isSorted) this.#sorted = this.#sorted.sort().filter((text, i, all) => text !== all[i - 1]);
    this.#isSorted = true;
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] ?? '') <= wanted) low = middle + 1;
      else high = middle;
    }
    return this.#sorted[low - 1] ?? '';
  }
}

/** A hash of the first characters at a place. */
function openingAt(text: string, at: number): number {
  let sum = 0;
  for (let i = 0; i < SHORTEST; i++) sum = sum * 41 + text.charCodeAt(at + i);
  return sum % 2 ** OPENING_BITS;
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
