import type { ErrorClass, Position } from '../manifest/types.js';
import type { Change } from '../terraform/plan.js';

/** One error, from Terraform's event stream or from a log. */
export interface RawError {
  summary: string;
  detail: string;
  address?: string;
}

export interface UserRule {
  match: RegExp;
  class: ErrorClass;
  at?: Position;
}

/** What is known of one resource instance. Ids are in lower case, as Azure ignores their case. */
export interface ResourceFacts {
  address: string;
  id: string | undefined;
  /** Its planned attributes, or for a delete those in state. */
  values: Record<string, unknown>;
  /** The Azure ids of what it refers to. */
  refs: string[];
  /** The same from before the change. */
  old: Pick<ResourceFacts, 'values' | 'refs'>;
}

/** A resource, and what this run did to it. */
export interface Written extends ResourceFacts {
  action: 'create' | 'update' | 'delete';
}

/** A recent write of this run that has succeeded or is still in flight, as seen from the resource that failed. */
export interface RecentWrite extends Written {
  /** What it is to the failed resource in the graph. Siblings both use a resource that this run wrote. */
  relation?: 'dependency' | 'dependent' | 'sibling';
  /** It had not ended when the failed attempt began. */
  overlapped: boolean;
}

/** What an error names, in lower case. */
export interface Mentions {
  /** The service's message, or the whole error if none can be told apart. */
  message: string;
  /** The Azure ids in the message. */
  ids: string[];
  /** The quoted names and the GUIDs in the message. */
  names: Set<string>;
  /** Each word of the message, with the words that stand right before it: `db` with `subnet`. */
  words: Map<string, Set<string>>;
  /** The quoted names and the first labels of hosts anywhere in the error, the provider's own words included. */
  around: Set<string>;
  /** The identity that was refused. */
  callers: string[];
}

/** The run, as seen from the resource that failed. */
export interface RunView {
  target: ResourceFacts;
  writes: readonly RecentWrite[];
}

/** What is known beyond the error's text. */
export interface Context {
  /** The manifest's `errors` entries that apply to this address; tried first. */
  userRules?: readonly UserRule[];
  /** Gives the writes that may explain an error which names these things. It is not called for a transient error. */
  run?: (said: Mentions) => RunView;
  /** The updates that the run has yet to apply. They can explain why a delete is refused. */
  plannedUpdates?: readonly Change[];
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
  /** Nothing was written: no connection was made, or the service turned the first write down. Never a guess. */
  writeRefused: boolean;
  /** The write was accepted, or got a 5xx, or the provider had gone on to a step that follows it. */
  writeMayHaveLanded: boolean;
  /** The text proves that the provider had come as far as the write. Never a guess. */
  writeSent: boolean;
  /** Azure accepted the write, and then reported that it had failed. */
  operationFailed: boolean;
  /** A request may have reached the service, and no answer came from the service itself. */
  answerLost: boolean;
  /** The provider was still checking whether the object exists, so it has written nothing. */
  inExistenceCheck: boolean;
  /** The error is a provisioner's, so the resource itself has been written. */
  fromProvisioner: boolean;
  /** Only the connection failed; Azure did not report a failure. */
  connectionLost: boolean;
  /** For `exists`: the id that the provider wants imported. */
  existingId?: string;
  /** For `exists`: the name of the role assignment that Azure says is in the way. */
  existingRoleAssignment?: string;
  /** The innermost code that says more than an HTTP status does. */
  code?: string;
  status?: number;
  /** The id of the other operation that the error says is in the way. */
  blockedBy?: string;
  /** The addresses of related writes. The next attempt waits for those that are still in flight. */
  waitFor?: string[];
  /** The planned updates that a refused delete has to follow. Waiting alone does not help. */
  afterUpdates?: string[];
  /** In place of the class's default. With `retry` false, they only make sure that the error lasts. */
  attempts?: number;
}

/** The part of a verdict that a rule decides. The rest is read from the error. */
export type Ruling = Pick<
  Verdict,
  'class' | 'retry' | 'rule' | 'advice' | 'blockedBy' | 'waitFor' | 'afterUpdates' | 'attempts'
>;
