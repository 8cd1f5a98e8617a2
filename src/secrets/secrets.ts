import { entriesOf, isRecord, textOf } from '../terraform/values.js';
import { credentialsIn } from './environment.js';
import { folded, spellings } from './spellings.js';
import { checksumOf, SHORTEST, TextIndex } from './text-index.js';

const MASK = '(sensitive value)';
// Masking "1" or "true" everywhere would ruin the log and give the value away besides.
const KEYWORDS = new Set(['true', 'false', 'null']);

/** Fields that hold names from the configuration, or words that renderers switch on. Never values. */
const STRUCTURAL = new Set(
  `type kind phase level severity class rule action result command mode name stage stages needs tool address
   addresses block label filename startedAt savedPlan workspace resource previous_resource ui terraform tofu
   @level @module @timestamp`.split(/\s+/),
);

/** The sensitive values seen so far. */
export class Secrets {
  /** Whether the configuration is known to have no secret that azstage cannot see. */
  isComplete = false;
  readonly #index = new TextIndex();
  /** Each plan of a run brings the same values again. */
  readonly #seen = new Set<string>();

  /** Each string and number inside the values is a secret. */
  add(values: unknown[]): void {
    for (const secret of values.flatMap(leaves)) {
      const checksum = checksumOf(secret);
      if (secret.length < SHORTEST || this.#seen.has(checksum)) continue;
      this.#seen.add(checksum);
      for (const spelling of spellings(secret)) {
        const text = folded(spelling);
        if (text.length >= SHORTEST && !KEYWORDS.has(text)) this.#index.add(text);
      }
    }
  }

  /** Secrets that overlap get one mask. */
  mask(text: string, ...others: Secrets[]): string {
    const lower = folded(text);
    const indexes = [this, ...others].map((it) => it.#index);
    let [masked, end] = ['', 0];
    for (let at = 0; at + SHORTEST <= lower.length; at++) {
      for (const index of indexes) {
        const length = index.longestAt(lower, at);
        if (length === 0) continue;
        if (at >= end) masked += text.slice(end, at) + MASK;
        end = Math.max(end, at + length);
      }
    }
    return masked + text.slice(end);
  }

  /** Masks all free text in an event. */
  maskAll<T>(value: T): T {
    return this.#index.isEmpty ? value : (this.#walk(value, false) as T);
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

/** For what is printed outside a run, where the only known secrets are the credentials in the environment. */
export function secretsOf(env: NodeJS.ProcessEnv): Secrets {
  const secrets = new Secrets();
  secrets.add(credentialsIn(env));
  return secrets;
}

function mapValues(value: unknown, map: (member: unknown, key: string) => unknown): unknown {
  return Object.fromEntries(entriesOf(value).map(([key, member]) => [key, map(member, key)]));
}

function leaves(value: unknown): string[] {
  const text = textOf(value);
  return text === undefined ? entriesOf(value).flatMap(([, member]) => leaves(member)) : [text];
}
