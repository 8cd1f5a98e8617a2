import test from 'ava';
import { Ledger } from '../../src/run/ledger.js';
import { Progress } from '../../src/run/pass/progress.js';
import { Secrets } from '../../src/run/secrets/secrets.js';
import type { Change } from '../../src/terraform/plan.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change, graphOf } from '../schedule/build.js';

/** Books an apply whose stream had these hooks, each written `complete delete t.a`. */
function applied(changes: Change[], hooks: string[], clean: boolean) {
  const [ledger, progress] = [new Ledger(), new Progress()];
  ledger.expect(changes);
  for (const [end, action, addr] of hooks.map((hook) => hook.split(' '))) {
    for (const type of ['apply_start', `apply_${end}`])
      progress.see({ type, hook: { action, resource: { addr } } });
  }
  ledger.record(changes, progress, { clean, whole: false });
  return ledger;
}

test('a replacement is done only after both its steps, and is owed until its new object exists', (t) => {
  const forced = { reason: 'replace_by_triggers' };
  const half = applied(
    [change('t.a', 'replace', forced)],
    ['complete delete t.a', 'errored create t.a'],
    false,
  );
  t.like(half.pending.get('t.a'), { action: 'create' });
  t.deepEqual([...half.owed, ...half.failedCreates], ['t.a', 't.a']);

  const first = change('t.a', 'replace', { ...forced, createFirst: true });
  const deposed = applied([first], ['complete create t.a', 'errored delete t.a'], false);
  t.like(deposed.pending.get('t.a'), { action: 'no-op', deposed: { length: 1 } });
  t.is(deposed.owed.size, 0);
});

test('exit 0 does not make a change done that the stream never showed', (t) => {
  const ledger = applied(
    [change('t.a'), change('t.b', 'update'), change('t.c')],
    ['complete create t.c'],
    true,
  );
  t.deepEqual([...ledger.pending.keys()], ['t.a', 't.b']);
});

test('a perpetual diff and its echo are repeats; a vanished object is new work', (t) => {
  const ledger = applied(
    [change('t.p'), change('t.lost')],
    ['complete create t.p', 'complete create t.lost'],
    true,
  );
  const again = [
    change('t.p', 'update', { after: UNKNOWN }),
    change('t.echo', 'replace'),
    change('t.lost'),
    change('t.x', 'update'),
  ];
  const { repeats, fresh } = ledger.sort(again, graphOf('t.echo > t.p'));
  t.deepEqual(repeats, again.slice(0, 2));
  t.deepEqual(fresh, again.slice(2));
});

test('a secret is masked however an error quotes it', (t) => {
  const secrets = new Secrets();
  const secret = 'P@ss "w<rd" 1/2';
  secrets.add([{ nested: [secret, 987654, true, 'no'] }, 'first line\nsecond line']);
  const quoted = [
    secret,
    secret.toLowerCase(),
    JSON.stringify(secret).slice(1, -1),
    encodeURIComponent(secret),
    btoa(secret),
    '987654',
    'second line',
  ];
  for (const text of quoted) t.is(secrets.mask(`<${text}>`), '<(sensitive value)>');
  t.is(secrets.mask('true, no'), 'true, no');
});

test('a secret as long as a certificate is masked, and so are two that overlap', (t) => {
  const secrets = new Secrets();
  const long = 'MIIE'.repeat(20_000);
  secrets.add([long, 'abcd-ef', 'ef-ghij']);
  t.is(secrets.mask(`İ ${long}. abcd-ef-ghij.`), 'İ (sensitive value). (sensitive value).');
});

test("masking leaves an event's own words alone, but nothing in an output's value", (t) => {
  const secrets = new Secrets();
  secrets.add(['failed', 4711]);
  const event = {
    result: 'failed',
    cause: 'it failed',
    attempts: 4711,
    outputs: { name: { value: { type: 'failed', pin: 4711 } } },
  };
  const MASK = '(sensitive value)';
  t.deepEqual(secrets.maskAll(event), {
    ...event,
    cause: `it ${MASK}`,
    outputs: { name: { value: { type: MASK, pin: MASK } } },
  });
});
