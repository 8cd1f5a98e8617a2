// What is deferred, and what need not be.
import { APPLY, journal, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

const VAULT = ['data.vault_auth_backends.all', 'vault_policy.readers'];

const deferredIn = (p: Project) =>
  p.report().plan.stages.flatMap(({ deferred }) => deferred.map(({ block }) => block));

test('a provider is deferred for what it uses, through locals and modules, and for nothing else [extra]', async (t) => {
  const main = `${hcl.providers('vault')}
    variable "release" { default = 1 }
    variable "token" { default = 1 }
    resource "terraform_data" "preflight" { triggers_replace = var.release }
    resource "terraform_data" "token" { input = var.token }
    ${hcl.workspace('this', { extra: 'tags = { at = timestamp() }\ndepends_on = [terraform_data.preflight]' })}
    module "login" {
      source = "./login"
      url    = azurerm_databricks_workspace.this.workspace_url
    }
    locals { url = module.login.url }
    ${hcl.vault.replace(/azurerm_databricks_workspace\.this\.workspace_url/, 'local.url').replace(/token *= .*/, 'token = terraform_data.token.output')}
    ${hcl.policy('readers')}`;
  const login = 'variable "url" {}\noutput "url" { value = var.url }';
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main, 'login/main.tf': login } });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(deferredIn(p), VAULT);

  await p.azstage('plan', '-var=release=2');
  t.like(p.report(), { result: 'succeeded', plan: { counts: { add: 1, change: 1, destroy: 1 } } });
  t.deepEqual(deferredIn(p), []);
  await p.azstage('plan', '-var=token=2');
  t.deepEqual(deferredIn(p), VAULT);
});

