// The same error, in a run that explains it and in one that does not.
import test from 'ava';
import { classify } from '../../src/classify/classify.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { azureId, groupId, IN_FLIGHT, NOW, run, type Made } from './runs.js';
import { raw } from './samples.js';

const refused = (status: number, code: string, message: string, doing = 'creating It') =>
  `${doing}: unexpected status ${status} with error: ${code}: ${message}`;
/** Later writes that have nothing to do with the error. They must not push the one that does out of sight. */
const CROWD = Array.from({ length: 60 }, (_, i) => ({
  address: `azurerm_${i % 2 ? 'role_assignment' : 'private_endpoint'}.crowd[${i}]`,
  id: azureId(`${i % 2 ? 'Authorization/roleAssignments' : 'Network/privateEndpoints'}/c${i}`, 'crowd'),
}));
const verdictOf = (text: string, target: Made, ...others: Made[]) =>
  classify(raw(text, target.address), run(target, ...others, ...CROWD));
const retried = (text: string, target: Made, ...others: Made[]) => verdictOf(text, target, ...others).retry;

const GROUP: Made = { address: 'azurerm_resource_group.g', id: groupId() };
const [ME, OTHER] = ['1', '2'].map((digit) => `${digit.repeat(8)}-aaaa-4bbb-8ccc-${digit.repeat(12)}`);

const SUBNET = azureId('Network/virtualNetworks/net/subnets/db');
const delegation = [{ service_delegation: [{ name: 'Microsoft.DBforPostgreSQL/flexibleServers' }] }];
const subnet: Made = { address: 'azurerm_subnet.s', action: 'delete', id: SUBNET, values: { delegation } };
const deleted = (address: string, id: string, values = {}): Made => ({
  address,
  action: 'delete',
  id,
  values,
  needs: [subnet.address],
});
const server = deleted('azurerm_postgresql_flexible_server.p', azureId('DBforPostgreSQL/flexibleServers/p'));
const usedBy = (id: string) =>
  refused(
    400,
    'InUseSubnetCannotBeDeleted',
    `Subnet db is in use by ${id} and cannot be deleted.`,
    'deleting Subnet',
  );
const LINKED = usedBy(`${SUBNET}/serviceAssociationLinks/link`);

test('a subnet that a deleted server has not let go of is retried', (t) => {
  t.like(verdictOf(LINKED, subnet, server), { class: 'propagation', retry: true, rule: 'not-released-yet' });
  t.true(retried(LINKED, subnet, { ...server, needs: [], values: { delegated_subnet_id: SUBNET } }));
});

test('a link is not explained by a delete that failed, is old, is unrelated or is of another service', (t) => {
  t.false(retried(LINKED, subnet));
  t.false(retried(LINKED, subnet, { ...server, ok: false }));
  t.false(retried(LINKED, subnet, { ...server, endedAt: NOW - 31 * 60_000 }));
  t.false(retried(LINKED, subnet, { ...server, needs: [] }));
  t.false(retried(LINKED, subnet, deleted('azurerm_linux_web_app.a', azureId('Web/sites/a'))));
  t.false(retried(LINKED, subnet, deleted('azurerm_subnet_route_table_association.a', SUBNET)));
});

test('a blocker with an id counts only if this run deleted it, or what owns it', (t) => {
  const nic = azureId('Network/networkInterfaces/nic');
  const error = usedBy(`${nic.toUpperCase()}/ipConfigurations/a`);
  const own = { ...deleted('azurerm_network_interface.n', nic), needs: [] };
  const endpoint = deleted('azurerm_private_endpoint.e', azureId('Network/privateEndpoints/e'), {
    network_interface: [{ id: nic }],
  });
  const cluster = deleted('azurerm_kubernetes_cluster.k', azureId('ContainerService/managedClusters/k'), {
    node_resource_group: 'MC_k',
  });
  t.true(retried(error, subnet, own));
  t.like(verdictOf(error, subnet, { ...own, endedAt: undefined }), { retry: true, waitFor: [own.address] });
  t.true(retried(error, subnet, endpoint));
  t.true(retried(usedBy(azureId('Network/networkInterfaces/node', 'mc_k')), subnet, cluster));
  t.like(verdictOf(error, subnet, server, cluster), { class: 'permanent', rule: 'subnet-in-use' });
  t.false(retried(usedBy(`${nic}, ${nic}-foreign`), subnet, own));
});

