// A refused write is sent again inside the apply, so the plan that was approved is the only one.
import { appliesIn, assertRetriedInPlace, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import type { Project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const plansIn = (p: Project) => p.started().filter(({ command }) => command === 'plan');

for (const protocol of [5, 6] as const) {
  test(`protocol ${protocol}: each alias has its own process, retries included [core]`, async (t) => {
    const blocks = ['dev', 'prod'].map(
      (name) => `
        provider "scriptable" {
          alias   = "${name}"
          account = "${name}"
        }
        ${thing(name, `provider = scriptable.${name}`)}`,
    );
    const p = await scripted(t, blocks.join(''), { scriptable: { protocol } });
    for (const name of ['dev', 'prod']) p.scriptable.refuse({ name });
    await succeeds(t, p.azstage(...APPLY));
    assertRetriedInPlace(t, p, ['scriptable_thing.dev', 'scriptable_thing.prod']);
    const writes = p.scriptable.writes().map(({ name, account }) => `${name} in ${account}`);
    t.deepEqual(writes.sort(), ['dev in dev', 'dev in dev', 'prod in prod', 'prod in prod']);
    t.is(Math.max(...p.scriptable.processes.map(({ configured }) => configured)), 1);
    t.is(appliesIn(p).length, 1);
  });
}

test('a plan that plain Terraform saved is retried in place [core]', async (t) => {
  const p = await scripted(
    t,
    thing('a', 'input = plantimestamp()') + thing('b', 'input = scriptable_thing.a.id'),
  );
  await succeeds(t, p.terraform('plan', '-out=plan'));
  p.scriptable.refuse({ name: 'a', times: 2 });
  await succeeds(t, p.azstage('apply', 'plan'));
  assertRetriedInPlace(t, p, ['scriptable_thing.a', 'scriptable_thing.a']);
  t.deepEqual(p.state().addresses, ['scriptable_thing.a', 'scriptable_thing.b']);
  t.deepEqual(plansIn(p), []);
});

const TF_ENCRYPTION = `
  key_provider "pbkdf2" "key" {
    passphrase = "made-up-for-this-test"
    iterations = 200000
  }
  method "aes_gcm" "method" { keys = key_provider.pbkdf2.key }
  plan { method = method.aes_gcm.method }`;

for (const planner of ['terraform', 'azstage'] as const) {
  const by = planner === 'azstage' ? 'for azstage' : 'by itself';
  test(`a plan that OpenTofu encrypted ${by} is retried in place [extra]`, async (t) => {
    const p = await scripted(t, thing('a'), { tool: 'opentofu-1.11.5', env: { TF_ENCRYPTION } });
    await succeeds(t, p[planner]('plan', '-out=plan'));
    t.regex(p.read('plan'), /"encrypted_data"/);
    const plans = plansIn(p).length;
    p.scriptable.refuse();
    await succeeds(t, p.azstage('apply', 'plan'));
    assertRetriedInPlace(t, p, ['scriptable_thing.a']);
    t.deepEqual(p.state().addresses, ['scriptable_thing.a']);
    t.is(plansIn(p).length, plans);
  });
}
