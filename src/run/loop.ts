import type { Pass } from '../schedule/schedule.js';
import { UserError } from '../terraform/diagnostic.js';
import { passGates } from './gates/gates.js';
import { applyPass } from './pass/apply.js';
import { prepare } from './pass/check.js';
import { refreshOutputs } from './pass/refresh-only.js';
import { NO_TARGET } from './retry/retries.js';
import type { Session, Survey } from './session.js';
import { survey } from './full-plan/make.js';
import { stagesOf } from './summary/plan-view.js';

/** How many turns may go by with nothing applied, failed or opened. A turn or two go to planning again. */
const IDLE_TURNS = 12;
/** How many untargeted plans may each bring new work, beyond those of deferred blocks. */
const SURPRISES = 10;

/** Schedules what is pending and runs its first pass, again and again, until nothing is left that can run. */
export async function applyAll(session: Session, asOnePass: boolean): Promise<void> {
  const { ledger, retries, recorder, signal } = session;
  const progress = () => ledger.done.size + ledger.opened.size + ledger.failedGates.size;
  const hasFailed = (stage: string) => recorder.failures.some((failure) => failure.stage === stage);
  const whole = (): Pass => ({
    changes: [...ledger.pending.values()],
    conflicts: [],
    isRetry: false,
    reasons: [],
    parallelism: session.parallelism,
  });
  let [mark, idle, surveyedAt, closings] = [-1, 0, progress(), 0];
  let unchecked = session.unseen !== undefined;

  for (let asItIs = asOnePass; ; asItIs &&= session.survey !== undefined) {
    signal.throwIfAborted();
    if (retries.givenUp.has(NO_TARGET)) return;
    unchecked &&= session.survey !== undefined;
    idle = progress() > mark || retries.isWaiting() ? 0 : idle + 1;
    mark = Math.max(mark, progress());
    if (idle > IDLE_TURNS || closings > SURPRISES) throw stuck(session);
    await retries.wait();

    const [step] = session.schedule().steps;
    if (!step && retries.isWaiting()) continue;
    const pass = step && !asItIs ? step.passes[0] : whole();
    // A failure that holds back no pending change, such as a postcondition's, lets only retries go on.
    const failedAside = [...retries.givenUp].some((target) => !ledger.pending.has(target));
    if (recorder.failures.length > 0 && (!step || (failedAside && !pass?.isRetry))) return;
    const stages = pass ? stagesOf(session, pass) : (step?.items.map(({ stage }) => stage) ?? []);
    const gated = (step?.gated ?? []).filter(({ name }) => !asItIs && !ledger.opened.has(name));
    recorder.enter([...new Set([...gated.map(({ name }) => name), ...stages])], hasFailed);

    if (gated.length > 0) await passGates(session, gated);
    else if (!pass) {
      // Deferred blocks are next. If nothing has been done since they were deferred, nothing will cure them.
      const trust = progress() === surveyedAt;
      surveyedAt = progress();
      await survey(session, { label: 'Planning what was deferred', refresh: session.request.refresh, trust });
    } else if (pass.targets && unchecked) {
      // Passes are planned anew, so all of a saved plan must still hold before the first one changes anything.
      unchecked = false;
      await survey(session, {
        label: 'Checking that the saved plan still holds',
        refresh: session.needsRefresh(whole()),
      });
    } else if (pass.targets) {
      const prepared = await prepare(session, pass, pass.targets);
      if (prepared) await applyPass(session, prepared, pass);
    } else if (!session.survey) {
      if (!step) closings++;
      const label = step ? `Planning pass ${session.passes + 1}` : 'Checking that nothing is left';
      await survey(session, { label, refresh: session.needsRefresh(pass) });
    } else if (await finish(session, session.survey, pass)) return;
  }
}

/** Applies the untargeted plan, or only its outputs if it would repeat a perpetual diff. True if nothing is left. */
async function finish(session: Session, last: Survey, pass: Pass): Promise<boolean> {
  if (last.idle) return true;
  const { ledger } = session;
  if (!ledger.repeating) return (await applyPass(session, last, pass)) && ledger.pending.size === 0;
  await refreshOutputs(session);
  return true;
}

function stuck({ ledger }: Session): UserError {
  const left = [...ledger.pending.keys(), ...ledger.deferred.keys()];
  return new UserError(
    'The run is making no progress',
    `Terraform keeps planning changes that it does not apply, or that come back${left.length > 0 ? `: ${left.join(', ')}` : ''}.`,
  );
}
