import { PlanFile } from '../../terraform/plan-file.js';
import { makesSecret, type Plan } from '../../terraform/plan.js';
import { isDone } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';

/**
 * Reading a plan takes one more Terraform process. For a plan made without a refresh, that is spared where each of
 * its changes is the same as in the latest full plan, byte for byte.
 */
export function knownPlan(state: Pick<RunState, 'fullPlan' | 'resources'>, file: string): Plan | undefined {
  const encoded = PlanFile.open(file)?.encodedChanges();
  if (!state.fullPlan || !encoded) return undefined;
  const { plan } = state.fullPlan;
  const known = PlanFile.open(state.fullPlan.file)?.encodedChanges();
  if ([...encoded].some(([address, bytes]) => known?.get(address) !== bytes)) return undefined;
  const done = plan.changes.filter(({ address: { text } }) => isDone(at(state, text)) && !encoded.has(text));
  // If an earlier pass has made a secret, such as a password, the plan must be read so that the secret is masked.
  if (done.some(makesSecret)) return undefined;
  return {
    ...plan,
    changes: plan.changes.filter(({ address }) => encoded.has(address.text)),
    reads: plan.reads.filter(({ text }) => encoded.has(text)),
    unchanged: [
      ...plan.unchanged,
      ...done.filter(({ after }) => after != null).map(({ address }) => address),
    ],
    invocations: plan.invocations.filter(({ trigger = '' }) => encoded.has(trigger)),
    drifted: [],
  };
}
