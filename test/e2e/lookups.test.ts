// A data source that looks up what the same configuration is yet to create.
import { APPLY, failures } from '../fixtures/steps.js';
import { armId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const LOOKUP = 'module.app.data.azurerm_subnet.this';

/** A module that reads the subnet whose name it is given. `name` is an expression. */
const files = (name: string) => ({
  'main.tf': `${hcl.providers()}${hcl.network}${hcl.subnet('new', 1)}
    module "app" {
      source = "./app"
      subnet = ${name}
    }
    output "used" { value = module.app.used }`,
  'app/main.tf': `
    terraform {
      required_providers {
        azurerm = { source = "registry.terraform.io/hashicorp/azurerm" }
      }
    }
    variable "subnet" {}
    data "azurerm_subnet" "this" {
      name                 = var.subnet
      virtual_network_name = "vnet"
      resource_group_name  = "rg"
    }
    resource "terraform_data" "user" { input = data.azurerm_subnet.this.id }
    output "used" { value = terraform_data.user.output }`,
});

test('a lookup in a module waits for the subnet whose name it is given', async (t) => {
  const p = await project(t, { keepProviders: true, files: files('azurerm_subnet.new.name') });
  t.regex((await p.terraform('plan', '-no-color')).stderr, /was not found/);

  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  const { stdout } = await p.terraform('output', '-raw', 'used');
  t.is(stdout, armId('Microsoft.Network/virtualNetworks/vnet/subnets/new'));
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
});

test('a lookup that depends on nothing new fails the plan, with nothing changed [extra]', async (t) => {
  const p = await project(t, { keepProviders: true, files: files('"typo"') });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(failures(p, 'cause')[LOOKUP], /not found/);
  t.deepEqual(p.azure.writes(), []);
});

test('a lookup that still fails once its subnet exists fails the run [extra]', async (t) => {
  const p = await project(t, { keepProviders: true, files: files('"${azurerm_subnet.new.name}-typo"') });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(failures(p, 'cause')[LOOKUP], /not found/);
  t.deepEqual(p.state().addresses, ['azurerm_subnet.new', 'azurerm_virtual_network.this']);
});
