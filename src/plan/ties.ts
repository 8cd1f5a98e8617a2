// The order that one `terraform apply` keeps between changes, as far as passes could break it.
// A tie says that one change may be in the same pass as another, or in a later one, but not in an earlier one.
import { groupBy } from '../collections.js';
import { blockOf } from '../terraform/address.js';
import { reach } from '../terraform/graph.js';
import { InstancesByKey } from './keys/instances-by-key.js';
import type { Keys } from './keys/keys.js';
import type { Level } from './keys/levels.js';
import { sharings } from './shared-values.js';
import { edgesOf, type Item, type Work } from './work.js';

export type TieKind =
  /** `later` refers to `earlier`. */
  | 'reference'
  /** `earlier` depends on `later`, and both are deleted or replaced: a machine goes before its network. */
  | 'delete-order'
  /** `later` is an old object under `create_before_destroy`, which `earlier` still uses. */
  | 'create-before-destroy'
  /** Terraform would do `earlier`'s delete first, but no harm is done if a checkpoint puts it after `later`. */
  | 'delete-first'
  /** They are the new and the old object of one replacement. */
  | 'same-address'
  | 'shared-value'
  | 'perpetual-diff';

export interface Tie {
  kind: TieKind;
  earlier: Item;
  later: Item;
  /** For a value that both use, its name. */
  value?: string;
}

/**
 * Gives the ties to the items that must come earlier than this one, or to those that must come later. To stay quick, it
 * may leave out an item that it has given before.
 */
export type Walk = (item: Item) => Tie[];
type Side = 'earlier' | 'later';

interface TieRule {
  kind: TieKind;
  earlier: (item: Item) => boolean;
  later: (item: Item) => boolean;
  /** Whether `later` is the dependent. */
  follows: boolean;
  parents: (node: string) => readonly string[];
  children: (node: string) => readonly string[];
}

interface SharingGroup {
  kind: TieKind;
  value: string;
  items: Item[];
}

const does =
  (...actions: string[]) =>
  ({ change, old }: Item) =>
    !old && change !== undefined && actions.includes(change.action);
export const isRemoval = does('delete');
const isWrite = does('create', 'update', 'replace');
const isConfigured = (it: Item) =>
  !it.change || isWrite(it) || (!it.old && it.change.importing !== undefined);

function rulesFor(work: Work): TieRule[] {
  const { graph, lifecycles } = work;
  const deletesLast = (it: Item) => it.old ?? (isRemoval(it) && lifecycles.deletedLast.has(it.address.text));
  const replacesInPlace = (it: Item) =>
    does('replace')(it) && !it.change?.createFirst && !it.change?.forgetsOld;
  const deletesFirst = (it: Item) => (isRemoval(it) && !deletesLast(it)) || replacesInPlace(it);
  const deletes = (it: Item) => deletesFirst(it) || deletesLast(it);
  const movesOff = (it: Item) => deletes(it) || does('update', 'replace')(it);
  const inGraph = ({ parents, children }: Pick<TieRule, 'parents' | 'children'>) => ({ parents, children });
  const inEither = { parents: edgesOf(work, 'parents'), children: edgesOf(work, 'children') };
  return [
    { kind: 'reference', later: isConfigured, earlier: isConfigured, follows: true, ...inGraph(graph) },
    // With `for_each = azurerm_subnet.all`, an instance is planned for removal only once its subnet is.
    {
      kind: 'reference',
      later: isRemoval,
      earlier: () => true,
      follows: true,
      ...inGraph(lifecycles.expansions),
    },
    { kind: 'delete-order', later: deletesFirst, earlier: deletes, follows: false, ...inEither },
    { kind: 'create-before-destroy', later: deletesLast, earlier: movesOff, follows: false, ...inEither },
    { kind: 'delete-first', later: does('update'), earlier: deletesFirst, follows: false, ...inEither },
    // A reference to a whole block still sees a removed instance until its delete is planned.
    {
      kind: 'delete-first',
      later: isWrite,
      earlier: (it) => isRemoval(it) && !deletesLast(it),
      follows: true,
      ...inEither,
    },
    { kind: 'delete-first', later: isWrite, earlier: isRemoval, follows: true, ...inGraph(graph) },
  ];
}

export class Ties {
  readonly #rules: TieRule[];
  readonly #groups = new Map<Item, SharingGroup[]>();
  readonly #twins = new Map<Item, Item>();
  readonly #levels = new Map<Item, { levels: Level[]; text: string }>();
  /** The items of each block, in sets that have the same keys. */
  readonly #byBlock = new Map<string, InstancesByKey<{ levels: Level[]; items: Item[] }>>();

