// Provider actions, Terraform 1.14's `action` blocks. State keeps no trace of one that is still to come.
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { isActionFailure } from '../../terraform/known-diagnostics.js';
import type { Plan } from '../../terraform/plan.js';
import { failureOf } from '../summary/build.js';
import type { Progress } from './progress.js';
import { NO_TARGET } from '../retry/retries.js';
import type { Session } from '../session.js';

/** Fails the run for the actions of a broken apply that no retry would invoke. Returns the other errors. */
export function giveUpLostInvocations(
  session: Session,
  plan: Plan,
  progress: Progress,
  errors: Diagnostic[],
): Diagnostic[] {
  const { retries, recorder } = session;
  const lost = plan.invocations.filter((it) => progress.hasMissed(it));
  if (lost.length === 0) return errors;
  for (const [target, judged] of retries.judge(errors.filter(isActionFailure))) {
    retries.giveUp(target, judged, { gaveUp: 'no later plan would invoke the action again' });
  }
  for (const { trigger = NO_TARGET } of lost) retries.givenUp.add(trigger);
  const actions = [...new Set(lost.map(({ address }) => address))];
  const refusal = new UserError(
    `Planned actions did not complete: ${actions.join(', ')}`,
    'State does not remember them, so the next run will not invoke them. Do that yourself:',
  );
  recorder.failures.push({
    ...failureOf(refusal),
    stage: session.stageOf(lost[0]?.trigger ?? NO_TARGET),
    snippet: actions.map((address) => `azstage apply -invoke='${address}'`).join('\n'),
  });
  return errors.filter((it) => !isActionFailure(it));
}
