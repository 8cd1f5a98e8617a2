// The lanes of a plan, as far as its values tell: for the plan view, and for changes that the relay cannot hold.
import { reach, type Dependencies } from '../terraform/graph.js';
import { destroys, writes, type Change } from '../terraform/plan.js';
import { matcher } from '../plan/stages/match.js';
import { groupBy } from '../collections.js';
import { blockOf } from '../terraform/address.js';
import type { Work } from '../plan/work.js';
import { seatsOf, type OwnLane, type Seat } from './seats.js';

/** Changes that may write to one parent at once. */
export interface Conflict {
  name: string;
  reason: string;
  /** Absent if it is not known for some of them. */
  parent?: string;
  changes: Change[];
}

const CONTENDED = {
  name: 'retry',
  reason: 'these collided, so they are retried one at a time',
  strict: true,
  parent: '',
};
// Proving that a long chain is ordered costs more than running it one at a time, as it would run anyway.
const LONGEST_CHAIN = 16;

export class Lanes {
  readonly #own;
  readonly #below = new Map<string, Set<string>>();

  constructor(private readonly work: Pick<Work, 'manifest' | 'graph' | 'contended' | 'relayed'>) {
    this.#own = work.manifest.lanes.flatMap(({ name, members }) =>
      members.map(({ pattern, attributes }) => ({ lane: { name, attributes }, has: matcher(pattern.text) })),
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

  /** Those of strict lanes. An unknown parent may be any parent. */
  conflicts(changes: Change[]): Conflict[] {
    const writing = changes.filter(writes);
    const seats = writing.flatMap((change) =>
      this.seats(change).flatMap((it) => (it.strict ? { ...it, change } : [])),
    );
    const busy = new Set(writing.map(blockOf));
    return [...groupBy(seats, ({ name }) => name)]
      .flatMap(([name, all]) =>
        [...groupBy(all, ({ parent }) => parent)].map(([parent, some]) => {
          const members = new Set((parent === undefined ? all : some).map(({ change }) => change));
          return { name, reason: all[0]?.reason ?? '', parent, changes: [...members] };
        }),
      )
      .filter((conflict) => !inOrder(conflict.changes, this.work.graph, busy));
  }

  /** The conflicts that only `-parallelism=1` can prevent, because the relay does not see all their writes. */
  unrelayed(changes: Change[]): Conflict[] {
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

/** Whether Terraform runs them one after another anyway. A reference to one instance waits for no other. */
function inOrder(changes: Change[], graph: Dependencies, busy: Set<string>): boolean {
  // Terraform deletes each deposed object side by side with the other writes at its address.
  if (changes.some(({ action, deposed }) => deposed.length > (action === 'no-op' ? 1 : 0))) return false;
  if (changes.length < 2) return true;
  const module = changes[0]?.address.module;
  const plain = (it: Change) => it.address.module === module && it.address.key === '' && !destroys(it);
  if (changes.length > LONGEST_CHAIN || !changes.every(plain)) return false;
  // Terraform 1.5 drops an order that leads through a block with nothing to do.
  const onward = (node: string) => (graph.blocks.has(node) && !busy.has(node) ? [] : graph.parents(node));
  const chain = changes.map(blockOf).map((block) => ({ block, above: reach(graph.parents(block), onward) }));
  chain.sort((a, b) => a.above.size - b.above.size);
  return chain.every(({ block }, i) => chain[i + 1]?.above.has(block) ?? true);
}

export function laneReasons(conflicts: Conflict[]): string[] {
  return [...new Set(conflicts.map(({ reason }) => reason))];
}
