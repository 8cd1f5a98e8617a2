// Gives each item its turn, where Terraform's order and the manifest's meet.
//
// An item starts in the turn of its batch, or in that of `rest`. Where it is tied to an item of a later turn:
// - that item is pulled forward, if it passes no checkpoint on the way;
// - or else the first one waits, if it is only a delete;
// - or else the plan is refused.
import { softPrerequisites } from '../soft-order.js';
import { isRemoval, type Tie, type Ties } from '../ties.js';
import type { Item, Work } from '../work.js';
import type { Batch } from './batch.js';
import { whyNotPostponed } from './old-objects.js';
import type { Sequence } from './sequence.js';

/** How a search reached an item: the item at which it began, and the last tie on the way. */
interface Trail {
  origin: Item;
  tie?: Tie;
}

export interface Place {
  turn: number;
  /** For an item that was pulled forward. `origin` is what needs it there. */
  pulled?: Required<Trail>;
  /** For a delete that waits, the item of a later stage that it waits for. */
  waitsFor?: Item;
}

/** The ties that lead from a change to another, which it needs first and which is behind a checkpoint. */
export type BlockedChain = [Tie, ...Tie[]];

/** Searches from each seed in turn. An item belongs to the first search that reaches it. */
function search(seeds: Item[], next: (item: Item, origin: Item) => [Item, Tie][]): Map<Item, Trail> {
  const found = new Map<Item, Trail>();
  for (const origin of seeds) {
    if (found.has(origin)) continue;
    found.set(origin, { origin });
    const open = [origin];
    for (const item of open) {
      for (const [other, tie] of next(item, origin)) {
        if (found.has(other)) continue;
        found.set(other, { origin, tie });
        open.push(other);
      }
    }
  }
  return found;
}

export class Placement {
  readonly conflicts: BlockedChain[] = [];
  readonly places = new Map<Item, Place>();
  readonly batchOf = new Map<Item, Batch>();
  /** The first turn after every rollout and `verify`, and after `--until`. `rest` does not move ahead of it. */
  readonly earliestRest: number;
  readonly #ignoringDeleteOrder: Set<Item>;

  constructor(
    private readonly work: Work,
    private readonly items: Item[],
    private readonly ties: Ties,
    private readonly sequence: Sequence,
    /** Whether `ignore_delete_order` also lets an old object go while a later stage still uses it. */
    private readonly dropsOldObjects = false,
  ) {
    const { turns, stopsAt = 0 } = sequence;
    for (const batch of turns.flat()) for (const item of batch.items) this.batchOf.set(item, batch);
    const isStrict = ({ verifies, stage }: Batch) => verifies || stage.rollout !== undefined;
    this.earliestRest = Math.max(stopsAt, turns.findLastIndex((some) => some.some(isStrict)) + 1);
    this.#ignoringDeleteOrder = this.#findIgnoring();

    const behind = this.#behind((it) => this.#earliest(it));
    for (const item of items) {
      const { origin = item } = behind.get(item) ?? {};
      if (!this.#canWait(item) && this.#earliest(origin) > this.#home(item)) this.#addConflict(item, behind);
    }
    if (this.conflicts.length === 0) this.#place();
    else for (const item of items) this.places.set(item, { turn: this.#home(item) });
  }

  /** Whether a tie must hold across a checkpoint too. */
  readonly isFirm = ({ kind, earlier, later }: Tie): boolean => {
    if (kind === 'delete-order' || (kind === 'create-before-destroy' && this.dropsOldObjects))
      return !this.#ignoringDeleteOrder.has(earlier);
    if (kind === 'same-address') return later.old ?? whyNotPostponed(this.work, later) !== undefined;
    return kind !== 'delete-first';
  };

  #home(item: Item): number {
    const batch = this.batchOf.get(item);
    return (batch && this.sequence.turnOf.get(batch)) ?? this.sequence.turns.length - 1;
  }

  #earliest(item: Item): number {
    const batch = this.batchOf.get(item);
    return (batch && this.sequence.earliest.get(batch)) ?? 0;
  }

  /** A deferred block can wait if stages share it by key. Its changes are cut again once they are planned. */
  #canWait(item: Item): boolean {
    const { owner, change, old } = item;
    if (!change) return owner?.targets.some(({ text }) => text.includes('[')) ?? true;
    return !owner || old === true || isRemoval(item);
  }

