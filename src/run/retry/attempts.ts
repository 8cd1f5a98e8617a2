// Each address's failed attempts: when it is tried again, and when it is given up.
import { nextDelay } from '../../classify/backoff.js';
import { suggestErrorsEntry } from '../../classify/suggest.js';
import { groupBy } from '../../collections.js';
import { adviceOnExisting, leftBehindAdvice, whyNotRepeat } from '../../recover/advice.js';
import type { Action, GiveUp, Moment } from '../action.js';
import {
  failing,
  latestChange,
  NO_ADDRESS,
  workAt,
  type Attempt,
  type NonEmpty,
  type Resource,
} from '../state/resource.js';
import { at, updateEach, waiting, type Resources, type RunState } from '../state/run-state.js';
import { ownFailure } from '../summary/failure.js';
import type { Failure } from '../summary/types.js';
import { unsavedAfter, unsavedWrite } from './unsaved-create.js';

/** Addresses whose backoffs end this close together are retried by one plan and apply. */
const BATCH_MS = 10_000;

export const hasClass = ({ errors }: Attempt, errorClass: string): boolean =>
  errors.some(({ verdict }) => verdict.class === errorClass);

/** Whether and when to try again after `attempt`. Each class of error has its own count of attempts. */
export function delayAfter(
  { manifest, request }: Pick<RunState, 'manifest' | 'request'>,
  earlier: readonly Attempt[],
  attempt: Attempt,
  chance: number,
): { delayMs: number } | { giveUp: string } {
  if (request.lockTimeout !== undefined && hasClass(attempt, 'state-lock')) {
    return { giveUp: '-lock-timeout has run out' };
  }
  const policy = { ...manifest.retry, ...manifest.stages.find(({ name }) => name === attempt.stage)?.retry };
  const all = [...earlier, attempt];
  const timeOf = (some: Attempt[]) =>
    some.reduce((sum, { tookMs, delayMs = 0 }) => sum + tookMs + delayMs, 0);
  // The delete and the create of a replacement each have their own count too.
  const ofStep = all.filter(({ step }) => (step === 'delete') === (attempt.step === 'delete'));
  const spentOn = (errorClass: string) => {
    const own = ofStep.filter((it) => hasClass(it, errorClass));
    return {
      attempts: own.length,
      elapsedMs: timeOf(own),
      totalMs: timeOf(all),
      lastAttemptMs: attempt.tookMs,
    };
  };
  return nextDelay(
    attempt.errors.map(({ verdict }) => verdict),
    spentOn,
    policy,
    () => chance,
  );
}

function withAttempt(state: RunState, resource: Resource, attempt: Attempt): Resource {
  const unsavedCreate = unsavedAfter(state, resource, attempt);
  return { ...resource, unsavedCreate, attempts: [...resource.attempts, attempt] };
}

export function recordRetriesInPlace(state: RunState, attempts: readonly Attempt[]): RunState {
  return updateEach(state, attempts, (resource, attempt) => withAttempt(state, resource, attempt));
}

/** Records failed attempts. Each address then waits for its next attempt, or has failed. */
export function retryOrFail(state: RunState, attempts: Attempt[], { now, chance }: Moment): RunState {
  return updateEach(state, attempts, (resource, attempt) => {
    const write = unsavedWrite(state, attempt);
    const delay = delayAfter(state, resource.attempts, attempt, chance);
    const decision =
      'delayMs' in delay && write?.fate.next === 'stop' ? { giveUp: whyNotRepeat(write) } : delay;
    if ('giveUp' in decision || resource.status.kind === 'failed') {
      const gaveUp = 'giveUp' in decision ? decision.giveUp : undefined;
      return givenUp(state, withAttempt(state, resource, attempt), attempt, { gaveUp });
    }
    const delayed = { ...attempt, ...decision };
    const status = {
      kind: 'waiting',
      until: now + decision.delayMs,
      attempt: delayed,
      work: workAt(resource),
    } as const;
    return { ...withAttempt(state, resource, delayed), status };
  });
}

/** Fails addresses for a reason of azstage's own. Each fails once, for its first reason, even if it has no error. */
export function giveUp(state: RunState, reasons: GiveUp[]): RunState {
  const unaddressed = at(state, NO_ADDRESS).attempts.at(-1);
  const firsts = [...groupBy(reasons, ({ address }) => address).values()].flatMap(([first]) => first ?? []);
  return updateEach(state, firsts, (resource, { address, attempt, ...words }) => {
    const shown = attempt ?? resource.attempts.at(-1) ?? unaddressed;
    const more = { address: address || undefined, ...words };
    // If the attempt that is given up is the one that found a leftover, that leftover is no longer to be imported.
    const leftover = resource.leftover?.attempt === shown ? undefined : resource.leftover;
    // An attempt that ends the run, as on an interrupt, has not been recorded.
    const isNew = attempt && !resource.attempts.some(({ errors }) => errors === attempt.errors);
    const unsavedCreate = isNew ? unsavedAfter(state, resource, attempt) : resource.unsavedCreate;
    return shown
      ? givenUp(state, { ...resource, leftover, unsavedCreate }, shown, more)
      : failing(resource, [{ ...ownFailure(`${address} was not applied`, words.advice), ...more }]);
  });
}

function givenUp(
  { fullPlan }: RunState,
  resource: Resource,
  { address, stage, step, errors }: Attempt,
  more: Partial<Failure>,
): Resource {
  const [change, { unsavedCreate, leftover }] = [latestChange(resource), resource];
  const left =
    step === 'create' &&
    unsavedCreate &&
    !leftover &&
    leftBehindAdvice(unsavedCreate, resource.recovered?.at(-1));
  const failures = errors.map(({ diagnostic, verdict }, i): Failure => {
    // Only a provider's or a provisioner's error can be transient. One in the configuration never is.
    const needsRule = verdict.class === 'unknown' && diagnostic.address !== undefined;
    const meetsExisting = verdict.class === 'exists' && step === 'create' && !verdict.fromProvisioner;
    return {
      address: address || undefined,
      stage,
      class: verdict.class,
      rule: verdict.rule,
      cause: verdict.cause,
      advice: verdict.advice,
      ids: verdict.ids,
      attempts: Math.max(resource.attempts.length, 1),
      snippet: needsRule ? suggestErrorsEntry(verdict) : undefined,
      diagnostic,
      ...(left && i === 0 && { ...left, advice: `${verdict.advice} ${left.advice}` }),
      ...(meetsExisting && adviceOnExisting(address, verdict, change, fullPlan?.plan.state ?? [])),
      ...more,
    };
  });
  return failing(resource, failures as [Failure, ...Failure[]] satisfies NonEmpty<Failure>);
}

/** The wait for the addresses that are due first. An error without an address holds everything back. */
export function nextBackoff(state: Resources): Action | undefined {
  const all = waiting(state).sort((a, b) => a.until - b.until);
  const first = all.find(({ attempt }) => attempt.address === NO_ADDRESS) ?? all[0];
  if (!first) return undefined;
  const batch = all.filter(({ until }) => until <= first.until + BATCH_MS);
  const addresses = batch.map(({ attempt }) => attempt.address);
  return { kind: 'back-off', addresses, until: (batch.at(-1) ?? first).until };
}
