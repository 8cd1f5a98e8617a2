// What a run knows about one address. Its status moves like this:
//
//   unchanged -> pending -> done
//                   |        ^
//                   v        |
//                unfinished -+
//
// After an error any of these is `waiting`, from which it comes back, or `failed`, which is final.
import type { Verdict } from '../../classify/types.js';
import type { Fate } from '../../recover/fate.js';
import type { Recovery, UnsavedCreate } from '../../recover/leftover.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import type { Change } from '../../terraform/plan.js';
import type { Failure, Write } from '../summary/types.js';

/** Stands for an address where an error has none: the state lock, a provider's login, an output. */
export const NO_ADDRESS = '';

export type NonEmpty<T> = readonly [T, ...T[]];

export interface ClassifiedError {
  diagnostic: Diagnostic;
  verdict: Verdict;
}

/** One attempt at one address that ended in errors. */
export interface Attempt {
  address: string;
  stage?: string;
  errors: NonEmpty<ClassifiedError>;
  /** The step that failed. Whatever fails in a plan is a `read`. */
  step: 'create' | 'update' | 'delete' | 'read' | 'apply';
  tookMs: number;
  /** The create returned an object along with its error, which Terraform has saved as tainted. */
  isTainted?: boolean;
  /** The backoff that followed it. */
  delayMs?: number;
}

/** An object that the retry's plan tries to import. */
export interface Leftover {
  id: string;
  /** The attempt whose error gave the id. */
  attempt: Attempt;
  recovery: Recovery;
  /** That of the create which left it. */
  fate: Fate;
}

export interface RecordedWrite extends Pick<Write, 'stage' | 'extra'> {
  action: Write['action'] | 'forget';
  /** How many steps the run had started before it. */
  order: number;
}

export type WorkStatus =
  | { kind: 'unchanged' }
  | { kind: 'pending'; change: Change }
  /** An apply had this change and left some of it. `change` is that remainder. */
  | { kind: 'unfinished'; change: Change }
  | { kind: 'done'; change: Change };

export type Status =
  | WorkStatus
  | { kind: 'waiting'; until: number; attempt: Attempt; work: WorkStatus }
  | { kind: 'failed'; failures: NonEmpty<Failure>; work: WorkStatus };

export interface Resource {
  readonly status: Status;
  /** What the user approved here. A later plan may not go beyond it. */
  readonly approved?: Change;
  /** Oldest first, whether the relay made them or a pass. */
  readonly attempts: readonly Attempt[];
  /** How many applies ended without an error and yet left its change undone. */
  readonly timesLeftOut: number;
  /** What this run has done here, oldest first. */
  readonly writes: readonly RecordedWrite[];
  /** This run has created or updated it, even if its old object is still to be deleted. */
  readonly written?: boolean;
  /** Terraform skipped its update at apply, because the unknown values turned out unchanged. */
  readonly skippedUpdate?: boolean;
  /** Its create failed, and may have left it tainted. */
  readonly failedCreate?: boolean;
  /** Its latest create that may have made an object outside state. */
  readonly unsavedCreate?: UnsavedCreate;
  /** The object that such a create left behind. */
  readonly leftover?: Leftover;
  /** The id of each leftover that an "already exists" has told of, oldest first. */
  readonly recovered?: readonly string[];
  /** An update that failed, until a plan shows that it will be sent again. */
  readonly failedUpdate?: { change: Change; attempt: Attempt };
  /** It failed because something else was writing to its parent. */
  readonly collided?: boolean;
}

export const UNCHANGED: Resource = {
  status: { kind: 'unchanged' },
  attempts: [],
  timesLeftOut: 0,
  writes: [],
};

/** How far its change has come, errors aside. */
export function workAt({ status }: Resource): WorkStatus {
  return 'work' in status ? status.work : status;
}

/** The change that is still to be applied, if there is one. */
export function changeAt(resource: Resource): Change | undefined {
  const work = workAt(resource);
  return work.kind === 'pending' || work.kind === 'unfinished' ? work.change : undefined;
}

/** Its change, even if that is done. A diff that never goes away is applied again without becoming pending. */
export function latestChange(resource: Resource): Change | undefined {
  const work = workAt(resource);
  return work.kind === 'unchanged' ? resource.approved : work.change;
}

/** Whether an object outside state may have the values of this run's create, and would be imported with them. */
export const mayHoldPlannedValues = ({ unsavedCreate }: Resource): boolean =>
  unsavedCreate?.fate.mayKeepLeftover ?? false;

export const isDone = (resource: Resource): boolean => workAt(resource).kind === 'done';

/** Whether it waits for a retry or has failed, so that no apply may include it now. */
export const isWaitingOrFailed = ({ status }: Resource): boolean => 'work' in status;

/** Sets how far the change has come. A resource that is waiting or has failed stays so. */
export function withWork(resource: Resource, work: WorkStatus): Resource {
  const { status } = resource;
  const settled = work.kind === 'done' || work.kind === 'unchanged';
  return {
    ...resource,
    ...(settled && { leftover: undefined, collided: undefined }),
    status: 'work' in status ? { ...status, work } : work,
  };
}

/** Takes the latest plan's change as the work to do. */
export function expecting(resource: Resource, change: Change): Resource {
  const kind = workAt(resource).kind === 'unfinished' ? 'unfinished' : 'pending';
  return withWork(resource, { kind, change: asScheduled(resource, change) });
}

/** Whether a change replaces an object that this run failed to create: a tainted one, or a leftover. */
export function redoesCreate({ failedCreate, leftover }: Resource, { action, reason }: Change): boolean {
  const tainted = failedCreate === true && reason === 'replace_because_tainted';
  return action === 'replace' && (tainted || leftover !== undefined);
}

/** Nothing uses an object that this run failed to create, so replacing it needs no more order than a create. */
export function asScheduled(resource: Resource, change: Change): Change {
  return redoesCreate(resource, change) && change.deposed.length === 0
    ? { ...change, action: 'create', createFirst: false, importing: undefined }
    : change;
}

/** The object that a failed create may have left is gone once a delete at its address has succeeded. */
export const afterDelete = (resource: Resource): Resource => ({ ...resource, unsavedCreate: undefined });

export function failing(resource: Resource, failures: NonEmpty<Failure>): Resource {
  const { status } = resource;
  const all = status.kind === 'failed' ? ([...status.failures, ...failures] as const) : failures;
  return { ...resource, status: { kind: 'failed', failures: all, work: workAt(resource) } };
}

/** The updates that the resource's delete has to follow, because Azure refused it before them. */
export function awaitedUpdates({ attempts }: Resource): string[] {
  return attempts.flatMap(({ errors }) => errors.flatMap(({ verdict }) => verdict.afterUpdates ?? []));
}