  constructor(
    work: Work,
    items: Item[],
    private readonly keys: Keys,
  ) {
    for (const item of items) {
      const levels = keys.of(item.address);
      this.#levels.set(item, { levels, text: levels.map(({ holder, key }) => holder + key).join() });
    }
    for (const [block, all] of groupBy(items, blockOf)) {
      const sets = [...groupBy(all, (it) => this.#levels.get(it)?.text).values()];
      const keyed = sets.map((some) => ({ levels: this.#levelsOf(some[0]), items: some }));
      this.#byBlock.set(block, new InstancesByKey(keyed, keys));
    }
    for (const [one, other] of groupBy(items, ({ address }) => address.text).values())
      if (one && other) this.#twins.set(one, other).set(other, one);
    this.#rules = rulesFor(work).filter((rule) => items.some(rule.earlier) && items.some(rule.later));
    for (const group of groupsOf(work, items))
      for (const item of group.items) this.#groups.set(item, [...(this.#groups.get(item) ?? []), group]);
  }

  hasKey(item: Item): boolean {
    return this.#levels.get(item)?.text !== '';
  }

  /**
   * Under `create_before_destroy`, the new object and the delete of the old one are two items. Given one, this gives
   * the other.
   */
  twinOf(item: Item): Item | undefined {
    return this.#twins.get(item);
  }

  /**
   * Starts a search for the items that must come earlier, or later. It visits each node of the graph only once for each
   * key.
   */
  walk(side: Side, kinds: (kind: TieKind) => boolean = () => true): Walk {
    const own = side === 'earlier' ? 'later' : 'earlier';
    const rules = this.#rules
      .filter(({ kind }) => kinds(kind))
      .map((rule) => ({ rule, seen: new Map<string | undefined, Set<string>>() }));
    const seenGroups = new Map<SharingGroup, Set<string | undefined>>();
    return (item) => {
      const { levels = [], text } = this.#levels.get(item) ?? {};
      const tie = (kind: TieKind, other: Item, value?: string): Tie =>
        side === 'earlier'
          ? { kind, value, earlier: other, later: item }
          : { kind, value, earlier: item, later: other };
      const twin = kinds('same-address') && this.#twins.get(item);
      // Plain loops, because this runs for every pair of tied items, and `flatMap` is slow.
      const found = twin ? [tie('same-address', twin)] : [];
      for (const { rule, seen } of rules) {
        if (!rule[own](item)) continue;
        const isUp = rule.follows === (side === 'earlier');
        const next = isUp ? rule.parents : rule.children;
        const entered = seen.get(text) ?? new Set<string>();
        seen.set(text, entered);
        for (const node of reach(next(item.address.block), next, entered)) {
          const block = this.#byBlock.get(node);
          for (const { items } of (isUp ? block?.usedBy(levels) : block?.using(levels)) ?? [])
            for (const other of items) if (rule[side](other)) found.push(tie(rule.kind, other));
        }
      }
      for (const group of this.#groups.get(item) ?? []) {
        const { kind, value, items } = group;
        const [entered, key] = [
          seenGroups.get(group) ?? new Set<string | undefined>(),
          kind === 'shared-value' ? '' : text,
        ];
        if (!kinds(kind) || entered.has(key)) continue;
        seenGroups.set(group, entered.add(key));
        const isTied = (other: Item) => key === '' || !this.keys.areApart(levels, this.#levelsOf(other));
        for (const other of items) if (other !== item && isTied(other)) found.push(tie(kind, other, value));
      }
      return found;
    };
  }

  /** The given items, and those of `among` that cannot be applied before them. */
  waitingFor(
    seeds: Iterable<Item>,
    among: (item: Item) => boolean,
    counts: (tie: Tie) => boolean = () => true,
  ) {
    const walk = this.walk('later');
    return reach(seeds, (item) =>
      walk(item).flatMap((tie) => (among(tie.later) && counts(tie) ? tie.later : [])),
    );
  }

  #levelsOf(item?: Item): Level[] {
    return (item && this.#levels.get(item)?.levels) ?? [];
  }
}

/** Sets of changes that one apply must make, because each apply would give them another value. */
function groupsOf({ oneTimeValues, changes, lifecycles }: Work, items: Item[]): SharingGroup[] {
  const itemOf = new Map(items.filter(({ old }) => !old).map((item) => [item.change, item]));
  const replaced = items.filter(does('replace'));
  return [
    ...sharings(oneTimeValues, changes).map(({ name, changes: some }): SharingGroup => {
      return { kind: 'shared-value', value: name, items: some.flatMap((change) => itemOf.get(change) ?? []) };
    }),
    ...[...lifecycles.perpetual].map(([value, blocks]): SharingGroup => {
      const again = replaced.filter((it) => blocks.has(blockOf(it)));
      // A plan must hold whatever `replace_triggered_by` names, so a later pass would replace that again.
      const triggered = new Set(again.flatMap((it) => lifecycles.triggers.children(blockOf(it))));
      const users = items.filter((it) => isWrite(it) && triggered.has(blockOf(it)));
      return { kind: 'perpetual-diff', value, items: [...new Set([...again, ...users])] };
    }),
  ];
}
