// What the relay must not get wrong when it starts providers in Terraform's place.
import { rmSync } from 'node:fs';
import { findProviders } from '../../src/relay/packages/find.js';
import { Workdir } from '../../src/terraform/workdir.js';
import { manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, unwrapped } from '../fixtures/steps.js';
import { familyOf, isRunning, until } from '../support/processes.js';
import * as hcl from '../support/hcl.js';
import { project, realBin } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { toolPath } from '../support/toolchain.js';

test('a locked version that the configuration no longer allows is refused [core]', async (t) => {
  const p = await scripted(t, thing('a'));
  p.write({
    'main.tf': requireScriptable.replace('scriptable" }', 'scriptable", version = ">= 2" }') + thing('a'),
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(unwrapped(all), /Inconsistent dependency lock file/);
  t.deepEqual(
    p.scriptable.processes.filter(({ configured }) => configured > 0),
    [],
  );
});

test('a resource type that only state still has is shown and deleted [core] [extra]', async (t) => {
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

test('a type that another run adds to state between two stages is neither lost nor deleted unseen [extra]', async (t) => {
  const other = `cd other && '${toolPath()}' apply -auto-approve -state=../terraform.tfstate -target=azurerm_private_endpoint.ui`;
  const stages = [
    { name: 'one', targets: ['azurerm_databricks_workspace.this'] },
    {
      name: 'two',
      targets: ['azurerm_databricks_workspace.two'],
      wait_for: [{ command: ['sh', '-c', other] }],
    },
    { name: 'three', targets: ['terraform_data.last'] },
  ];
  const shared = hcl.providers() + hcl.workspace();
  const files = {
    'main.tf': `${shared}${hcl.workspace('two', { name: 'two' })}resource "terraform_data" "last" {}`,
    'other/main.tf': shared + hcl.endpoint('ui'),
    ...manifest({ stages }),
  };
  const p = await project(t, { files });
  await p.init('other');
  await succeeds(t, p.azstage('plan', '-out=plan'));
  const { exitCode, all } = await p.azstage('apply', '-no-color', 'plan');
  t.is(exitCode, 1, all);
  t.notRegex(all, /schema/);
  t.regex(all, /azurerm_private_endpoint\.ui/);
  t.deepEqual(p.azure.states(), { lake: 'Succeeded', ui: 'Succeeded' });
  t.true(p.state().addresses.includes('azurerm_private_endpoint.ui'));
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
  const [installed] = findProviders(new Workdir({ binary: '', cwd: p.dir, env: p.env }), p.env).providers;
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
