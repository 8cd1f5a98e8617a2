// The state of a run: one value that is never changed, only replaced. It lives in memory alone, because
// Terraform's own state is what a later run resumes from.
import type { JournalEntry } from '../../classify/context/run.js';
import type { Manifest } from '../../manifest/types.js';
import type { Refusal } from '../../plan/refusal.js';
import { NO_SCHEDULE, type Pass, type Schedule } from '../../plan/schedule.js';
import type { Inferred } from '../../plan/work.js';
import { Membership } from '../../plan/stages/membership.js';
import type { Address } from '../../terraform/address.js';
import { Dependencies } from '../../terraform/graph.js';
import type { Lifecycles } from '../../terraform/lifecycles.js';
import type { OneTimeValue } from '../../terraform/one-time-values.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { Request } from '../request.js';
import type { Failure, Note } from '../summary/types.js';
import { batchFailures, type Batches } from './batches.js';
import { changeAt, NO_ADDRESS, UNCHANGED, type Resource, type Status } from './resource.js';

/** The configuration's dependency graph, and the stage that each part of it belongs to. */
export interface Layout {
  graph: Dependencies;
  membership: Membership;
  inferred: ReadonlyMap<string, Inferred>;
  oneTimeValues?: readonly OneTimeValue[];
}

export interface PlanOnDisk {
  file: string;
  plan: Plan;
}

/** The latest plan that has no targets but the user's. */
export interface FullPlan extends PlanOnDisk {
  /** The first one is what the user approves. */
  first: boolean;
  /** An apply has begun since it was made, so Terraform would refuse it. */
  stale: boolean;
  /** Applying it would not even change state. */
  idle: boolean;
  /** Applying it would repeat a perpetual diff that this run has applied. */
  repeats: boolean;
  /** How many batches had passed a gate or a `before` hook when it was made. */
  opened: number;
  lifecycles: Lifecycles;
  /** The dependencies that state remembers, which order deletes. */
  stateGraph: Dependencies;
  /** The providers that Terraform reached through the relay. */
  relayed: ReadonlySet<string | undefined>;
}

/** A plan that is to be applied next, if it passes the check. */
export interface ReadyPlan extends PlanOnDisk {
  /** `moves` and `outputs` are `-refresh-only` plans, which write nothing but state. */
  kind: 'full' | 'targeted' | 'moves' | 'outputs';
  /** Absent for a plan that only writes state. */
  pass?: Pass;
  /** The addresses whose old object must outlive this apply. The relay declines its delete. */
  postponed: string[];
  /** Deletes of a later pass that the file has and `plan` leaves out. Their addresses are in `postponed`. */
  postponedRemovals?: Change[];
}

/** A plan to compare with the approved one. It is shown to the user if it is the first, or if it differs. */
export interface Review extends PlanOnDisk {
  first: boolean;
  /** The passes were cut for this plan. */
  hasNewPasses: boolean;
  changes: Change[];
  /** Terraform's diff, if it has been read already. */
  diff?: string;
  notes: Note[];
  /** The blocks that the plan before it had deferred. Their changes are no surprise. */
  wasDeferred: ReadonlySet<string>;
  /** Warnings that stop an apply unless the user answers yes at the prompt. */
  hazards: string[];
  /** Reasons why the plan cannot be applied at all. */
  refusals: Refusal[];
}

export interface RunState {
  readonly request: Request;
  readonly manifest: Manifest;
  readonly layout: Layout;
  /** Present when a plan file is applied. `deferred` holds the blocks that it could not show. */
  readonly savedPlan?: { deferred: ReadonlySet<string>; fromAzstage: boolean };

  readonly resources: ReadonlyMap<string, Resource>;
  /** Why each block cannot be planned yet. */
  readonly deferred: ReadonlyMap<string, string>;
  readonly schedule: Schedule;
  readonly batches: Batches;
  /** The passes for which an apply has begun. A further apply of one of them is a retry. */
  readonly tried: ReadonlySet<Pass>;
  /** The stages that the run is working on. */
  readonly running: readonly string[];
  /** The blocks whose change has come back after it was applied. Later passes keep them out. */
  readonly repeating: ReadonlySet<string>;
  /** State does not remember these, so they are passed as `-replace` until their new object exists. */
  readonly pendingReplacements: ReadonlySet<string>;
  /** Deferred instances, each with a change whose apply makes it a pending replacement. */
  readonly triggers: readonly { dependent: string; trigger: string }[];
  /** Addresses that Terraform wants in a targeted plan until their `moved` block is in state. */
  readonly moves: ReadonlyMap<string, 'listed' | 'recorded'>;
  /** Instances whose refreshed state no apply has saved yet. */
  readonly drifted: ReadonlyMap<string, Address>;

