import { jobFor } from '../../relay/job.js';
import { unsentAddress } from '../../relay/unsent.js';
import type { Pass } from '../../schedule/schedule.js';
import { REST } from '../../schedule/work.js';
import { addressOf } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import {
  isInterruptNoise,
  isLockRefused,
  isStalePlan,
  isStateTrouble,
  withoutAftershocks,
} from '../../terraform/known-diagnostics.js';
import { writes, type Plan } from '../../terraform/plan.js';
import type { Message } from '../../terraform/stream.js';
import { withDeleteAddresses } from './delete-errors.js';
import { apply, learnNewSecrets } from '../project/commands.js';
import { countsOf, viewOf } from '../summary/counts.js';
import { giveUpLostInvocations } from './invocations.js';
import { handleExisting, noteFailedCreate } from '../retry/leftovers.js';
import type { Prepared } from './plan.js';
import { Progress } from './progress.js';
import { NO_TARGET } from '../retry/retries.js';
import { Stop, type Session } from '../session.js';
import { stagesOf } from '../summary/plan-view.js';

/** Applies a checked plan and books what came of it. True if it reported no error. */
export async function applyPass(
  session: Session,
  { file, plan }: Prepared,
  pass: Pick<Pass, 'parallelism' | 'reasons' | 'targets'>,
): Promise<boolean> {
  const { ledger, recorder } = session;
  const { changes } = plan;
  const how = { limit: pass.parallelism, mayPlanAgain: !session.allowsOnePassOnly() && ledger.gotOn };
  const { job, parallelism, shown, reasons: why } = jobFor(session.work(), changes, how);
  const stages = stagesOf(session, plan);
  const number = session.passes + 1;
  recorder.release();
  if (changes.length === 0)
    recorder.emit({
      type: 'activity',
      text: plan.invocations.length > 0 ? 'Invoking actions' : 'Saving state',
    });
  else {
    session.passes = number;
    for (const figures of stages.map((stage) => recorder.tally.of(stage))) {
      figures.passes++;
      figures.attempts ||= 1;
    }
    const reasons = [...new Set([...pass.reasons, ...why])];
    recorder.emit({
      type: 'pass-start',
      number,
      stages,
      changes: changes.map(viewOf),
      parallelism: shown,
      reasons,
    });
  }

  const progress = new Progress();
  ledger.hasRead ||= plan.reads.length > 0;
  const see = (message: Message) => {
    progress.see(message);
    const written =
      message.type === 'apply_complete' && ['create', 'update'].some((it) => it === message.hook?.action);
    if (written) ledger.writtenTypes.add(addressOf(message.hook?.resource?.addr ?? '').type);
  };
  const outcome = await apply(session, file, parallelism, see, job);
  const unsent = outcome.errors.flatMap((it) => unsentAddress(it) ?? []);
  for (const address of unsent) progress.unfinished.delete(address);
  ledger.gotOn = unsent.length === 0 || changes.some(({ address }) => progress.isTouched(address.text));
  const failedDeletes = changes.filter(({ address }) => progress.unfinished.get(address.text) === 'delete');
  const errors = withDeleteAddresses(
    withoutAftershocks(outcome.errors.filter((it) => !unsentAddress(it))),
    failedDeletes,
  );
  // After an interrupt, only the stream can say that nothing was left out.
  const cutShort = session.signal.aborted && changes.some((it) => writes(it) && progress.remainder(it));
  const clean = errors.length + unsent.length === 0 && !cutShort;
  if (changes.length > 0) recorder.emit({ type: 'pass-end', number, ok: clean });
  if (!clean)
    await learnNewSecrets(
      session,
      changes.filter(({ address }) => progress.isTouched(address.text)),
    );
  recorder.release();

  const neverBegan = errors.length > 0 && errors.every((it) => isStalePlan(it) || isLockRefused(it));
  // Also under the user's own -target, an apply can drop a part of what its plan showed.
  const whole =
    pass.targets === undefined && (session.request.targets.length === 0 || session.allowsOnePassOnly());
  if (!neverBegan) book(session, plan, progress, { clean, whole });
  if (!errors.every(isLockRefused) || clean) {
    session.survey = undefined;
    ledger.resurveyed = false;
  }
  const others = clean || neverBegan ? errors : giveUpLostInvocations(session, plan, progress, errors);
  if (clean) session.retries.succeed(NO_TARGET);
  else absorb(session, plan, others, progress);
  return clean;
}

function book(
  session: Session,
  plan: Plan,
  progress: Progress,
  how: { clean: boolean; whole: boolean },
): void {
  const { ledger, recorder } = session;
  ledger.record(plan.changes, progress, how);
  for (const { text } of how.clean ? plan.drifted : []) ledger.drifted.delete(text);
  for (const change of plan.changes) {
    const { text } = change.address;
    const planned = countsOf(ledger.approved.get(text) ?? change);
    // Imports and forgets have no steps in the stream.
    const silent = ledger.done.has(text) ? { import: planned.import, forget: planned.forget } : {};
    recorder.tally.count(
      text,
      session.stageOf(text) ?? REST,
      { ...progress.completed(text), ...silent },
      planned,
    );
  }
}

/** Decides for each failed target whether, and how, it is tried again. */
function absorb(session: Session, plan: Plan, errors: Diagnostic[], progress: Progress): void {
  const { ledger, retries, recorder, signal } = session;
  const byAddress = new Map(plan.changes.map((change) => [change.address.text, change]));
  const real = signal.aborted ? errors.filter((it) => isStateTrouble(it) || !isInterruptNoise(it)) : errors;
  if (signal.aborted) warnOfOrphans(session, progress);
  if (signal.aborted || real.some(isStateTrouble) || session.allowsOnePassOnly()) {
    const more = session.allowsOnePassOnly()
      ? { gaveUp: 'these flags or this plan file allow one pass only' }
      : {};
    for (const [target, judged] of retries.judge(real, progress.unfinished))
      retries.giveUp(target, judged, more);
    throw new Stop();
  }
  if (errors.length > 0 && errors.every(isStalePlan) && session.unseen === undefined) {
    return recorder.note('warning', 'Another run has changed the state, so this one plans again.');
  }

  for (const [target, judged] of retries.judge(errors, progress.unfinished)) {
    const [change, step] = [byAddress.get(target), progress.unfinished.get(target)];
    const has = (kind: string) => judged.some(({ verdict }) => verdict.class === kind);
    if (change && has('exists')) {
      handleExisting(session, change, judged);
      continue;
    }
    if (change && step === 'create') noteFailedCreate(session, change, judged);
    if (change && step === 'update') session.failedUpdates.set(target, { change, judged });
    retries.fail(target, judged);
    if (change && has('contention')) ledger.contended.add(target);
  }
}

function warnOfOrphans({ recorder }: Session, progress: Progress): void {
  const cut = [...progress.unfinished].filter(([, step]) => step === 'create').map(([address]) => address);
  if (cut.length === 0) return;
  recorder.note(
    'warning',
    `Interrupted while creating ${cut.join(', ')}. A provider that stops waiting can leave the object in Azure ` +
      'but not in state; the next run then prints its import block.',
  );
}
