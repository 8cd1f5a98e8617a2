import type { Verdict } from '../../classify/types.js';
import type { Fate } from '../../recover/fate.js';
import type { FailedCall } from '../../relay/types.js';

/** In a plan, a name that does not resolve or an object that is not found may be one that the run has yet to create. */
const mayMeanDeferral = (it: Verdict) =>
  it.class === 'propagation' || /^(dns-failure|connection-failed)$/.test(it.rule);

/**
 * Whether the relay sends a failed call again, provided that its retry policy allows that. Otherwise Terraform gets
 * this error (`return`) or that of the attempt before (`earlier`). A write has a fate for each of its addresses.
 */
export function inPlace(
  { action, addresses, attempt, mayRepeat }: FailedCall,
  verdicts: Verdict[],
  fates: Pick<Fate, 'next' | 'mayRemain'>[],
  run: { planning: boolean; mayPlanAgain: boolean; isLastAttempt: boolean },
): 'repeat' | 'return' | 'earlier' {
  // A 404 on a repeated delete suggests that the first one went through. Terraform gets the first, transient error,
  // so that azstage plans again and the refresh finds out.
  if (action === 'delete' && attempt > 1 && verdicts.some(({ status }) => status === 404)) return 'earlier';
  if (!mayRepeat || addresses.length === 0 || (run.planning && verdicts.some(mayMeanDeferral)))
    return 'return';
  // Terraform holds the update back until this call has returned.
  if (verdicts.some((it) => it.afterUpdates)) return 'return';
  // Only a plan can look for an object, by importing it.
  if (fates.some(({ next }) => next !== 'repeat')) return 'return';
  // If the relay cannot tell which instance a create was for, Terraform's error must say whose leftover it is.
  if (action === 'create' && addresses.length > 1 && fates.some((it) => it.mayRemain)) return 'return';
  // A provider caches its token, which lacks a role that was granted since. The last attempt gets a new process.
  const needsNewProcess = run.isLastAttempt && verdicts.some((it) => it.class === 'propagation');
  return needsNewProcess && run.mayPlanAgain ? 'return' : 'repeat';
}
