// A leftover is an object that a failed create left in Azure but not in state. This decides what may be done with it.
import type { Change, StateResource } from '../terraform/plan.js';
import type { Fate } from './fate.js';
import { differingName, sameId, spellsId, whyForeign } from './ownership.js';
import { whyMayBeOlder } from './safe-to-delete.js';

/** A create that failed without putting an object in state, and that may have made one all the same. */
export interface UnsavedCreate {
  change: Change;
  fate: Fate;
}

export interface Existing {
  /** The create that is still to be done. */
  change: Change;
  id: string;
  /** The service itself refused the create. No check by the provider has shown that this id was free before. */
  isUnchecked?: boolean;
  unsaved?: UnsavedCreate;
  /** How often this run has already imported a leftover at this address. */
  recoveries: number;
  /** Its block has a provisioner or an action, which a create runs and an import does not. */
  runsOnCreate: boolean;
  /** The manifest's `leftovers.replace`. */
  replaceable?: readonly string[];
}

/** To keep or to replace it, it is first imported. Otherwise the run stops there, for the reason in `leave`. */
export type Recovery = 'keep' | 'replace' | { leave: string };

const MOST_RECOVERIES = 3;
const OTHER_ID = 'its id is not the one that this run wrote';

export function recoveryFor(existing: Existing): Recovery {
  const { change, id, isUnchecked, unsaved, recoveries, runsOnCreate, replaceable } = existing;
  if (change.action !== 'create') return { leave: 'it is in the way of a replacement' };
  if (!unsaved?.fate.explainsLeftover) return { leave: 'nothing shows that this run made it' };
  const { fate } = unsaved;
  if (differingName(unsaved.change.after, change.after) || (isUnchecked && !sameId(fate.id, id)))
    return { leave: OTHER_ID };

  const ours = (why: string) => ({ leave: `this run left it behind, but ${why}` });
  if (replaceable?.length === 0) return ours('the manifest turns recovery off');
  if (recoveries >= MOST_RECOVERIES) return ours(`recovering it ${recoveries} times did not help`);
  if (fate.mayKeepLeftover && !runsOnCreate) return 'keep';
  if (fate.whyNotDeleteLeftover === undefined) return 'replace';
  const skipped = fate.mayKeepLeftover ? 'an import would skip its provisioners or actions, and ' : '';
  return ours(skipped + fate.whyNotDeleteLeftover);
}

/** Why the plan that imports a leftover must not be applied. `state` is the plan's, and includes that object. */
export function whyNotImport(
  change: Change,
  { id, recovery, fate }: { id: string; recovery: Recovery; fate: Fate },
  state: StateResource[],
  replaceable?: readonly string[],
): string | undefined {
  const foreign = whyForeign(change, id, state);
  if (foreign) return foreign;
  if (typeof recovery === 'object') return recovery.leave;
  if (change.action !== 'replace') {
    return recovery === 'keep' ? undefined : 'Terraform would import it without replacing it';
  }
  // Even a healthy object is replaced if Azure does not give back an argument that cannot be updated.
  if (fate.whyNotDeleteLeftover !== undefined) {
    return `this run left it behind, but Terraform would replace it once imported, and ${fate.whyNotDeleteLeftover}`;
  }
  // This plan may know an argument, such as `create_mode`, that was unknown when the create was planned.
  const older = whyMayBeOlder(change, { replaceable });
  if (older) return older;
  if (!(fate.identity === 'made-up' ? sameId(fate.id, id) : spellsId(change, id))) return OTHER_ID;
  return change.createFirst ? 'create_before_destroy keeps it from being deleted first' : undefined;
}