test('an update that detached the target explains that it is still in use', (t) => {
  const [ip, nic] = [azureId('Network/publicIPAddresses/ip'), azureId('Network/networkInterfaces/nic')];
  const error = refused(
    400,
    'PublicIPAddressCannotBeDeleted',
    `${ip} is still allocated to resource ${nic}/ipConfigurations/a.`,
  );
  const target: Made = { address: 'azurerm_public_ip.i', action: 'delete', id: ip };
  const update: Made = { address: 'azurerm_network_interface.n', action: 'update', id: nic, old: { ip } };
  t.true(retried(error, target, update));
  t.false(retried(error, target, { ...update, values: { ip } }));
});

const workspace: Made = {
  address: 'azurerm_log_analytics_workspace.w',
  id: azureId('OperationalInsights/workspaces/logs'),
};
const alert: Made = {
  address: 'azurerm_monitor_scheduled_query_rules_alert_v2.a',
  needs: [workspace.address, GROUP.address],
};
const NO_WORKSPACE = refused(400, 'BadRequest', 'The workspace could not be found');

test('"not found" is retried, for fewer attempts, just after a dependency was made', (t) => {
  t.like(verdictOf(NO_WORKSPACE, alert, GROUP, workspace), {
    class: 'propagation',
    retry: true,
    attempts: 5,
  });
  t.regex(verdictOf(NO_WORKSPACE, alert, workspace).advice, /created azurerm_log_analytics_workspace\.w/);
});

test('a new resource group, a random suffix or another new dependency does not explain it', (t) => {
  const suffix = { address: 'random_string.s', id: 'x7' };
  const actions = { address: 'azurerm_monitor_action_group.g', id: azureId('Insights/actionGroups/g') };
  t.false(
    retried(NO_WORKSPACE, { ...alert, needs: [GROUP.address, suffix.address] }, GROUP, suffix, workspace),
  );
  const values = { scopes: [azureId('OperationalInsights/workspaces/theirs')] };
  t.false(retried(NO_WORKSPACE, { ...alert, values, needs: [actions.address] }, actions, workspace));
});

test("a dependency in another instance of the resource's module is none", (t) => {
  const inside = (key: string, { address, ...rest }: Made) => ({
    ...rest,
    address: `module.m["${key}"].${address}`,
  });
  const target = { ...inside('a', alert), needs: [inside('a', workspace).address] };
  t.true(retried(NO_WORKSPACE, target, inside('a', workspace)));
  t.false(retried(NO_WORKSPACE, target, inside('b', workspace)));
});

test('an error that names what is missing is retried only if this run made that', (t) => {
  const missing = (name: string) =>
    refused(
      404,
      'ResourceNotFound',
      `The Resource 'Microsoft.OperationalInsights/workspaces/${name}' under resource group 'rg' was not found.`,
    );
  t.like(verdictOf(missing('logs'), { ...alert, needs: [] }, workspace), {
    retry: true,
    attempts: undefined,
  });
  t.like(verdictOf(missing('logs/tables/typo'), alert, workspace), { retry: true, attempts: 5 });
  t.false(retried(missing('logs-typo'), alert, GROUP, workspace));
  const group = (name: string) =>
    refused(404, 'ResourceGroupNotFound', `Resource group '${name}' could not be found.`);
  t.true(retried(group('rg'), { ...alert, needs: [] }, GROUP));
  t.false(retried(group('typo'), alert, GROUP, workspace));
});

const API = azureId('ApiManagement/service/api');
const child = (name: string, values: object): Made => ({
  address: `azurerm_api_management_${name}.c`,
  values,
});
const PLAIN = refused(400, 'BadRequest', 'It cannot be done.', 'creating Policy (Service Name: "api")');

test('a plain 400 beside a write to the same parent names that write, and gets one more try', (t) => {
  for (const values of [
    { api_management_id: API },
    { api_management_name: 'api', resource_group_name: 'rg' },
  ]) {
    const first = child('backend', values);
    for (const other of [
      { ...first, ...IN_FLIGHT },
      { ...first, id: `${API}/backends/b`, endedAt: NOW + 5000 },
    ]) {
      const context = run(child('policy', values), other);
      const verdict = classify(raw(PLAIN), context);
      t.like(verdict, { retry: true, rule: 'sibling-in-flight', waitFor: [first.address] });
      t.like(classify(raw(PLAIN), { ...context, earlier: [verdict] }), { class: 'permanent', retry: false });
    }
  }
});

test('children of a parent that this run made are known as such before they have ids', (t) => {
  const parent = { address: 'azurerm_api_management.p', id: API };
  const under = (name: string, { address }: Made) => ({
    ...child(name, { api_management_id: UNKNOWN }),
    needs: [address],
  });
  t.true(retried(PLAIN, under('policy', parent), parent, { ...under('backend', parent), ...IN_FLIGHT }));
  t.false(retried(PLAIN, under('policy', GROUP), GROUP, { ...under('backend', GROUP), ...IN_FLIGHT }));
});

