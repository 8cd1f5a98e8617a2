import { withdrawn } from './difference.js';
import { unsentSecrets } from '../retry/unsent.js';
import { REST } from '../../schedule/work.js';
import { writes, type Change, type Plan } from '../../terraform/plan.js';
import { reportWithdrawn } from './approve.js';
import { countsOf } from '../summary/counts.js';
import type { Session } from '../session.js';

/** Settles the pending changes that a plan should have shown, and does not or only in part. */
export function dropMissing(session: Session, wanted: Change[], actual: Plan): void {
  const { ledger, recorder } = session;
  const planned = new Map(actual.changes.map((change) => [change.address.text, change]));
  const missing = wanted.filter(({ address: { text } }) => !planned.has(text) && !ledger.retrying.has(text));
  reportWithdrawn(session, withdrawn(missing, actual));
  for (const change of wanted) {
    const { text } = change.address;
    const now = planned.get(text);
    confirmUpdate(session, text, now);
    if (now) continue;
    // What an earlier pass set out to do is done, if it was a matter of state or of the object being gone.
    if (ledger.retrying.has(text) && (!writes(change) || change.action === 'delete')) {
      recorder.tally.count(text, session.stageOf(text) ?? REST, countsOf(change), countsOf(change));
      ledger.finish(change);
    } else ledger.forget(text);
  }
}

/** A failed update still writes its values to state, so what a refresh does not read back looks applied. */
function confirmUpdate({ failedUpdates, recorder, retries }: Session, address: string, now?: Change): void {
  const failed = failedUpdates.get(address);
  failedUpdates.delete(address);
  if (!failed || (now && now.action !== 'update')) return;
  const { change, judged } = failed;
  const unsent = now ? unsentSecrets(change, now) : [];
  if (now && unsent.length === 0) return;

  const what = now ? `The update of ${unsent.join(', ')} on ${address}` : `The update of ${address}`;
  const text = `${what} is unconfirmed: it was never seen to succeed, yet the refreshed plan no longer shows it.`;
  if (judged.every(({ verdict }) => verdict.writeAccepted && verdict.connectionLost)) {
    recorder.note('warning', `${text} Azure had accepted it, and only the connection was lost.`);
    return;
  }
  retries.giveUp(address, judged, {
    gaveUp: 'the update is unconfirmed',
    advice: `${text} Check the resource in Azure. To send a value that Azure does not read back, change it and apply again.`,
  });
}
