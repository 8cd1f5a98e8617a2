import type { SupportIds } from '../../classify/types.js';
import type { ErrorClass } from '../../manifest/types.js';
import type { StopKind } from '../../plan/refusal.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import type { RunContext } from './context.js';

// What a run reports. `npm run docs` makes schemas/report.schema.json from these types and their comments.
// A field that is added must be optional, because stored reports lack it.
// Times are milliseconds; `start` and `end` count from the start of the run. All text is already masked.

export interface Counts {
  add: number;
  change: number;
  destroy: number;
  import: number;
  forget: number;
}

export interface ChangeView {
  address: string;
  action: 'create' | 'update' | 'replace' | 'delete' | 'import' | 'move' | 'forget';
}

export interface DeferredView {
  block: string;
  reason: string;
}

export interface StageView {
  name: string;
  /** Earlier stages of this view that it waits for. */
  needs: string[];
  /** Why azstage made this stage; absent for the manifest's own. */
  inferred?: string;
  gates: string[];
  /** The commands of its hooks, if it has any. */
  before?: string[];
  after?: string[];
  counts: Counts;
  changes: ChangeView[];
  deferred: DeferredView[];
}

/** The instance keys that a rollout changes together. */
export interface BatchView {
  /** Counted from 1. It is 0 for keys that have no changes and are only verified. */
  number: number;
  /** How many batches the stage has. */
  of: number;
  keys: string[];
}

/** One targeted plan and apply, with the checks and hooks around it. */
export interface PassView {
  stages: string[];
  /** How many changes it applies. A pass of size 0 only runs checks and hooks. */
  size: number;
  parallelism?: number;
  /** Sentences on why it is a pass of its own, or why stages share it. */
  reasons: string[];
  changes?: ChangeView[];
  deferred?: DeferredView[];
  batch?: BatchView;
  /** The commands of the `before` hooks that run at this pass. */
  before?: string[];
  gates?: string[];
  verify?: string[];
  after?: string[];
  finally?: string[];
  /** How long `verify` must keep passing after this pass. */
  bakeMs?: number;
  /** Changes that are made here although the manifest puts them in `stage`. `why` is a sentence. */
  outside?: { address: string; stage: string; why: string }[];
}

/** What runs together. A stage can be in several steps, each time with a part of its changes. */
export interface StepView {
  stages: StageView[];
  parallelism?: number;
  /** Why it is apart from the step before, where its stages do not show that. */
  reasons: string[];
}

/** Changes that share a parent which takes one write at a time. */
export interface LaneView {
  name: string;
  reason: string;
  /** Absent while the parent's id is unknown. */
  parent?: string;
  addresses: string[];
}

export interface Note {
  level: 'info' | 'warning';
  text: string;
  /** Lines to paste or run, shown as they are. */
  snippet?: string;
}

export interface PlanView {
  /** In the order they start. Stages without work are left out. */
  stages: StageView[];
  /** In the order they run. Absent in reports of release 0.1.0. */
  steps?: StepView[];
  /** In the order they run. */
  passes: PassView[];
  lanes: LaneView[];
  onSuccess?: string[];
  onFailure?: string[];
  /** The stage that `--until` names. */
  until?: string;
  /** Under `plan --commands`: the lines of a shell script that makes the same passes. */
  commands?: string[];
  notes: Note[];
  /** Deferred blocks are not counted. */
  counts: Counts;
  /** How many provider actions it invokes, if any. */
  invocations?: number;
  /** Also true when only outputs change, or something is deferred. */
  hasChanges: boolean;
  /** Terraform's own diff, or its "No changes." text. It may hold colour codes. */
  diff: string;
  /** What Terraform's diff says after its `Plan:` total, which is cut out: the changes to outputs. */
  outputsDiff: string;
}

export interface KeyResult {
  key: string;
  /** `unverified`: it was changed, but the run ended before its checks passed. */
  result: 'done' | 'unchanged' | 'removed' | 'failed' | 'unverified' | 'untouched';
}

export interface BatchResult {
  /** Counted from 1. It is 0 for keys that have no changes and are only verified. */
  number: number;
  result: 'applied' | 'unchanged' | 'failed' | 'blocked' | 'interrupted' | 'not-started';
  keys: KeyResult[];
}

export interface StageResult {
  name: string;
  /**
   * `blocked`: its gate or its `before` hook failed, and it changed nothing. `skipped`: a stage that it needs
   * failed. `not-started`: the run ended first. A stage whose `verify` fails has `failed`, with or without changes.
   */
  result: 'applied' | 'unchanged' | 'failed' | 'blocked' | 'skipped' | 'interrupted' | 'not-started';
  /** For a stage with a rollout. */
  batches?: BatchResult[];
  counts: Counts;
  passes: number;
  /** The most attempts that any one of its targets took. */
  attempts: number;
  workingMs: number;
  waitingMs: number;
}