test('a value that the provider refuses is not deferred, though its stage comes later [extra]', async (t) => {
  const main = `${hcl.providers()}${step('first')}
    variable "name" { default = "files" }
    variable "kind" { default = "StorageV2" }
    variable "prefixes" {
      type    = list(string)
      default = ["10.0.0.0/24"]
    }
    resource "azurerm_subnet" "files" {
      name                 = "files"
      resource_group_name  = "rg"
      virtual_network_name = "hub"
      address_prefixes     = var.prefixes
    }
    resource "azurerm_storage_account" "files" {
      name                     = var.name
      resource_group_name      = "rg"
      location                 = "westeurope"
      account_kind             = var.kind
      account_tier             = "Standard"
      account_replication_type = "LRS"
      access_tier              = "Hot"
    }`;
  const stages = stagesFor(['first', 'files'], { files: { targets: ['azurerm_*.files'] } });
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main, ...stages } });
  for (const [value, reason] of [
    ['name=Not-Lower', /can only consist of lowercase letters/],
    ['prefixes=null', /Invalid combination of arguments/],
    ['kind=Storage', /access_tier` is only available for/],
  ] as const) {
    const { exitCode, stderr, all } = await p.azstage(...APPLY, `-var=${value}`);
    t.is(exitCode, 1, all);
    t.regex(unwrapped(stderr), reason);
    t.deepEqual(journal(p), []);
  }
});

test('an import waits for its provider, or for its id [extra]', async (t) => {
  const p = await project(t, { tool: 'terraform-1.15.5', azure: { seed: { [workspaceId('lake')]: {} } } });
  const host = `${p.azure.host}/workspaces/lake`;
  const importing = (to: string, id: string, more = '') => `import {\nto = ${to}\nid = ${id}\n${more}\n}\n`;
  p.write({
    'main.tf': `${hcl.vaultAlone('terraform_data.server.output')}
      resource "vault_policy" "readers" {\nname = "readers"\npolicy = "new"\n}
      resource "terraform_data" "server" { input = "${host}" }
      resource "terraform_data" "named" { for_each = { a = 1 } }
      ${importing('vault_policy.readers', '"readers"')}
      ${importing('terraform_data.named[each.value[0]]', 'terraform_data.server.id', 'for_each = { one = ["a"] }')}`,
  });
  const existing = () => ({ status: 200, body: { data: { name: 'readers', policy: 'old' } } });
  p.azure.faults.push(faults.answer(({ id }) => id.endsWith('/acl/readers'), existing, { times: Infinity }));

  const denied = () => ({ status: 403, body: { errors: ['permission denied'] } });
  p.azure.faults.push(faults.answer(({ id }) => id.endsWith('/acl/hidden'), denied, { times: Infinity }));
  // No other import's error may pass for one of these.
  const ready = `provider "vault" {\nalias = "ready"\naddress = "https://${host}"\ntoken = "made-up"\nskip_child_token = true\n}
    resource "vault_policy" "hidden" {\nprovider = vault.ready\nname = "hidden"\npolicy = ""\n}\n`;
  for (const [other, reason] of [
    [ready + importing('vault_policy.hidden', '"hidden"'), /permission denied/],
    [importing('terraform_data.typo', '"a"'), /Correct the configuration .* import target/],
  ] as const) {
    p.write({ 'other.tf': other });
    t.regex(unwrapped((await p.azstage('plan', '-no-color')).stderr), reason);
  }
  p.write({ 'other.tf': null });
  t.regex((await p.azstage(...APPLY)).all, /^Apply complete! Resources: 2 imported, 1 added, 1 changed/m);
});

test('an object that has left the configuration waits for its provider, unless it is only forgotten [extra]', async (t) => {
  const p = await project(t, { tool: 'terraform-1.15.5', azure: { seed: { [workspaceId('lake')]: {} } } });
  const configuration = (release: number, rest: string, generation = 1) => ({
    'main.tf': `${hcl.vaultAlone('terraform_data.server.output.host')}${rest}
      resource "terraform_data" "server" {
        input            = { host = "${p.azure.host}/workspaces/lake", release = ${release} }
        triggers_replace = ${generation}
      }`,
  });
  p.write(configuration(1, hcl.policy('kept') + hcl.policy('dropped')));
  await p.azstage(...APPLY);
  p.write(configuration(2, hcl.policy('kept')));
  t.regex((await p.azstage(...APPLY)).all, /^Apply complete! Resources: 0 added, 1 changed, 1 destroyed/m);
  t.deepEqual([...p.azure.dataPlane.objects.keys()], ['lake/policies/kept']);

  p.write(configuration(3, hcl.policy('kept')));
  t.regex(
    (await p.azstage('plan', '-destroy', '-no-color')).all,
    /^Plan: 0 to add, 0 to change, 2 to destroy/m,
  );

  p.write(configuration(3, 'removed {\nfrom = vault_policy.kept\nlifecycle { destroy = false }\n}', 2));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.false(p.state().addresses.includes('vault_policy.kept'));
});

test("OpenTofu's unknown `enabled` is deferred, and a variable reaches a module's source", async (t) => {
  const main = `variable "source_dir" { default = "./absent" }
    module "inner" { source = var.source_dir }
    ${step('switch', 'input = true')}${step('lamp', 'lifecycle { enabled = terraform_data.switch.output }')}`;
  const p = await project(t, {
    tool: 'opentofu-1.11.5',
    init: false,
    files: { 'main.tf': main, 'inner/main.tf': '' },
  });
  await p.terraform('init', '-var=source_dir=./inner');
  const { exitCode, all } = await p.azstage(...APPLY, '-var=source_dir=./inner');
  t.is(exitCode, 0, all);
  t.deepEqual(p.state().addresses, ['terraform_data.lamp', 'terraform_data.switch']);
});

test('a gate can use a data source that no pass has read', async (t) => {
  const main = `${step('first')}${step('second')}
    data "terraform_remote_state" "other" {
      backend    = "local"
      config     = { path = "other.tfstate" }
      depends_on = [terraform_data.first]
    }`;
  const gate = { command: ['touch', '${data.terraform_remote_state.other.outputs.name}'] };
  const p = await project(t, {
    files: {
      'main.tf': main,
      'other.tfstate': JSON.stringify({ version: 4, outputs: { name: { value: 'seen', type: 'string' } } }),
      ...stagesFor(['first', 'second'], { second: { wait_for: [gate] } }),
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.true(p.exists('seen'));
});
