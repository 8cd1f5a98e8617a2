import type { Manifest, Stage } from '../manifest/types.js';
import { addressOf, type Address } from '../terraform/address.js';
import type { Dependencies, ProviderNode } from '../terraform/graph.js';
import type { Lifecycles } from '../terraform/lifecycles.js';
import type { OneTimeValue } from '../terraform/one-time-values.js';
import type { Change } from '../terraform/plan.js';
import type { Membership } from './stages/membership.js';

export const REST = 'rest';
/** The stage that the changes and the hooks of a destroy are reported under. */
export const DESTROY = 'destroy';

/** A stage that azstage infers from the graph, such as that of a provider's own objects. */
export interface Inferred {
  name: string;
  reason: string;
  /** Set on the stage of a provider's own objects. */
  provider?: ProviderNode;
}

/** All that the passes are cut from. */
export interface Work {
  changes: Change[];
  /** The instances that the plan leaves as they are. */
  unchanged: Address[];
  /** The blocks that cannot be planned yet, each with the reason. */
  deferred: ReadonlyMap<string, string>;
  graph: Dependencies;
  /** The dependencies that state remembers, which order deletes. */
  stateGraph: Dependencies;
  lifecycles: Lifecycles;
  manifest: Manifest;
  membership: Membership;
  /** Stage names for blocks that the manifest does not name. */
  inferred: ReadonlyMap<string, Inferred>;
  oneTimeValues?: readonly OneTimeValue[];
  destroy: boolean;
  /** The user's `-parallelism`. */
  parallelism?: number;
  /** The user's `-target` addresses. */
  targets: string[];
  /** The stage that `--until` names. */
  until?: string;
  /** The plan is applied as it is, so azstage adds no pass of its own accord. */
  asItIs?: boolean;
  /** The addresses that failed because another operation was in progress. They are retried one at a time. */
  contended: ReadonlySet<string>;
  /** Whether the relay sees a change's calls to its provider, and so can delay or decline them. */
  relayed: (change: Change) => boolean;
}

/** Something that is put in a pass. It is a change, or a deferred block if `change` is absent. */
export interface Item {
  address: Address;
  change?: Change;
  /**
   * It stands only for the delete of the change's old object, under `create_before_destroy`, or of its deposed
   * objects. That delete can be in a later pass than the rest of the change.
   */
  old?: true;
  /** The stage of the manifest that names it. */
  owner?: Stage;
}

export function itemsOf({ changes, deferred, membership, destroy, graph, manifest }: Work): Item[] {
  const changed = changes.flatMap((change): Item[] => {
    const { address, action, createFirst, deposed, importing } = change;
    const item = { address, change, owner: destroy ? undefined : membership.ofInstance(address) };
    if (!createFirst && (deposed.length === 0 || action === 'delete')) return [item];
    const old = { ...item, old: true as const };
    return action === 'no-op' && importing === undefined ? [old] : [item, old];
  });
  const blocks = [...deferred.keys()]
    .map(addressOf)
    .map((address): Item => ({ address, owner: membership.ofBlock(address) }));
  // No pattern matches a data source, so a deferred one belongs to the first stage that uses it.
  const reads = blocks.filter(({ address, owner }) => !address.managed && !owner);
  for (const stage of reads.length > 0 ? manifest.stages : []) {
    const above = graph.above(blocks.filter((it) => it.owner === stage).map((it) => it.address.block));
    for (const read of reads) if (above.has(read.address.block)) read.owner ??= stage;
  }
  return [...changed, ...blocks];
}

/** Each change once, also where its old object is an item of its own. */
export const changesOf = (items: Iterable<Item>): Change[] => [
  ...new Set([...items].flatMap(({ change }) => change ?? [])),
];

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
