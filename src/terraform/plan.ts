import type { Address } from './address.js';
import { hasUnknown, markedParts } from './values.js';

export type ChangeAction = 'create' | 'update' | 'replace' | 'delete' | 'forget' | 'no-op';

/** All that a plan does at one resource instance. */
export interface Change {
  address: Address;
  /** Its provider's source, in full. */
  provider?: string;
  /** On the current object. `no-op` leaves a move, an import or a deposed object. */
  action: ChangeAction;
  /** A replacement that creates before it destroys. */
  createFirst: boolean;
  /** A replacement that leaves the old object in place and only drops it from state: `destroy = false`. */
  forgetsOld?: true;
  /** The keys of the deposed objects that are deleted. */
  deposed: string[];
  /** Why it is replaced. Terraform gives one of several, and a trigger even for a create; here a taint goes first. */
  reason?: string;
  /** The attributes that force a replacement. */
  replacePaths: (string | number)[][];
  movedFrom?: string;
  /** The id, or the identity, that is imported. */
  importing?: string;
  before: unknown;
  /** May hold `UNKNOWN`. */
  after: unknown;
  afterSensitive: unknown;
}

export interface StateResource {
  address: Address;
  /** The blocks that it depended on when it was last applied. */
  dependsOn: string[];
  values: unknown;
}

/** One call of a provider's action. */
export interface Invocation {
  address: string;
  /** The instance whose change calls for it; absent under `-invoke`. */
  trigger?: string;
}

export interface Plan {
  changes: Change[];
  /** Managed instances that were planned and do not change. */
  unchanged: Address[];
  /** Data sources that are read only at apply. */
  reads: Address[];
  invocations: Invocation[];
  /** The blocks that have a provisioner. */
  provisioned?: string[];
  /** The types of all the resources and data sources that the configuration or the plan has. */
  types?: string[];
  /** Instances that the refresh found different from state. */
  drifted: Address[];
  state: StateResource[];
  variables: Record<string, unknown>;
  /** The planned value of each root output; may hold `UNKNOWN`. */
  outputs: Map<string, unknown>;
  outputsChange: boolean;

  /** Values that are marked sensitive. */
  secrets: unknown[];
}

export const EMPTY_PLAN: Plan = {
  changes: [],
  unchanged: [],
  reads: [],
  invocations: [],
  drifted: [],
  state: [],
  variables: {},
  outputs: new Map(),
  outputsChange: false,
  secrets: [],
};

export function doesSomething({ action, deposed, movedFrom, importing }: Change): boolean {
  return action !== 'no-op' || deposed.length > 0 || movedFrom !== undefined || importing !== undefined;
}

export function destroys({ action, forgetsOld, deposed }: Change): boolean {
  return action === 'delete' || (action === 'replace' && !forgetsOld) || deposed.length > 0;
}

export function makesSecret({ after, afterSensitive }: Change): boolean {
  return markedParts(after, afterSensitive).some(hasUnknown);
}

/** Whether it calls the provider, and does not merely edit state. */
export function writes(change: Change): boolean {
  return ['create', 'update', 'replace'].includes(change.action) || destroys(change);
}
