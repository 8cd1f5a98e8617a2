// Which failed calls the relay sends again.
import { assertRetriedInPlace, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import type { Project } from '../support/project.js';
import { refusalOf, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const THROTTLED = refusalOf(
  { code: 'TooManyRequests', message: 'Too many requests.' },
  '429 Too Many Requests',
);
const plansIn = (p: Project) => p.started().filter(({ command }) => command === 'plan').length;

test('a throttled refresh or data source costs no new plan [core]', async (t) => {
  const p = await scripted(t, `${thing('a')}${thing('b')}data "scriptable_thing" "c" { name = "c" }`);
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.reset();
  for (const name of ['b', 'c']) p.scriptable.refuse({ name, action: 'read', text: THROTTLED });
  await succeeds(t, p.azstage('plan', '-detailed-exitcode'));
  assertRetriedInPlace(t, p, ['scriptable_thing.b', 'data.scriptable_thing.c']);
  t.deepEqual(p.scriptable.calls.map(({ name }) => name).sort(), ['a', 'b', 'b', 'c', 'c']);
  t.is(plansIn(p), 1);
});

test('a read of a provider whose settings are not known yet is deferred, not waited on [extra]', async (t) => {
  const p = await scripted(
    t,
    `${thing('a')}
    provider "scriptable" {
      alias   = "inner"
      account = scriptable_thing.a.id
    }
    data "scriptable_thing" "c" {
      provider = scriptable.inner
      name     = "c"
    }`,
  );
  p.scriptable.on({ action: 'read', name: 'c', times: Infinity }, () =>
    p.scriptable.writes().length > 0 ? undefined : { text: THROTTLED },
  );
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(p.report().retries, []);
});

test('attempts in place and by planning again count against one limit [extra]', async (t) => {
  const files = manifest({ retry: { attempts: 4 }, leftovers: { replace: ['scriptable_thing'] } });
  const p = await scripted(t, thing('a'), { files });
  p.scriptable.refuse({ action: 'create' });
  p.scriptable.refuse({ action: 'create', state: true });
  p.scriptable.refuse({ action: 'create', times: Infinity });
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  t.deepEqual(
    p.scriptable.writes().map(({ action }) => action),
    ['create', 'create', 'delete', 'create', 'create'],
  );
  t.deepEqual(
    p.report().retries.map(({ inPlace }) => inPlace),
    [true, false, true],
  );
  t.like(p.report().failures, [{ attempts: 4 }]);
});

test('a delete that went through in spite of its error is no failure [extra]', async (t) => {
  const p = await scripted(t, thing('a'));
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.refuse({
    text: refusalOf({ code: 'InternalServerError', message: 'Oops.' }, '500 Internal Server Error'),
  });
  p.scriptable.refuse({
    text: refusalOf({ code: 'ResourceNotFound', message: 'It is gone.' }, '404 Not Found'),
  });
  await succeeds(t, p.azstage('destroy', '-auto-approve'));
  t.deepEqual(
    p.report().retries.map(({ inPlace }) => inPlace),
    [true, false],
  );
});

test('a retry does not show a secret that this very apply made, or that only state knows [extra]', async (t) => {
  const blocks =
    thing('a', 'secret = sensitive("hush-${terraform_data.seed.id}")') +
    thing('b', 'parent = scriptable_thing.a.secret');
  const p = await scripted(t, `resource "terraform_data" "seed" {}\n${blocks}`);
  const quoting = ({ parent }) => ({
    text: refusalOf({ code: 'AnotherOperationInProgress', message: `Busy: ${parent}.` }),
  });
  p.scriptable.on({ name: 'b', action: 'create' }, quoting);
  p.scriptable.on({ name: 'b', action: 'read' }, quoting);
  for (const command of [APPLY, ['plan']]) {
    const output = await succeeds(t, p.azstage(...command));
    assertRetriedInPlace(t, p, ['scriptable_thing.b']);
    t.regex(output, /Busy: /);
    t.notRegex(output, /hush-/);
  }
});
