// Azure refuses to delete what is still in use, and Terraform deletes it before the update that lets go of it.
import type { ExecutionContext } from 'ava';
import { placed } from '../fixtures/public-reports.js';
import { APPLY, failures } from '../fixtures/steps.js';
import { nameOf } from '../support/azure/call.js';
import { publicIpInUse, refusedWhileUsed } from '../support/azure/in-use.js';
import { armId, errors, faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project, type ProjectOptions } from '../support/project.js';
import test from '../support/serial.js';

const ip = (extra = '') => `
  resource "azurerm_public_ip" "this" {
    name              = "ip"
    ${placed}
    allocation_method = "Static"
    ${extra}
  }`;

const nic = (address = 'null', extra = '') => `
  resource "azurerm_network_interface" "this" {
    name = "nic"
    ${placed}
    ip_configuration {
      name                          = "main"
      subnet_id                     = "${armId('Microsoft.Network/virtualNetworks/hub/subnets/app')}"
      private_ip_address_allocation = "Dynamic"
      public_ip_address_id          = ${address}
    }
    ${extra}
  }`;

const counted = (count: number, extra = '') =>
  ip(`count = ${count}\n${extra}`) + nic('one(azurerm_public_ip.this[*].id)');

/** Terraform applies `before`. The project is left with `after` as its configuration. */
async function changing(t: ExecutionContext, before: string, after: string, options: ProjectOptions = {}) {
  const files = { 'main.tf': hcl.providers() + before };
  const p = await project(t, {
    keepProviders: true,
    azure: { faults: [publicIpInUse()] },
    files,
    ...options,
  });
  const { exitCode, all } = await p.terraform(...APPLY);
  t.is(exitCode, 0, all);
  p.write({ 'main.tf': hcl.providers() + after });
  p.azure.log.length = 0;
  return p;
}

/** The writes that Azure got since the last call, with their statuses. */
const writes = (p: Project) =>
  p.azure.log
    .splice(0)
    .filter(({ kind }) => kind === 'write')
    .map(({ method, id, status }) => `${method} ${nameOf(id)} ${status}`);

const REFUSED = 'DELETE ip 400';
const REORDERED = [REFUSED, 'PUT nic 200', 'DELETE ip 202'];

async function getsThrough(t: ExecutionContext, p: Project, expected = REORDERED, args = APPLY) {
  const { exitCode, all } = await p.azstage(...args);
  t.is(exitCode, 0, all);
  t.deepEqual(writes(p), expected);
  t.false(p.read('terraform.tfstate').includes('create_before_destroy'));
  const plan = await p.terraform('plan', '-detailed-exitcode', '-no-color');
  t.is(plan.exitCode, 0, plan.all);
}

async function stops(t: ExecutionContext, p: Project, advice: RegExp) {
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(writes(p), [REFUSED]);
  t.regex(Object.values<string>(failures(p, 'advice')).join(), advice);
}

test('a public IP whose count goes to 0 is deleted after its interface has let go of it [core]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  t.is((await p.terraform(...APPLY)).exitCode, 1);
  t.deepEqual(writes(p), [REFUSED]);
  await getsThrough(t, p);
  t.deepEqual(p.azure.states(), { nic: 'Succeeded' });
});

test('so is one whose block is removed [extra]', async (t) => {
  await getsThrough(t, await changing(t, ip() + nic('azurerm_public_ip.this.id'), nic()));
});

test('so is one in a saved plan, which stays as it was [extra]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  t.is((await p.azstage('plan', '-out=saved')).exitCode, 0);
  const saved = p.read('saved');
  await getsThrough(t, p, REORDERED, ['apply', '-no-color', 'saved']);
  t.is(p.read('saved'), saved);
});

test('so is one under OpenTofu [extra]', async (t) => {
  await getsThrough(t, await changing(t, counted(1), counted(0), { tool: 'opentofu-1.11.5' }));
});

test('so are several at once, each after its own interface [extra]', async (t) => {
  const some = (count: number) =>
    ip(`count = ${count}`).replace('"ip"', '"ip${count.index}"') +
    nic('try(azurerm_public_ip.this[count.index].id, null)', 'count = 3').replace(
      '"nic"',
      '"nic${count.index}"',
    );
  const p = await changing(t, some(3), some(1));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  const sent = writes(p);
  for (const index of '012') {
    const own = sent.filter((it) => it.includes(`${index} `)).map((it) => it.replace(`${index} `, ' '));
    t.deepEqual(own, index === '0' ? [] : REORDERED);
  }
});

