// A failed create can leave its object in Azure but not in state, so that its retry says "already exists".
import { recoveryFor, whyNotImport } from '../../recover/leftover.js';
import { objectKey } from '../../recover/ownership.js';
import { groupBy } from '../../schedule/work.js';
import { withoutKeys } from '../../terraform/address.js';
import type { Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { changeAt, type Attempt } from '../state/resource.js';
import { at, updateAll, updateEach, withNote, type RunState } from '../state/run-state.js';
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
  let next = state;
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
    const leftover = { id, attempt, recovery };
    next = updateEach(next, [attempt], (it) => ({ ...it, leftover, recoveries: recoveries + 1 }));
    // If a replacement made it, that replacement has happened.
    const pendingReplacements = new Set([...next.pendingReplacements].filter((it) => it !== address));
    next = withNote({ ...next, pendingReplacements }, 'info', `${address}: ${NOTES[recovery]}`);
  }
  return giveUp(next, foreign);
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
