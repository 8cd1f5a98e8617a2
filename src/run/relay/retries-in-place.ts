// Answers the relay when a provider returns an error: is the call sent again, while the apply goes on?
import type { Decision, FailedCall } from '../../relay/types.js';
import type { Tools } from '../project/tools.js';
import { delayAfter } from '../retry/attempts.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { unsavedWrite } from '../retry/unsaved-create.js';
import { allowsOnePassOnly } from '../request.js';
import { stageOf } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import { inPlace } from './in-place.js';
import type { RelatedWrites } from './related-writes.js';

/** An error that goes on to Terraform is not counted here, but when it comes out. A plan has no `related`. */
export function answerFailedCall(
  tools: Tools,
  state: RunState,
  related: RelatedWrites | undefined,
  call: FailedCall,
  signal: AbortSignal,
): Decision {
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
  // Where the call could be that of several addresses, the strictest of their policies holds.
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
    // If those writes fail, nothing explains the error any more, so it is classified again.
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
