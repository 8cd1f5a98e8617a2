import { reach, type Dependencies } from '../../terraform/graph.js';
import { destroys, writes, type Change } from '../../terraform/plan.js';
import { memberOf, textOf, UNKNOWN } from '../../terraform/values.js';
import { BUILT_IN_LANES, type BuiltInLane } from './table.js';
import { matcher } from '../stages/match.js';
import { blockOf, groupBy, type Work } from '../work.js';

/** Changes that may write to one parent at once. */
export interface Conflict {
  name: string;
  reason: string;
  /** Absent if it is not known for some of them. */
  parent?: string;
  changes: Change[];
  /** Those whose parent is not known yet. */
  unknown: Change[];
}

interface Seat {
  lane: { name: string; reason: string };
  parent?: string;
  change: Change;
}

type Member = BuiltInLane['members'][number];

const CONTENDED = { name: 'retry', reason: 'these collided, so they are retried one at a time' };
const BUILT_IN = groupBy(
  BUILT_IN_LANES.flatMap((lane) => lane.members.map((member) => ({ lane, member }))),
  ({ member }) => member.type,
);
// Proving that a long chain is ordered costs more than running it one at a time, as it would run anyway.
const LONGEST_CHAIN = 16;

/** Finds the changes that share a parent which takes one write at a time. */
export class Lanes {
  readonly #own;
  readonly #below = new Map<string, Set<string>>();
  readonly #known = new Map<Change, Seat[]>();

  constructor(private readonly work: Pick<Work, 'manifest' | 'graph' | 'contended'>) {
    this.#own = work.manifest.lanes.map(({ name, members }) => ({
      lane: { name, reason: 'the manifest puts them in one lane' },
      members: members.map(({ pattern, attributes }) => ({ matches: matcher(pattern.text), attributes })),
    }));
  }

  isKnownMember(change: Change): boolean {
    return this.#seats(change).some(({ lane }) => lane !== CONTENDED);
  }

  /** An unknown parent may be any parent. */
  conflicts(changes: Change[]): Conflict[] {
    const writing = changes.filter(writes);
    const seats = writing.flatMap((change) => this.#seats(change));
    const busy = new Set(writing.map(blockOf));
    const changesOf = (some: Seat[] = []) => [...new Set(some.map(({ change }) => change))];
    return [...groupBy(seats, ({ lane }) => lane)].flatMap(([{ name, reason }, all]) =>
      [...groupBy(all, ({ parent }) => parent)]
        .map(([parent, some]) =>
          parent === undefined
            ? { name, reason, changes: changesOf(all), unknown: changesOf(some) }
            : { name, reason, parent, changes: changesOf(some), unknown: [] },
        )
        .filter((conflict) => !inOrder(conflict.changes, this.work.graph, busy)),
    );
  }

  #seats(change: Change): Seat[] {
    const seats = this.#known.get(change) ?? this.#findSeats(change);
    this.#known.set(change, seats);
    return seats;
  }

  #findSeats(change: Change): Seat[] {
    const sides = [change.action === 'create' ? null : change.before, change.after].filter(
      (it) => it != null,
    );
    const seats: Seat[] = this.work.contended.has(change.address.text)
      ? [{ lane: CONTENDED, parent: '', change }]
      : [];
    for (const side of sides) {
      for (const { lane, member } of BUILT_IN.get(change.address.type) ?? []) {
        const values = member.attributes.map((path) => valueAt(side, path));
        if (this.#belongs(change, member, values))
          seats.push({ lane, parent: keyOf(values, member.key), change });
      }
      for (const { lane, members } of this.#own) {
        for (const { attributes } of members.filter(({ matches }) => matches(change.address))) {
          seats.push({ lane, parent: keyOf(attributes.map((path) => valueAt(side, path))), change });
        }
      }
    }
    return seats;
  }

  #belongs(change: Change, { only }: Member, values: unknown[]): boolean {
    const [first] = values;
    if (values.some((value) => value == null)) return false;
    if (!only) return true;
    if (first !== UNKNOWN) return only.id.test(textOf(first) ?? '');
    const block = blockOf(change);
    return this.#dependsOn(block, only.parentTypes) || this.work.graph.nearestManaged(block).length === 0;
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

/** Follows a dotted path, through the first of each list of nested blocks. */
export function valueAt(value: unknown, path: string): unknown {
  const step = (it: unknown, name: string) =>
    memberOf(Array.isArray(it) && !/^\d+$/.test(name) ? it[0] : it, name);
  return path.split('.').reduce(step, value);
}

/** A misspelt attribute counts as unknown, which errs on the side of one at a time. */
function keyOf(
  values: unknown[],
  key: Member['key'] = (texts) => texts.join('/').toLowerCase(),
): string | undefined {
  const texts = values.map((value) => (value === null ? '' : textOf(value)));
  return texts.every((text) => text !== undefined) ? key(texts) : undefined;
}

/** Whether Terraform runs them one after another anyway. A reference to one instance waits for no other. */
function inOrder(changes: Change[], graph: Dependencies, busy: Set<string>): boolean {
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
