// Applies a checked plan, and finds out what came of it.
import { listed, Refusal } from '../../plan/refusal.js';
import { jobFor } from '../../relay/job.js';
import { unsentAddress } from '../../relay/unsent.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import {
  isInterruptNoise,
  isLockRefused,
  isStalePlan,
  isStateTrouble,
  withoutFollowOnErrors,
} from '../../terraform/known-diagnostics.js';
import { writes, type Change } from '../../terraform/plan.js';
import type { Outcome } from '../action.js';
import { apply, learnNewSecrets } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { allowsOnePassOnly } from '../request.js';
import { afterFailedApply } from '../retry/after-failure.js';
import { classifyErrors, type FailedStep } from '../retry/classify-errors.js';
import { limitAfterThrottling } from '../retry/throttling.js';
import { runningStage, workOf } from '../state/pending.js';
import { at, type ReadyPlan, type RunState } from '../state/run-state.js';
import { passStart } from '../summary/tell.js';
import { ApplyLog } from './apply-log.js';
import { withAddresses } from './error-addresses.js';
import { isWhole } from './record.js';

/** Errors are printed after an interrupt too, so state is still read for its secrets, but not for long. */
const READ_AFTER_INTERRUPT_MS = 15_000;

export async function applyPlan(tools: Tools, state: RunState, ready: ReadyPlan): Promise<Outcome> {
  const { recorder, relay, signal, clock } = tools;
  const { changes, invocations } = ready.plan;
  const wasLeftOut = changes.some(({ address }) => at(state, address.text).timesLeftOut > 0);
  const { pass, postponed, postponedRemovals = [] } = ready;
  const inFile = [...changes, ...postponedRemovals];
  const limit = pass?.parallelism ?? state.request.parallelism ?? limitAfterThrottling(state, changes);
  const how = { limit, postponed, mayPlanAgain: !allowsOnePassOnly(state.request) && !wasLeftOut };
  refuseIfNotRelayed(inFile.filter((it) => postponed.includes(it.address.text) && !relay.covers(it)));
  const relayed = jobFor(
    { ...workOf(state), relayed: relay.covers },
    { ...ready.plan, changes: inFile },
    how,
  );
  const start = pass && changes.length > 0 ? passStart(state, ready, pass, relayed) : undefined;
  recorder.tellWarnings();
  if (start) {
    recorder.emit(start);
  } else if (ready.kind === 'full') {
    recorder.emit({ type: 'activity', text: invocations.length > 0 ? 'Invoking actions' : 'Saving state' });
  }

  const log = new ApplyLog(changes);
  const result = await apply(tools, state, ready, relayed, log);
  // A write that the relay never sent has not failed, and has touched nothing. It is still to be done.
  const unsent = result.errors.flatMap((error) => unsentAddress(error) ?? []);
  for (const address of unsent) log.unfinished.delete(address);
  const sent = result.errors.filter((error) => !unsentAddress(error));
  const interrupted = signal.aborted;
  if (result.errors.length === 0 && !interrupted) log.completeAll(clock.now());
  const failedSteps = [...log.unfinished.values()].map(({ change }) => change);
  const errors = withAddresses(withoutFollowOnErrors(sent), failedSteps);
  // An interrupted apply can end without an error, so its `-json` output is checked for changes that it did not make.
  const clean =
    errors.length + unsent.length === 0 &&
    !(interrupted && changes.some((it) => writes(it) && log.remainder(it)));
  const isPostponed = errors.length === 0 && !interrupted && unsent.every((it) => postponed.includes(it));
  if (start) recorder.emit({ type: 'pass-end', number: start.number, ok: clean || isPostponed });
  const isReal = (error: Diagnostic) => !interrupted || isStateTrouble(error) || !isInterruptNoise(error);
  if (errors.some(isReal) || recorder.hasQueuedWarnings()) {
    // A create that failed can be in state too, as a tainted object.
    const touched = log.steps.map(({ change }) => change);
    const hasRead = state.hasRead || ready.plan.reads.length > 0;
    const timeout = interrupted ? AbortSignal.timeout(READ_AFTER_INTERRUPT_MS) : undefined;
    await learnNewSecrets(tools, state.request, touched, hasRead, timeout);
  }
  recorder.tellWarnings();
  const began = errors.length === 0 || !errors.every((error) => isStalePlan(error) || isLockRefused(error));
  const isLast = interrupted || ready.kind === 'outputs' || (clean && isWhole(state.request, ready));
  if (began && !isLast) tools.stateWatch.remember();

  const failed = classifyErrors(tools, state, errors.filter(isReal), {
    steps: log.steps,
    stepAt: (address) => failedStep(log, address),
  });
  const facts = !clean && (await afterFailedApply(tools, state, log, failed));
  return {
    kind: 'applied',
    ready,
    log,
    failed,
    began,
    clean,
    interrupted,
    stage: runningStage(state),
    ...facts,
  };
}

/** Terraform alone would delete these old objects while a later stage still uses them. */
function refuseIfNotRelayed(changes: Change[]): void {
  if (changes.length === 0) return;
  const addresses = changes.map(({ address }) => address.text);
  const cause = `The relay is off, so the old object of ${listed(addresses)} cannot wait for a later stage`;
  throw new Refusal('create-before-destroy', addresses, cause, 'That pass was not applied. Run again.');
}

function failedStep({ unfinished, failedCallMs }: ApplyLog, address: string): FailedStep {
  const { action = 'apply', startedAt = 0, endedAt = startedAt } = unfinished.get(address) ?? {};
  return { step: action, tookMs: failedCallMs.get(address) ?? endedAt - startedAt };
}