  /** An item in no stage goes by the `ignore_delete_order` of the stage whose changes it follows. */
  #findIgnoring(): Set<Item> {
    const seeds = this.items.filter(({ owner }) => owner?.ignoreDeleteOrder);
    return this.ties.waitingFor(
      seeds,
      ({ owner }) => !owner,
      ({ kind }) => kind === 'reference',
    );
  }

  /** For each item, the one with the latest checkpoint among all that it needs first. */
  #behind(earliest: (item: Item) => number): Map<Item, Trail> {
    const walk = this.ties.walk('later', (kind) => kind !== 'delete-first');
    const seeds = this.items
      .filter((it) => earliest(it) > 0)
      .sort((a, b) => earliest(b) - earliest(a) || this.#home(b) - this.#home(a));
    return search(seeds, (item) =>
      walk(item)
        .filter(this.isFirm)
        .map((tie) => [tie.later, tie]),
    );
  }

  #addConflict(item: Item, behind: Map<Item, Trail>): void {
    const chain: Tie[] = [];
    for (let tie = behind.get(item)?.tie; tie; tie = behind.get(tie.earlier)?.tie) chain.push(tie);
    const [first, ...more] = chain;
    if (first) this.conflicts.push([first, ...more]);
  }

  #place(): void {
    const { items, ties, earliestRest } = this;
    const inOrder = (some: Item[], turn: (item: Item) => number) =>
      some.toSorted((a, b) => turn(a) - turn(b));
    const home = (item: Item) => this.#home(item);
    const isRest = (item: Item) => !item.owner && !ties.hasKey(item);

    // What is in no stage stays behind every `verify`, unless a change that cannot wait needs it, or it is only removed.
    const firmly = ties.walk('earlier', (kind) => kind !== 'delete-first');
    const needed = search(
      inOrder(
        items.filter((it) => !this.#canWait(it)),
        home,
      ),
      (item) =>
        firmly(item)
          .filter(this.isFirm)
          .map((tie) => [tie.earlier, tie]),
    );
    const earliest = (item: Item) => {
      if (!isRest(item) || isRemoval(item)) return this.#earliest(item);
      return Math.min(earliestRest, home(needed.get(item)?.origin ?? item));
    };
    const behind = this.#behind(earliest);
    const blockerOf = (item: Item) => behind.get(item)?.origin ?? item;
    const waits = (item: Item) => earliest(blockerOf(item)) > home(item);
    const start = (item: Item) =>
      waits(item)
        ? Math.min(home(blockerOf(item)), home(needed.get(blockerOf(item))?.origin ?? blockerOf(item)))
        : home(item);
    const mayJoin = (item: Item, turn: number) =>
      earliest(blockerOf(item)) <= turn && (!isRest(item) || earliestRest <= turn);

    // A tie that was passed over in one turn may count in the next, so each turn gets a walk of its own.
    let [walk, current] = [ties.walk('earlier'), 0];
    const found = search(inOrder(items, start), (item, origin) => {
      const turn = start(origin);
      if (turn !== current) [walk, current] = [ties.walk('earlier'), turn];
      const soft = item.owner ? softPrerequisites(item, items, this.work.graph) : [];
      return [...walk(item), ...soft]
        .filter((tie) => start(tie.earlier) > turn)
        .filter((tie) =>
          this.isFirm(tie) ? earliest(blockerOf(tie.earlier)) <= turn : mayJoin(tie.earlier, turn),
        )
        .map((tie) => [tie.earlier, tie]);
    });
    for (const [item, { origin, tie }] of found) {
      const turn = start(origin);
      const waitsFor = turn > home(item) ? blockerOf(item) : undefined;
      this.places.set(item, { turn, waitsFor, pulled: tie && !waitsFor ? { origin, tie } : undefined });
    }
  }
}
