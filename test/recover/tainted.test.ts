import test from 'ava';
import { skipsImportCheck } from '../../src/recover/create-facts.js';
import { fateOf } from '../../src/recover/fate.js';
import type { DeletePolicy } from '../../src/recover/safe-to-delete.js';
import { SKIP_IMPORT_CHECK } from '../../src/recover/types-that-take-over.js';
import { parseHcl } from '../../src/terraform/hcl.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';

const why = (type: string, after = {}, policy: DeletePolicy = {}) =>
  fateOf({ change: change(`${type}.this`, 'replace', { after }), step: 'create', errors: [] }, policy)
    .whyNotDeleteTainted ?? 'replaced';

test('a tainted object is kept if an argument lets its create take over an existing one', (t) => {
  for (const type of ['databricks_group', 'databricks_user', 'databricks_service_principal']) {
    t.regex(why(type, { force: true }), /existed before this run, as force is set/);
    t.deepEqual([why(type, { force: false }), why(type, { force: null })], ['replaced', 'replaced']);
  }
  t.regex(why('azurerm_subscription', { subscription_id: 'abc' }), /subscription_id is set/);
  t.is(why('azurerm_subscription', { subscription_id: UNKNOWN }), 'replaced');
});

test('a tainted object is kept if its create overwrites or recovers, unless the manifest lists its type', (t) => {
  t.regex(why('databricks_directory'), /without checking/);
  t.regex(why('azurerm_key_vault'), /soft delete/);
  t.is(why('databricks_directory', {}, { replaceable: ['databricks_directory'] }), 'replaced');
  t.is(why('databricks_cluster'), 'replaced');
});

test('a tainted object of another provider is replaced only if its type is known to be safe', (t) => {
  for (const type of ['terraform_data', 'random_password', 'azuread_application', 'kubernetes_namespace_v1'])
    t.is(why(type), 'replaced');
  for (const type of ['github_membership', 'kubernetes_labels', 'kubernetes_secret_v1_data'])
    t.regex(why(type), /does not know/);
  t.regex(why('azuread_invitation'), /without checking/);
  t.regex(why('helm_release', { upgrade_install: true }), /upgrade_install is set/);
  t.is(why('github_membership', {}, { replaceable: ['github_membership'] }), 'replaced');
});

test('a tainted object is kept if its create restores or attaches data', (t) => {
  t.regex(why('azurerm_mssql_database', { create_mode: 'Restore' }), /restores/);
  t.is(why('azurerm_mssql_database', { create_mode: 'Default', id: UNKNOWN }), 'replaced');
  t.regex(why('azurerm_virtual_machine', { storage_os_disk: [{ create_option: 'Attach' }] }), /attaches/);
  t.regex(why('azapi_resource', { type: 'Microsoft.KeyVault/vaults@2023-07-01' }), /soft delete/);
  t.regex(why('azapi_resource', { body: { properties: { restore: true } } }), /restores/);
  t.is(why('azapi_resource', { type: 'Microsoft.App/containerApps@2024-03-01' }), 'replaced');
});

test("without azurerm's check for existing objects, every tainted object of azurerm is kept", (t) => {
  t.is(why('azurerm_private_endpoint'), 'replaced');
  t.regex(why('azurerm_private_endpoint', {}, { skipsImportCheck: true }), /skip_import_check/);
  const listed = { skipsImportCheck: true, replaceable: ['azurerm_private_endpoint'] };
  t.regex(why('azurerm_private_endpoint', {}, listed), /skip_import_check/);
  t.is(why('terraform_data', {}, { skipsImportCheck: true }), 'replaced');
});

test('that check counts as off unless the provider block shows that it is on', async (t) => {
  const skips = async (features: string) =>
    skipsImportCheck(await parseHcl('main.tf', `provider "azurerm" {\nfeatures {\n${features}\n}\n}`));
  t.true(await skips(`${SKIP_IMPORT_CHECK} = true`));
  t.true(await skips(`${SKIP_IMPORT_CHECK} = var.overwrite`));
  t.false(await skips(`${SKIP_IMPORT_CHECK} = false`));
  t.false(await skips(''));
});
