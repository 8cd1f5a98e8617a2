// An error can quote a secret that was made or read moments ago, and that is in no plan or state file yet.
import { escapeRegExp } from '../../plan/stages/match.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { entriesOf, markedParts, memberOf } from '../../terraform/values.js';
import { messageOf } from '../protocol/grpc.js';
import { sensitiveNames } from '../protocol/messages.js';
import { valueIn } from '../protocol/values.js';
import type { Provider } from './provider.js';

/** azstage masks nothing shorter. */
const SHORTEST_SECRET = 4;

export interface Carrier {
  provider: Provider;
  /** One of `FIELD.schemas`. */
  kind: number;
  type: string;
  /** What the plan marks as sensitive, beyond what the schema does. */
  marks: unknown[];
}

export class SecretsSeen {
  readonly #unread: (Carrier & { message: Uint8Array; field: number })[] = [];
  #taken = Promise.resolve<unknown[]>([]);

  /** It is decoded only if an error comes. */
  keep(carrier: Carrier, message: Uint8Array, field: number): void {
    this.#unread.push({ ...carrier, message, field });
  }

  /** The sensitive values in what was kept since the last time. Two errors at once get theirs in order. */
  take(): Promise<unknown[]> {
    const read = () => this.#read();
    return (this.#taken = this.#taken.then(read, read));
  }

  async #read(): Promise<unknown[]> {
    const names = new Map<string, Set<string>>();
    const secrets: unknown[] = [];
    for (const { provider, kind, type, marks, message, field } of this.#unread.splice(0)) {
      const key = `${provider.source} ${kind} ${type}`;
      const sensitive = names.get(key) ?? sensitiveNames(messageOf(await provider.schemas()), kind, type);
      names.set(key, sensitive);
      const value = valueIn(message, field);
      secrets.push(
        named(value, sensitive),
        marks.map((it) => markedParts(value, it)),
      );
    }
    return secrets;
  }
}

function named(value: unknown, names: Set<string>): unknown[] {
  return entriesOf(value).flatMap(([name, member]) => (names.has(name) ? [member] : named(member, names)));
}

/** Write-only arguments are in the configuration, and null in the planned state. */
export function writeOnly(config: unknown, planned: unknown): unknown[] {
  return entriesOf(config).flatMap(([name, member]) =>
    name.endsWith('_wo') || (typeof member === 'string' && memberOf(planned, name) === null)
      ? [member]
      : writeOnly(member, memberOf(planned, name)),
  );
}

/**
 * Until a plan has ended, nobody knows which values are sensitive by what they were made from. So the error of a
 * read that is shown before then holds none of that object's values.
 */
export function withoutValues(error: Diagnostic, values: unknown): Diagnostic {
  const text = `${error.summary}\n${error.detail}`.toLowerCase();
  const strings = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : entriesOf(value).flatMap(([, member]) => strings(member));
  const quoted = strings(values).filter(
    (it) => it.length >= SHORTEST_SECRET && text.includes(it.toLowerCase()),
  );
  if (quoted.length === 0) return error;
  const longestFirst = quoted.sort((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`(?<![a-z])(${longestFirst.join('|')})(?![a-z])`, 'gi');
  return {
    ...error,
    summary: error.summary.replace(pattern, '...'),
    detail: error.detail.replace(pattern, '...'),
  };
}
