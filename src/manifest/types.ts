export const ERROR_CLASSES = [
  'contention',
  'throttling',
  'propagation',
  'server',
  'network',
  'state-lock',
  'ordering',
  'exists',
  'permanent',
  'unknown',
] as const;
export type ErrorClass = (typeof ERROR_CLASSES)[number];

export const DEFERRED_POLICIES = ['stop', 'create', 'any'] as const;
/** What blocks that a saved plan could not show may do unseen. */
export type DeferredPolicy = (typeof DEFERRED_POLICIES)[number];

export interface Position {
  file: string;
  line: number;
  column: number;
}

/** A mistake in a manifest. */
export interface Problem {
  at: Position;
  message: string;
}

/** A string that can only be checked later, against the configuration, and so keeps its place. */
export interface Located {
  text: string;
  at: Position;
}

/** Per target. What is left out falls back to the error class's default. */
export interface RetryPolicy {
  attempts?: number;
  delayMs?: number;
  maxDelayMs?: number;
  budgetMs?: number;
}

export const GATE_DEFAULTS = { successes: 1, timeoutMs: 600_000, intervalMs: 5_000 };

export type Gate = { successes: number; timeoutMs: number; intervalMs: number; at: Position } & (
  { kind: 'http'; url: string } | { kind: 'command'; argv: string[] }
);

/** A program and its arguments, which may hold `${...}` references. No shell reads them. */
export interface Hook {
  argv: string[];
  at: Position;
}

/** How many keys a batch has: a number of them, or a share of all the stage's keys. */
export type BatchSize = { count: number } | { percent: number };

export interface Rollout {
  at: Position;
  /** The keys that go first, as they were typed: `canary`, or `0` for a `count`. */
  order: Located[];
  /** Never empty. The last entry repeats. */
  batch: BatchSize[];
  /** How long `verify` must keep passing before the next batch. */
  bakeMs: number;
}

/** A kind of hook is absent when it has no commands. */
export interface Hooks {
  before?: Hook[];
  after?: Hook[];
  finally?: Hook[];
}

export interface Stage extends Hooks {
  name: string;
  at: Position;
  /** Already defaulted to the stage above. */
  needs: string[];
  targets: Located[];
  providers: Located[];
  exclude: Located[];
  parallelism?: number;
  deferred?: DeferredPolicy;
  gates: Gate[];
  /** Absent when there are none. */
  verify?: Gate[];
  rollout?: Rollout;
  /** An earlier stage may replace what this stage's objects depend on, while they still exist. */
  ignoreDeleteOrder?: boolean;
  /** The instance keys that the stage names need not exist, so that one manifest can serve several environments. */
  optionalKeys?: boolean;
  retry: RetryPolicy;
}

export interface Lane {
  name: string;
  /** How many writes to one parent may run at once. Absent for one. */
  width?: number;
  members: { pattern: Located; attributes: string[] }[];
}

export interface ErrorRule {
  match: RegExp;
  at?: Position;
  class: ErrorClass;
  /** Empty for every resource. */
  targets: Located[];
}

export interface Manifest {
  /** Absent when the configuration has no manifest. A saved plan carries it along. */
  source?: { file: string; text: string };
  stages: Stage[];
  retry: RetryPolicy;
  lanes: Lane[];
  errors: ErrorRule[];
  /** Resource types; absent for the built-in list. */
  replaceLeftovers?: string[];
  /** Absent when there are none, like `onFailure`. */
  onSuccess?: Hook[];
  onFailure?: Hook[];
  /** What no plan may delete or replace without `--allow-delete`. */
  protect?: Located[];
  /** The hooks around a `destroy`. */
  destroy?: Hooks;
}

export const NO_MANIFEST: Manifest = { stages: [], retry: {}, lanes: [], errors: [] };

export const hooksOf = ({ before = [], after = [], finally: last = [] }: Hooks): Hook[] => [
  ...before,
  ...after,
  ...last,
];

export function allHooks({ stages, destroy = {}, onSuccess = [], onFailure = [] }: Manifest): Hook[] {
  return [...[...stages, destroy].flatMap(hooksOf), ...onSuccess, ...onFailure];
}
