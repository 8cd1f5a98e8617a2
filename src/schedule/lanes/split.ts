import { writes, type Change } from '../../terraform/plan.js';
import type { Conflict, Lanes } from './lanes.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { blockOf, groupBy, type Work } from '../work.js';

/** What one more plan and apply cost, counted in writes to Azure: about five seconds against ten. */
const PASS_COST = 0.5;
const TERRAFORM_PARALLELISM = 10;

interface Candidate {
  parts: Change[][];
  writes: number;
  cost: number;
}

/** Splits changes into passes that hold one change per lane, as far as that beats running them serially. */
export function splitByLanes(
  changes: Change[],
  parallelism: number | undefined,
  { work, destroyGroups, lanes }: { work: Work; destroyGroups: DestroyGroups; lanes: Lanes },
): Change[][] {
  const conflicts = parallelism === 1 ? [] : lanes.conflicts(changes);
  if (conflicts.length === 0) return [changes];

  const passes: Candidate[] = [];
  for (const level of inLevels(changes, conflicts, work, destroyGroups)) {
    const count = level.filter(writes).length;
    const width = lanes.conflicts(level).length > 0 ? 1 : (parallelism ?? TERRAFORM_PARALLELISM);
    const cost = PASS_COST + Math.ceil(count / width);
    const last = passes.at(-1);
    if (last && PASS_COST + last.writes + count <= last.cost + cost) {
      last.parts.push(level);
      last.writes += count;
      last.cost = PASS_COST + last.writes;
    } else passes.push({ parts: [level], writes: count, cost });
  }
  const total = passes.reduce((sum, { cost }) => sum + cost, 0);
  return total < PASS_COST + changes.filter(writes).length
    ? passes.map(({ parts }) => parts.flat())
    : [changes];
}

/** Gives each change the first level at which its dependencies are placed and its lanes are free. */
function inLevels(
  changes: Change[],
  conflicts: Conflict[],
  { graph }: Work,
  destroyGroups: DestroyGroups,
): Change[][] {
  const byBlock = groupBy(changes, blockOf);
  const unknown = new Set(conflicts.flatMap((conflict) => conflict.unknown));
  const seats = conflicts
    .filter(({ parent }) => parent !== undefined)
    .flatMap((conflict) => {
      const slots = new Slots();
      return conflict.changes.map((change) => ({ change, slots }));
    });
  const seatsOf = groupBy(seats, ({ change }) => change);
  const reached = new Map<string, number>();
  const levels: Change[][] = [];

  for (const nodes of destroyGroups.inOrder(byBlock.keys())) {
    const after = nodes
      .flatMap(graph.parents)
      .reduce((max, node) => Math.max(max, reached.get(node) ?? -1), -1);
    const own = nodes.flatMap((node) => byBlock.get(node) ?? []);
    let last = after;
    for (const batch of nodes.length > 1 ? [own] : own.map((change) => [change])) {
      // A parent's id is known only once an earlier pass has made it.
      const earliest = batch.some((change) => unknown.has(change)) ? after + 1 : Math.max(after, 0);
      const level = takeSlots(
        batch.flatMap((change) => seatsOf.get(change) ?? []).map(({ slots }) => slots),
        earliest,
      );
      for (const change of batch) (levels[level] ??= []).push(change);
      if (batch.length > 0) last = Math.max(last, level);
    }
    for (const node of nodes) reached.set(node, last);
  }
  return levels.filter((level) => level.length > 0);
}

function takeSlots(lanes: Slots[], earliest: number): number {
  let level = earliest;
  while (lanes.some((slots) => slots.firstFree(level) !== level)) {
    for (const slots of lanes) level = slots.firstFree(level);
  }
  for (const slots of lanes) slots.take(level);
  return level;
}

/** The levels that one lane has filled. */
class Slots {
  readonly #next = new Map<number, number>();

  firstFree(from: number): number {
    let level = from;
    for (let next; (next = this.#next.get(level)) !== undefined;) level = next;
    // Remembering the jump keeps a long lane from being walked again for each member.
    if (level !== from) this.#next.set(from, level);
    return level;
  }

  take(level: number): void {
    this.#next.set(level, level + 1);
  }
}
