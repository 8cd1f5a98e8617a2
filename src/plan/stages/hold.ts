import { blockOf, withoutKeys } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import type { Placed } from './place.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { groupBy } from '../../collections.js';
import { edgesOf, type Work } from '../work.js';

/** What cannot run while `work.held` cannot: its dependents, its destroy group, and the stages that need its stage. */
export function heldBack(placed: Placed[], work: Work, destroyGroups: DestroyGroups): Set<Placed> {
  const { held, failedStages, graph, destroy } = work;
  if (held.size + failedStages.size === 0) return new Set();
  const byBlock = groupBy(placed, blockOf);
  const byGroup = groupBy(placed, ({ group }) => group);
  const notJustDeletes = placed.filter(({ change }) => change && change.action !== 'delete');
  const mixed = new Set(notJustDeletes.map((item) => destroyGroups.of(blockOf(item))));

  const parents = edgesOf(work, 'parents');
  const spread = (node: string): string[] => {
    const destroyGroup = destroyGroups.of(node);
    // Among deletes alone the order is plain, children first, so siblings need not wait for each other.
    const inGroup = mixed.has(destroyGroup)
      ? destroyGroups.withinGroup(node)
      : parents(node).filter((it) => destroyGroup && destroyGroups.of(it) === destroyGroup);
    return destroy ? inGroup : [...graph.children(node), ...inGroup];
  };
  const seen = new Set<string>();
  const behind = (block: string) =>
    [...reach(spread(block), spread, seen)].flatMap((it) => byBlock.get(it) ?? []);
  const stalled = new Set<Placed['group']>();
  const following = ({ group }: Placed) => {
    if (stalled.has(group)) return [];
    stalled.add(group);
    return [...byGroup].flatMap(([other, items]) => (other.needs.has(group) ? items : []));
  };

  const hasFailedWhenDone = [...failedStages].some(
    (name) => !placed.some(({ owner }) => owner?.name === name),
  );
  const stuck = placed.filter(
    ({ address, stage, group, owner }) =>
      held.has(address.text) ||
      held.has(address.block) ||
      failedStages.has(owner?.name ?? stage) ||
      // `rest` needs every stage, also one whose changes are done and whose `after` hook then failed.
      (group.stages.length === 0 && hasFailedWhenDone) ||
      group.stages.some(({ name }) => failedStages.has(name)),
  );
  return reach([...stuck, ...[...held].map(withoutKeys).flatMap(behind)], (item) => [
    ...behind(blockOf(item)),
    ...following(item),
  ]);
}
