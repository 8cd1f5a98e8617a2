import { reach } from '../../terraform/graph.js';
import type { Change } from '../../terraform/plan.js';
import type { Phase } from '../stages/soft-order.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import type { Work } from '../work.js';

const REASON = 'create_before_destroy may come from a deferred block, so what that waits for goes first';

/**
 * A replacement inherits `create_before_destroy` only from the dependents in its plan. So if those are deferred, the
 * changes that may make them plannable get a pass before it.
 */
export function replacementsLast(
  phase: Phase,
  { graph, deferred }: Work,
  destroyGroups: DestroyGroups,
): Phase[] {
  const above = graph.above(deferred.keys());
  const isAbove = (change: Change) => above.has(blockOf(change));
  const replaced = phase.changes.filter((it) => it.createFirst && isAbove(it)).map(blockOf);
  const tied = reach(replaced, (node) => [...graph.children(node), ...destroyGroups.withinGroup(node)]);
  const parts = groupBy(phase.changes, (it) => tied.has(blockOf(it)));
  const [first = [], last = []] = [parts.get(false), parts.get(true)];
  if (last.length === 0 || !first.some(isAbove)) return [phase];
  return [
    { ...phase, changes: first },
    { changes: last, reasons: [REASON] },
  ];
}
