// The real azurerm provider meets one error twice: where this run explains it, and where it does not.
import { APPLY, failures, journal, step } from '../fixtures/steps.js';
import { client, subscription } from '../support/azure/ids.js';
import { armId } from '../support/azure/index.js';
import * as lag from '../support/azure/lag.js';
import * as hcl from '../support/hcl.js';
import { project, type Owner, type Project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const PLACED = 'resource_group_name = "rg"\n  location = "westeurope"';
const DESTROY = ['destroy', '-auto-approve', '-no-color'];

async function azureProject(t: Owner, ...blocks: string[]) {
  const p = await project(t, { files: { 'main.tf': hcl.providers() + blocks.join('') } });
  p.azure.faults.push(lag.services(p.azure.host));
  return p;
}

const statuses = (p: Project, name: string, method = 'PUT') =>
  p.azure.writes(name).flatMap((call) => (call.method === method ? [call.status] : []));

const SUBNET = armId('Microsoft.Network/virtualNetworks/vnet/subnets/db');
const database = `${hcl.network}
resource "azurerm_subnet" "db" {
  name                 = "db"
  resource_group_name  = "rg"
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.0.1.0/24"]
  delegation {
    name = "servers"
    service_delegation { name = "Microsoft.DBforPostgreSQL/flexibleServers" }
  }
}
resource "azurerm_postgresql_flexible_server" "this" {
  name = "orders"
  ${PLACED}
  version                       = "16"
  sku_name                      = "B_Standard_B1ms"
  administrator_login           = "picker"
  administrator_password        = "Made-up-for-the-simulator-1"
  delegated_subnet_id           = azurerm_subnet.db.id
  private_dns_zone_id           = "${armId('Microsoft.Network/privateDnsZones/a.postgres.database.azure.com')}"
  public_network_access_enabled = false
}
`;

test('[extra] a subnet that its deleted server still holds is deleted on a retry', async (t) => {
  const p = await azureProject(t, database);
  const applied = await p.terraform(...APPLY);
  t.is(applied.exitCode, 0, applied.all);
  p.azure.faults.push(lag.subnetInUse(SUBNET, `${SUBNET}/serviceAssociationLinks/servers`, 2));
  const { exitCode, all } = await p.azstage(...DESTROY);
  t.is(exitCode, 0, all);
  t.deepEqual(statuses(p, 'db', 'DELETE'), [400, 400, 202]);
  t.deepEqual(p.azure.states(), {});
});

test("[extra] a subnet that someone else's interface uses stops the destroy at once", async (t) => {
  const p = await azureProject(t, database);
  const applied = await p.terraform(...APPLY);
  t.is(applied.exitCode, 0, applied.all);
  const nic = armId('Microsoft.Network/networkInterfaces/theirs');
  p.azure.seed(nic);
  p.azure.faults.push(lag.subnetInUse(SUBNET, `${nic}/ipConfigurations/first`, Infinity));
  const { exitCode, all } = await p.azstage(...DESTROY);
  t.is(exitCode, 1, all);
  t.deepEqual(statuses(p, 'db', 'DELETE'), [400]);
  t.deepEqual(failures(p, 'class'), { 'azurerm_subnet.db': 'permanent' });
  t.deepEqual(p.azure.states(), { vnet: 'Succeeded', db: 'Succeeded', theirs: 'Succeeded' });
});

const logs = `
resource "azurerm_log_analytics_workspace" "this" {
  name = "logs"
  ${PLACED}
}
`;
const alertOn = (scope: string, extra = '') => `
resource "azurerm_monitor_scheduled_query_rules_alert_v2" "this" {
  name = "alert"
  ${PLACED}
  scopes               = [${scope}]
  severity             = 3
  evaluation_frequency = "PT5M"
  window_duration      = "PT5M"
  ${extra}
  criteria {
    query                   = "Heartbeat"
    time_aggregation_method = "Count"
    threshold               = 1
    operator                = "LessThan"
  }
}
`;

test('an alert rule is retried until its new workspace can be found', async (t) => {
  const p = await azureProject(t, logs, alertOn('azurerm_log_analytics_workspace.this.id'));
  p.azure.faults.push(lag.workspaceNotFound('alert', 2));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(statuses(p, 'alert'), [400, 400, 200]);
  t.deepEqual(p.azure.states(), { logs: 'Succeeded', alert: 'Succeeded' });
});

test('[extra] an alert rule on a workspace that this run did not make stops at once', async (t) => {
  const theirs = JSON.stringify(armId('Microsoft.OperationalInsights/workspaces/theirs'));
  const p = await azureProject(
    t,
    logs,
    alertOn(theirs, 'depends_on = [azurerm_virtual_network.this]'),
    hcl.network,
  );
  p.azure.faults.push(lag.workspaceNotFound('alert', Infinity));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(statuses(p, 'alert'), [400]);
  t.deepEqual(p.azure.states(), { logs: 'Succeeded', vnet: 'Succeeded' });
});

const rule = (name: string, group: string, priority: number) => `
resource "azurerm_network_security_rule" "${name}" {
  name                        = "${name}"
  resource_group_name         = "rg"
  network_security_group_name = "${group}"
  priority                    = ${priority}
  direction                   = "Inbound"
  access                      = "Allow"
  protocol                    = "Tcp"
  source_port_range           = "*"
  destination_port_range      = "443"
  source_address_prefix       = "*"
  destination_address_prefix  = "*"
}
`;

for (const [how, flags] of [
  ['in place', []],
  ['by planning again', ['--no-relay']],
] as const) {
  test(`[extra] a plain 400 is retried ${how} once the write to its sibling has ended`, async (t) => {
    const p = await azureProject(t, rule('first', 'web', 100), rule('second', 'web', 200));
    p.azure.faults.push(lag.needsSibling('second', 'first'));
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 0, all);
    t.deepEqual(statuses(p, 'second'), [400, 200]);
    t.like(p.report().retries, [{ class: 'propagation', inPlace: flags.length === 0 }]);
    t.deepEqual(p.azure.states(), { first: 'Succeeded', second: 'Succeeded' });
  });
}

