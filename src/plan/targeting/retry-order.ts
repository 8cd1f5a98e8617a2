// A failed apply can leave state in a shape from which Terraform no longer finds the order of the approved plan.
import { reach } from '../../terraform/graph.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { edgesOf, type Work } from '../work.js';

export const TURNS = ['retry', 'late', 'new'] as const;

/** Parts the changes into the passes that put that order back. */
export function byTurn(changes: Change[], work: Work): Map<(typeof TURNS)[number], Change[]> {
  const late = new Set(withReferrers(lateDeletes(changes, work), changes, work));
  return groupBy(changes, (change) => {
    if (late.has(change)) return 'late';
    return work.retrying.has(change.address.text) ? 'retry' : 'new';
  });
}

/**
 * The deletes that must wait for a retry. An update that fails, or a create that deposes the old object, writes the
 * configuration's dependencies to state. Terraform then no longer knows what else the old object uses.
 */
function lateDeletes(changes: Change[], work: Work): Change[] {
  const { retrying, failedUpdates, graph, stateGraph } = work;
  const stillOld = changes.filter(
    ({ address: { text }, createFirst, deposed }) =>
      retrying.has(text) && (failedUpdates.has(text) || createFirst || deposed.length > 0),
  );
  if (stillOld.length === 0) return [];
  // An update does not wait with its deposed object, since other deletes may be ordered after it.
  const deletes = changes.filter(
    (it) => destroys(it) && (['delete', 'no-op'].includes(it.action) || it.createFirst),
  );
  const forgotten = new Set<string>();
  for (const block of new Set(deletes.length > 0 ? stillOld.map(blockOf) : [])) {
    const known = graph.above([block]);
    for (const used of stateGraph.above([block])) if (!known.has(used)) forgotten.add(used);
  }
  // Terraform deletes a deposed object only after what it used has been created or updated. It takes that order
  // from the current object, so it has none for a removed instance.
  const written = changes.filter(({ action }) => action === 'create' || action === 'update').map(blockOf);
  const [used, stillUses] = [stateGraph.below(written), graph.below(written)];
  const losesOrder = ({ after, address: { block } }: Change) =>
    used.has(block) && (after == null || !stillUses.has(block));
  const mustWait = (it: Change) => forgotten.has(blockOf(it)) || (it.action !== 'delete' && losesOrder(it));
  // A deposed object that goes after one of those can wait with it, since no other target pulls it in.
  const goesAfter = reach(deletes.filter(mustWait).map(blockOf), edgesOf(work, 'parents'));
  return deletes.filter((it) => mustWait(it) || (it.action === 'no-op' && goesAfter.has(blockOf(it))));
}

/**
 * Those of the deletes that can be put off, with the changes that refer to their blocks. A pass that had such a
 * change without the delete would give it the id of an instance that is about to go.
 */
function withReferrers(deletes: Change[], changes: Change[], work: Work): Change[] {
  if (deletes.length === 0) return [];
  const { graph } = work;
  const showsInReference = (it: Change) => it.action !== 'no-op' || it.after == null;
  const [own, referring] = [new Set(deletes), graph.below(deletes.filter(showsInReference).map(blockOf))];
  const parts = groupBy(changes, (it) => own.has(it) || referring.has(blockOf(it)));
  const [late = [], now = []] = [parts.get(true), parts.get(false)];

  // Nothing can wait that has to go before a delete which does not. A referrer's own delete may have to.
  const children = edgesOf(work, 'children');
  const goesFirst = reach(now.filter(destroys).map(blockOf).flatMap(children), children);
  const deletesFirst = ({ action, createFirst }: Change) =>
    action === 'delete' || (action === 'replace' && !createFirst);
  const stuck = new Set(
    late.filter((it) => goesFirst.has(blockOf(it)) || (!own.has(it) && deletesFirst(it))),
  );
  if (stuck.size === 0) return late;
  const needed = graph.above([...stuck].map(blockOf));
  const fewer = deletes.filter((it) => !stuck.has(it) && !(showsInReference(it) && needed.has(blockOf(it))));
  return withReferrers(fewer, changes, work);
}
