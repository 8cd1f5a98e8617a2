// An update that fails, or a create that deposes the old object, still writes the configuration's dependencies to
// state. If a reference was dropped, Terraform then no longer knows what the old object uses, and may delete that first.
import type { Placed } from '../../plan/schedule.js';
import { isRemoval } from '../../plan/ties.js';
import type { Item } from '../../plan/work.js';
import { blockOf } from '../../terraform/address.js';
import { at, type RunState } from '../state/run-state.js';

/** The items of a retry, without the deletes that have to wait until it has succeeded. */
export function withoutUnorderedDeletes(state: RunState, items: Placed[]): Placed[] {
  const { ties, isFirm } = state.schedule;
  const stillOld = items.filter(({ address, old }) => {
    const { attempts, written } = at(state, address.text);
    return old ? written : attempts.some(({ step }) => step === 'update');
  });
  const among = new Set<Item>(items);
  const forgotten = stillOld.flatMap((item) => {
    const known = state.layout.graph.above([blockOf(item)]);
    const users = ties.walk('later', (kind) => kind === 'create-before-destroy' || kind === 'delete-order');
    return users(item)
      .map(({ later }) => later)
      .filter((it) => among.has(it) && isRemoval(it) && !known.has(blockOf(it)));
  });
  if (forgotten.length === 0) return items;
  const waiting = ties.waitingFor(forgotten, (it) => among.has(it), isFirm);
  // `-target` cannot select just the create or just the delete of a replacement. If one of them would have to wait,
  // nothing is held back.
  const isStuck = (it: Item) =>
    waiting.has(it) &&
    (stillOld.some((old) => old === it) || items.some((other) => other === ties.twinOf(it)));
  return !items.some(isStuck) ? items.filter((it) => !waiting.has(it)) : items;
}
