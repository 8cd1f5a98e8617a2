// A failed create can leave its object in Azure but not in state, so that its retry says "already exists".
import { groupBy } from '../../schedule/work.js';
import { importBlock } from '../../terraform/import-file.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { GiveUp, Moment } from '../action.js';
import type { Attempt } from '../state/resource.js';
import { at, updateEach, withNote, type Resources, type RunState } from '../state/run-state.js';
import { giveUp, retryOrFail } from './attempts.js';
import { REPLACEABLE_LEFTOVERS, whyNotRecoverable, whyNotReplaceable } from './recoverable.js';

/** After "already exists", this run's own leftover is to be imported and replaced. Anything else is given up. */
export function recordExisting(
  state: RunState,
  attempts: Attempt[],
  planned: ReadonlyMap<string, Change>,
  moment: Moment,
): RunState {
  const replaceable = state.manifest.replaceLeftovers ?? REPLACEABLE_LEFTOVERS;
  const [unnamed, foreign]: [Attempt[], GiveUp[]] = [[], []];
  const own: { address: string; id: string; attempt: Attempt }[] = [];
  for (const attempt of attempts) {
    const { address, errors } = attempt;
    const [change, id] = [
      planned.get(address),
      errors.length === 1 ? errors[0].verdict.existingId : undefined,
    ];
    if (!change || id === undefined) {
      unnamed.push(attempt);
      continue;
    }
    const obstacle =
      change.action === 'create'
        ? whyNotRecoverable({ change, id, accepted: at(state, address).acceptedCreate, replaceable })
        : 'it is in the way of a replacement';
    if (obstacle === undefined) own.push({ address, id, attempt });
    else foreign.push(leaveAlone(id, attempt, obstacle));
  }
  const marked = updateEach(state, own, (resource, leftover) => ({
    ...resource,
    leftover,
    acceptedCreate: undefined,
  }));
  const noted = own.reduce((next, { address }) => {
    const text = `${address}: the failed attempt left it behind in Azure, so it is to be imported and replaced.`;
    return withNote(next, 'info', text);
  }, marked);
  return giveUp(retryOrFail(noted, unnamed, moment), foreign);
}

/** The leftovers that a plan must not be allowed to replace after all. */
export function unsafeRecoveries(state: Resources, plan: Plan): GiveUp[] {
  const leftovers = [...state.resources.values()].flatMap(({ leftover }) => leftover ?? []);
  const byId = groupBy(leftovers, ({ id }) => id.toLowerCase());
  return plan.changes.flatMap((change) => {
    const { leftover } = at(state, change.address.text);
    if (!leftover || change.action === 'create') return [];
    const rival = byId.get(leftover.id.toLowerCase())?.find((other) => other !== leftover);
    const obstacle = rival
      ? `${rival.attempt.address} has the same id`
      : whyNotReplaceable(change, leftover.id, plan.state);
    return obstacle === undefined ? [] : leaveAlone(leftover.id, leftover.attempt, obstacle);
  });
}

function leaveAlone(id: string, attempt: Attempt, gaveUp: string): GiveUp {
  const { address } = attempt;
  return {
    address,
    attempt,
    gaveUp,
    advice:
      'If it is yours to manage, add this import block and run again. An object in the Failed state imports as if ' +
      `it were healthy, so then also pass -replace='${address}'. Otherwise choose another name.`,
    snippet: importBlock({ address, id }),
  };
}
