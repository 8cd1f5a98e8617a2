// Turns the changes of a pass into `-target` addresses.
import { groupBy } from '../collections.js';
import { blockOf, resourceOf, type Address } from '../terraform/address.js';
import { TARGET_BYTES, targetBytes } from '../terraform/argv.js';
import { UserError } from '../terraform/diagnostic.js';
import { reach } from '../terraform/graph.js';
import { destroys, type Change } from '../terraform/plan.js';
import { levelsOf } from './keys/levels.js';
import type { Ties } from './ties.js';
import type { Item, Work } from './work.js';

export interface TargetContext extends Pick<
  Work,
  'graph' | 'lifecycles' | 'deferred' | 'destroy' | 'targets'
> {
  /** The changes that are still to be applied, but not in this pass. */
  later: Change[];
  /** The blocks that have an instance which this run has applied. */
  done: ReadonlySet<string>;
  /** The blocks in `done` whose diff never goes away, so that another plan would change them again. */
  repeating: ReadonlySet<string>;
  /** The instances of data sources. `reads` has those that wait for a change. */
  dataSources: Address[];
  reads: Address[];
  /** A plan has shown that the deferred blocks still cannot be planned, so no target may lead to one. */
  avoidsDeferred?: boolean;
}

/**
 * A target that matches no instance of a block. A target brings in every instance of each block that it depends on,
 * unless that block has a target of its own. So this one keeps the block's changes out of the plan.
 */
export const noInstanceOf = (block: string): string => `${block}["(none)"]`;

export function targetsFor(changes: Change[], around: TargetContext): string[] {
  const { graph, later, repeating } = around;
  const own = new Set(changes.map(blockOf));
  if (around.destroy) return ownTargets(changes, around);
  const unplannable = reach(around.avoidsDeferred ? around.deferred.keys() : [], graph.children);
  const heirs = inheritedFrom(changes, around).filter((block) => !own.has(block) && !unplannable.has(block));
  const above = graph.above([...own, ...heirs]);
  const keptOut = [...later.map(blockOf), ...repeating].filter(
    (block) => above.has(block) && !own.has(block),
  );
  return [
    ...ownTargets(changes, around),
    ...[...new Set([...heirs, ...keptOut])].map(noInstanceOf),
    ...ownReads(changes, above, around),
  ];
}

/**
 * Names a whole resource, not each instance, where it can: Terraform's time grows with the square of the number of
 * targets.
 */
function ownTargets(changes: Change[], { graph, later, done, targets }: TargetContext): string[] {
  // Targeting a whole resource is not safe if it has, or depends on, a change of a later pass, or if this run has
  // already applied one of its instances.
  const shared = reach(later.map(blockOf), graph.children);
  return [...groupBy(changes, ({ address }) => resourceOf(address))].flatMap(([resource, some]) => {
    const isShared = (change: Change) => shared.has(blockOf(change)) || done.has(blockOf(change));
    const isWhole = some.length > 1 && targets.length === 0 && !some.some(isShared);
    return isWhole ? [resource] : some.map(({ address }) => address.text);
  });
}

/**
 * The dependents from which these replacements inherit `create_before_destroy`. Terraform passes the setting on only
 * from blocks that are in the plan, so they need a target.
 */
function inheritedFrom(changes: Change[], { graph, lifecycles }: TargetContext): string[] {
  const inheriting = changes.filter((it) => it.createFirst && !lifecycles.createFirst.has(blockOf(it)));
  return [...graph.below(inheriting.map(blockOf))].filter((block) => lifecycles.createFirst.has(block));
}

/**
 * A dependent that passes `create_before_destroy` on may be deferred, for example until its `count` is known. These are
 * the creates and updates of the pass that it may be waiting for, and that can be applied ahead of the replacement.
 */
export function awaitedByDependents(changes: Change[], around: TargetContext): Change[] {
  const { graph, deferred } = around;
  const unplannable = reach(deferred.keys(), graph.children);
  const above = graph.above(inheritedFrom(changes, around).filter((block) => unplannable.has(block)));
  const behind = reach(changes.filter(destroys).map(blockOf), graph.children);
  return changes.filter((it) => above.has(blockOf(it)) && !behind.has(blockOf(it)));
}

/**
 * Keeps `data.x["west"]` out of the pass for "east" while it waits for a change of "west". Terraform would otherwise
 * read it too early.
 */
function ownReads(changes: Change[], above: Set<string>, around: TargetContext): string[] {
  const { graph, later, reads, dataSources } = around;
  const keyOf = (address: Address) => levelsOf(address)[0]?.key;
  const own = new Set(changes.map(({ address }) => keyOf(address)));
  const keyed = reads.filter((it) => above.has(it.block) && keyOf(it) && !own.has(keyOf(it)));
  return [...groupBy(keyed, ({ block }) => block)].flatMap(([block, some]) => {
    const upstream = graph.above([block]);
    const waiting = new Set(later.filter((it) => upstream.has(blockOf(it))).map((it) => keyOf(it.address)));
    const skipped = new Set(some.filter((it) => waiting.has(keyOf(it))).map(({ text }) => text));
    if (skipped.size === 0) return [];
    const others = [...dataSources, ...reads].filter((it) => it.block === block && !skipped.has(it.text));
    return [noInstanceOf(block), ...new Set(others.map(({ text }) => text))];
  });
}

export const fitsCommandLine = (targets: string[]): boolean =>
  targets.reduce((sum, target) => sum + targetBytes(target), 0) <= TARGET_BYTES;

/** As many of the items as one command line can name, with all that they need first. The others get the next apply. */
export function firstThatFit(
  items: Item[],
  ties: Pick<Ties, 'walk'>,
  { graph }: Pick<Work, 'graph'>,
): Item[] {
  const [among, walk] = [new Set(items), ties.walk('earlier')];
  const depths = new Map([...new Set(items.map(blockOf))].map((block) => [block, graph.above([block]).size]));
  const depthOf = (item: Item) => depths.get(blockOf(item)) ?? 0;
  const [seen, taken] = [new Set<Item>(), [] as Item[][]];
  // A fifth of the room is left for the targets that keep other changes out of the plan.
  let room = TARGET_BYTES * 0.8;
  for (const item of items.toSorted((a, b) => depthOf(a) - depthOf(b))) {
    const group = [
      ...reach([item], (it) => walk(it).flatMap(({ earlier }) => (among.has(earlier) ? earlier : [])), seen),
    ];
    room -= group.reduce((sum, { address }) => sum + targetBytes(address.text), 0);
    if (room < 0 && taken.length === 0) throw tooMany(group);
    if (room < 0) break;
    taken.push(group);
  }
  return taken.flat();
}

function tooMany(items: Item[]): UserError {
  return new UserError(
    'Too many changes for one targeted pass',
    `${items.length} changes around ${items[0]?.address.text} must share a pass to keep Terraform's order of ` +
      'destruction, and their addresses do not fit on a command line. Apply them first with -target on their module.',
  );
}
