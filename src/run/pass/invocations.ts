// Provider actions are the `action` blocks of Terraform 1.14. State does not remember an action that was planned and
// never ran.
import { groupBy } from '../../collections.js';
import { isActionFailure } from '../../terraform/known-diagnostics.js';
import type { Applied } from '../action.js';
import { giveUp } from '../retry/attempts.js';
import { failing, NO_ADDRESS, type Attempt } from '../state/resource.js';
import { at, updateEach, type RunState } from '../state/run-state.js';
import { ownFailure } from '../summary/failure.js';

/** If an apply changed a resource and failed before its action ran, no later plan has that action. So the resource fails. */
export function failLostInvocations(
  state: RunState,
  { ready, log, failed }: Applied,
): { state: RunState; others: Attempt[] } {
  const lost = ready.plan.invocations.filter((it) => log.hasMissed(it));
  if (lost.length === 0) return { state, others: failed };
  const isOfAction = ({ errors }: Attempt) => errors.some(({ diagnostic }) => isActionFailure(diagnostic));
  const gaveUp = 'no later plan would invoke the action again';
  const reasons = failed.filter(isOfAction).map((attempt) => ({ address: attempt.address, attempt, gaveUp }));

  const triggers = [...groupBy(lost, ({ trigger = NO_ADDRESS }) => trigger)].map(([address, invocations]) => {
    const actions = [...new Set(invocations.map((it) => it.address))];
    const failure = {
      ...ownFailure(
        `Planned actions did not complete: ${actions.join(', ')}`,
        'State does not remember them, so the next run will not invoke them. Do that yourself:',
      ),
      stage: at(state, address).writes[0]?.stage,
      snippet: actions.map((action) => `azstage apply -invoke='${action}'`).join('\n'),
    };
    return { address, failure };
  });
  return {
    state: updateEach(giveUp(state, reasons), triggers, (it, { failure }) => failing(it, [failure])),
    others: failed.filter((attempt) => !isOfAction(attempt)),
  };
}
