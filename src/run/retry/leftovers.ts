// Finds the objects that this run's failed creates left outside state, so that the retry's plan imports them.
import { groupBy } from '../../collections.js';
import { whyNotRepeat } from '../../recover/advice.js';
import { recoveryFor, whyNotImport, type Existing } from '../../recover/leftover.js';
import { idOfExisting } from '../../recover/object-id.js';
import { objectKey } from '../../recover/ownership.js';
import { addressOf, withoutKeys } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { foundNothingToImport } from '../../terraform/known-diagnostics.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { leftoversOf } from '../state/imports.js';
import { changeAt, type Attempt, type Leftover } from '../state/resource.js';
import { at, updateAll, updateEach, withNotes, type RunState } from '../state/run-state.js';
import type { Note } from '../summary/types.js';
import { giveUp } from './attempts.js';

/** The id of the object that is in a create's way, if that is all that the attempt failed with. */
export function idInTheWay(change: Change | undefined, { errors }: Attempt): string | undefined {
  return change && errors.length === 1 ? idOfExisting(change, errors[0].verdict) : undefined;
}

function recoveryAt(
  state: RunState,
  found: Pick<Existing, 'change' | 'id' | 'isUnchecked'>,
  runOnCreate: string[],
) {
  const address = found.change.address.text;
  const { unsavedCreate: unsaved, recovered = [] } = at(state, address);
  const runsOnCreate = runOnCreate.includes(withoutKeys(address));
  const replaceable = state.manifest.replaceLeftovers;
  return recoveryFor({ ...found, unsaved, recoveries: recovered.length, runsOnCreate, replaceable });
}

/** After "already exists", this run's own leftovers are to be imported. Anything else is given up. */
export function recordExisting(state: RunState, attempts: Attempt[], runOnCreate: string[]): RunState {
  const foreign: GiveUp[] = [];
  const ours: Leftover[] = [];
  for (const attempt of attempts) {
    const { address, errors } = attempt;
    const resource = at(state, address);
    const [change, fate] = [changeAt(resource), resource.unsavedCreate?.fate];
    const id = idInTheWay(change, attempt);
    if (!change || id === undefined) {
      foreign.push({ address, attempt });
      continue;
    }
    const isUnchecked = errors[0].verdict.existingId === undefined;
    const recovery = recoveryAt(state, { change, id, isUnchecked }, runOnCreate);
    if (typeof recovery === 'object') foreign.push({ address, attempt, gaveUp: recovery.leave });
    else if (fate) ours.push({ id, attempt, recovery, fate });
  }
  const ids = ours.map(({ id, attempt: { address } }) => ({ address, id }));
  const counted = updateEach(state, ids, (it, { id }) => ({
    ...it,
    recovered: [...(it.recovered ?? []), id],
  }));
  return giveUp(withLeftovers(counted, ours), foreign);
}

/** Where a repeat would make a second object, the retry's plan first tries to import the id in the error. */
export function recordLookups(state: RunState, attempts: Attempt[], runOnCreate: string[]): RunState {
  const lookups = attempts.flatMap((attempt): Leftover[] => {
    const resource = at(state, attempt.address);
    const [change, fate] = [changeAt(resource), resource.unsavedCreate?.fate];
    const isDue = attempt.step === 'create' && resource.status.kind === 'waiting' && fate?.next === 'look';
    if (!isDue || !change || fate.id === undefined) return [];
    const recovery = recoveryAt(state, { change, id: fate.id }, runOnCreate);
    return [{ id: fate.id, attempt, recovery, fate }];
  });
  return withLeftovers(state, lookups);
}

function withLeftovers(state: RunState, leftovers: Leftover[]): RunState {
  if (leftovers.length === 0) return state;
  const found = leftovers.map((leftover) => ({ address: leftover.attempt.address, leftover }));
  const next = updateEach(state, found, (it, { leftover }) => ({ ...it, leftover }));
  // A replacement whose create made a leftover has deleted the old object, so it needs no `-replace` any more.
  const pendingReplacements = new Set(state.pendingReplacements);
  for (const { address } of found) pendingReplacements.delete(address);
  return withNotes({ ...next, pendingReplacements }, leftovers.map(noteOn));
}

function noteOn({ attempt: { address }, recovery, fate }: Leftover): Note {
  const plan =
    fate.next === 'look'
      ? 'a repeat could make a second one, so azstage first looks for it under the id in the error.'
      : recovery === 'keep'
        ? 'Azure made it, though the provider did not see that, so it is to be imported.'
        : 'the failed attempt left it behind in Azure, so it is to be imported and replaced.';
  return { level: 'info', text: `${address}: ${plan}` };
}

/** The importer of `azurerm_subscription` has its own words for that, and they name no address. */
const NO_SUCH_ALIAS = /^failed reading Subscription Alias: .{0,200}(?:StatusCode=|unexpected status )404\b/;

/** The addresses at which a plan found nothing to import. */
export function leftoversNotFound(state: RunState, errors: Diagnostic[]): string[] {
  const imported = leftoversOf(state).flatMap(({ address }) =>
    at(state, address).status.kind === 'failed' ? [] : address,
  );
  const subscriptions = imported.filter((address) => addressOf(address).type === 'azurerm_subscription');
  const noneExists =
    errors.filter(({ summary }) => NO_SUCH_ALIAS.test(summary)).length === subscriptions.length;
  return imported.filter(
    (address) =>
      errors.some((error) => foundNothingToImport(error, address)) ||
      (noneExists && subscriptions.includes(address)),
  );
}

/**
 * Forgets a leftover for which an import found nothing. If Azure is known to have finished the create, the object may
 * only be slow to show, so that create is still remembered.
 */
export function withoutLeftover(state: RunState, address: string): RunState {
  return updateAll(state, [address], (it) => ({
    ...it,
    leftover: undefined,
    unsavedCreate: it.unsavedCreate?.fate.result === 'succeeded' ? it.unsavedCreate : undefined,
  }));
}

/** The leftovers that a plan must not import after all, and the creates in it that could make a second object. */
export function unsafeRecoveries(state: Pick<RunState, 'resources' | 'manifest'>, plan: Plan): GiveUp[] {
  const leftovers = [...state.resources.values()].flatMap(({ leftover }) => leftover ?? []);
  const byObject = groupBy(leftovers, ({ id, attempt }) => objectKey(attempt.address, id));
  return plan.changes.flatMap((change): GiveUp | [] => {
    const address = change.address.text;
    const { leftover, unsavedCreate } = at(state, address);
    const createsAnother =
      change.importing === undefined && (change.action === 'create' || change.createFirst);
    if (createsAnother) {
      const isRisky = unsavedCreate && unsavedCreate.fate.next !== 'repeat';
      return isRisky ? { address, gaveUp: whyNotRepeat(unsavedCreate) } : [];
    }
    if (!leftover) return [];
    const rival = byObject.get(objectKey(address, leftover.id))?.find((other) => other !== leftover);
    const gaveUp = rival
      ? `${rival.attempt.address} has the same id`
      : whyNotImport(change, leftover, plan.state, state.manifest.replaceLeftovers);
    return gaveUp === undefined ? [] : { address, attempt: leftover.attempt, gaveUp };
  });
}
