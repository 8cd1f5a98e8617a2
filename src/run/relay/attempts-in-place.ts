import type { Attempt } from '../state/resource.js';
import { at, type Resources } from '../state/run-state.js';

/** The failed attempts that the relay has repeated during one plan or apply, until the run's state takes them in. */
export class AttemptsInPlace {
  readonly #byAddress = new Map<string, Attempt[]>();

  add(attempt: Attempt): void {
    this.#byAddress.set(attempt.address, [...(this.#byAddress.get(attempt.address) ?? []), attempt]);
  }

  /** All of an address's failed attempts so far, whichever way they were retried. */
  before(state: Resources, address: string): Attempt[] {
    return [...at(state, address).attempts, ...(this.#byAddress.get(address) ?? [])];
  }

  take(): Attempt[] {
    const all = [...this.#byAddress.values()].flat();
    this.#byAddress.clear();
    return all;
  }
}