  /** Every create, update and delete so far, oldest first. It tells whether an error is worth waiting for. */
  readonly journal: readonly JournalEntry[];
  /** The hazards that the user has been asked about. */
  readonly hazardsShown: ReadonlySet<string>;

  readonly fullPlan?: FullPlan;
  /** Another run wrote the state before this one had done anything, so it plans from the start. */
  readonly startsAfresh?: true;
  /** A replacement comes back in every plan and cannot be kept out, so one apply gets all that is left. */
  readonly endsInOnePass?: true;
  readonly review?: Review;
  readonly ready?: ReadyPlan;

  /** The number of the pass that was applied last; 0 before the first. */
  readonly latestPass: number;
  /** How many plans have brought work that no earlier plan showed. */
  readonly surprises: number;
  /** Whether an apply has written state. */
  readonly hasApplied: boolean;
  /** Whether an apply has had data sources to read. */
  readonly hasRead: boolean;
  /** Whether azurerm may create without checking for an existing object. Read once a create has failed. */
  readonly skipsImportCheck?: boolean;
  readonly notes: readonly Note[];
  /** `complete` means that an apply without targets of azstage's has left no change. Checks and hooks may follow it. */
  readonly ended?: 'complete' | 'stopped' | 'declined';
}

export const NO_GRAPH = new Dependencies([], []);

export function initialState(request: Request, manifest: Manifest): RunState {
  return {
    request,
    manifest,
    layout: { graph: NO_GRAPH, membership: new Membership(manifest), inferred: new Map() },
    resources: new Map(),
    deferred: new Map(),
    schedule: NO_SCHEDULE,
    batches: new Map(),
    tried: new Set(),
    running: [],
    repeating: new Set(),
    pendingReplacements: new Set(request.replaces),
    triggers: [],
    moves: new Map(),
    drifted: new Map(),
    journal: [],
    hazardsShown: new Set(),
    latestPass: 0,
    surprises: 0,
    hasApplied: false,
    hasRead: false,
    notes: [],
  };
}

export type Resources = Pick<RunState, 'resources'>;

export const at = ({ resources }: Resources, address: string): Resource =>
  resources.get(address) ?? UNCHANGED;

export function addressesWhere({ resources }: Resources, test: (resource: Resource) => unknown): string[] {
  return [...resources].filter(([, resource]) => test(resource)).map(([address]) => address);
}

export function pendingChanges({ resources }: Resources): Change[] {
  return [...resources.values()].flatMap((resource) => changeAt(resource) ?? []);
}

export function waiting({ resources }: Resources): Extract<Status, { kind: 'waiting' }>[] {
  return [...resources.values()].flatMap(({ status }) => (status.kind === 'waiting' ? [status] : []));
}

/** What has no address comes last, since it often only follows from the others. */
export function failuresOf(state: Pick<RunState, 'resources' | 'batches'>): Failure[] {
  const of = ({ status }: Resource) => (status.kind === 'failed' ? status.failures : []);
  return [
    ...[...state.resources].flatMap(([address, resource]) => (address === NO_ADDRESS ? [] : of(resource))),
    ...batchFailures(state.batches),
    ...of(at(state, NO_ADDRESS)),
  ];
}

/** Changes the resource that each item names. Items for one address take effect in turn. */
export function updateEach<T extends { address: string | Address }>(
  state: RunState,
  items: readonly T[],
  change: (resource: Resource, item: T) => Resource,
): RunState {
  if (items.length === 0) return state;
  const resources = new Map(state.resources);
  for (const item of items) {
    const address = typeof item.address === 'string' ? item.address : item.address.text;
    resources.set(address, change(resources.get(address) ?? UNCHANGED, item));
  }
  return { ...state, resources };
}

export function updateAll(
  state: RunState,
  addresses: readonly string[],
  change: (it: Resource) => Resource,
): RunState {
  return updateEach(
    state,
    addresses.map((address) => ({ address })),
    change,
  );
}

export function withNote(state: RunState, level: Note['level'], text: string, snippet?: string): RunState {
  return withNotes(state, [snippet === undefined ? { level, text } : { level, text, snippet }]);
}

/** A note that the run already has is not repeated. */
export function withNotes(state: RunState, notes: Note[]): RunState {
  const byContent = new Map([...state.notes, ...notes].map((note) => [JSON.stringify(note), note]));
  return { ...state, notes: [...byContent.values()] };
}

export function withDrift(state: RunState, { drifted }: Plan): RunState {
  return { ...state, drifted: new Map([...state.drifted, ...drifted.map((it) => [it.text, it] as const)]) };
}
