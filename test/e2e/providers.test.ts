// What the relay must not get wrong when it starts providers in Terraform's place.
import { rmSync } from 'node:fs';
import { findProviders } from '../../src/relay/packages/find.js';
import { Workdir } from '../../src/terraform/workdir.js';
import { scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, unwrapped } from '../fixtures/steps.js';
import { familyOf, isRunning, until } from '../support/processes.js';
import * as hcl from '../support/hcl.js';
import { project, realBin } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

test('a locked version that the configuration no longer allows is refused [core]', async (t) => {
  const p = await scripted(t, thing('a'));
  p.write({
    'main.tf': requireScriptable.replace('scriptable" }', 'scriptable", version = ">= 2" }') + thing('a'),
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(unwrapped(all), /Inconsistent dependency lock file/);
  t.deepEqual(p.scriptable.processes, []);
});

test('a resource type that only state still has is shown and deleted [core]', async (t) => {
  const workspace = hcl.providers() + hcl.workspace();
  const p = await project(t, { files: { 'main.tf': workspace + hcl.endpoint('ui') } });
  await succeeds(t, p.azstage(...APPLY));
  p.write({ 'main.tf': workspace });
  t.regex(
    await succeeds(t, p.azstage('plan', '-no-color', '-out=plan')),
    /- resource "azurerm_private_endpoint" "ui"/,
  );
  await succeeds(t, p.azstage('apply', 'plan'));
  t.deepEqual(p.azure.states(), { lake: 'Succeeded' });
});

test('an azstage that a provisioner starts has a relay and an environment of its own [extra]', async (t) => {
  const provisioner = `provisioner "local-exec" {
    command     = "'${process.execPath}' '${realBin}' -chdir=inner apply -auto-approve"
    environment = { SCRIPTABLE_ACCOUNT = "theirs", AZSTAGE_REPORT = "" }
  }`;
  const files = { 'inner/main.tf': requireScriptable + thing('inner') };
  const p = await scripted(t, thing('outer', provisioner), { files, env: { SCRIPTABLE_ACCOUNT: 'ours' } });
  await p.init('inner');
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(
    p.scriptable.writes().map(({ account }) => account),
    ['ours', 'theirs'],
  );
});

test('a provider that never starts up does not hold up an interrupt [extra]', async (t) => {
  const p = await scripted(t, thing('a'));
  const [installed] = findProviders(new Workdir({ binary: '', cwd: p.dir, env: p.env }), p.env);
  const folder = 'folder' in installed ? installed.folder : '';
  rmSync(folder, { recursive: true });
  p.write({
    [`${folder}/terraform-provider-scriptable`]:
      '#!/bin/sh\necho $$ > pid.new; mv pid.new pid; exec sleep 600',
  });
  const run = p.azstage(...APPLY);
  await until(() => p.exists('pid') && p.started().length > 0);
  run.kill('SIGINT');
  t.like(await run, { exitCode: 1 });
  t.false(isRunning(Number(p.read('pid'))));
  t.deepEqual(
    p.started().map(({ command }) => command),
    ['version'],
  );
});

test('a relay that is killed fails the run, and leaves no provider behind [extra]', async (t) => {
  const p = await scripted(t, thing('a'));
  const first = p.scriptable.hang();
  const run = p.azstage(...APPLY);
  const { pid } = await first.reached;
  const family = familyOf(Number(run.pid));
  const { stdout: relay } = await p.run('ps', '-o', 'ppid=', '-p', String(pid));
  t.true(family.includes(Number(relay)));
  process.kill(Number(relay), 'SIGKILL');
  t.like(await run, { exitCode: 1 });
  await until(() => !family.some(isRunning));
});
