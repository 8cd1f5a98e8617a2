// Lets a refused call wait for the writes that may explain its error, without two calls waiting for each other.
import { once } from 'node:events';
import type { Step } from '../../classify/context/run.js';
import type { Notice } from '../../relay/types.js';
import type { ApplyLog } from '../pass/apply-log.js';

export class RelatedWrites {
  /** For each call that waits, the addresses that it may be for. */
  readonly #waiting = new Set<string[]>();
  /** Deletes that have failed, or that are held for a turn which may come only after the refused call's. */
  readonly #idle = new Set<string>();

  constructor(readonly log: ApplyLog) {}

  /** The apply's steps, but for those that wait for another one and so can explain nothing. */
  steps(): Step[] {
    const waits = new Set([...this.#waiting, [...this.#idle]].flat());
    return this.log.steps.filter((it) => it.endedAt !== undefined || !waits.has(it.change.address.text));
  }

  /** Those of `others` that a call can wait for. One that it may itself be for would never end. */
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
    this.#waiting.add(own);
    while (!signal.aborted && this.inFlight(own, others).length > 0) {
      await once(this.log.events, 'change', { signal }).catch(() => {});
    }
    this.#waiting.delete(own);
  }
}
