// Changes in no stage normally go last. But a gate or a deferred block may need one without referring to it, as a gate
// on a private endpoint needs the DNS link. This finds the changes that go just before such a stage.
import type { Ties } from '../ties.js';
import type { Item } from '../work.js';
import { hasGates } from './batch.js';
import type { Placement } from './place.js';
import { hasDeferred, type Sequence } from './sequence.js';

/** For each turn (see sequence.ts), the changes in no stage that get a pass just before it. */
export function earlyRest(
  { places, earliestRest }: Placement,
  { turns }: Sequence,
  ties: Ties,
): Map<number, Item[]> {
  const early = new Map<number, Item[]>();
  const left = new Map(places);
  const firstPause = turns.findIndex(
    (batches, turn) => turn >= earliestRest && batches.some((it) => hasGates(it) || hasDeferred(it)),
  );
  turns.forEach((batches, turn) => {
    const isFirstOfRollout = batches.some(({ count }) => count?.number === 1);
    if (turn !== firstPause && !isFirstOfRollout && !batches.some(hasGates)) return;
    const mayGo = (item: Item) => {
      const { turn: own, pulled, waitsFor } = left.get(item) ?? {};
      if (item.owner || !item.change || waitsFor) return false;
      // `extension["east"]` stays in the batch of `vm["east"]`. A delete that was moved here to keep Terraform's order
      // of deletes stays here too.
      if (pulled && (ties.hasKey(item) || pulled.tie.kind !== 'reference')) return false;
      return own === turn || turn === firstPause;
    };
    const ahead = new Set([...left].filter(([, place]) => place.turn >= turn).map(([item]) => item));
    if (![...ahead].some(mayGo)) return;
    const staying = ties.waitingFor(
      [...ahead].filter((it) => !mayGo(it)),
      (it) => ahead.has(it),
    );
    const going = [...ahead].filter((it) => !staying.has(it));
    for (const item of going) left.delete(item);
    if (going.length > 0) early.set(turn, going);
  });
  return early;
}
