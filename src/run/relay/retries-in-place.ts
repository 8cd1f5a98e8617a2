// Answers the relay when a provider returns an error: is the call sent again, while the apply goes on?
import type { RetryAnswer, FailedCall } from '../../relay/types.js';
import type { Tools } from '../project/tools.js';
import { delayAfter } from '../retry/attempts.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { unsavedWrite } from '../retry/unsaved-create.js';
import { allowsOnePassOnly } from '../request.js';
import { stageOf } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import { inPlace } from './in-place.js';
import type { RelatedWrites } from './related-writes.js';

/**
 * Only an attempt that the relay repeats is recorded here. An error that goes on to Terraform is recorded when
 * Terraform reports it. `related` is absent during a plan.
 */
export function answerFailedCall(
  tools: Tools,
  state: RunState,
  related: RelatedWrites | undefined,
  call: FailedCall,
  signal: AbortSignal,
): RetryAnswer {
  const { clock, recorder, retriedInPlace } = tools;
  const steps = related?.log.steps;
  const step = steps && call.action === 'read' ? 'apply' : call.action;
  const [attempt] = classifyErrors(tools, state, call.errors, {
    steps,
    isWaiting: related?.isWaiting,
    stepAt: () => ({ step, tookMs: call.tookMs }),
  });
  if (!attempt) return {};
  related?.log.failedCallMs.set(attempt.address, call.tookMs);
  const verdicts = attempt.errors.map(({ verdict }) => verdict);
  const earlier = retriedInPlace.before(state, attempt.address);
  const chance = clock.random();
  // A call has no address. If it could belong to instances in several stages, each stage's `retry` must allow it.
  const wouldGiveUp = (before: typeof earlier) =>
    call.addresses.some(
      (it) => 'giveUp' in delayAfter(state, before, { ...attempt, stage: stageOf(state, it) }, chance),
    );
  const fates = call.addresses.flatMap((address) => unsavedWrite(state, { ...attempt, address })?.fate ?? []);
  const how = inPlace(call, verdicts, fates, {
    planning: steps === undefined,
    mayPlanAgain: !allowsOnePassOnly(state.request),
    isLastAttempt: wouldGiveUp([...earlier, attempt]),
  });
  const next = delayAfter(state, earlier, attempt, chance);
  const decision = { class: attempt.errors[0].verdict.class };
  if (how !== 'repeat' || 'giveUp' in next || wouldGiveUp(earlier))
    return { ...decision, useEarlier: how === 'earlier' };

  const explaining = verdicts.flatMap(({ waitFor = [] }) => waitFor);
  const others = related?.inFlight(call.addresses, explaining) ?? [];
  if (related && others.length > 0) {
    const cause = `Waiting for ${others.join(', ')}`;
    const end = recorder.startBar({ kind: 'backoff', label: attempt.address, stage: attempt.stage, cause });
    // The error counts as transient only if those writes succeed, so it is classified again once they have ended.
    const backoff = related.wait(call.addresses, others, signal).then(() => {
      end(true);
      return signal.aborted
        ? false
        : (answerFailedCall(tools, state, related, call, signal).backoff ?? false);
    });
    return { ...decision, backoff };
  }

  retriedInPlace.add({ ...attempt, ...next });
  recorder.retry({ ...attempt, ...next }, earlier.length + 1, true);
  const { address: label, stage, errors } = attempt;
  const end = recorder.startBar({ kind: 'backoff', label, stage, cause: errors[0].verdict.cause });
  return { ...decision, backoff: clock.sleep(next.delayMs, signal).then(() => void end(true)) };
}