test('a security group is deleted after its network has moved a subnet to a new one [extra]', async (t) => {
  const using = (group: string) => `
    resource "azurerm_network_security_group" "this" {
      for_each = toset(["${group}"])
      name     = each.key
      ${placed}
    }
    resource "azurerm_virtual_network" "this" {
      name          = "vnet"
      ${placed}
      address_space = ["10.0.0.0/16"]
      subnet {
        name             = "app"
        address_prefixes = ["10.0.1.0/24"]
        security_group   = azurerm_network_security_group.this["${group}"].id
      }
    }`;
  const inUse = refusedWhileUsed((id, user) => ({
    code: 'InUseNetworkSecurityGroupCannotBeDeleted',
    message: `Network security group ${id} cannot be deleted because it is in use by the following resources: ${user}/subnets/app.`,
  }));
  const p = await changing(t, using('old'), using('new'), { azure: { faults: [inUse] } });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  const ordered = writes(p).filter((it) => it !== 'PUT new 200');
  t.deepEqual(ordered, ['DELETE old 400', 'PUT vnet 200', 'DELETE old 202']);
  t.deepEqual(p.azure.states(), { new: 'Succeeded', vnet: 'Succeeded' });
});

const prefix = (length: number) => `
  resource "azurerm_public_ip_prefix" "this" {
    name          = "prefix"
    ${placed}
    prefix_length = ${length}
  }`;
const FROM_PREFIX = 'public_ip_prefix_id = azurerm_public_ip_prefix.this.id';

test('what the object depends on, and is deleted too, goes after it [extra]', async (t) => {
  const p = await changing(t, prefix(30) + counted(1, FROM_PREFIX), nic());
  await getsThrough(t, p, [...REORDERED, 'DELETE prefix 202']);
});

test('the delete waits while the update is being retried [extra]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  p.azure.faults.push(faults.failedUpdate('nic', { error: errors.anotherOperation(), times: 3 }));
  const expected = [REFUSED, ...Array(4).fill('PUT nic 200'), 'DELETE ip 202'];
  await getsThrough(t, p, expected, [...APPLY, '--no-relay']);
});

test('the delete is not tried again once the update has failed for good [extra]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  p.azure.faults.push(faults.refusedWrite('nic', 400, { code: 'InvalidParameter', message: 'No.' }));
  t.is((await p.azstage(...APPLY)).exitCode, 1);
  t.deepEqual(writes(p), [REFUSED, 'PUT nic 400']);
  t.deepEqual(Object.keys(failures(p, 'class')), ['azurerm_network_interface.this']);
  // State has kept the order.
  await getsThrough(t, p, REORDERED.slice(1));
});

test('a replacement is not reordered, nor is a delete that must precede one [extra]', async (t) => {
  const p = await changing(t, prefix(30) + counted(1, FROM_PREFIX), prefix(29) + counted(0, FROM_PREFIX));
  await stops(t, p, /must precede the replacement of azurerm_public_ip_prefix\.this/);
  p.write({ 'main.tf': hcl.providers() + prefix(30) + counted(1, `${FROM_PREFIX}\nzones = ["1"]`) });
  await stops(t, p, /azurerm_network_interface\.this uses .* Set create_before_destroy/);
});

const ADDRESSES = { name: 'addresses', targets: ['azurerm_public_ip.this'] };
const MACHINES = { name: 'machines', targets: ['azurerm_network_interface.this'] };
const gated = (stage: object) => ({ ...stage, wait_for: [{ command: ['touch', 'gate'] }] });
const staged = (...stages: object[]) => ({ 'stages.yaml': JSON.stringify({ stages }) });

test('an update behind a gate is not touched for the sake of an earlier delete [extra]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  p.write(staged(ADDRESSES, gated(MACHINES)));
  await stops(t, p, /azurerm_network_interface\.this uses .* later pass \(stage machines\)/);
  t.false(p.exists('gate'));

  p.write(staged(gated({ ...MACHINES, targets: [...MACHINES.targets, ...ADDRESSES.targets] })));
  await getsThrough(t, p);
});

test('a delete in no stage goes with the update behind its gate [extra]', async (t) => {
  const p = await changing(t, ip() + nic('azurerm_public_ip.this.id'), nic());
  p.write(staged(gated(MACHINES)));
  await getsThrough(t, p);
});

test('a delete behind a gate follows the update of an earlier stage, and is never refused [extra]', async (t) => {
  const p = await changing(t, counted(1), counted(0));
  p.write(staged(MACHINES, gated(ADDRESSES)));
  await getsThrough(t, p, REORDERED.slice(1));
});

test('an encrypted plan cannot be reordered [extra]', async (t) => {
  const env = {
    TF_ENCRYPTION: `
      key_provider "pbkdf2" "this" { passphrase = "made-up-for-the-simulator" }
      method "aes_gcm" "this" { keys = key_provider.pbkdf2.this }
      plan { method = method.aes_gcm.this }`,
  };
  const p = await changing(t, counted(1), counted(0), { tool: 'opentofu-1.11.5', env });
  await stops(t, p, /encrypted plan/);
});
