import { REPLACEABLE_LEFTOVERS, whyNotRecoverable, whyNotReplaceable } from './recoverable.js';

import { importBlock } from '../../terraform/import-file.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { Judged } from './retries.js';
import type { Session } from '../session.js';

/** Remembers whether a failed create may have left an object of this run's making in Azure. */
export function noteFailedCreate({ ledger }: Session, change: Change, judged: Judged[]): void {
  const { text } = change.address;
  const neverWrote = ({ diagnostic: { summary, detail } }: Judged) =>
    /checking for (the )?presence of/i.test(`${summary} ${detail}`);
  if (judged.some(({ verdict }) => verdict.writeAccepted)) ledger.accepted.set(text, change);
  // An attempt that got past the existence check found nothing there, so what comes later is not from before.
  else if (!judged.every(neverWrote)) ledger.accepted.delete(text);
}

/** Deals with "already exists": queues the recovery of our own leftover, and gives up on anything else. */
export function handleExisting(session: Session, change: Change, judged: Judged[]): void {
  const { ledger, manifest, recorder, retries } = session;
  const { text: address } = change.address;
  const id = judged.length === 1 ? judged[0]?.verdict.existingId : undefined;
  if (id === undefined) return retries.fail(address, judged);
  const accepted = ledger.accepted.get(address);
  const replaceable = manifest.replaceLeftovers ?? REPLACEABLE_LEFTOVERS;
  const obstacle =
    change.action === 'create'
      ? whyNotRecoverable({ change, id, accepted, replaceable })
      : 'it is in the way of a replacement';
  ledger.accepted.delete(address);
  if (obstacle !== undefined) return leaveAlone(session, address, id, judged, obstacle);
  ledger.leftovers.set(address, id);
  session.recovering.set(address, judged);
  recorder.blame(address, 'the failed attempt left it behind in Azure');
  recorder.note(
    'info',
    `${address}: the failed attempt left it behind in Azure, so it is to be imported and replaced.`,
  );
}

/** False if a recovery's plan is not one to apply; that leftover is then given up. */
export function checkRecoveries(session: Session, plan: Plan): boolean {
  const { ledger } = session;
  let sound = true;
  for (const change of plan.changes) {
    const { text: address } = change.address;
    const id = ledger.leftovers.get(address);
    if (id === undefined || change.action === 'create') continue;
    const rival = [...ledger.leftovers].find(
      ([other, it]) => other !== address && it.toLowerCase() === id.toLowerCase(),
    );
    const obstacle = rival ? `${rival[0]} has the same id` : whyNotReplaceable(change, id, plan.state);
    if (obstacle === undefined) continue;
    ledger.leftovers.delete(address);
    leaveAlone(session, address, id, session.recovering.get(address) ?? [], obstacle);
    sound = false;
  }
  return sound;
}

function leaveAlone(session: Session, address: string, id: string, judged: Judged[], why: string): void {
  const { retries, recorder } = session;
  const masked =
    recorder.secrets.mask(id) === id
      ? ''
      : ' Part of the id is sensitive: put its variable in place of the mask.';
  retries.giveUp(address, judged, {
    gaveUp: why,
    advice:
      'If it is yours to manage, add this import block and run again. An object in the Failed state imports as if ' +
      `it were healthy, so then also pass -replace='${address}'. Otherwise choose another name.${masked}`,
    snippet: importBlock({ address, id }),
  });
}
