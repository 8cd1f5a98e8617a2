// Decides which stages take part in a run, and cuts each into its batches.
import { groupBy } from '../../collections.js';
import type { Stage } from '../../manifest/types.js';
import { contains, type Address } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import type { Keys } from '../keys/keys.js';
import type { Item, Work } from '../work.js';
import { hasWork, type Batch, type Begun } from './batch.js';
import { cutRollout } from './rollout.js';

/** A stage that has nothing to apply and nothing to run is left out. */
export function batchesOf(work: Work, items: Item[], keys: Keys, begun: Begun[]): Map<Stage, Batch[]> {
  const { stages } = work.manifest;
  const byOwner = groupBy(items, ({ owner }) => owner);
  const needsOf = new Map(stages.map(({ name, needs }) => [name, needs]));
  // These stages are needed by one that has work. A change in no stage counts as needing every stage.
  const awaited = reach(
    [...byOwner.keys()].flatMap((stage) => stage?.needs ?? [...needsOf.keys()]),
    (name) => needsOf.get(name) ?? [],
  );
  const earlier = groupBy(begun, ({ batch }) => batch.stage.name);
  const entries = stages.map((stage): [Stage, Batch[]] => {
    const past = earlier.get(stage.name) ?? [];
    const waiting = past.flatMap((it) => withWaitingDeletes(it, byOwner.get(stage) ?? []));
    const taken = new Set(waiting.flatMap((batch) => batch.items));
    const own = (byOwner.get(stage) ?? []).filter((item) => !taken.has(item));
    const open = past.find(({ passed }) => !passed)?.batch;
    if (own.length === 0 && !open && (past.some(isOnlyBatch) || isLeftOut(work, stage, keys)))
      return [stage, waiting];
    const cut = cutStage(work, stage, own, keys, past, awaited.has(stage.name)).map((batch, i): Batch => {
      const goesOn = i === 0 && open?.keys.length === 0 && batch.keys.length === 0;
      return goesOn ? continuing(open, batch) : { ...batch, id: `${stage.name} ${past.length + i}` };
    });
    return [
      stage,
      [...waiting, ...cut.filter((it) => hasWork(it) || it.verifies || it.runsAfter || it.id === open?.id)],
    ];
  });
  return new Map(entries.filter(([, batches]) => batches.length > 0));
}

/**
 * A batch whose checks have passed may still have deletes that wait for a later stage. They stay in that batch, so that
 * its checks do not run again.
 */
function withWaitingDeletes({ batch, passed }: Begun, items: Item[]): Batch[] {
  const own = new Set(passed ? batch.items.map(({ address }) => address.text) : []);
  const waiting = items.filter(({ address, change }) => {
    return own.has(address.text) && (change?.action === 'delete' || change?.action === 'no-op');
  });
  return waiting.length > 0
    ? [{ ...batch, items: waiting, verifies: false, runsAfter: false, bakeMs: 0 }]
    : [];
}

const isOnlyBatch = ({ batch, passed }: Begun) => passed && !batch.stage.rollout;

/** A batch whose deferred blocks have just been planned keeps the gates that it has passed, and its `after`. */
function continuing(open: Batch, batch: Omit<Batch, 'id'>): Batch {
  return { ...batch, id: open.id, runsAfter: batch.runsAfter || open.runsAfter };
}

const isTargeted = ({ targets }: Work, address: Address) =>
  targets.length === 0 || targets.some((target) => contains(target, address));

/**
 * Whether a stage's checks are skipped: the user's `-target` leaves the stage out, or it has `optional_keys` and this
 * environment has none of its instances.
 */
function isLeftOut(work: Work, stage: Stage, keys: Keys): boolean {
  const instances = keys.instances.get(stage) ?? [];
  return (
    (work.targets.length > 0 || stage.optionalKeys === true) && !instances.some((it) => isTargeted(work, it))
  );
}

function cutStage(
  work: Work,
  stage: Stage,
  items: Item[],
  keys: Keys,
  begun: Begun[],
  isAwaited: boolean,
): Omit<Batch, 'id'>[] {
  const { rollout } = stage;
  if (!rollout) {
    const runsAfter = stage.after !== undefined && (items.length > 0 || isAwaited);
    return [{ stage, items, keys: [], verifies: stage.verify !== undefined, runsAfter, bakeMs: 0 }];
  }
  const changed = new Set(items.map(({ address }) => address.text));
  const all = keys.rollouts.get(stage)?.levels;
  const levels = (keys.instances.get(stage) ?? []).flatMap((address) => {
    const level = all?.get(address.text);
    return level && (changed.has(address.text) || isTargeted(work, address))
      ? [[address.text, level] as const]
      : [];
  });
  return cutRollout({ stage, rollout, items, levels: new Map(levels), graph: work.graph, begun, isAwaited });
}
