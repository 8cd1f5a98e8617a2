// examples/rollout, on the real azurerm provider.
import { succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import { BROKEN, rolloutExample } from '../support/regions.js';
import test from '../support/serial.js';

test('a bad release stops at the canary, and a mended one rolls out one region at a time', async (t) => {
  const p = await rolloutExample(t);
  await succeeds(t, p.terraform(...APPLY, '-var=image=shop:1'));
  const keys = () =>
    p.report().stages[0].batches.flatMap((it) => it.keys.map(({ key, result }) => `${key} ${result}`));

  // The second run has no change for the canary, and must not take that for a reason to go on.
  for (let run = 0; run < 2; run++) {
    const { exitCode, all } = await p.azstage(...APPLY, `-var=image=${BROKEN}`);
    t.is(exitCode, 1, all);
    t.deepEqual(p.live(), { 'shop-canary': BROKEN, 'shop-east': 'shop:1', 'shop-west': 'shop:1' });
    t.deepEqual(keys(), ['canary failed', 'east untouched', 'west untouched']);
    t.like(p.report().failures, [{ rule: 'verify', key: 'canary' }]);
  }

  await succeeds(t, p.azstage(...APPLY, '-var=image=shop:3'));
  t.deepEqual(Object.values(p.live()), ['shop:3', 'shop:3', 'shop:3']);
  t.deepEqual(keys(), ['canary done', 'east done', 'west done']);
  t.is(p.mostDown(), 1);
  t.deepEqual(Object.keys(p.state().outputs.urls), ['canary', 'east', 'west']);
});

test('the example deploys from nothing, and plain Terraform takes all its regions down at once [extra]', async (t) => {
  const p = await rolloutExample(t);
  await succeeds(t, p.azstage(...APPLY));
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
  p.azure.writeMs = 3000;
  await succeeds(t, p.terraform(...APPLY, '-var=image=shop:2'));
  t.is(p.mostDown(), 3);
});
