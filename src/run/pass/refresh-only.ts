// The passes that write only state: recording moves, and bringing outputs up to date.
import { keptByRecording } from '../../schedule/targeting/moves.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import {
  excludedMoves,
  isFailedCondition,
  isNotApplyable,
  isUnknownExpansion,
} from '../../terraform/known-diagnostics.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { doesSomething, type Change } from '../../terraform/plan.js';
import { apply, plan } from '../project/commands.js';
import { Stop, type Session } from '../session.js';

/** A targeted plan fails while any move outside its targets is not in state. */
export async function recordMoves(session: Session, listed: string[]): Promise<void> {
  const { ledger } = session;
  refuseIfResultWouldDiffer([...ledger.pending.values()]);
  const moved = [...ledger.pending.values()].filter(({ movedFrom }) => movedFrom !== undefined);
  const known = moved.flatMap(({ address, movedFrom }) => [address.text, movedFrom ?? address.text]);
  await refreshOnly(session, 'Recording moves', [...known, ...listed]);
  ledger.recordedMoves = true;
  for (const change of moved) {
    const rest = { ...change, movedFrom: undefined };
    if (doesSomething(rest)) ledger.expect([rest]);
    else ledger.forget(change.address.text);
  }
}

/** Writes the outputs without applying a perpetual diff once more. */
export function refreshOutputs(session: Session): Promise<void> {
  return refreshOnly(session, 'Bringing outputs up to date');
}

async function refreshOnly(session: Session, label: string, targets?: string[]): Promise<void> {
  const { retries, recorder } = session;
  for (;;) {
    const planned = await plan(session, { label, mode: 'refresh-only', refresh: true, targets });
    const more = planned.errors.flatMap(excludedMoves).filter((address) => !targets?.includes(address));
    if (targets && more.length > 0) {
      targets.push(...more);
      continue;
    }
    if (targets && planned.errors.some(isUnknownExpansion)) throw cannotMove(targets);
    session.survey = undefined;
    // In this mode Terraform only warns of a condition that would fail an apply, and no later plan will judge it.
    const broken = targets ? [] : planned.warnings.filter(isFailedCondition);
    let errors = [...planned.errors, ...broken.map((it) => ({ ...it, severity: 'error' }))];
    if (errors.length === 0 && planned.file) errors = await applyRefresh(session, planned.file);
    if (errors.length === 0) return;
    const failures = recorder.failures.length;
    for (const [target, judged] of retries.judge(errors)) retries.fail(target, judged);
    if (recorder.failures.length > failures) throw new Stop();
    await retries.wait(true);
  }
}

/** Recent versions overlook a move, and an output that goes or is unknown, and refuse the plan as an empty one. */
async function applyRefresh(session: Session, file: string): Promise<Diagnostic[]> {
  const { errors } = await apply(session, file, session.parallelism);
  const zip = errors.length > 0 && errors.every(isNotApplyable) ? PlanFile.open(file) : undefined;
  if (!zip) return errors;
  const marked = session.project.scratch.write('plan', zip.markedApplyable());
  return (await apply(session, marked, session.parallelism)).errors;
}

function refuseIfResultWouldDiffer(changes: Change[]): void {
  const lines = keptByRecording(changes).map(
    ({ destroyed, created }) => `${destroyed.text} would be destroyed and made again as ${created.text}.`,
  );
  if (lines.length === 0) return;
  throw new UserError(
    'A module cannot be moved in stages while a resource in it gains or loses count',
    [
      ...lines,
      'To keep the object, add a moved block for it in the module. To make it again, apply this edit with plain Terraform.',
    ].join('\n'),
  );
}

function cannotMove(targets: string[]): UserError {
  return new UserError(
    'A move cannot be recorded while a count or for_each is unknown',
    `Terraform targets nothing until it can plan these: ${[...new Set(targets)].join(', ')}. Make the move with ` +
      '"azstage state mv", or apply it in a run of its own before the change that makes the count unknown.',
  );
}
