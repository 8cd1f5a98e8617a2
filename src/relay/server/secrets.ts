// An error can quote a secret that was made or read moments ago, and that is in no plan or state file yet.
import { attributesNamed } from '../../secrets/provider-values.js';
import { markedParts } from '../../terraform/values.js';
import { messageOf } from '../protocol/grpc.js';
import { sensitiveNames } from '../protocol/messages.js';
import { valueIn } from '../protocol/values.js';
import type { Provider } from './provider.js';

/** The resource, data source or ephemeral resource that a message is about. */
export interface Carrier {
  provider: Provider;
  /** Which of those three it is, as one of `FIELD.schemas`. */
  kind: number;
  type: string;
  /** What the plan marks as sensitive, beyond what the schema does. */
  marks: unknown[];
}

export class SecretsSeen {
  readonly #unread: (Carrier & { message: Uint8Array; field: number })[] = [];
  #taken = Promise.resolve<unknown[]>([]);

  /** Remembers a message with values. It is decoded only if some call fails. */
  keep(carrier: Carrier, message: Uint8Array, field: number): void {
    this.#unread.push({ ...carrier, message, field });
  }

  /** The sensitive values kept since the last call. Calls end in order, so no error is printed ahead of its secrets. */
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
        attributesNamed(value, sensitive),
        marks.map((it) => markedParts(value, it)),
      );
    }
    return secrets;
  }
}
