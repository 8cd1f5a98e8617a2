// What the run's thread and the SDK's thread tell each other. Times are milliseconds since 1970.
import type { RunEvent } from '../run/events.js';
import type { Protocol } from './settings.js';

export interface Start {
  name: string;
  now: number;
  protocol: Protocol;
}

/** Without an event, the run is over. */
export interface ToWorker {
  event?: RunEvent;
  now: number;
}

/** The worker answers twice: when the run's span has started, and when the last span has been sent. */
export interface FromWorker {
  /** TRACEPARENT and TRACESTATE, which name the run's span. */
  env?: Record<string, string>;
  problem?: string;
}
