// Decides in which turn (see sequence.ts) each change is applied, where Terraform's order and the manifest's disagree.
//
// A change starts in the turn of its stage or batch, or in the last one if it is in no stage. If Terraform would apply
// a change of a later turn before it:
// - that later change is moved forward, provided that it skips no gate, `verify` or other checkpoint;
// - otherwise the first change waits for the later one, provided that it is only a delete;
// - otherwise the plan is refused.
import { groupBy } from '../../collections.js';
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
  /** Set if the item was moved to an earlier turn. `origin` is the change that needs it there. */
  pulled?: Required<Trail>;
  /** For a delete that waits, the item of a later stage that it waits for. */
  waitsFor?: Item;
}

/** The ties that lead from a change to one that it needs first, and that is still behind a checkpoint. */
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

/** Sorts by turn. It asks for each item's turn only once, and keeps the order of items that have the same. */
function inOrder(items: Item[], turnOf: (item: Item) => number): Item[] {
  return [...groupBy(items, turnOf)].sort(([a], [b]) => a - b).flatMap(([, some]) => some);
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
    if (this.conflicts.length === 0) this.#place(behind);
    else for (const item of items) this.places.set(item, { turn: this.#home(item) });
  }

  /** Whether two tied changes must keep their order even with a checkpoint between them. If not, stage order wins. */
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

  /**
   * Whether an item may be put off to a later turn than its stage's: a delete, a change in no stage, or a deferred
   * block that several stages share by key. Such a block's changes get their own passes once they are planned.
   */
  #canWait(item: Item): boolean {
    const { owner, change, old } = item;
    if (!change) return owner?.targets.some(({ text }) => text.includes('[')) ?? true;
    return !owner || old === true || isRemoval(item);
  }

  /**
   * The items that `ignore_delete_order` holds for: those of a stage that sets it, and those in no stage that depend on
   * them.
   */
  #findIgnoring(): Set<Item> {
    const seeds = this.items.filter(({ owner }) => owner?.ignoreDeleteOrder);
    return this.ties.waitingFor(
      seeds,
      ({ owner }) => !owner,
      ({ kind }) => kind === 'reference',
    );
  }

  /**
   * For each item, finds the one that it has to wait longest for: of all that it needs first, the one with the latest
   * checkpoint.
   */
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

  /** `inStages` is the result of `#behind` by the stages' own checkpoints alone. */
  #place(inStages: Map<Item, Trail>): void {
    const { items, ties, earliestRest } = this;
    const home = (item: Item) => this.#home(item);
    const isRest = (item: Item) => !item.owner && !ties.hasKey(item);

    // A change in no stage waits until every `verify` has passed. The exceptions are a plain delete, and a change that
    // a stage needs first.
    const firmly = ties.walk('earlier', (kind) => kind !== 'delete-first');
    const fixed = items.filter((it) => !this.#canWait(it));
    // Only items that can wait are looked up in `needed`, so without any the search is spared.
    const needed = search(fixed.length < items.length ? inOrder(fixed, home) : [], (item) =>
      firmly(item)
        .filter(this.isFirm)
        .map((tie) => [tie.earlier, tie]),
    );
    const earliest = (item: Item) => {
      if (!isRest(item) || isRemoval(item)) return this.#earliest(item);
      return Math.min(earliestRest, home(needed.get(item)?.origin ?? item));
    };
    const behind = items.some(isRest) ? this.#behind(earliest) : inStages;
    const blockerOf = (item: Item) => behind.get(item)?.origin ?? item;
    const waits = (item: Item) => earliest(blockerOf(item)) > home(item);
    const start = (item: Item) =>
      waits(item)
        ? Math.min(home(blockerOf(item)), home(needed.get(blockerOf(item))?.origin ?? blockerOf(item)))
        : home(item);
    const mayJoin = (item: Item, turn: number) =>
      earliest(blockerOf(item)) <= turn && (!isRest(item) || earliestRest <= turn);

    // A walk gives each tie only once, and one that is ignored in this turn may count in the next. So each turn starts
    // a new walk.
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