test('[extra] a plain 400 that outlasts its sibling gets that one try and no other', async (t) => {
  const p = await azureProject(t, rule('first', 'web', 100), rule('second', 'web', 200));
  p.azure.faults.push(lag.needsSibling('second', 'first', { lasting: true }));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(statuses(p, 'second'), [400, 400]);
});

test('[extra] a plain 400 beside a write to another parent stops at once', async (t) => {
  const p = await azureProject(t, rule('first', 'other', 100), rule('second', 'web', 200));
  p.azure.faults.push(lag.needsSibling('second', 'first'));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(statuses(p, 'second'), [400]);
  t.deepEqual(p.azure.states(), { first: 'Succeeded' });
});

test('[extra] two siblings that are both refused do not wait for each other', async (t) => {
  const p = await azureProject(t, rule('left', 'web', 100), rule('right', 'web', 200));
  p.azure.faults.push(lag.needsSibling(/\/(left|right)$/, 'nothing'));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual([statuses(p, 'left'), statuses(p, 'right')], [[400], [400]]);
});

const GROUP = armId('Microsoft.Network/networkSecurityGroups/web');
const roleAndGroup = (resourceGroup: string) => `
resource "azurerm_role_assignment" "this" {
  scope              = "/subscriptions/${subscription}/resourceGroups/${resourceGroup}"
  role_definition_id = "/subscriptions/${subscription}/providers/Microsoft.Authorization/roleDefinitions/${client}"
  principal_id       = "${client}"
}
resource "azurerm_network_security_group" "this" {
  name = "web"
  ${PLACED}
}
`;

test('[extra] a 403 is retried after this run assigned a role on its scope', async (t) => {
  const p = await azureProject(t, roleAndGroup('rg'));
  p.azure.faults.push(lag.notAuthorized(GROUP, 2));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(statuses(p, 'web'), [403, 403, 200]);
});

test('[extra] a 403 stops at once after this run assigned a role elsewhere', async (t) => {
  const p = await azureProject(t, roleAndGroup('elsewhere'));
  p.azure.faults.push(lag.notAuthorized(GROUP, Infinity));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(statuses(p, 'web'), [403]);
  t.deepEqual(failures(p, 'class'), { 'azurerm_network_security_group.this': 'permanent' });
  t.deepEqual(p.state().addresses, ['azurerm_role_assignment.this']);
});

test("[extra] a manifest's pattern that backtracks for ever is named, and the run ends with a summary", async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': step('a'),
      'a.sh': `echo 'The ${'very long sentence '.repeat(9)}ends here.'; exit 1`,
      'stages.yaml': "errors:\n  - class: contention\n    match: 'The (\\w+\\s?)+ is busy'\n",
    },
  });
  const running = p.azstage(...APPLY);
  // A match that spins is deaf to every other signal.
  const limit = setTimeout(() => running.kill('SIGKILL'), 45_000);
  const { exitCode, all } = await running;
  clearTimeout(limit);
  t.is(exitCode, 1, all);
  t.regex(String(all), /azstage: apply failed/);
  t.regex(
    failures(p, 'advice')['terraform_data.a'],
    /\/The \(\\w\+\\s\?\)\+ is busy\/ at \S*stages\.yaml:3 was stopped/,
  );
  t.deepEqual(journal(p), ['a']);
});

test('[extra] backoff in place is counted once against the budget of a later retry', async (t) => {
  const files = {
    'main.tf': requireScriptable + thing('a'),
    'stages.yaml':
      'retry: { delay: 1m, max_delay: 1m, budget: 150s }\nleftovers: { replace: scriptable_thing }',
  };
  const p = await project(t, { scriptable: {}, files });
  p.scriptable.refuse({ name: 'a', action: 'create', times: 1 });
  // A create that returns an object cannot be sent again, so the second retry plans again.
  p.scriptable.refuse({ name: 'a', action: 'create', times: 1, state: true });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.like(p.report().retries, [{ inPlace: true }, { inPlace: false }]);
});
