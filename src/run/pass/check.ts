import type { Pass } from '../../schedule/schedule.js';
import { blockOf } from '../../schedule/work.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Change } from '../../terraform/plan.js';
import { approveDifferences } from '../approval/approve.js';
import { checkRecoveries } from '../retry/leftovers.js';
import { dropMissing } from '../approval/missing.js';
import { failedCreatesIn, planPass, type Prepared } from './plan.js';
import { recordMoves } from './refresh-only.js';
import type { Session } from '../session.js';
import { survey } from '../full-plan/make.js';
import { checkTainted } from '../retry/tainted.js';

/** Plans a targeted pass and checks the plan. Undefined if it taught the run something to schedule anew for. */
export async function prepare(
  session: Session,
  pass: Pass,
  targets: string[],
): Promise<Prepared | undefined> {
  const { ledger, retries, recorder } = session;
  const moves = [...ledger.pending.values()].some(({ movedFrom }) => movedFrom !== undefined);
  if (moves) return void (await recordMoves(session, []));
  const planned = await planPass(session, pass, targets);
  const narrowTo = (some: Change[]) =>
    prepare(
      session,
      { ...pass, changes: some },
      some.map(({ address }) => address.text),
    );
  if (planned === 'cycle') return narrowTo(failedCreatesIn(session, pass));
  if (!planned) return undefined;
  const { prepared, sorted } = planned;
  const { changes } = prepared.plan;

  // A create triggers nothing, but replacing its remains would, so that is done away from its dependents.
  const misfired = changes.filter(
    ({ address, reason }) =>
      reason === 'replace_by_triggers' && ledger.pending.get(address.text)?.action !== 'replace',
  );
  const triggers = session.graph.above(misfired.map(blockOf));
  const redone = changes.filter((change) => ledger.redoesCreate(change) && triggers.has(blockOf(change)));
  if (redone.length > 0 && redone.length < pass.changes.length) return narrowTo(redone);

  // Only an untargeted plan shows what else a surprise bears on.
  const surprised =
    sorted.fresh.length > 0 || sorted.expected.some((change) => ledger.turnedDestructive(change));
  if (surprised && !ledger.resurveyed) {
    const refresh = session.request.refresh || pass.isRetry;
    return void (await survey(session, { label: 'Planning what is left', refresh }));
  }
  if (!checkRecoveries(session, prepared.plan) || !checkTainted(session, prepared.plan)) return undefined;

  const failures = recorder.failures.length;
  dropMissing(session, pass.changes, prepared.plan);
  ledger.expect([...sorted.expected, ...sorted.fresh]);
  await approveDifferences(session, changes, { ...prepared, notes: [] });
  if (surprised || recorder.failures.length > failures || sorted.expected.length === 0) return undefined;
  const held = retries.held();
  const intruder = changes.find(({ address }) => held.has(address.text));
  if (intruder) {
    throw new UserError(
      `Terraform would apply ${intruder.address.text} again`,
      'It has failed, and other targets need it.',
    );
  }
  noteRepeats(session, sorted.repeats);
  return prepared;
}

function noteRepeats({ recorder }: Session, repeats: Change[]): void {
  const list = repeats.map(({ address }) => address.text).join(', ');
  if (list)
    recorder.note('warning', `Applied again, as later work depends on a diff that never goes away: ${list}`);
}
