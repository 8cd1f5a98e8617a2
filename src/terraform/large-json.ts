// The JSON of a plan repeats each value up to five times: as a variable, a planned value, in the prior state, and
// before and after its change. With 20 MB of certificates that is 100 MB, and as much again once it is parsed.
import { hash, randomUUID } from 'node:crypto';
import { entriesOf, parseJson } from './values.js';

/** In bytes. A shorter string costs less than keeping track of it. */
const LONG = 256;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];

/** Parses JSON that arrives in pieces, and keeps each long string only once. */
export class LargeJson {
  /** The text so far, with a placeholder for each long string. */
  readonly #outline: Buffer[] = [];
  readonly #strings = new Map<string, string>();
  readonly #prefix = randomUUID();
  /** The pieces of a string that has begun and not ended. */
  #open?: Buffer[];
  #escaped = false;

  readonly write = (piece: Buffer): void => {
    const kept: Buffer[] = [];
    let [keptUpTo, start] = [0, 0];
    for (let at = 0; at < piece.length; at++) {
      if (this.#escaped) this.#escaped = false;
      else if (piece[at] === BACKSLASH) this.#escaped = true;
      else if (piece[at] !== QUOTE) continue;
      else if (!this.#open) [this.#open, start] = [[], at];
      else {
        if (this.#open.length > 0 || at - start >= LONG) {
          const literal = Buffer.concat([...this.#open, piece.subarray(start, at + 1)]);
          kept.push(piece.subarray(keptUpTo, start), this.#placeholderFor(literal));
          keptUpTo = at + 1;
        }
        this.#open = undefined;
      }
    }
    this.#open?.push(Buffer.from(piece.subarray(start)));
    this.#outline.push(Buffer.concat([...kept, piece.subarray(keptUpTo, this.#open ? start : undefined)]));
  };

  end(): unknown {
    return this.#restored(parseJson(Buffer.concat([...this.#outline, ...(this.#open ?? [])]).toString()));
  }

  #placeholderFor(literal: Buffer): Buffer {
    if (literal.length < LONG) return literal;
    const placeholder = this.#prefix + hash('sha256', literal);
    if (!this.#strings.has(placeholder))
      this.#strings.set(placeholder, JSON.parse(literal.toString()) as string);
    return Buffer.from(`"${placeholder}"`);
  }

  #restored(value: unknown): unknown {
    if (this.#strings.size === 0) return value;
    if (typeof value === 'string') return this.#strings.get(value) ?? value;
    if (Array.isArray(value)) return value.map((member) => this.#restored(member));
    const members = entriesOf(value).map(([key, member]) => [this.#restored(key), this.#restored(member)]);
    return members.length > 0 ? Object.fromEntries(members) : value;
  }
}
