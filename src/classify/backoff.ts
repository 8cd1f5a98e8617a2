import type { ErrorClass, RetryPolicy } from '../manifest/types.js';
import { AFTER_UPDATE, ATTEMPTS_AFTER_PROVIDER_RETRIES, CLASSES } from './classes.js';
import type { Verdict } from './types.js';

/** What a resource has used up on errors of one class. */
export interface Spent {
  /** The attempts that failed with an error of this class, the one that just failed included. */
  attempts: number;
  /** The time of those attempts and of the waits after them. Waiting for other resources does not count. */
  elapsedMs: number;
  /** That time for errors of all classes together, which is what the manifest's `budget` limits. */
  totalMs?: number;
  /** How long the attempt that just failed took. */
  lastAttemptMs?: number;
}

type Next = { delayMs: number } | { giveUp: string };

/** The share of a delay that is left to chance, so that resources which collided do not collide again. */
const JITTER = 0.25;

function nextFor(verdict: Verdict, spent: Spent, policy: RetryPolicy, chance: number): Next {
  const defaults = verdict.afterUpdates ? AFTER_UPDATE : CLASSES[verdict.class].retry;
  if (verdict.class === 'unknown') return { giveUp: 'it is not known to be transient' };
  if (defaults === undefined || !(verdict.retry || verdict.attempts))
    return { giveUp: 'not a transient error' };

  const usual =
    verdict.attempts ?? (verdict.providerRetried ? ATTEMPTS_AFTER_PROVIDER_RETRIES : defaults.attempts);
  const attempts = verdict.retry ? (policy.attempts ?? usual) : Math.min(policy.attempts ?? usual, usual);
  if (spent.attempts >= attempts) {
    return { giveUp: `${spent.attempts} ${spent.attempts === 1 ? 'attempt' : 'attempts'} used` };
  }

  const first = policy.delayMs ?? defaults.delayMs;
  const longest = policy.maxDelayMs ?? Math.max(first, defaults.maxDelayMs);
  // The exponent is capped because 0 * Infinity is NaN.
  const backoff = Math.min(first * 2 ** Math.min(spent.attempts - 1, 40), longest);

  // One slow create can outlast a default budget by itself, and still deserves a second attempt.
  const ownMs = spent.attempts === 1 ? 0 : spent.elapsedMs;
  const elapsedMs = policy.budgetMs === undefined ? ownMs : (spent.totalMs ?? spent.elapsedMs);
  const budgetMs = policy.budgetMs ?? defaults.budgetMs;
  const delayMs = Math.max(Math.round(backoff * (1 - JITTER * chance)), verdict.waitMs ?? 0);
  if (elapsedMs + delayMs <= budgetMs) {
    // The next attempt will probably take as long as the last, so slow failures get fewer attempts.
    const expectedMs = policy.budgetMs === undefined && spent.attempts > 1 ? (spent.lastAttemptMs ?? 0) : 0;
    const fits = elapsedMs + delayMs + expectedMs <= budgetMs;
    return fits
      ? { delayMs }
      : { giveUp: 'another attempt as slow as the last would exceed the time budget' };
  }
  return {
    giveUp:
      elapsedMs < budgetMs ? 'the next wait would exceed the time budget' : 'the time budget is used up',
  };
}

/** Whether and when to try a resource again. All the errors of its latest attempt must allow it. */
export function nextDelay(
  verdicts: readonly Verdict[],
  spentOn: (errorClass: ErrorClass) => Spent,
  policy: RetryPolicy,
  random: () => number,
): Next {
  if (verdicts.length === 0) return { giveUp: 'no error to judge' };
  const chance = random();
  let delayMs = 0;
  // A permanent error is looked at first, because it says more to the user than used-up attempts do.
  for (const verdict of verdicts.toSorted((a, b) => Number(a.retry) - Number(b.retry))) {
    const next = nextFor(verdict, spentOn(verdict.class), policy, chance);
    if ('giveUp' in next) return next;
    delayMs = Math.max(delayMs, next.delayMs);
  }
  return { delayMs };
}
