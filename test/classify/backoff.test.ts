import test from 'ava';
import { nextDelay } from '../../src/classify/backoff.js';
import { classify } from '../../src/classify/classify.js';
import type { Verdict } from '../../src/classify/types.js';
import type { RetryPolicy } from '../../src/manifest/types.js';
import { raw } from './samples.js';

const MINUTE = 60_000;
const busy = classify(raw('Code="ServerBusy"'));
const fault = classify(raw('Code="InternalServerError"'));
const locked = classify(raw('Code="ScopeLocked"'));

function next(
  verdicts: Verdict[],
  attempts: number,
  policy: RetryPolicy = {},
  { elapsedMs = 0, chance = 0 } = {},
) {
  return nextDelay(
    verdicts,
    () => ({ attempts, elapsedMs }),
    policy,
    () => chance,
  );
}

test('the delay doubles up to the longest', (t) => {
  t.deepEqual(
    [1, 2, 3, 4, 5, 6, 7].map((attempts) => next([busy], attempts)),
    [5, 10, 20, 40, 80, 120, 120].map((seconds) => ({ delayMs: seconds * 1000 })),
  );
});

test('jitter takes off up to a quarter, but never shortens a stated wait', (t) => {
  t.deepEqual(next([busy], 1, {}, { chance: 1 }), { delayMs: 3750 });
  t.deepEqual(next([{ ...busy, waitMs: 9000 }], 1, { maxDelayMs: 10 }, { chance: 1 }), { delayMs: 9000 });
});

test('of several errors, the longest delay and the fewest attempts hold', (t) => {
  t.deepEqual(next([busy, fault], 1), { delayMs: 10_000 });
  t.deepEqual(next([busy, fault], 5), { giveUp: '5 attempts used' });
});

test('one error that is not transient ends the retries, and is the reason given', (t) => {
  t.deepEqual(next([fault, locked], 5), { giveUp: 'not a transient error' });
  t.deepEqual(next([{ ...busy, retry: false }], 1), { giveUp: 'not a transient error' });
  t.deepEqual(next([], 1), { giveUp: 'no error to judge' });
});

test('an error that the provider has retried gets fewer attempts, unless the policy names a number', (t) => {
  const retried = [{ ...fault, providerRetried: true }];
  t.deepEqual(next(retried, 3), { giveUp: '3 attempts used' });
  t.deepEqual(next(retried, 3, { attempts: 4 }), { delayMs: 40_000 });
});

test('the policy overrides the defaults', (t) => {
  t.deepEqual(next([busy], 1, { attempts: 1 }), { giveUp: '1 attempt used' });
  t.deepEqual(next([busy], 1, { delayMs: 10 * MINUTE }), { delayMs: 10 * MINUTE });
  t.deepEqual(next([busy], 5000, { attempts: 9999, delayMs: 0 }), { delayMs: 0 });
});

test('the budget holds, but a default one allows a second attempt', (t) => {
  const slow = { elapsedMs: 45 * MINUTE };
  t.deepEqual(next([busy], 1, {}, slow), { delayMs: 5000 });
  t.deepEqual(next([busy], 2, {}, slow), { giveUp: 'the time budget is used up' });
  t.deepEqual(next([busy], 1, { budgetMs: MINUTE }, slow), { giveUp: 'the time budget is used up' });
  t.deepEqual(next([{ ...busy, waitMs: 60 * MINUTE }], 1), {
    giveUp: 'the next wait would exceed the time budget',
  });
});

test('the slower an attempt fails, the fewer attempts there are', (t) => {
  const attemptsOf = (lastAttemptMs: number) => {
    for (let attempts = 1, elapsedMs = lastAttemptMs; ; attempts++) {
      const next = nextDelay(
        [fault],
        () => ({ attempts, elapsedMs, lastAttemptMs }),
        {},
        () => 0,
      );
      if ('giveUp' in next) return attempts;
      elapsedMs += next.delayMs + lastAttemptMs;
    }
  };
  t.deepEqual([1000, 8 * MINUTE, 25 * MINUTE].map(attemptsOf), [5, 3, 2]);
});
