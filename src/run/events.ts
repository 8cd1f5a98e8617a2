import type { HookEvent } from '../checks/hooks.js';
import type { Diagnostic } from '../terraform/diagnostic.js';
import type { BatchView, ChangeView, Hold, Note, PlanView, Retry, Summary } from './summary/types.js';

/** What a run tells its host. All text is already masked, but is otherwise users' and providers' own. */
export type RunEvent =
  /** Slow work outside a pass, such as "Planning". It lasts until the next event of another kind. */
  | { type: 'activity'; text: string }
  /** `first` is false when deferred blocks or differences are shown later in the run; those get no total. */
  | { type: 'plan'; view: PlanView; first: boolean; saved?: boolean }
  | { type: 'stage-start'; stage: string }
  /** `rest` may start again after it has ended. */
  | { type: 'stage-end'; stage: string; ok: boolean }
  | {
      type: 'pass-start';
      /** The pass's number in the plan view. A retry keeps it. */
      number: number;
      isRetry?: boolean;
      stages: string[];
      batch?: BatchView;
      changes: ChangeView[];
      parallelism?: number;
      reasons: string[];
    }
  | { type: 'pass-end'; number: number; ok: boolean }
  /** A batch lasts from its `before` hooks to the end of its bake. */
  | { type: 'batch'; phase: 'start' | 'end'; stage: string; batch: BatchView; ok?: boolean }
  /** `durationMs` is how long `verify` must keep passing. */
  | { type: 'bake'; phase: 'start' | 'end'; stage: string; keys: string[]; durationMs: number; ok?: boolean }
  | {
      type: 'resource';
      /** `progress` comes every ten seconds or so. */
      phase: 'start' | 'progress' | 'complete' | 'errored';
      address: string;
      action: string;
      stage: string;
      elapsedMs: number;
      id?: string;
    }
  | { type: 'provisioner'; address: string; provisioner: string; line: string }
  /** An error that will be tried again. `attempt` is the one that failed. */
  | ({ type: 'retry' } & Retry)
  /** The relay keeps a write from its provider for now. A later event for the address replaces this one. */
  | ({ type: 'held' } & Hold)
  /** The write that was held goes to its provider. */
  | { type: 'released'; address: string; heldMs: number }
  /** A backoff begins. It lasts until the next event. */
  | { type: 'wait'; delayMs: number; addresses: string[]; stages: string[] }
  | {
      type: 'gate';
      phase: 'start' | 'probe' | 'open' | 'failed';
      stage: string;
      /** Absent for a gate. */
      check?: 'gate' | 'verify';
      gate: string;
      /** For a check that runs once for each key of a batch. */
      key?: string;
      /** A finished phrase that says what was seen. */
      detail: string;
    }
  | HookEvent
  | { type: 'note'; note: Note }
  /** One of Terraform's own warnings; each comes once. */
  | { type: 'warning'; diagnostic: Diagnostic }
  /** What Terraform wrote to its standard error: panics, `TF_LOG`. */
  | { type: 'stderr'; text: string }
  /**
   * A message of Terraform's `-json` stream that belongs in the run's own: `version` (once), `planned_change`
   * (once a change), `resource_drift` and the hooks. Never a diagnostic, `change_summary` or `outputs`.
   */
  | { type: 'message'; message: Record<string, unknown> }
  /** Always the last event. */
  | { type: 'summary'; summary: Summary };

export type Question =
  | { kind: 'approve'; mode: Summary['mode']; tool: string; workspace: string }
  | { kind: 'variable'; name: string; description?: string; sensitive: boolean };

export interface Host {
  emit(event: RunEvent): void;
  /** The line typed; undefined at the end of input or when `signal` aborts. */
  ask(question: Question, signal: AbortSignal): Promise<string | undefined>;
  /** Writes the reports for a hook to read, and gives the path of the JSON one: `spare`, if the user asked for none. */
  writeReports?(summary: Summary, spare: string): Promise<string>;
}

export interface Clock {
  now(): number;
  /** Resolves early when `signal` aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
  random(): number;
}
