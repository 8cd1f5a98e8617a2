import type { Span } from '@opentelemetry/api';
import type { Failure, Hold, Retry } from '../run/summary/types.js';
import type { Facts, Spans } from './spans.js';

/** An attempt or a wait. It becomes a span only when the next one begins, because its cause comes late. */
type Period = { from: number; until?: number; facts?: Facts; error?: string } & (
  { kind: 'attempt'; action: string } | { kind: 'hold' | 'backoff' }
);

const errorFacts = ({ class: errorClass, ids }: Retry | Failure): Facts => ({
  'error.class': errorClass,
  'error.request_id': ids.request,
  'error.correlation_id': ids.correlation,
});

/** The span of one resource, with a span inside it for each attempt and each wait. */
export class ResourceSpans {
  readonly #span: Span;
  #period?: Period;
  #action = '';
  #attempt = 1;
  #lastAt: number;
  /** Whether the latest attempt succeeded. */
  done = false;

  constructor(
    private readonly spans: Spans,
    readonly address: string,
    readonly stage: string | undefined,
    parent: Span,
    now: number,
  ) {
    this.#span = spans.start(address, parent, now, { address, stage });
    this.#lastAt = now;
  }

  /** Terraform has begun a create, an update or a delete, or the relay has let the call go. */
  started(now: number, action = this.#action): void {
    this.#action = action;
    this.#next(now, { kind: 'attempt', action, from: now });
    this.done = false;
  }

  ended(now: number, ok: boolean): void {
    this.#resume(now);
    if (this.#period) Object.assign(this.#period, { until: now, error: ok ? undefined : 'failed' });
    this.#lastAt = now;
    this.done = ok;
  }

  held(now: number, { kind, waitsFor }: Hold): void {
    // Terraform announces a call before the relay sees it, so that attempt has not begun after all.
    if (this.#period?.kind === 'attempt' && this.#period.until === undefined) this.#period = undefined;
    this.#next(now, { kind: 'hold', from: now, facts: { 'wait.kind': kind, 'wait.for': waitsFor } });
  }

  retried(now: number, retry: Retry): void {
    this.#resume(now);
    this.#markFailed(retry);
    if (retry.inPlace) this.backOff(now, retry.delayMs);
    else this.#next(now);
    this.#attempt++;
  }

  backOff(now: number, delayMs: number): void {
    this.#next(now, { kind: 'backoff', from: now, until: now + delayMs, facts: { 'wait.kind': 'backoff' } });
  }

  finish(now: number, failure?: Failure): void {
    if (failure) this.#markFailed(failure);
    const error = failure?.cause ?? (this.done ? undefined : 'did not finish');
    this.#next(now);
    const facts = { action: this.#action, attempts: this.#attempt, ...(failure && errorFacts(failure)) };
    this.spans.end(this.#span, this.#lastAt, error, facts);
  }

  #markFailed(error: Retry | Failure): void {
    if (this.#period?.kind !== 'attempt') return;
    Object.assign(this.#period, { error: error.cause, facts: errorFacts(error) });
  }

  /** No event says that the relay has sent a call again. It did so when the backoff ended. */
  #resume(now: number): void {
    if (this.#period?.kind === 'backoff') this.started(Math.min(now, this.#period.until ?? now));
  }

  #next(now: number, next?: Period): void {
    const period = this.#period;
    this.#period = next;
    if (!period) return;
    const span =
      period.kind === 'attempt'
        ? this.spans.start(`attempt ${this.#attempt}`, this.#span, period.from, { action: period.action })
        : this.spans.start('wait', this.#span, period.from);
    const until = Math.min(now, period.until ?? now);
    this.spans.end(span, until, period.error, { address: this.address, ...period.facts });
    this.#lastAt = Math.max(this.#lastAt, until);
  }
}
