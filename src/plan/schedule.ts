// From a full plan and a manifest to the list of passes. The passes are cut once, before the approval.
import { groupBy } from '../collections.js';
import type { Stage } from '../manifest/types.js';
import { blockOf } from '../terraform/address.js';
import { hasChecks, hasGates, hasWork, type Batch, type Begun } from './cut/batch.js';
import { batchesOf } from './cut/batches.js';
import { earlyRest } from './cut/early-rest.js';
import { refusalOf, whyOutside } from './cut/explain.js';
import { Placement } from './cut/place.js';
import { inOneTurn, sequenceOf, type Sequence } from './cut/sequence.js';
import { Keys } from './keys/keys.js';
import { keptByRecording } from './moves.js';
import { Refusal } from './refusal.js';
import { softPhases } from './soft-order.js';
import { Ties, type Tie } from './ties.js';
import { DESTROY, itemsOf, REST, smallest, type Item, type Work } from './work.js';

export interface Placed extends Item {
  /** The stage that it is reported under. */
  stage: string;
  /** Its stage's batch. For an item in no stage, the batch that needs it. */
  batch?: Batch;
  /** It is a delete that waits for a later stage, so its own stage's `verify` and `after` do not wait for it. */
  waits?: boolean;
  /** A sentence on why it is not in the pass of its stage. */
  outside?: string;
}

/** One targeted plan and apply, with the checks and hooks around it. Without items, only those run. */
export interface Pass {
  /** Counted from 1, among the passes that the plan view lists. */
  number: number;
  items: Placed[];
  /** The batches whose `before` and gates come first. */
  opens: Batch[];
  /** The batches whose `verify`, bake and `after` follow. */
  closes: Batch[];
  /** The batches whose `finally` follows. */
  leaves: Batch[];
  /** The stages' and the user's limit. Lanes are judged on the pass's actual plan. */
  parallelism?: number;
  /** Why it is not part of the pass before, where its stages do not explain that. */
  reasons: string[];
  /** `--until` stops before it. */
  leftOut?: boolean;
}

export interface Schedule {
  passes: Pass[];
  /** By address. A replacement whose old object is deleted later is here with its new object. */
  placed: ReadonlyMap<string, Placed>;
  /** The stages that each stage needs directly. */
  needs: Sequence['needs'];
  ties: Pick<Ties, 'twinOf' | 'walk' | 'waitingFor'>;
  isFirm: (tie: Tie) => boolean;
  /** Unless this is empty, the passes only show where the manifest puts each change, and none may be applied. */
  refusals: Refusal[];
}

export const NO_SCHEDULE: Schedule = {
  passes: [],
  placed: new Map(),
  needs: new Map(),
  ties: { twinOf: () => undefined, walk: () => () => [], waitingFor: (seeds) => new Set(seeds) },
  isFirm: () => true,
  refusals: [],
};

/** `begun` and `passesBefore` are for cutting the rest again in the middle of a run, once deferred blocks are planned. */
export function schedule(work: Work, begun: Begun[] = [], passesBefore = 0): Schedule {
  const items = itemsOf(work);
  const keys = new Keys(work.destroy ? { ...work, changes: [], unchanged: [] } : work);
  const ties = new Ties(work, items, keys);
  const staged = work.destroy ? asDestroy(work, items) : work;
  const inStages = sequenceOf(staged, batchesOf(staged, items, keys, begun), ties);
  const needsOnePass = cannotRecordMoves(work);
  const sequence = needsOnePass ? inOneTurn(inStages) : inStages;
  // An old object waits wherever it can, also under `ignore_delete_order`.
  const waiting = new Placement(work, items, ties, sequence);
  const placement = waiting.conflicts.length > 0 ? new Placement(work, items, ties, sequence, true) : waiting;
  const refusals = [
    ...ambiguousRollouts(keys),
    ...placement.conflicts.map((it) => refusalOf(it, work, placement, sequence)),
  ];
  const splits = !work.asItIs && !needsOnePass && !work.destroy && refusals.length === 0;
  const early = splits ? earlyRest(placement, sequence, ties) : new Map<number, Item[]>();

  const isEarly = new Set([...early.values()].flat());
  // `Ties` uses these very objects as keys, so they are added to and not copied.
  const placed = items.map((item): Placed => {
    const place = placement.places.get(item) ?? { turn: 0 };
    const host = isEarly.has(item) ? undefined : place.pulled?.origin;
    const batch = placement.batchOf.get(item) ?? (host && placement.batchOf.get(host));
    const stage = batch?.stage.name ?? work.inferred.get(blockOf(item))?.name ?? REST;
    const outside = batch && whyOutside(item, place);
    return Object.assign(item, { stage, batch, outside, waits: place.waitsFor !== undefined });
  });
  const byTurn = groupBy(placed, (it) => (isEarly.has(it) ? -1 : placement.places.get(it)?.turn));
  const passes = sequence.turns.flatMap((batches, turn) => {
    const first = new Set(early.get(turn));
    const split = (some: Placed[]) =>
      splits && some.length > 0 ? softPhases(some, ties) : [{ items: some, reasons: [] }];
    const ahead = first.size > 0 ? split(placed.filter((it) => first.has(it))) : [];
    ahead[0]?.reasons.push(`these are in no stage, and stage ${batches[0]?.stage.name} may need them`);
    const own = groupBy(byTurn.get(turn) ?? [], ({ change }) => (change ? 'changes' : 'deferred'));
    const [changes = [], deferred = []] = [own.get('changes'), own.get('deferred')];
    const last = deferred.length > 0 ? [{ items: deferred, reasons: [] }] : [];
    const parts = [...ahead, ...(changes.length > 0 || last.length === 0 ? split(changes) : []), ...last];
    return parts.map(({ items: some, reasons }, i): Pass => {
      const limits = some.flatMap(({ batch }) => batch?.stage.parallelism);
      return {
        number: 0,
        items: some,
        opens: [],
        closes: i === parts.length - 1 ? batches : [],
        leaves: [],
        parallelism: smallest([work.parallelism, ...new Set(limits)]),
        reasons,
        leftOut: turn >= (sequence.stopsAt ?? Infinity),
      };
    });
  });
  if (needsOnePass) passes[0]?.reasons.push('a module moves while a resource in it gains or loses count');
  addOpenings(passes);
  let number = passesBefore;
  for (const pass of passes) pass.number = isShown(pass) ? ++number : number + 1;
  return {
    passes,
    placed: new Map(placed.filter((it) => !it.old || !ties.twinOf(it)).map((it) => [it.address.text, it])),
    needs: sequence.needs,
    ties,
    isFirm: placement.isFirm,
    refusals,
  };
}

