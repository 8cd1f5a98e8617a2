// The actions that the loop of a run can take, and the outcome of each.
import type { Batch } from '../plan/cut/batch.js';
import type { Pass } from '../plan/schedule.js';
import type { Lifecycles } from '../terraform/lifecycles.js';
import type { Change } from '../terraform/plan.js';
import type { ApplyLog } from './pass/apply-log.js';
import type { BatchStep } from './state/batches.js';
import type { Attempt } from './state/resource.js';
import type { Layout, PlanOnDisk, ReadyPlan, Review } from './state/run-state.js';
import type { Failure } from './summary/types.js';

export interface PlanAll {
  kind: 'plan-all';
  /** What the user is told is going on. */
  label: string;
  refresh: boolean;
  /**
   * No work is left that could help the deferred blocks, so nothing is deferred this time, and their errors fail the
   * run.
   */
  lastChance?: boolean;
}

export interface PlanPass {
  kind: 'plan-pass';
  pass: Pass;
  /** Those of its changes that can be applied now. */
  changes: Change[];
  postponed: ReadyPlan['postponed'];
}

/** Why an address is not tried again, in the words of the summary. */
export interface GiveUp extends Pick<Failure, 'snippet'> {
  address: string;
  gaveUp?: string;
  advice?: string;
  /** The attempt whose errors are shown. By default the latest. */
  attempt?: Attempt;
}

/** `stages` names the stages that the action works on. Without it, they are those of the action before. */
export type Action = { stages?: string[] } & (
  | PlanAll
  | PlanPass
  /** A `-refresh-only` plan. With `moves` it records those in state, and otherwise it writes the outputs. */
  | { kind: 'plan-state'; moves?: string[] }
  | { kind: 'approve'; review: Review }
  | { kind: 'batch-step'; batch: Batch; step: BatchStep }
  | { kind: 'apply'; ready: ReadyPlan }
  | { kind: 'back-off'; addresses: string[]; until: number }
  | { kind: 'give-up'; reasons: GiveUp[] }
  | { kind: 'end' }
);

export interface FullPlanMade extends PlanOnDisk {
  kind: 'planned-all';
  layout: Layout;
  deferred: ReadonlyMap<string, string>;
  /** The `replace_triggered_by` references of each block. Read only if something in state is deferred. */
  triggerReferences: ReadonlyMap<string, string[]>;
  relayed: ReadonlySet<string | undefined>;
  /** Read only for a plan that may be cut into passes. */
  lifecycles?: Lifecycles;
  idle: boolean;
  diff?: string;
}

export interface PassPlanMade extends Omit<PlanPass, 'kind'>, PlanOnDisk {
  kind: 'planned-pass';
  /** The blocks that had to be kept out, because their diff never goes away. */
  repeating: string[];
  postponedRemovals?: ReadyPlan['postponedRemovals'];
}

/** A step of a batch has been taken. If `step` is absent, the batch has only just begun. */
export interface StepTaken {
  kind: 'step-taken';
  batch: Batch;
  step?: BatchStep;
  failure?: Failure;
  valuesBefore?: ReadonlyMap<string, unknown>;
}

export interface Applied {
  kind: 'applied';
  skipsImportCheck?: boolean;
  /** Of the blocks whose object already exists, those with a provisioner or an action. */
  runOnCreate?: string[];
  ready: ReadyPlan;
  log: ApplyLog;
  failed: Attempt[];
  /** False if Terraform refused the plan as stale, or did not get the state lock. */
  began: boolean;
  /** Terraform reported no error, the relay declined no write, and no interrupt cut the apply short. */
  clean: boolean;
  interrupted: boolean;
  /** The stage under which the summary counts changes that no pass had foreseen. */
  stage?: string;
}

/** The time, and a random number that spreads retries out, so that a decision needs no clock. */
export interface Moment {
  now: number;
  chance: number;
}

export type Outcome = {
  /** Failed attempts that the relay has already repeated. */
  retriedInPlace?: readonly Attempt[];
  /** Another run has written the state since this run's latest apply, or its first plan. */
  stateChanged?: boolean;
} & (
  | FullPlanMade
  | PassPlanMade
  | { kind: 'planned-state'; ready: ReadyPlan; moves: string[] }
  /** Terraform refused to target anything until these moves are in state. */
  | { kind: 'moves-listed'; addresses: string[] }
  /** `endsRun` says that no other work can go on without this plan. */
  | { kind: 'plan-failed'; failed: Attempt[]; endsRun: boolean }
  | { kind: 'approved'; changes: Change[] }
  | { kind: 'declined' }
  | StepTaken
  | Applied
  | { kind: 'backed-off'; addresses: string[] }
  | { kind: 'gave-up'; reasons: GiveUp[] }
  /** Without a failure, the run was interrupted. */
  | { kind: 'stopped'; failure?: Failure }
);
