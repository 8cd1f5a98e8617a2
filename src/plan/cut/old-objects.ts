// Blue and green: under `create_before_destroy`, the old object can outlive the pass that makes the new one.
import type { Item, Work } from '../work.js';

export const NOT_RELAYED =
  'only the relay can postpone a delete, and its provider does not go through the relay';

/** Why the delete of a change's old object cannot be left to a later pass. Undefined if it can. */
export function whyNotPostponed(work: Work, { address, change, owner }: Item): string | undefined {
  const { graph, lifecycles, membership } = work;
  if (!change || !work.relayed(change)) return NOT_RELAYED;
  if (change.action === 'replace' && !change.createFirst)
    return 'it is replaced again while it has a deposed object';
  if (change.action !== 'replace') return undefined;
  if ([...lifecycles.perpetual.values()].some((blocks) => blocks.has(address.block)))
    return 'every plan replaces it, so the plan that deletes the old object would replace the new one';
  if (lifecycles.createFirst.has(address.block)) return undefined;
  const heirs = [...graph.below([address.block])].filter((block) => lifecycles.createFirst.has(block));
  const isOwn = (block: string) => {
    const heir = graph.blocks.get(block);
    return (
      heir && (membership.ofBlock(heir) === owner || membership.ofBlock(heir) === membership.ofBlock(address))
    );
  };
  return heirs.length === 0 || heirs.some(isOwn)
    ? undefined
    : `it only inherits create_before_destroy from ${heirs[0]}`;
}
