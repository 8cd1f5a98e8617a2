// Under --drain an interrupt starts nothing new, and lets the calls in flight end.
import { LANE, scripted } from '../fixtures/relay.js';
import { APPLY, printed } from '../fixtures/steps.js';
import { faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { httpBackend } from '../support/http-backend.js';
import { until } from '../support/processes.js';
import { project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

test('every create of azurerm that is in flight reaches state, and the lock is released', async (t) => {
  const names = ['one', 'two', 'three'];
  const holds = names.map((name) => faults.heldWrite(name));
  const backend = await httpBackend(t);
  const blocks = names.map((name) => hcl.workspace(name, { name }));
  const later = hcl.endpoint('later', { target: 'azurerm_databricks_workspace.one.id' });
  // Terraform tells providers and provisioners to stop at once, so the end of this one shows that it has.
  const witness = `resource "terraform_data" "witness" {
    provisioner "local-exec" { command = "echo watching; exec sleep 600" }
  }`;
  const p = await project(t, {
    files: { 'main.tf': backend.hcl + hcl.providers() + blocks.join('') + later + witness },
    azure: { faults: holds },
  });
  const run = p.azstage(...APPLY, '--drain', '5m');
  await Promise.all([printed(run, /: watching/), ...holds.map(({ reached }) => reached)]);
  run.kill('SIGTERM');
  await printed(run, /witness: Creation errored/);
  for (const { release } of holds) release();

  const { exitCode, all } = await run;
  t.is(exitCode, 1, all);
  t.is(p.report().result, 'interrupted');
  t.is(backend.lock, undefined);
  t.like(backend.state(), { tainted: ['terraform_data.witness'] });
  t.deepEqual(
    backend
      .state()
      .addresses.filter((it) => it.startsWith('azurerm'))
      .sort(),
    names.map((name) => `azurerm_databricks_workspace.${name}`).sort(),
  );
  t.deepEqual(p.azure.states(), { one: 'Succeeded', two: 'Succeeded', three: 'Succeeded' });
});

for (const [ending, drain] of [
  ['the time is up', '200ms'],
  ['a second signal comes', '5m'],
]) {
  test(`the provider is told to stop when ${ending} [extra]`, async (t) => {
    const p = await scripted(t, thing('a', 'count = 2', 'parent = "hub"', 'input = count.index'), {
      files: LANE,
    });
    const first = p.scriptable.hang();
    const run = p.azstage(...APPLY, { env: { AZSTAGE_DRAIN: drain } });
    await Promise.all([first.reached, printed(run, /lane parent/)]);
    run.kill('SIGINT');
    if (drain === '5m') {
      await printed(run, /Creation errored/);
      t.is(p.scriptable.stops, 0);
      run.kill('SIGINT');
    }
    await until(() => p.scriptable.stops > 0);
    t.like(await run, { exitCode: 1 });
    t.like(p.scriptable.writes(), { length: 1, 0: { error: 'context canceled' } });
  });
}
