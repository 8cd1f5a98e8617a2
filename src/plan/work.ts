import type { Manifest } from '../manifest/types.js';
import type { Address } from '../terraform/address.js';
import type { Dependencies, ProviderNode } from '../terraform/graph.js';
import type { OneTimeValue } from '../terraform/one-time-values.js';
import type { Change } from '../terraform/plan.js';
import type { Membership } from './stages/membership.js';

export const REST = 'rest';

/** A stage that azstage makes up. */
export interface Inferred {
  name: string;
  reason: string;
  /** Set on the stage of a provider's own objects. */
  provider?: ProviderNode;
}

/** Something to schedule: a change, or without one a deferred block. */
export interface Item {
  address: Address;
  change?: Change;
}

/** All that a schedule is made from. */
export interface Work {
  changes: Change[];
  /** Why each deferred block is so. */
  deferred: ReadonlyMap<string, string>;
  graph: Dependencies;
  /** The dependencies that state remembers, which order deletes. */
  stateGraph: Dependencies;
  manifest: Manifest;
  membership: Membership;
  /** Stage names for blocks that the manifest does not name. */
  inferred: ReadonlyMap<string, Inferred>;
  oneTimeValues?: readonly OneTimeValue[];
  destroy: boolean;
  /** The user's `-parallelism`, or less after throttling. */
  parallelism?: number;
  /** Instances or blocks that cannot be tried now. */
  held: ReadonlySet<string>;
  /** Stages whose gate or hook failed. */
  failedStages: ReadonlySet<string>;
  /** What an earlier pass set out to do and did not finish. */
  retrying: ReadonlySet<string>;
  /** Those whose update has been tried and has failed. */
  failedUpdates: ReadonlySet<string>;
  /** What failed on contention; these go one at a time. */
  contended: ReadonlySet<string>;
  /** Whether the relay sees a change's calls to its provider, and so can hold them. */
  relayed: (change: Change) => boolean;
  /** Whether the last pass can do without targets. */
  mayEndUntargeted: boolean;
  /** Blocks of which only single instances may be targeted, or `true` for all. */
  piecemeal: ReadonlySet<string> | true;
}

/** A node's parents or children by the configuration and by state. Terraform orders deletes by both. */
export function edgesOf(
  { graph, stateGraph }: Pick<Work, 'graph' | 'stateGraph'>,
  side: 'parents' | 'children',
): (node: string) => string[] {
  return (node) => [...graph[side](node), ...stateGraph[side](node)];
}

export function smallest(values: (number | undefined)[]): number | undefined {
  return values.reduce((a, b) => (a === undefined || (b !== undefined && b < a) ? b : a), undefined);
}
