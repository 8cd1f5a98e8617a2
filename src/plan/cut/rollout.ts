// Cuts the work of a stage with a `rollout` into batches.
import { groupBy } from '../../collections.js';
import type { Rollout, Stage } from '../../manifest/types.js';
import { blockOf } from '../../terraform/address.js';
import type { Dependencies } from '../../terraform/graph.js';
import { keyText, type Level } from '../keys/levels.js';
import type { Item } from '../work.js';
import type { Batch, BatchKey, Begun } from './batch.js';

export interface RolloutWork {
  stage: Stage;
  rollout: Rollout;
  items: Item[];
  /** The key of each of the stage's instances that the run looks at, by address. */
  levels: ReadonlyMap<string, Level>;
  graph: Dependencies;
  begun: Begun[];
  /** Whether a stage that needs this one has work. */
  isAwaited: boolean;
}

type Part = Pick<Batch, 'items' | 'keys'>;

const naturally = new Intl.Collator('en', { numeric: true }).compare;

export function cutRollout(work: RolloutWork): Omit<Batch, 'id'>[] {
  const { stage, rollout, items, levels, begun, isAwaited } = work;
  const byKey = groupBy(items, ({ address }) => levels.get(address.text)?.key);
  const keys = sortedKeys(work, byKey);
  const earlier = begun.filter(({ batch, passed }) => passed && batch.count?.number).length;
  const changed = keys.filter(({ index }) => byKey.has(index));
  const parts = inSizes(changed, rollout, keys.length, earlier).map((some) => ({
    keys: some,
    items: some.flatMap(({ index }) => byKey.get(index) ?? []),
  }));

  // Keys without changes are verified before the next batch starts. Otherwise a rerun would find nothing to do at a
  // sick canary, and go on to production.
  const seen = new Set(begun.flatMap(({ batch }) => batch.keys.map(({ index }) => index)));
  const quiet = (some: BatchKey[]): Part[] => {
    const unchanged = some.filter(({ index }) => !byKey.has(index) && !seen.has(index));
    return unchanged.length > 0 ? [{ keys: unchanged, items: [] }] : [];
  };
  let next = 0;
  const all = withKeyless(parts, byKey.get(undefined) ?? [], work).flatMap((part) => {
    const last = part.keys.at(-1);
    return last ? [...quiet(keys.slice(next, (next = keys.indexOf(last) + 1))), part] : [part];
  });
  all.push(...quiet(keys.slice(next)));
  if (all.length === 0 && !begun.some(({ passed }) => passed)) all.push({ keys: [], items: [] });

  const isNumbered = (part: Part) => part.items.some(({ change }) => change);
  const of = earlier + all.filter(isNumbered).length;
  const lastWork = all.findLastIndex((part) => part.items.length > 0);
  let number = earlier;
  return all.map((part, i) => {
    // Deferred blocks are cut into batches of their own once they are planned, and those are verified.
    const awaitsPlan = part.items.some(({ change }) => !change);
    const isFollowed = i < lastWork || isAwaited;
    const verifies =
      stage.verify !== undefined && !awaitsPlan && !(part.keys[0] && part.keys.every(isRemovedKey));
    const bakes = verifies && isFollowed && (i <= lastWork || of === 0);
    return {
      ...part,
      stage,
      count: { number: isNumbered(part) ? ++number : 0, of },
      verifies,
      runsAfter: stage.after !== undefined && !awaitsPlan && (part.items.length > 0 || isFollowed),
      bakeMs: bakes ? rollout.bakeMs : 0,
    };
  });
}

const isRemovedKey = ({ removed }: BatchKey) => removed;

function sortedKeys({ rollout, levels }: RolloutWork, byKey: Map<string | undefined, Item[]>): BatchKey[] {
  const places = new Map(rollout.order.map(({ text }, i) => [text, i]));
  const place = ({ text }: BatchKey) => places.get(text) ?? places.size;
  const goes = ({ change }: Item) => change?.after == null || change.action === 'forget';
  return [...groupBy(levels.values(), ({ key }) => key)]
    .map(([index, instances]) => {
      const going = new Set((byKey.get(index) ?? []).filter(goes).map(({ address }) => address.text));
      return { index, text: keyText(index), removed: going.size === instances.length };
    })
    .sort((a, b) => place(a) - place(b) || naturally(a.text, b.text));
}

/** A percentage is rounded down, but to no less than one key: `25%` of ten keys is two, and of three keys is one. */
function inSizes(keys: BatchKey[], { batch }: Rollout, total: number, earlier: number): BatchKey[][] {
  const batches: BatchKey[][] = [];
  for (let start = 0; start < keys.length;) {
    const size = batch[Math.min(earlier + batches.length, batch.length - 1)] ?? { count: 1 };
    const count = 'count' in size ? size.count : Math.max(1, Math.floor((total * size.percent) / 100));
    batches.push(keys.slice(start, (start += count)));
  }
  return batches;
}

/** A change without a key goes with the first batch, or with the last if it depends on changes that have one. */
function withKeyless(parts: Part[], keyless: Item[], { graph }: RolloutWork): Part[] {
  const below = graph.below(parts.flatMap(({ items }) => items.map(blockOf)));
  const pick = (isDeferred: boolean, isBelow: boolean) =>
    keyless.filter((it) => !it.change === isDeferred && below.has(blockOf(it)) === isBelow);
  const alone = (items: Item[]): Part[] => (items.length > 0 ? [{ keys: [], items }] : []);
  const changed = parts.map(({ keys, items }, i) => ({
    keys,
    items: [
      ...(i === 0 ? pick(false, false) : []),
      ...items,
      ...(i === parts.length - 1 ? pick(false, true) : []),
    ],
  }));
  if (parts.length === 0) return alone(keyless);
  return [...alone(pick(true, false)), ...changed, ...alone(pick(true, true))];
}