export interface Failure {
  address?: string;
  stage?: string;
  /** The instance key that a check or hook of a rollout failed for. */
  key?: string;
  class: ErrorClass;
  /** The error rule that matched, or `gate`, `verify` or `hook`. */
  rule: string;
  /** Present when azstage itself refused or stopped. `advice` then holds the ways out. */
  stop?: { kind: StopKind; addresses: string[] };
  cause: string;
  advice: string;
  ids: SupportIds;
  attempts: number;
  /** Why it was not tried again. */
  gaveUp?: string;
  /** The `--adopt` flag, quoted for a POSIX shell, for an object that exists or may exist. An unknown id is `ID`. */
  adopt?: string;
  /** An `import` block, or the `errors` entry that would retry it. */
  snippet?: string;
  /** The full text. */
  diagnostic: Diagnostic;
}

/** A failed attempt that was followed by another. */
export interface Retry {
  address?: string;
  stage?: string;
  class: ErrorClass;
  cause: string;
  ids: SupportIds;
  /** The attempt that failed, counted from 1. */
  attempt: number;
  delayMs: number;
  /** The relay sends the same call again while the apply goes on. Otherwise azstage plans again. */
  inPlace: boolean;
}

/** A write that the relay keeps from its provider for now. */
export interface Hold {
  address: string;
  /** `lane`: its parent is being written to. `order`: a later stage is destroyed first. */
  kind: 'lane' | 'order' | 'throttling';
  /** Completes the words "is waiting for", as in "azurerm_subnet.a (lane virtual-network)". */
  waitsFor: string;
}

/** One bar of the timeline. That of a `Hold` has its kind, and what it waited for as its `cause`. */
export interface Span {
  kind: 'plan' | 'resource' | 'backoff' | 'gate' | 'verify' | 'bake' | 'batch' | Hold['kind'];
  /** An address, what was planned or waited for, or a batch, as in "batch 2 of 5: east, west". */
  label: string;
  stage?: string;
  action?: string;
  start: number;
  end: number;
  ok: boolean;
  cause?: string;
}

export interface Output {
  sensitive: boolean;
  /** Absent when sensitive. */
  value?: unknown;
  type?: unknown;
  /** In a plan. */
  action?: string;
}

/** A change that was made to a real object, or to the state by an import. */
export interface Write {
  address: string;
  action: 'create' | 'update' | 'delete' | 'import';
  stage: string;
  /**
   * For a write that the plan did not show. `repeat`: a diff that never goes away was applied again.
   * `recovery`: azstage cleaned up after a failed create.
   */
  extra?: 'repeat' | 'recovery';
}

export interface Summary extends RunContext {
  command: 'plan' | 'apply';
  mode: 'normal' | 'destroy' | 'refresh-only';
  /** `declined`: the answer to the prompt was not yes. */
  result: 'succeeded' | 'failed' | 'interrupted' | 'declined';
  /** Absent when the run ended before Terraform was asked. */
  tool?: { name: 'Terraform' | 'OpenTofu'; version: string };
  workspace: string;
  /** Empty for a saved plan, which holds the values themselves. */
  varFiles: string[];
  /** The saved plan that was applied. */
  planFile?: string;
  /** The saved plan is partly applied, so `azstage apply --resume FILE` goes on with it. */
  resumable?: boolean;
  /** The run stopped on purpose after this stage, and `remaining` lists what is left. */
  until?: string;
  /** Addresses that the next run needs `-replace` for, unless it uses `--resume`. */
  replace?: string[];
  /** The `--adopt` flags for objects that this run may have left outside state. */
  adopt?: string[];
  /** ISO 8601. */
  startedAt: string;
  durationMs: number;
  /** The first plan shown. Absent when there was none. */
  plan?: PlanView;
  /** The file that `-out` wrote. */
  savedPlan?: string;
  /** What was applied. */
  counts: Counts;
  /** How many provider actions completed, if any. */
  invocations?: number;
  /** Every write that happened, oldest first. */
  writes?: Write[];
  stages: StageResult[];
  failures: Failure[];
  /** Oldest first. Absent in reports of release 0.1.0. */
  retries?: Retry[];
  /** Changes and deferred blocks left unapplied. `deposed` marks the delete of an object that has been replaced. */
  remaining: {
    address: string;
    action: ChangeView['action'] | 'deferred';
    stage: string;
    deposed?: boolean;
  }[];
  /** Every note of the run but the plan's own. */
  notes: Note[];
  timeline: Span[];
  outputs: Record<string, Output>;
}
