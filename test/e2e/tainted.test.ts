// A retry replaces what a failed create left tainted, but not at any price.
import { APPLY, failsOnce, failures, journal, step, TRANSIENT } from '../fixtures/steps.js';
import { resourceGroup } from '../support/azure/ids.js';
import { faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

test('a tainted object that may have come back from soft delete is not deleted [extra]', async (t) => {
  const main = `${hcl.providers()}
    resource "azurerm_key_vault" "keys" {
      name                          = "keys"
      resource_group_name           = "${resourceGroup}"
      location                      = "westeurope"
      tenant_id                     = "00000000-0000-4000-8000-000000000000"
      sku_name                      = "standard"
      public_network_access_enabled = false

      provisioner "local-exec" { command = "echo '${TRANSIENT}'; exit 1" }
    }`;
  const withUri = {
    alter: ({ object }) => Object.assign(object.properties, { vaultUri: `https://${p.azure.host}/` }),
  };
  const softDeleted = faults.answer(
    ({ id }) => id.endsWith('/deletedVaults/keys'),
    () => ({ status: 200, body: { name: 'keys', properties: {} } }),
  );
  const p = await project(t, {
    keepProviders: true,
    files: { 'main.tf': main },
    azure: { faults: [withUri, softDeleted] },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.like(p.azure.writes(), [{ method: 'PUT', body: { properties: { createMode: 'recover' } } }]);
  t.is(p.azure.writes().length, 1);
  t.like(p.report().failures, [{ class: 'contention', snippet: "azstage untaint 'azurerm_key_vault.keys'" }]);
});

test('a tainted group that force may have taken over is not deleted, and one made without it is', async (t) => {
  const p = await project(t, { azure: { seed: { [workspaceId('lake')]: {} } } });
  const group = (name: string, force: boolean) =>
    step(name, `display_name = "${name}"\nforce = ${force}`).replace('terraform_data', 'databricks_group');
  const main = `
    terraform {
      required_providers {
        databricks = { source = "registry.terraform.io/databricks/databricks" }
      }
    }
    provider "databricks" { host = "https://${p.azure.host}/workspaces/lake" }
    ${group('admins', true)}${group('fresh', false)}`;
  p.write({ 'main.tf': main, ...failsOnce('admins'), ...failsOnce('fresh') });
  p.azure.dataPlane.objects.set('lake/groups/admins', { display_name: 'admins' });

  const { exitCode, all } = await p.azstage(...APPLY);
  t.deepEqual(
    p.azure.writes('delete').map(({ body }) => body.display_name),
    ['fresh'],
  );
  t.is(exitCode, 1, all);
  t.regex(failures(p, 'gaveUp')['databricks_group.admins'], /existed before this run, as force is set/);
  t.deepEqual(p.state().tainted, ['databricks_group.admins']);
});

test('where prevent_destroy refuses the retry, the error that called for it is shown [core]', async (t) => {
  const files = { 'main.tf': step('kept', 'lifecycle { prevent_destroy = true }'), ...failsOnce('kept') };
  const p = await project(t, { files });
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  t.regex(failures(p, 'cause')['terraform_data.kept'], /AnotherOperationInProgress/);
  t.regex(failures(p, 'gaveUp')['terraform_data.kept'], /tainted, and it has prevent_destroy/);

  await p.azstage('untaint', 'terraform_data.kept');
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
  t.deepEqual(journal(p), ['kept']);
});
