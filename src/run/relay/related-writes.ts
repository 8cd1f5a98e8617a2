// A call can be refused because another write of the same apply has not ended, such as the role assignment that it
// needs. This lets the call wait for that write, and keeps two calls from waiting for each other.
import { once } from 'node:events';
import type { Notice } from '../../relay/types.js';
import type { ApplyLog } from '../pass/apply-log.js';

export class RelatedWrites {
  /** How many waiting calls may be for each address. The relay cannot always tell two instances apart. */
  readonly #waiting = new Map<string, number>();
  /** Deletes that have failed, and those that the relay holds for a later stage. Waiting for one would never end. */
  readonly #idle = new Set<string>();

  constructor(readonly log: ApplyLog) {}

  /** Whether the address's own call is waiting. It is not with its provider, so it cannot be the cause of an error. */
  readonly isWaiting = (address: string): boolean => this.#waiting.has(address) || this.#idle.has(address);

  /** Those of `others` that are in flight. `own` are the addresses that the call may be for: it cannot wait for itself. */
  inFlight(own: string[], others: string[]): string[] {
    return others.filter((it) => !own.includes(it) && this.#isInFlight(it));
  }

  #isInFlight(address: string): boolean {
    const step = this.log.unfinished.get(address);
    return step !== undefined && step.endedAt === undefined && !this.#idle.has(address);
  }

  see(notice: Notice): void {
    if (notice.type === 'learned') return;
    const isIdle = notice.type === 'held' ? notice.kind === 'order' : notice.type === 'delete-failed';
    if (isIdle) this.#idle.add(notice.address);
    else this.#idle.delete(notice.address);
    this.log.events.emit('change');
  }

  /** Resolves when none of `others` is in flight, or on an interrupt. */
  async wait(own: string[], others: string[], signal: AbortSignal): Promise<void> {
    this.#count(own, 1);
    while (!signal.aborted && this.inFlight(own, others).length > 0) {
      await once(this.log.events, 'change', { signal }).catch(() => {});
    }
    this.#count(own, -1);
  }

  #count(addresses: string[], change: number): void {
    for (const address of addresses) {
      const calls = (this.#waiting.get(address) ?? 0) + change;
      if (calls > 0) this.#waiting.set(address, calls);
      else this.#waiting.delete(address);
    }
  }
}
