import test from 'ava';
import { scripted, type Script } from './scripted-terraform.js';

const THROTTLED = 'unexpected status 429 (429 Too Many Requests) with error: TooManyRequests: Slow down.';

/** The limit of each apply, where the first stage's resource is throttled twice. */
async function limits(more: Partial<Script> = {}) {
  let left = 2;
  const { events } = await scripted({
    config: { 't.a': { value: '1' }, 't.b': { value: '1', needs: ['t.a'] } },
    manifest: { stages: ['a', 'b'].map((name) => ({ name, targets: [`t.${name}`] })) },
    step: () => (left-- > 0 ? { error: THROTTLED } : 'ok'),
    ...more,
  });
  return events.flatMap((event) => (event.type === 'pass-start' ? [event.parallelism] : []));
}

test('throttling narrows the retry of a pass, and not the passes after it', async (t) => {
  t.deepEqual(await limits(), [undefined, 5, 3, undefined]);
});

test("throttling leaves the user's -parallelism as it is", async (t) => {
  t.deepEqual(await limits({ request: { parallelism: 20 } }), [20, 20, 20, 20]);
});
