import { UserError } from '../../terraform/diagnostic.js';
import type { Action } from '../action.js';
import { differences, laterReview } from '../approval/decide.js';
import { nextBackoff } from '../retry/attempts.js';
import { unsafeRecoveries } from '../retry/leftovers.js';
import { unsafeReplacements } from '../retry/tainted.js';
import { at, type ReadyPlan, type RunState } from '../state/run-state.js';
import { tooLateForValue } from './shared-values.js';

/** The one check that stands before every apply. Nothing else gives the action `apply`. */
export function checkBeforeApply(state: RunState, ready: ReadyPlan): Action {
  const { plan } = ready;
  const having = (kind: string) => plan.changes.find((it) => at(state, it.address.text).status.kind === kind);

  const failed = having('failed');
  if (failed) {
    const summary = `Terraform would apply ${failed.address.text} again`;
    throw new UserError(summary, 'It has failed, and other targets need it.');
  }
  const backoff = having('waiting') && nextBackoff(state);
  if (backoff) return backoff;

  const reasons = [
    ...unsafeRecoveries(state, plan),
    ...unsafeReplacements(state, plan),
    ...tooLateForValue(state, plan.changes),
  ];
  if (reasons.length > 0) return { kind: 'give-up', reasons };

  if (differences(state, plan.changes).length > 0) return { kind: 'approve', review: laterReview(ready) };
  return { kind: 'apply', ready };
}
