// A failed create can leave its object in Azure but not in state, so that its retry says "already exists".
// This decides what may be done with that object.
import type { Change, StateResource } from '../terraform/plan.js';
import { differingName, spellsId, whyForeign } from './ownership.js';
import { REPLACEABLE_LEFTOVERS } from './types-without-data.js';

/** A create that Azure accepted, and that then failed. */
export interface AcceptedCreate {
  change: Change;
  /** Azure finished it, and only reading it back failed. */
  succeeded: boolean;
}

export interface Existing {
  /** The create that was refused because the object exists. */
  change: Change;
  /** The same address's latest write, if Azure accepted it. */
  accepted?: AcceptedCreate;
  /** How often this run has already imported a leftover at this address. */
  recoveries: number;
  /** Its block has a provisioner or an action, which a create runs and an import does not. */
  runsOnCreate: boolean;
  /** The manifest's list of types that may be deleted, in place of the built-in one. */
  replaceable?: readonly string[];
}

/** Either way it is imported. Then an ordinary plan finishes it, or it is deleted and made again. */
export type Recovery = 'keep' | 'replace';

const MOST_RECOVERIES = 3;

const couldDestroyData = (type: string) => `deleting an object of type ${type} could destroy data`;

export function recoveryFor(existing: Existing): Recovery | { leave: string } {
  const { change, accepted, recoveries, runsOnCreate, replaceable = REPLACEABLE_LEFTOVERS } = existing;
  if (!accepted) return { leave: 'nothing shows that this run made it' };
  if (change.action !== 'create') return { leave: 'it is in the way of a replacement' };
  if (differingName(accepted.change.after, change.after))
    return { leave: 'its id is not the one that this run wrote' };

  const ours = (why: string) => ({ leave: `this run left it behind, but ${why}` });
  if (replaceable.length === 0) return ours('the manifest turns recovery off');
  if (recoveries >= MOST_RECOVERIES) return ours(`recovering it ${recoveries} times did not help`);
  if (accepted.succeeded && !runsOnCreate) return 'keep';
  if (replaceable.includes(change.address.type)) return 'replace';
  const skipped = accepted.succeeded ? 'an import would skip its provisioners or actions, and ' : '';
  return ours(skipped + couldDestroyData(change.address.type));
}

/** Why the plan that imports a leftover must not be applied. `state` is the plan's, and includes that object. */
export function whyNotImport(
  change: Change,
  { id, recovery }: { id: string; recovery: Recovery },
  state: StateResource[],
  replaceable: readonly string[] = REPLACEABLE_LEFTOVERS,
): string | undefined {
  const foreign = whyForeign(change, id, state);
  if (foreign) return foreign;
  if (change.action !== 'replace') {
    return recovery === 'keep' ? undefined : 'Terraform would import it without replacing it';
  }
  // Even a healthy object is replaced if Azure does not give back an argument that cannot be updated.
  const { type } = change.address;
  if (!replaceable.includes(type)) {
    return `this run left it behind, but Terraform would replace it once imported, and ${couldDestroyData(type)}`;
  }
  if (!spellsId(change, id)) return 'its id is not the one that this run wrote';
  return change.createFirst ? 'create_before_destroy keeps it from being deleted first' : undefined;
}
