// A failed create can leave its object in Azure but not in state, so that its retry says "already exists".
import { recoveryFor, whyNotImport } from '../../recover/leftover.js';
import { objectKey } from '../../recover/ownership.js';
import { groupBy } from '../../collections.js';
import { withoutKeys } from '../../terraform/address.js';
import type { Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { changeAt, type Attempt, type Leftover } from '../state/resource.js';
import { at, updateAll, updateEach, withNotes, type RunState } from '../state/run-state.js';
import type { Note } from '../summary/types.js';
import { giveUp } from './attempts.js';

const NOTES = {
  keep: 'Azure made it, though the provider did not see that, so it is to be imported.',
  replace: 'the failed attempt left it behind in Azure, so it is to be imported and replaced.',
};

/** The id that a provider wants imported, if that is all that the attempt failed with. */
export const existingIdIn = ({ errors }: Attempt) =>
  errors.length === 1 ? errors[0].verdict.existingId : undefined;

/** After "already exists", this run's own leftovers are to be imported. Anything else is given up. */
export function recordExisting(state: RunState, attempts: Attempt[], runOnCreate: string[]): RunState {
  const foreign: GiveUp[] = [];
  const ours: (Leftover & { address: string })[] = [];
  for (const attempt of attempts) {
    const { address } = attempt;
    const { acceptedCreate: accepted, recoveries = 0 } = at(state, address);
    const [change, id] = [changeAt(at(state, address)), existingIdIn(attempt)];
    const runsOnCreate = runOnCreate.includes(withoutKeys(address));
    const replaceable = state.manifest.replaceLeftovers;
    const recovery = change && recoveryFor({ change, accepted, recoveries, runsOnCreate, replaceable });
    if (typeof recovery !== 'string' || id === undefined) {
      foreign.push({ address, attempt, gaveUp: typeof recovery === 'object' ? recovery.leave : undefined });
      continue;
    }
    ours.push({ address, id, attempt, recovery });
  }
  const next = updateEach(state, ours, (it, { id, attempt, recovery }) => ({
    ...it,
    leftover: { id, attempt, recovery },
    recoveries: (it.recoveries ?? 0) + 1,
  }));
  // If a replacement made a leftover, that replacement has happened.
  const pendingReplacements = new Set(state.pendingReplacements);
  for (const { address } of ours) pendingReplacements.delete(address);
  const notes = ours.map(({ address, recovery }): Note => ({
    level: 'info',
    text: `${address}: ${NOTES[recovery]}`,
  }));
  return giveUp(withNotes({ ...next, pendingReplacements }, notes), foreign);
}

/** An import found nothing, so the create is tried again. A healthy object may only be slow to show, and stays ours. */
export function withoutLeftover(state: RunState, address: string): RunState {
  return updateAll(state, [address], (it) => ({
    ...it,
    leftover: undefined,
    acceptedCreate: it.leftover?.recovery === 'keep' ? it.acceptedCreate : undefined,
  }));
}

/** The leftovers that a plan must not be allowed to import after all. */
export function unsafeRecoveries(state: Pick<RunState, 'resources' | 'manifest'>, plan: Plan): GiveUp[] {
  const leftovers = [...state.resources.values()].flatMap(({ leftover }) => leftover ?? []);
  const byObject = groupBy(leftovers, ({ id, attempt }) => objectKey(attempt.address, id));
  return plan.changes.flatMap((change) => {
    const address = change.address.text;
    const { leftover } = at(state, address);
    if (!leftover || change.action === 'create') return [];
    const rival = byObject.get(objectKey(address, leftover.id))?.find((other) => other !== leftover);
    const gaveUp = rival
      ? `${rival.attempt.address} has the same id`
      : whyNotImport(change, leftover, plan.state, state.manifest.replaceLeftovers);
    return gaveUp === undefined ? [] : { address, attempt: leftover.attempt, gaveUp };
  });
}
