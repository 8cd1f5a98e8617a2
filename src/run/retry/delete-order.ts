// Decides whether a delete that Azure refused can go after the updates that let go of its object.
//
// Terraform puts a delete last if state has `create_before_destroy` for the object. What the object depends on must
// then be deleted last too, or Terraform's graph has a cycle.
import { groupBy } from '../../collections.js';
import { blockOf, withoutKeys, type Address } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import { destroys, type Change, type Plan } from '../../terraform/plan.js';

type ChangesAndState = Pick<Plan, 'changes' | 'state'>;

/** Terraform leaves `module.m["a"]` and `module.m["b"]` unordered. */
const inOtherInstance = (a: Address, b: Address) =>
  a.module !== b.module && withoutKeys(a.module) === withoutKeys(b.module);

/**
 * Gives the change at an address, and the deletes and replacements of all that it depends on. Replacements under
 * `create_before_destroy` are left out, as their deletes go last anyway.
 */
function withDependencies({ changes, state }: ChangesAndState): (address: string) => Change[] {
  const deletingFirst = changes.filter(
    (it) => it.action === 'delete' || (it.action === 'replace' && destroys(it) && !it.createFirst),
  );
  const byBlock = groupBy(deletingFirst, blockOf);
  const objects = groupBy(state, (it) => it.address.text);
  const dependencies = (change: Change) =>
    (objects.get(change.address.text) ?? [])
      .flatMap(({ dependsOn }) => dependsOn.flatMap((block) => byBlock.get(block) ?? []))
      .filter((other) => !inOtherInstance(change.address, other.address));
  const byAddress = groupBy(deletingFirst, (it) => it.address.text);
  return (address) => [...reach(byAddress.get(address) ?? [], dependencies)];
}

const isReplaced = ({ action }: Change) => action === 'replace';

/** The addresses whose deletes must go last, so that those in `refused` can. Never that of a replacement. */
export function deletesToPutLast(refused: string[], plan: ChangesAndState): string[] {
  if (refused.length === 0) return [];
  const possible = refused.map(withDependencies(plan)).filter((all) => !all.some(isReplaced));
  return [...new Set(possible.flat().map(({ address }) => address.text))];
}

export interface RefusedDelete {
  /** The addresses of the updates that it has to follow. */
  updates: string[];
  /** One of those that is in a later pass than the delete. */
  later?: { address: Address; stage: string };
  /** What is left of the delete's own pass. */
  plan: ChangesAndState;
  /** OpenTofu encrypts the plan files. */
  encrypted?: boolean;
}

/** What to tell the user, if the delete cannot be put after the updates. */
export function whyDeleteCannotWait(
  address: string,
  { updates, later, plan, encrypted }: RefusedDelete,
): string | undefined {
  const replaced = withDependencies(plan)(address).find(isReplaced)?.address.text;
  const start = `${later?.address.text ?? updates[0]} uses this object until its planned update`;
  const inTwoRuns = 'apply that update in one run and this change in the next';
  if (replaced === address)
    return `${start}, which Terraform applies only after the replacement. Set create_before_destroy and give the new object another name, or ${inTwoRuns}.`;
  if (replaced !== undefined)
    return `${start}, but the delete cannot wait, because it must precede the replacement of ${replaced}. Replace that in a later run, or ${inTwoRuns}.`;
  if (encrypted)
    return `${start}, and azstage cannot change their order in an encrypted plan. Keep the object in the configuration for now, and ${inTwoRuns}.`;
  return (
    later &&
    `${start}, which is in a later pass (stage ${later.stage}). Put both in one stage or batch, or ${inTwoRuns}.`
  );
}
