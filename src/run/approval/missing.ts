// What it means when a later plan no longer shows a pending change.
import { REST } from '../../plan/work.js';
import { writes, type Change, type Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { giveUp } from '../retry/attempts.js';
import { unsentSecrets } from '../retry/unsent.js';
import { stageOf } from '../state/pending.js';
import { withWork, workAt } from '../state/resource.js';
import { at, updateEach, withNote, withNotes, type RunState } from '../state/run-state.js';
import type { Note } from '../summary/types.js';
import { allWritesOf, withWrites } from '../summary/writes.js';
import { needsNewPlan } from './decide.js';
import { withdrawn } from './difference.js';

export function dropMissing(before: RunState, wanted: Change[], actual: Plan): RunState {
  const planned = new Map(actual.changes.map((change) => [change.address.text, change]));
  const missing = wanted.filter(({ address }) => !planned.has(address.text));
  const wasTried = ({ address }: Change) => workAt(at(before, address.text)).kind === 'unfinished';

  // If an approved change is missing although nobody applied it, azstage stops (with a plan file) or warns.
  const lost = withdrawn(
    missing.filter((it) => !wasTried(it)),
    actual,
  );
  if (lost.length > 0 && before.savedPlan) throw needsNewPlan(lost);
  const warning = 'The plan now does less than the one shown:';
  const warned =
    lost.length > 0 ? withNote(before, 'warning', warning, lost.map(({ line }) => line).join('\n')) : before;

  return updateEach(confirmUpdates(warned, wanted, planned), missing, (resource, change) => {
    // A delete, an import or a move that a failed apply had, and that is no longer planned, has happened.
    const happened = wasTried(change) && (!writes(change) || change.after == null);
    // So has an update that failed only after Azure had accepted it.
    const isUpdated = at(before, change.address.text).failedUpdate && resource.status.kind !== 'failed';
    const next = withWork(resource, happened ? { kind: 'done', change } : { kind: 'unchanged' });
    if (!happened && !isUpdated) return next;
    const stage = stageOf(before, change.address.text) ?? REST;
    return withWrites(next, change, allWritesOf(next, change, before.journal.length - 1), { stage });
  });
}

/**
 * Terraform saves the new values of a failed update to state. Azure never returns a password, so the next plan takes
 * it as applied. This fails such an update, unless Azure is known to have accepted it.
 */
function confirmUpdates(before: RunState, wanted: Change[], planned: Map<string, Change>): RunState {
  const failed = wanted.flatMap(({ address }) => at(before, address.text).failedUpdate ?? []);
  const notes: Note[] = [];
  const unconfirmed: GiveUp[] = [];
  for (const { change, attempt } of failed) {
    const address = change.address.text;
    const now = planned.get(address);
    const unsent = now?.action === 'update' ? unsentSecrets(change, now) : [];
    const isPlanned = now && now.action !== 'no-op';
    const verdicts = attempt.errors.map(({ verdict }) => verdict);
    if ((isPlanned && unsent.length === 0) || verdicts.every((it) => it.writeSucceeded)) continue;

    const what = isPlanned ? `The update of ${unsent.join(', ')} on ${address}` : `The update of ${address}`;
    const text = `${what} is unconfirmed: it was never seen to succeed, yet the refreshed plan no longer shows it.`;
    if (verdicts.every((it) => it.writeAccepted && it.connectionLost)) {
      notes.push({
        level: 'warning',
        text: `${text} Azure had accepted it, and only the connection was lost.`,
      });
    } else {
      const advice = `${text} Check the resource in Azure. To send a value that Azure does not read back, change it and apply again.`;
      unconfirmed.push({ address, attempt, gaveUp: 'the update is unconfirmed', advice });
    }
  }
  const changes = failed.map(({ change }) => change);
  const state = updateEach(before, changes, (it) => ({ ...it, failedUpdate: undefined }));
  return giveUp(withNotes(state, notes), unconfirmed);
}
