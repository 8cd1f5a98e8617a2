// Terraform calls a write "creating" from the moment it asks for it. This knows which ones only wait.
import type { Hold } from '../run/summary/types.js';
import type { RunEvent } from '../run/events.js';

export interface WriteWait {
  kind: Hold['kind'] | 'backoff';
  /** Completes the words "is waiting for". */
  waitsFor: string;
  since: number;
  /** When a backoff ends. A hold ends with its `released` event. */
  until: number;
}

/** Follows the events of a run. Times are on the caller's clock. */
export class Waits {
  readonly #current = new Map<string, WriteWait>();
  /** The finished waits of each write that is under way. */
  readonly #waitedMs = new Map<string, number>();

  record(event: RunEvent, now: number): void {
    if (event.type === 'pass-end') {
      this.#current.clear();
      this.#waitedMs.clear();
    } else if (event.type === 'held') {
      this.#begin(event.address, { kind: event.kind, waitsFor: event.waitsFor, since: now, until: Infinity });
    } else if (event.type === 'retry' && event.inPlace && event.address) {
      const waitsFor = `attempt ${event.attempt + 1}`;
      this.#begin(event.address, { kind: 'backoff', waitsFor, since: now, until: now + event.delayMs });
    } else if (event.type === 'released') {
      this.#end(event.address, now);
    } else if (event.type === 'resource' && event.phase !== 'progress') {
      this.#end(event.address, now);
      if (event.phase === 'start') this.#waitedMs.delete(event.address);
    }
  }

  of(address: string, now: number): WriteWait | undefined {
    const wait = this.#current.get(address);
    return wait && wait.until > now ? wait : undefined;
  }

  /** How much of the time since Terraform started this write was spent waiting. */
  waitedMs(address: string, now: number): number {
    const wait = this.#current.get(address);
    return (this.#waitedMs.get(address) ?? 0) + (wait ? Math.min(now, wait.until) - wait.since : 0);
  }

  #begin(address: string, wait: WriteWait): void {
    const earlier = this.#current.get(address);
    if (earlier?.until === Infinity && earlier.kind === wait.kind) wait.since = earlier.since;
    else this.#end(address, wait.since);
    this.#current.set(address, wait);
  }

  #end(address: string, now: number): void {
    if (!this.#current.has(address)) return;
    this.#waitedMs.set(address, this.waitedMs(address, now));
    this.#current.delete(address);
  }
}
