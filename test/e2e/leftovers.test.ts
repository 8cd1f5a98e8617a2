// An object that is in Azure but not in state is deleted only if this very run left it there.
import { readdirSync } from 'node:fs';
import { APPLY, failures, step } from '../fixtures/steps.js';
import { subscription } from '../support/azure/ids.js';
import { armId, endpointId, faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

/** An endpoint on a workspace of its own, so that it shares no lane. */
const endpoint = (label: string, name = label) =>
  hcl.endpoint(label, { name, target: JSON.stringify(workspaceId(label)) });

const methods = (p: Project, name: string) => p.azure.writes(name).map(({ method }) => method);

const importFiles = (p: Project) => readdirSync(p.dir).filter((it) => it.endsWith('.tf') && it !== 'main.tf');

const importBlock = (address: string, id: string) => `import {\n  to = ${address}\n  id = "${id}"\n}`;

test('our own leftovers end healthy and in state, and so does one deleted by hand [core]', async (t) => {
  const main = hcl.providers() + endpoint('failed') + endpoint('unread');
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  const temporary: Record<string, string> = {};
  const keepImportFiles = () => void importFiles(p).forEach((name) => (temporary[name] = p.read(name)));
  p.azure.faults.push(
    { intercept: keepImportFiles },
    faults.failedOperation('failed', { leave: true }),
    faults.notFoundOnReadBack('unread'),
  );
  const addresses = ['azurerm_private_endpoint.failed', 'azurerm_private_endpoint.unread'];

  const recovered = await p.azstage(...APPLY);
  t.is(recovered.exitCode, 0, recovered.all);
  t.deepEqual(p.azure.states(), { failed: 'Succeeded', unread: 'Succeeded' });
  t.like(p.state(), { addresses, tainted: [] });
  t.deepEqual(methods(p, 'failed'), ['PUT', 'DELETE', 'PUT']);
  t.deepEqual(methods(p, 'unread'), ['PUT']);
  t.regex(recovered.stdout, /Resources: 2 imported, 2 added, 0 changed, 1 destroyed/);
  t.notDeepEqual(temporary, {});
  t.deepEqual(importFiles(p), []);

  // What a crash would leave: the import file, and objects that are not in state.
  p.write(temporary);
  const crashed = await p.copy();
  crashed.write({ 'terraform.tfstate': null });
  const plain = await crashed.terraform('plan', '-no-color', '-input=false');
  // Before 1.7 an import block cannot be switched off, so there Terraform stops and names the file.
  t.regex(plain.all, /Plan: 2 to add, 0 to change|No value for required variable[^]*azstage_import/);

  p.azure.remove(endpointId('failed'));
  const stages = [
    { name: 'links', targets: ['azurerm_private_endpoint.*'] },
    { name: 'later', targets: ['terraform_data.later'] },
  ];
  p.write({ 'main.tf': main + step('later'), 'stages.yaml': JSON.stringify({ stages }) });
  const again = await p.azstage(...APPLY);
  t.is(again.exitCode, 0, again.all);
  t.deepEqual(p.azure.states(), { failed: 'Succeeded', unread: 'Succeeded' });
  t.deepEqual(methods(p, 'failed').slice(3), ['PUT']);
  t.deepEqual(methods(p, 'unread').slice(1), []);
  t.like(p.report().stages, [{ name: 'links', counts: { add: 1 } }, { name: 'later' }]);
  t.deepEqual(importFiles(p), []);
});

for (const relay of [true, false]) {
  test(`what is not ours, or may hold data, is left alone and its import block is printed${relay ? '' : ', without the relay [extra]'}`, async (t) => {
    const foreign = ['foreign', 'unchecked', 'raced'];
    const busy = { code: 'AnotherOperationInProgress', message: 'Another operation is in progress.' };
    const preempted = { code: 'OperationPreempted', message: 'A more recent operation preempted it.' };
    const twins = [endpoint('left', 'twin'), endpoint('right', 'twin')];
    const blocks = [hcl.workspace(), ...foreign.map((name) => endpoint(name)), ...twins];
    const p = await project(t, {
      keepProviders: true,
      files: { 'main.tf': hcl.providers() + blocks.join('') },
    });
    p.azure.seed(endpointId('foreign'), {}, 'Failed');
    p.azure.seed(endpointId('unchecked'));
    p.azure.faults.push(
      // The provider itself repeats a read that gets a 503, for as long as its process lives.
      relay
        ? faults.answer(
            ({ kind, id }) => kind === 'read' && id === endpointId('unchecked'),
            () => ({ status: 409, body: { error: busy } }),
          )
        : faults.failedExistenceCheck('unchecked'),
      // Someone else creates it between our existence check and our write.
      faults.answer(
        ({ kind, id }) => kind === 'write' && id === endpointId('raced'),
        () => {
          p.azure.seed(endpointId('raced'));
          return { status: 409, body: { error: busy } };
        },
      ),
      faults.failedOperation('lake', { error: preempted, leave: true }),
      // Two blocks name one object. Both fail; then one creates it, and the other finds it there.
      faults.failedOperation('twin', { times: 2 }),
    );

    const { exitCode, all } = await p.azstage(...APPLY, '-parallelism=1', `--no-relay=${!relay}`);
    t.is(exitCode, 1, all);
    t.deepEqual(
      foreign.map((name) => p.azure.writes(name).map(({ status }) => status)),
      [[], [], [409]],
    );
    t.true(p.azure.reads('unchecked').some(({ status }) => status === (relay ? 409 : 503)));
    t.deepEqual(methods(p, 'lake'), ['PUT']);
    t.like(failures(p, 'snippet'), {
      'azurerm_databricks_workspace.this': importBlock(
        'azurerm_databricks_workspace.this',
        workspaceId('lake'),
      ),
    });
    t.regex(failures(p, 'gaveUp')['azurerm_databricks_workspace.this'], /could destroy data/);
    for (const name of foreign) {
      const block = importBlock(`azurerm_private_endpoint.${name}`, endpointId(name));
      t.true(all.replace(/^ +/gm, '').includes(block.replace(/^ +/gm, '')), all);
    }
    t.deepEqual(importFiles(p), []);
    t.deepEqual(methods(p, 'twin'), ['PUT', 'PUT', 'PUT']);
    t.regex(p.state().addresses.join(), /^azurerm_private_endpoint\.(left|right)$/);
  });
}

test('an import block whose id is partly masked says so', async (t) => {
  const secret = `variable "subscription" {\nsensitive = true\ndefault = "${subscription}"\n}`;
  const p = await project(t, {
    keepProviders: true,
    files: { 'main.tf': hcl.providers() + endpoint('ui') + secret },
  });
  p.azure.seed(endpointId('ui'));
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  const [{ snippet, adopt, advice }] = p.report().failures;
  t.regex(snippet, /"\/subscriptions\/\(sensitive value\)\//);
  t.regex(adopt, /^--adopt '.*=\/subscriptions\/\(sensitive value\)\/.*'$/);
  t.regex(advice, /put its variable in place of the mask/);
});

test('an empty list of replaceable types turns recovery off', async (t) => {
  const p = await project(t, {
    keepProviders: true,
    files: { 'main.tf': hcl.providers() + endpoint('ui'), 'stages.yaml': 'leftovers: { replace: [] }' },
    azure: { faults: [faults.failedOperation('ui', { leave: true })] },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(methods(p, 'ui'), ['PUT']);
  t.deepEqual(p.state().addresses, []);
  const address = 'azurerm_private_endpoint.ui';
  t.deepEqual(failures(p, 'snippet'), { [address]: importBlock(address, endpointId('ui')) });
});

for (const [how, ...flags] of [['with the relay'], ['without the relay [extra]', '--no-relay']]) {
  test(`an endpoint that another team made during the wait is not deleted, ${how}`, async (t) => {
    const p = await project(t, {
      keepProviders: true,
      files: { 'main.tf': hcl.providers() + endpoint('ui') },
      azure: { faults: [faults.failedOperation('ui')] },
    });
    const subnet = { id: armId('Microsoft.Network/virtualNetworks/hub/subnets/theirs') };
    p.azure.faults.push({
      intercept({ kind }) {
        const [ours] = p.azure.writes('ui');
        if (kind === 'read' && p.azure.writes().length === 1)
          p.azure.seed(endpointId('ui'), { properties: { ...ours.body.properties, subnet } });
        return undefined;
      },
    });
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.deepEqual(methods(p, 'ui'), ['PUT'], all);
    t.is(exitCode, 1, all);
    t.deepEqual(p.state().addresses, []);
    t.like(p.report().failures, [{ gaveUp: 'its subnet_id is not the one that this run wrote' }]);
  });
}

test('a workspace whose create Azure failed without a reason is replaced, although its type can hold data [extra]', async (t) => {
  const error = { code: 'Failed', message: 'The operation failed.' };
  const p = await project(t, {
    keepProviders: true,
    files: { 'main.tf': hcl.providers() + hcl.workspace() + hcl.workspace('again', { name: 'again' }) },
    azure: { faults: [faults.failedOperation('lake', { error, leave: true })] },
  });
  t.like(await p.azstage(...APPLY, '-target=azurerm_databricks_workspace.this'), { exitCode: 0 });
  t.deepEqual(methods(p, 'lake'), ['PUT', 'DELETE', 'PUT']);
  t.deepEqual(p.azure.states(), { lake: 'Succeeded' });

  // One that fails in the same way again stays in Azure, and the summary says so.
  p.azure.faults.push(faults.failedOperation('again', { error, leave: true, action: 'create', times: 2 }));
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  t.deepEqual(methods(p, 'lake').slice(3), []);
  t.deepEqual(failures(p, 'adopt'), {
    'azurerm_databricks_workspace.again': `--adopt 'azurerm_databricks_workspace.again=${workspaceId('again')}'`,
  });
});
