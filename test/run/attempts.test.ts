import test from 'ava';
import { classify } from '../../src/classify/classify.js';
import { delayAfter } from '../../src/run/retry/attempts.js';
import { raw } from '../classify/samples.js';

const failed = (text: string, step = 'create', delayMs = 0) => ({
  address: 'azurerm_subnet.a',
  step,
  tookMs: 0,
  delayMs,
  errors: [{ verdict: classify(raw(text)) }],
});
const THROTTLED = 'Code="TooManyRequests"';
const LAGGING = 'Code="BadRequest" Message="AAD principal was not found."';
const next = (earlier, attempt, retry = {}) =>
  delayAfter({ manifest: { retry, stages: [] }, request: {} } as never, earlier, attempt, 0);

test('throttling uses up neither the attempts of propagation nor its delays and default budget', (t) => {
  const throttled = Array(5).fill(failed(THROTTLED, 'create', 5 * 60_000));
  t.deepEqual(next(throttled, failed(LAGGING)), { delayMs: 10_000 });
  t.deepEqual(next([...throttled, ...Array(10).fill(failed(LAGGING))], failed(LAGGING)), {
    delayMs: 120_000,
  });
  t.deepEqual(next(Array(11).fill(failed(LAGGING)), failed(LAGGING)), { giveUp: '12 attempts used' });
});

test("the manifest's attempts hold for each class, and its budget for all together", (t) => {
  const earlier = [failed(THROTTLED, 'create', 60_000)];
  t.deepEqual(next(earlier, failed(LAGGING), { attempts: 2 }), { delayMs: 10_000 });
  t.deepEqual(next(earlier, failed(THROTTLED), { attempts: 2 }), { giveUp: '2 attempts used' });
  t.deepEqual(next(earlier, failed(LAGGING), { budgetMs: 60_000 }), { giveUp: 'the time budget is used up' });
});

test("a replacement's delete does not use up the attempts of its create", (t) => {
  t.deepEqual(next(Array(5).fill(failed(THROTTLED, 'delete')), failed(THROTTLED)), { delayMs: 15_000 });
});
