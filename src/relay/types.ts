// What azstage and the relay's process say to each other.
import type { ErrorClass } from '../manifest/types.js';
import type { OwnLane } from '../lanes/seats.js';
import type { DeleteOrder } from '../plan/stages/reverse.js';
import type { Diagnostic } from '../terraform/diagnostic.js';

export type CallAction = 'create' | 'update' | 'delete' | 'read';

/** A change of the plan that is being applied. A call to a provider has no address, so it is matched to these. */
export interface Expected {
  address: string;
  /** Some of the values that the plan knows, each with its path, such as `.tags.team=web`. */
  before: string[];
  after: string[];
  /** The plan's `after_sensitive`. */
  sensitive: unknown;
  lanes: OwnLane[];
}

/** What the relay has to know about one apply. */
export interface Job {
  changes: Expected[];
  order: DeleteOrder[];
  /** The addresses whose old object must outlive this apply, so that its delete is declined. */
  postponed?: string[];
  /** Terraform's `-parallelism`. A call that waits in the relay still takes one of these slots. */
  slots: number;
  /** How many calls the providers may have in flight. */
  limit: number;
  /** Creates that do not count against `limit`, and how many calls may be in flight with them. */
  plainCreates?: { addresses: string[]; limit: number };
  /** Whether another pass can follow. If so, a delete that cannot wait for a later stage's deletes is declined. */
  mayPlanAgain: boolean;
}

/** A call that a provider answered with an error, which Terraform has not seen yet. */
export interface FailedCall {
  /** The resources that the call may be for, the likeliest first. Empty if Terraform's output names none. */
  addresses: string[];
  action: CallAction;
  errors: Diagnostic[];
  /** False where sending the same request again could do harm, as after a create that returned an object. */
  mayRepeat: boolean;
  /** How often this call has been sent. */
  attempt: number;
  tookMs: number;
  /** Sensitive values that have passed the relay, and that no plan could know. */
  secrets: unknown[];
}

/** What the run wants done with a failed call. */
export interface RetryAnswer {
  class?: ErrorClass;
  /** The call is sent again when this resolves. Without it, or on `false`, the error goes to Terraform. */
  backoff?: Promise<void | false>;
  /** Terraform gets the error of the attempt before this one. */
  useEarlier?: boolean;
}

/** Why a write is held: it has reached the relay, and is not sent to its provider yet. */
export interface Wait {
  kind: 'lane' | 'order' | 'throttling';
  waitsFor: string;
}

export type Notice =
  | ({ type: 'held'; address: string } & Wait)
  | { type: 'released'; address: string }
  /** A delete has failed or was declined. Terraform prints no `apply_errored` for that if the object is deposed. */
  | { type: 'delete-failed'; address: string }
  /** `entry` is the manifest's `lanes` entry that would have prevented a collision. */
  | { type: 'learned'; entry: string };

export interface Listener {
  onError(call: FailedCall, signal: AbortSignal): RetryAnswer;
  onNotice(notice: Notice): void;
}

/** One entry of TF_REATTACH_PROVIDERS. */
export interface Reattach {
  Protocol?: string;
  ProtocolVersion?: number;
  Pid: number;
  Test?: boolean;
  Addr: { Network: string; String: string };
}

/** Why Terraform starts a provider itself. Without `source`, that goes for every provider. */
export interface Fallback {
  source?: string;
  reason: string;
}

/** A provider for the relay: a package that the lock file names, or a process that the user started. */
export type ProviderSource = { source: string } & (
  { folder: string; version: string; hashes: string[] } | { running: Reattach }
);

export interface CommandStart {
  /** The program that azstage starts as Terraform. It may be a wrapper around the real one. */
  binary: string;
  /** What azstage gives to that program, apart from the relay's own variables. */
  env: NodeJS.ProcessEnv;
  /** The files that Terraform prints to. */
  stdout: string;
  stderr: string;
  /** How many processes of each provider to start ahead: one for this command, and one for the command after it. */
  needs: 0 | 1 | 2;
  job?: Job;
  /** If given, the command needs only the schemas of these resource types and of those that earlier calls named. */
  typesInState?: string[];
}

export type ToRelay =
  | { type: 'check'; providers: ProviderSource[] }
  | { type: 'open'; cwd: string; env: NodeJS.ProcessEnv; drainMs: number }
  | ({ type: 'begin'; command: number } & CommandStart)
  /** Whether the configuration's version constraints allow the locked providers. None is configured before this. */
  | { type: 'versions'; allowed: boolean }
  | { type: 'started'; command: number; pid: number }
  | { type: 'end'; command: number }
  /** The answer to `refused`. azstage now drops the command's output, so its calls may fail. */
  | { type: 'dismiss'; command: number }
  | { type: 'decided'; question: number; class?: ErrorClass; next: 'wait' | 'return' | 'earlier' }
  /** The backoff of a call is over. */
  | { type: 'due'; question: number; repeat: boolean }
  | { type: 'interrupt'; again: boolean };

export type FromRelay =
  /** `env` is what Terraform needs to find the relay. */
  | { type: 'begun'; command: number; env: NodeJS.ProcessEnv }
  /** Terraform has connected to this provider through the relay. */
  | { type: 'used'; command: number; source: string }
  | { type: 'fallback'; fallback: Fallback }
  /** The relay cannot give providers what this Terraform would give them. It answers none of the command's calls. */
  | { type: 'refused'; command: number; reason: string }
  /** The credentials in the environment that a wrapper gave Terraform. */
  | { type: 'credentials'; values: string[] }
  | { type: 'failed'; command: number; question: number; call: FailedCall }
  | { type: 'notice'; command: number; notice: Notice }
  | { type: 'ended'; command: number };