/**
 * Before any targeted plan, `moved` blocks must be recorded in state. If that would change this plan's result (see
 * moves.ts), it is applied in one pass. A run with a checkpoint cannot do that, and stops instead.
 */
function cannotRecordMoves({ changes, deferred, until, manifest }: Work): boolean {
  const mayShare = deferred.size === 0 && until === undefined && !manifest.stages.some(hasChecks);
  return mayShare && keptByRecording(changes).length > 0;
}

/**
 * `-destroy -target` destroys every dependent too, so a destroy is always one pass. It is treated as a single stage,
 * which has the hooks under `destroy` in the manifest.
 */
function asDestroy(work: Work, items: Item[]): Work {
  const at = { file: '', line: 0, column: 0 };
  const empty = { needs: [], targets: [], providers: [], exclude: [], gates: [], retry: {} };
  const stage: Stage = { name: DESTROY, at, ...empty, ...work.manifest.destroy };
  for (const item of items) item.owner = stage;
  return { ...work, until: undefined, manifest: { ...work.manifest, stages: [stage] } };
}

/**
 * A batch's `before` runs at the first pass that has one of its changes, and its `finally` at the last, even if that is
 * the pass of another stage.
 */
function addOpenings(passes: Pass[]): void {
  const [first, last] = [new Map<Batch, Pass>(), new Map<Batch, Pass>()];
  for (const pass of passes) {
    // A rollout's `finally` does not wait for a delete: it may be what puts a drained key back into service.
    const items = pass.items.filter(({ waits, batch }) => !(waits && batch?.count));
    for (const batch of new Set([...items.flatMap((it) => it.batch ?? []), ...pass.closes])) {
      if (!first.has(batch)) first.set(batch, pass);
      // A run that stops at `--until` leaves its batches then, and the next run opens them again.
      if (!pass.leftOut || !last.has(batch) || last.get(batch)?.leftOut) last.set(batch, pass);
    }
  }
  const turnOf = new Map(passes.flatMap(({ closes }) => closes).map((batch, i) => [batch, i]));
  const inOrder = [...first.keys()].sort((a, b) => (turnOf.get(a) ?? 0) - (turnOf.get(b) ?? 0));
  for (const batch of inOrder) {
    first.get(batch)?.opens.push(batch);
    last.get(batch)?.leaves.push(batch);
  }
}

/** Whether the plan view lists it. A pass whose changes all went to another may have nothing left to run. */
export function isShown({ items, opens, closes, leaves }: Pass): boolean {
  return (
    items.length > 0 ||
    opens.some((it) => hasGates(it) || (hasWork(it) && it.stage.before)) ||
    closes.some((it) => it.verifies || it.runsAfter) ||
    leaves.some((it) => hasWork(it) && it.stage.finally)
  );
}

function ambiguousRollouts({ rollouts }: Keys): Refusal[] {
  return [...rollouts].flatMap(([{ name }, { ambiguous }]) => {
    if (!ambiguous) return [];
    const cause = `${ambiguous.join(' and ')} in stage ${name} have different keys, and one depends on the other`;
    const advice = 'Name a key in the "order" of the rollout, to say whose keys the batches are made of.';
    return new Refusal('ties-batches', ambiguous, cause, advice);
  });
}
