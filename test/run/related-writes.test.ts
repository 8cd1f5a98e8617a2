import test from 'ava';
import { ApplyLog } from '../../src/run/pass/apply-log.js';
import { RelatedWrites } from '../../src/run/relay/related-writes.js';
import { addressOf } from '../../src/terraform/address.js';
import type { Change } from '../../src/terraform/plan.js';

/** Two deletes are in flight, and `x.a` has been refused and waits for `x.b`. */
function waiting(own = ['x.a']) {
  const log = new ApplyLog(['x.a', 'x.b'].map((it) => ({ address: addressOf(it) }) as Change));
  const see = (type: string, addr: string) =>
    log.see({ type, hook: { resource: { addr }, action: 'delete' } }, 1);
  for (const address of ['x.a', 'x.b']) see('apply_start', address);
  const [related, interrupt] = [new RelatedWrites(log), new AbortController()];
  const done = related.wait(own, ['x.b'], interrupt.signal);
  const visible = () =>
    log.steps.flatMap(({ change: { address }, endedAt }) =>
      endedAt === undefined && related.isWaiting(address.text) ? [] : address.text,
    );
  return { see, related, interrupt, done, visible };
}

test('a call that waits is hidden from the others, until the write that it waits for ends', async (t) => {
  for (const end of ['apply_complete', 'apply_errored']) {
    const { see, related, done, visible } = waiting();
    related.see({ type: 'held', address: 'x.b', kind: 'lane', waitsFor: 'x.c' });
    await new Promise(setImmediate);
    t.deepEqual(visible(), ['x.b']);
    see(end, 'x.b');
    await done;
    t.deepEqual(visible(), ['x.a', 'x.b']);
  }
});

test('a delete that is held for its turn is not waited for', async (t) => {
  const { related, done, visible } = waiting();
  related.see({ type: 'held', address: 'x.b', kind: 'order', waitsFor: 'x.a' });
  await done;
  t.deepEqual(visible(), ['x.a']);
});

test('a delete that has failed is not waited for, though Terraform may never report its end', async (t) => {
  const { related, done, visible } = waiting();
  related.see({ type: 'delete-failed', address: 'x.b' });
  await done;
  t.deepEqual(visible(), ['x.a']);
});

test('an interrupt ends the wait', async (t) => {
  const { interrupt, done, visible } = waiting();
  interrupt.abort();
  await done;
  t.deepEqual(visible(), ['x.a', 'x.b']);
});

test('a call that could be for either of two addresses waits for neither, and neither is waited for', async (t) => {
  const { done, related, visible } = waiting(['x.a', 'x.b']);
  await done;
  void related.wait(['x.c', 'x.b'], ['x.a'], new AbortController().signal);
  t.deepEqual(visible(), ['x.a']);
});
