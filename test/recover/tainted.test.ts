import test from 'ava';
import { skipsImportCheck, whyKeepTainted, type TaintPolicy } from '../../src/recover/tainted.js';
import { SKIP_IMPORT_CHECK } from '../../src/recover/types-that-take-over.js';
import { parseHcl } from '../../src/terraform/hcl.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';

const why = (type: string, after = {}, policy: TaintPolicy = {}) =>
  whyKeepTainted(change(`${type}.this`, 'replace', { after }), policy) ?? 'replaced';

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
