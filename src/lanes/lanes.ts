// Which lanes a plan's changes are in, by the values that the plan knows. The plan view shows them, and they set
// `-parallelism` where a provider does not go through the relay.
import { reach, type Dependencies } from '../terraform/graph.js';
import { destroys, writes, type Change } from '../terraform/plan.js';
import { matcher } from '../plan/stages/match.js';
import { groupBy } from '../collections.js';
import { blockOf } from '../terraform/address.js';
import type { Work } from '../plan/work.js';
import { seatsOf, type OwnLane, type Seat } from './seats.js';

/** More changes that may write to one parent at once than their lane allows. */
export interface LaneConflict {
  name: string;
  reason: string;
  width: number;
  /** Absent if the plan does not know the parent of some of these changes. */
  parent?: string;
  changes: Change[];
}

const CONTENDED = {
  name: 'retry',
  reason: 'these collided, so they are retried one at a time',
  strict: true,
  width: 1,
  parent: '',
};
// More members than this are not checked for a `depends_on` chain, because that check is quadratic.
const LONGEST_CHAIN = 16;

export class Lanes {
  readonly #own;
  readonly #below = new Map<string, Set<string>>();

  constructor(private readonly work: Pick<Work, 'manifest' | 'graph' | 'contended' | 'relayed'>) {
    this.#own = work.manifest.lanes.flatMap(({ name, width, members }) =>
      members.map(({ pattern, attributes }) => ({
        lane: { name, attributes, width },
        has: matcher(pattern.text),
      })),
    );
  }

  ownLanes({ address }: Change): OwnLane[] {
    return this.#own.filter(({ has }) => has(address)).map(({ lane }) => lane);
  }

  seats(change: Change): Seat[] {
    const { graph, contended, relayed } = this.work;
    const { block, text, type } = change.address;
    const mayLeadTo = (types: string[]) =>
      this.#dependsOn(block, types) || graph.nearestManaged(block).length === 0;
    const sides = [change.action === 'create' ? null : change.before, change.after].filter(
      (it) => it != null,
    );
    const seats = sides.flatMap((side) => seatsOf(type, side, this.ownLanes(change), mayLeadTo));
    return contended.has(text) && !relayed(change) ? [CONTENDED, ...seats] : seats;
  }

  /** The conflicts in strict lanes. A change whose parent is unknown conflicts with every member of its lane. */
  conflicts(changes: Change[]): LaneConflict[] {
    const writing = changes.filter(writes);
    const seats = writing.flatMap((change) =>
      this.seats(change).flatMap((it) => (it.strict ? { ...it, change } : [])),
    );
    const busy = new Set(writing.map(blockOf));
    return [...groupBy(seats, ({ name }) => name)]
      .flatMap(([name, all]) =>
        [...groupBy(all, ({ parent }) => parent)].map(([parent, some]) => {
          const members = new Set((parent === undefined ? all : some).map(({ change }) => change));
          const { reason = '', width = 1 } = all[0] ?? {};
          return { name, reason, width, parent, changes: [...members] };
        }),
      )
      .filter((it) => objectsOf(it.changes) > it.width && !inOrder(it.changes, this.work.graph, busy));
  }

  /** The conflicts that only a lower `-parallelism` can prevent, because the relay does not see all their writes. */
  unrelayed(changes: Change[]): LaneConflict[] {
    const isRelayed = (some: Change[]) => some.every(this.work.relayed);
    return isRelayed(changes) ? [] : this.conflicts(changes).filter((it) => !isRelayed(it.changes));
  }

  #dependsOn(block: string, types: string[]): boolean {
    const { graph } = this.work;
    const below =
      this.#below.get(types.join()) ??
      graph.below(
        [...graph.blocks.values()].filter(({ type }) => types.includes(type)).map((it) => it.block),
      );
    this.#below.set(types.join(), below);
    return below.has(block);
  }
}

/** Terraform deletes each deposed object side by side with the write of the current one, so each counts. */
function objectsOf(changes: Change[]): number {
  return changes.reduce((sum, { action, deposed }) => sum + deposed.length + Number(action !== 'no-op'), 0);
}

/**
 * Whether dependencies make Terraform run these changes one after another anyway. Instances of `count` and
 * `for_each` never count as ordered, because a reference to `a[0]` does not wait for `a[1]`.
 */
function inOrder(changes: Change[], graph: Dependencies, busy: Set<string>): boolean {
  const module = changes[0]?.address.module;
  const plain = (it: Change) => it.address.module === module && it.address.key === '' && !destroys(it);
  if (changes.length > LONGEST_CHAIN || !changes.every(plain)) return false;
  // If `c` depends on `a` only through `b`, and `b` has no change, Terraform 1.5 may apply `a` and `c` together.
  const onward = (node: string) => (graph.blocks.has(node) && !busy.has(node) ? [] : graph.parents(node));
  const chain = changes.map(blockOf).map((block) => ({ block, above: reach(graph.parents(block), onward) }));
  chain.sort((a, b) => a.above.size - b.above.size);
  return chain.every(({ block }, i) => chain[i + 1]?.above.has(block) ?? true);
}

/** The `-parallelism` at which none of these lanes overflows. It is never above `limit`, or else Terraform's ten. */
export function narrowestLane(conflicts: LaneConflict[], limit?: number): number | undefined {
  if (conflicts.length === 0) return limit;
  return conflicts.reduce((least, { width }) => Math.min(least, width), limit ?? 10);
}

export function laneReasons(conflicts: LaneConflict[]): string[] {
  return [...new Set(conflicts.map(({ reason }) => reason))];
}