test('a sibling that had ended, failed or has another parent gives no try, nor does a code that names the fault', (t) => {
  const values = { api_management_id: API, sku_name: 'Basic' };
  const [target, other] = [child('policy', values), { ...child('backend', values), ...IN_FLIGHT }];
  t.false(retried(PLAIN, target, { ...child('backend', values), id: `${API}/backends/b` }));
  t.false(retried(PLAIN, target, { ...other, endedAt: NOW, ok: false }));
  t.false(retried(PLAIN, target, { ...other, values: { ...values, api_management_id: `${API}2` } }));
  t.false(retried(refused(400, 'InvalidPortRange', 'No.'), target, other));
  t.false(retried('Status=400 Code="TierNotSupported" Message="No."', target, other));
});

const VAULT = azureId('KeyVault/vaults/kv');
const secret: Made = { address: 'azurerm_key_vault_secret.s', values: { key_vault_id: VAULT } };
const role = (scope: string, values = {}): Made => ({
  address: 'azurerm_role_assignment.r',
  id: `${scope}/providers/Microsoft.Authorization/roleAssignments/1`,
  values: { role_definition_name: 'Officer', ...values },
});
const DENIED = `checking for presence of existing Secret "s" (Key Vault "https://kv.vault.azure.net/"): Status=403 Code="Forbidden" Message="Caller is not authorized to perform action on resource. Caller: oid=${ME}"`;

test('a 403 waits for a role that the resource depends on, or that covers its scope', (t) => {
  const far = role(groupId('far'));
  t.true(retried(DENIED, { ...secret, needs: [far.address] }, far));
  for (const scope of [VAULT, groupId(), '/subscriptions/0'])
    t.true(retried(DENIED, secret, role(scope)), scope);
  t.true(
    retried(DENIED, secret, role('/providers/Microsoft.Management/managementGroups/m', { principal_id: ME })),
  );
  t.true(
    retried(DENIED, secret, { address: 'azurerm_key_vault_access_policy.p', id: `${VAULT}/objectId/${ME}` }),
  );
});

test("a 403 does not wait for a role elsewhere, for someone else's, or for a dependency that grants nothing", (t) => {
  for (const scope of [`${VAULT}2`, groupId('far'), '/subscriptions/1']) {
    t.like(
      verdictOf(DENIED, secret, role(scope, { principal_id: ME })),
      { class: 'permanent', retry: false },
      scope,
    );
  }
  t.false(retried(DENIED, secret, role(VAULT, { principal_id: OTHER, principal_type: 'ServicePrincipal' })));
  const vault = { address: 'azurerm_key_vault.v', id: VAULT, values: { access_policy: UNKNOWN } };
  t.false(retried(DENIED, { ...secret, needs: [vault.address] }, vault));
});

test("a firewall's refusal waits only for an endpoint to the same resource", (t) => {
  const error = 'Status=403 Code="Forbidden" Message="No." InnerError={"code":"ForbiddenByConnection"}';
  const endpoint = (to: string) => ({
    address: 'azurerm_private_endpoint.e',
    id: azureId('Network/privateEndpoints/e'),
    values: { private_service_connection: [{ private_connection_resource_id: to }] },
  });
  t.true(retried(error, secret, endpoint(VAULT)));
  t.false(retried(error, secret, endpoint(azureId('Storage/storageAccounts/st'))));
});

test('an unknown principal waits only for an identity that is tied to it', (t) => {
  const error = refused(400, 'PrincipalNotFound', `Principal ${OTHER} does not exist in the directory.`);
  const app = { address: 'azurerm_linux_web_app.a', id: azureId('Web/sites/a'), values: { identity: [{}] } };
  const target = { address: 'azurerm_role_assignment.r', needs: [app.address] };
  t.true(retried(error, target, app));
  t.true(
    retried(error, target, { address: 'azuread_service_principal.p', id: `/servicePrincipals/${OTHER}` }),
  );
  t.false(retried(error, target, { ...app, values: { identity: [] } }));
  t.false(retried(error, { ...target, needs: [] }, app));
});

test('a create that timed out gets one more attempt, which finds what it left', (t) => {
  const error = raw('updating Subnet (Name: "a"): polling after CreateOrUpdate: context deadline exceeded');
  const first = classify(error, { action: 'create' });
  t.like(first, { retry: true, rule: 'create-timed-out' });
  t.like(classify(error, { action: 'create', earlier: [first] }), {
    retry: false,
    rule: 'operation-timed-out',
  });
  t.false(classify(error, { action: 'update' }).retry);
});
