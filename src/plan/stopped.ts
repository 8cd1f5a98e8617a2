// What cannot go on after a failure, or while a change waits for its retry.
import { blockOf, withoutKeys } from '../terraform/address.js';
import { reach } from '../terraform/graph.js';
import type { Pass, Placed, Schedule } from './schedule.js';
import { deleteOrder } from './stages/reverse.js';
import type { Item, Work } from './work.js';

export interface Standing {
  /** The items that are still to be applied. */
  left: ReadonlySet<Item>;
  /**
   * The items that an apply has already started on. They may be half done, so they are retried even if their stage has
   * failed, unless they depend on what failed.
   */
  begun: ReadonlySet<Item>;
}

/** The items at these addresses, and those that Terraform would not apply without them. */
export function waitingOn(
  addresses: string[],
  schedule: Schedule,
  work: Work,
  { left }: Standing,
): Set<Item> {
  if (addresses.length === 0) return new Set();
  const own = new Set(addresses);
  // A data source, or an error that names a block and none of its instances.
  const others = addresses.filter((it) => !schedule.placed.has(it)).map(withoutKeys);
  const below = reach(others, work.graph.children);
  const items = schedule.passes.flatMap((pass) => pass.items);
  const isAt = (it: Placed) => own.has(it.address.text) && (left.has(it) || !isHalfDone(it, schedule, left));
  const seeds = items.filter((it) => isAt(it) || (left.has(it) && below.has(blockOf(it))));
  const orders = deleteOrder(work, work.changes);
  for (let stuck = spread(seeds, schedule, left); ;) {
    // In a destroy, an earlier stage is kept while a later one has objects left. Without its network, for example, they
    // could not be reached any more.
    const addressesStuck = new Set([...stuck].map(({ address }) => address.text));
    const after = new Set(
      orders.flatMap(({ first, then }) => (first.some((it) => addressesStuck.has(it)) ? then : [])),
    );
    const more = items.filter((it) => after.has(it.address.text) && !stuck.has(it));
    if (more.length === 0) return stuck;
    stuck = spread([...stuck, ...more], schedule, left);
  }
}

/** Its new object is made, and only the delete of its old one has failed. */
function isHalfDone(item: Item, { ties }: Schedule, left: Standing['left']): boolean {
  const twin = ties.twinOf(item);
  return twin !== undefined && left.has(twin);
}

function spread(seeds: Item[], { ties, isFirm, passes }: Schedule, left: Standing['left']): Set<Item> {
  const passOf = new Map<Item, Pass>(passes.flatMap((pass) => pass.items.map((it) => [it, pass] as const)));
  return ties.waitingFor(
    seeds,
    (it) => left.has(it),
    (tie) => isFirm(tie) || passOf.get(tie.earlier) === passOf.get(tie.later),
  );
}

export interface Stopped {
  items: Set<Item>;
  /** The stages that cannot finish. Their `verify` and `after` do not run. */
  stages: Set<string>;
}

/** After a failure, the stages that do not need what failed go on. `rest` needs them all. */
export function stoppedBy(
  failed: { addresses: string[]; stages: string[] },
  schedule: Schedule,
  work: Work,
  standing: Standing,
): Stopped {
  const { left, begun } = standing;
  const stages = new Set(failed.stages);
  let items = waitingOn(failed.addresses, schedule, work, standing);
  for (let size = 0; size < items.size + stages.size; items = spread([...items], schedule, left)) {
    size = items.size + stages.size;
    for (const name of needing(stages, schedule)) stages.add(name);
    let [anyStopped, restStopped] = [false, false];
    for (const pass of schedule.passes) {
      const isStopped = ({ batch }: Placed) =>
        (batch ? stages.has(batch.stage.name) : anyStopped) || restStopped;
      const own = pass.items.filter((it) => left.has(it) || items.has(it));
      for (const item of own) if (!begun.has(item) && isStopped(item)) items.add(item);
      for (const { batch, waits } of own.filter((it) => items.has(it))) {
        if (!batch) restStopped = true;
        else if (!waits) stages.add(batch.stage.name);
      }
      anyStopped ||= pass.closes.some(({ stage }) => stages.has(stage.name));
    }
  }
  return { items, stages };
}

function needing(stages: ReadonlySet<string>, { needs }: Schedule): Set<string> {
  return reach(stages, (name) => [...needs].filter(([, others]) => others.includes(name)).map(([it]) => it));
}
