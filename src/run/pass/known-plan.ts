import { PlanFile } from '../../terraform/plan-file.js';
import { makesSecret, type Plan } from '../../terraform/plan.js';
import type { Session } from '../session.js';

/**
 * Reading a plan starts every provider again. For a plan made without a refresh, that is spared where each of
 * its changes is the latest survey's, byte for byte.
 */
export function knownPlan({ latestSurvey, ledger }: Session, file: string): Plan | undefined {
  const encoded = PlanFile.open(file)?.encodedChanges();
  if (!latestSurvey || !encoded) return undefined;
  const { plan } = latestSurvey;
  const known = PlanFile.open(latestSurvey.file)?.encodedChanges();
  if ([...encoded].some(([address, bytes]) => known?.get(address) !== bytes)) return undefined;
  const done = plan.changes.filter(({ address: { text } }) => ledger.done.has(text) && !encoded.has(text));
  // Only reading it tells the secrets that earlier passes have made.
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
