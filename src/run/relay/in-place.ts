import type { Verdict } from '../../classify/types.js';
import type { FailedCall } from '../../relay/types.js';

/** In a plan, a name that does not resolve or an object that is not found may be one that the run has yet to create. */
const mayMeanDeferral = (it: Verdict) =>
  it.class === 'propagation' || /^(dns-failure|connection-failed)$/.test(it.rule);

/** Whether a failed call is sent again, if its retry policy allows that, or which error Terraform gets. */
export function inPlace(
  { action, addresses, attempt, mayRepeat }: FailedCall,
  verdicts: Verdict[],
  run: { planning: boolean; mayPlanAgain: boolean; isLastAttempt: boolean },
): 'repeat' | 'return' | 'earlier' {
  // The delete that seemed to fail may have gone through. Only the refresh of another plan can tell.
  if (action === 'delete' && attempt > 1 && verdicts.some(({ status }) => status === 404)) return 'earlier';
  if (!mayRepeat || addresses.length === 0 || (run.planning && verdicts.some(mayMeanDeferral)))
    return 'return';
  // What a create left in Azure is only ever put down to an address that Terraform itself has named.
  if (action === 'create' && addresses.length > 1 && verdicts.some((it) => it.writeAccepted)) return 'return';
  // A cached token can keep a 403 alive that a new provider process does not get.
  const needsNewProcess = run.isLastAttempt && verdicts.some((it) => it.class === 'propagation');
  return needsNewProcess && run.mayPlanAgain ? 'return' : 'repeat';
}
