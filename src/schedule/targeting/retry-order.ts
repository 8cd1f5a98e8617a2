// A failed apply can leave state in a shape from which Terraform no longer finds the order of the approved plan.
import { reach } from '../../terraform/graph.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { blockOf, edgesOf, groupBy, type Work } from '../work.js';

export const TURNS = ['early-delete', 'retry', 'late-delete', 'new'] as const;

/** Parts the changes into the passes that put that order back. */
export function byTurn(changes: Change[], work: Work): Map<(typeof TURNS)[number], Change[]> {
  const [early, late] = [new Set(earlyDeletes(changes, work)), new Set(lateDeletes(changes, work))];
  return groupBy(changes, (change) => {
    if (early.has(change)) return 'early-delete';
    if (late.has(change)) return 'late-delete';
    return work.retrying.has(change.address.text) ? 'retry' : 'new';
  });
}

/**
 * The deletes that must end before a retry is planned. While a removed instance has only a deposed object left, a
 * reference such as `azurerm_public_ip.this[*].id` sees it as unknown, and Terraform fails on its own plan.
 */
function earlyDeletes(changes: Change[], work: Work): Change[] {
  const { retrying, graph, stateGraph } = work;
  const removed = changes.filter(
    ({ address, after, deposed }) => retrying.has(address.text) && after == null && deposed.length > 0,
  );
  if (removed.length === 0) return [];
  const [busy, written] = [
    work.changes.map(blockOf),
    work.changes.filter((it) => it.after != null).map(blockOf),
  ];
  // Its pass must pull in no other change, and Terraform must have had nothing to do before it.
  const tied = new Set([...graph.below(busy), ...stateGraph.above(busy), ...stateGraph.below(written)]);
  const referenced = graph.above(written);
  return removed.filter((it) => referenced.has(blockOf(it)) && !tied.has(blockOf(it)));
}

/**
 * The deletes that must wait for a retry. An update that fails, or a create that deposes the old object, writes the
 * configuration's dependencies to state. Terraform then no longer knows what the old object still uses.
 */
function lateDeletes(changes: Change[], work: Work): Change[] {
  const { retrying, failedUpdates, graph, stateGraph } = work;
  const stillOld = changes.filter(
    ({ address: { text }, createFirst, deposed }) =>
      retrying.has(text) && (failedUpdates.has(text) || createFirst || deposed.length > 0),
  );
  if (stillOld.length === 0) return [];
  const [inUse, referenced] = [stateGraph.above(stillOld.map(blockOf)), graph.above(changes.map(blockOf))];
  // Terraform deletes a deposed object only after what it used has been created or updated.
  const written = changes.filter(({ action }) => action === 'create' || action === 'update').map(blockOf);
  const [used, stillUses] = [stateGraph.below(written), graph.below(written)];
  const mustWait = (it: Change) =>
    inUse.has(blockOf(it)) || (it.action === 'no-op' && used.has(blockOf(it)) && !stillUses.has(blockOf(it)));
  const canWait = (it: Change) => {
    const isReferenced = referenced.has(blockOf(it));
    // A reference sees a removed instance as unknown, not as gone, while its deposed object is not targeted.
    if (it.action === 'delete') return it.deposed.length === 0 || !isReferenced;
    // A replacement cannot wait if another change needs its new object.
    return it.action === 'no-op' || (it.createFirst && !isReferenced);
  };
  const destructive = groupBy(changes.filter(destroys), (it) => mustWait(it) && canWait(it));
  // Nor can what has to go before a delete that does not wait.
  const children = edgesOf(work, 'children');
  const goesFirst = reach((destructive.get(false) ?? []).map(blockOf).flatMap(children), children);
  return (destructive.get(true) ?? []).filter((it) => !goesFirst.has(blockOf(it)));
}
