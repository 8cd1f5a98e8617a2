import type { ErrorClass } from '../manifest/types.js';

/** One error, from Terraform's event stream or from a log. */
export interface RawError {
  summary: string;
  detail: string;
  address?: string;
}

/** What is known beyond the error's text. */
export interface Context {
  /** The manifest's `errors` entries that apply to this address; tried first. */
  userRules?: readonly { match: RegExp; class: ErrorClass }[];
  /** Resource types that this run has created or updated so far. */
  writtenTypes?: ReadonlySet<string>;
  /** Verdicts on this target's earlier attempts, oldest first. */
  earlier?: readonly Verdict[];
  /** The step that failed; `create` if left out. An update reads before it writes, in the words of a read back. */
  action?: 'create' | 'update' | 'delete' | 'read';
}

/** What Azure support asks for. */
export interface SupportIds {
  request?: string;
  correlation?: string;
  operation?: string;
}

export interface Verdict {
  class: ErrorClass;
  retry: boolean;
  /** The id of the rule that decided. */
  rule: string;
  /** Given by Terraform, or found in the text. */
  address?: string;
  /** One line: the innermost code and message. */
  cause: string;
  advice: string;
  ids: SupportIds;
  /** The wait that the message asks for. */
  waitMs?: number;
  /** The provider has itself retried until its timeout. */
  providerRetried: boolean;
  /** The text proves that Azure took the write: it failed in polling or in reading back. Never a guess. */
  writeAccepted: boolean;
  /** The write is known to have succeeded, and only reading it back failed. Implies `writeAccepted`. */
  writeSucceeded: boolean;
  /** The provider stopped waiting at the resource's `timeouts`, so Azure may still finish the write. */
  timedOut: boolean;
  /** Only the connection failed; Azure did not report a failure. */
  connectionLost: boolean;
  /** For `exists`: the id that the provider wants imported. */
  existingId?: string;
  /** The innermost code that says more than an HTTP status does. */
  code?: string;
  status?: number;
  /** The id of the other operation that the error says is in the way. */
  blockedBy?: string;
  /** The addresses of related writes. The next attempt waits for those that are still in flight. */
  waitFor?: string[];
}
