// Puts the stages and batches in the order in which they run. Each place in that order is a "turn". Stages that do not
// need each other can share a turn, and each batch of a rollout has its own. The changes of a turn become a pass.
import { alg, Graph } from '@dagrejs/graphlib';
import type { Stage } from '../../manifest/types.js';
import { reach } from '../../terraform/graph.js';
import type { Ties } from '../ties.js';
import type { Work } from '../work.js';
import { endsInCheckpoint, hasChecks, hasGates, type Batch } from './batch.js';

export interface Sequence {
  /** The batches of each turn. The last turn is that of `rest`, and has none. */
  turns: Batch[][];
  turnOf: Map<Batch, number>;
  /** The first turn in which a batch's resources may be touched, because every checkpoint before it has been passed. */
  earliest: Map<Batch, number>;
  /** The stages that each stage needs directly. */
  needs: Map<string, readonly string[]>;
  /** The first turn that `--until` leaves out. */
  stopsAt?: number;
}

export const hasDeferred = ({ items }: Pick<Batch, 'items'>): boolean => items.some(({ change }) => !change);

export function sequenceOf(work: Work, batches: Map<Stage, Batch[]>, ties: Ties): Sequence {
  const needs = withImpliedNeeds(work, batches, ties);
  const neededBy = (name: string) => reach([name], (it) => needs.get(it) ?? []);
  const wanted = work.until === undefined ? undefined : neededBy(work.until);
  const own = (stage: Stage) => batches.get(stage) ?? [];
  const standsAlone = (stage: Stage) => stage.rollout !== undefined || own(stage).some(hasGates);
  // What can run at once goes first, then what waits at a gate, then what is deferred.
  const rankOf = (stage: Stage) =>
    (wanted?.has(stage.name) === false ? 3 : 0) +
    (own(stage).some(hasDeferred) ? 2 : Number(standsAlone(stage)));
  const ranks = new Map(
    work.manifest.stages.map((stage) => [stage, batches.has(stage) ? rankOf(stage) : -1]),
  );

  const turns: Batch[][] = [];
  const done = new Set<string>();
  let stopsAt: number | undefined;
  for (let open = work.manifest.stages; open.length > 0; open = open.filter(({ name }) => !done.has(name))) {
    const ready = open.filter(({ name }) => needs.get(name)?.every((it) => done.has(it)));
    const first = ready.reduce((a, b) => ((ranks.get(b) ?? 0) < (ranks.get(a) ?? 0) ? b : a));
    const isAlike = (it: Stage) =>
      ranks.get(it) === ranks.get(first) && !standsAlone(it) && it.parallelism === first.parallelism;
    const together = standsAlone(first) ? [first] : ready.filter(isAlike);
    for (const { name } of together) done.add(name);
    if (!batches.has(first)) continue;
    if (wanted?.has(first.name) === false) stopsAt ??= turns.length;
    turns.push(...(first.rollout ? own(first).map((batch) => [batch]) : [together.flatMap(own)]));
  }
  if (wanted) stopsAt ??= turns.length;
  const turnOf = new Map(turns.flatMap((some, turn) => some.map((batch) => [batch, turn] as const)));
  const sequence = { turns: [...turns, []], turnOf, needs, stopsAt };
  return { ...sequence, earliest: earliestTurns(work, batches, sequence) };
}

/** The same batches in a single turn, for a plan that has to be applied in one pass. */
export function inOneTurn({ turns, needs }: Sequence): Sequence {
  const first = new Map(turns.flat().map((batch) => [batch, 0]));
  return { turns: [turns.flat()], turnOf: first, earliest: first, needs };
}

function earliestTurns(
  { manifest }: Work,
  batches: Map<Stage, Batch[]>,
  { turnOf, needs, stopsAt = Infinity }: Omit<Sequence, 'earliest'>,
): Map<Batch, number> {
  const graph = new Graph();
  for (const [name, others] of needs) {
    graph.setNode(name);
    for (const other of others) graph.setEdge(other, name);
  }
  const stages = new Map(manifest.stages.map((stage) => [stage.name, stage]));
  const earliest = new Map<Batch, number>();
  const forDependents = new Map<string, number>();
  for (const name of alg.topsort(graph)) {
    let turn = Math.max(0, ...(needs.get(name) ?? []).map((it) => forDependents.get(it) ?? 0));
    const stage = stages.get(name);
    for (const batch of (stage && batches.get(stage)) ?? []) {
      const own = turnOf.get(batch) ?? 0;
      if (hasGates(batch)) turn = own;
      earliest.set(batch, own >= stopsAt ? Math.max(turn, stopsAt) : turn);
      if (endsInCheckpoint(batch)) turn = own + 1;
    }
    forDependents.set(name, turn);
  }
  return earliest;
}

/**
 * If a stage uses a resource of another, it needs that stage even where the manifest does not say so. Otherwise that
 * resource would have to be applied ahead of its own stage's gate.
 */
function withImpliedNeeds({ manifest }: Work, batches: Map<Stage, Batch[]>, ties: Ties) {
  const needs = new Map<string, readonly string[]>(manifest.stages.map((it) => [it.name, it.needs]));
  const isChain = manifest.stages.every(
    (stage, i) => i === 0 || stage.needs.includes(manifest.stages[i - 1]?.name ?? ''),
  );
  const neededBy = (name: string) => reach([name], (it) => needs.get(it) ?? []);
  const pauses = (stage: Stage) => hasChecks(stage) || (batches.get(stage) ?? []).some(hasDeferred);
  for (const [stage, own] of isChain ? [] : batches) {
    const walk = ties.walk('earlier', (kind) => kind === 'reference');
    const used = own.flatMap(({ items }) => items.flatMap(walk));
    const needed = neededBy(stage.name);
    for (const other of new Set(used.flatMap(({ earlier }) => earlier.owner ?? []))) {
      const canShare = !pauses(stage) && !pauses(other) && stage.parallelism === other.parallelism;
      if (canShare || needed.has(other.name) || neededBy(other.name).has(stage.name)) continue;
      needs.set(stage.name, [...(needs.get(stage.name) ?? []), other.name]);
    }
  }
  return needs;
}
