import test from 'ava';
import { UNKNOWN } from '../../src/terraform/values.js';
import { idOf, relay, subnet } from '../relay/calls-by-hand.js';

test("azapi resources share azurerm's lanes", (t) => {
  const { call, sent } = relay();
  const lake = idOf('Databricks/workspaces/lake');
  const [type, hub] = [
    'Microsoft.Network/virtualNetworks/subnets@2024-01-01',
    idOf('Network/virtualNetworks/Hub'),
  ];
  call('subnet', ...subnet('hub'));
  call('child', 'azapi_resource', { type, parent_id: hub });
  call('patch', 'azapi_update_resource', { type, resource_id: `${hub}/subnets/x` });
  call('lock', 'azapi_resource', { type: 'Microsoft.Authorization/locks@2020-05-01', parent_id: hub });
  call('ui', 'azurerm_private_endpoint', {
    private_service_connection: [{ private_connection_resource_id: lake }],
  });
  const body = {
    properties: { privateLinkServiceConnections: [{ properties: { privateLinkServiceId: lake } }] },
  };
  call('auth', 'azapi_resource', { type: 'Microsoft.Network/privateEndpoints@2024-01-01', body });
  t.deepEqual(sent, ['subnet', 'lock', 'ui']);
});

const [NETWORK, HUB] = ['Microsoft.Network/virtualNetworks@2024-01-01', idOf('Network/virtualNetworks/hub')];
const SUBNET = NETWORK.replace('@', '/subnets@');

/** The networks, of two, in which a subnet that is being written makes this call wait. */
const lanesOf = (type: string, values: object) =>
  ['hub', 'spoke'].filter((network) => {
    const { call, sent } = relay();
    call('subnet', ...subnet(network));
    call('azapi', type, values);
    return !sent.includes('azapi');
  });

test("an azapi update that knows only one of parent_id and resource_id waits for no other network's lane", (t) => {
  const update = (values: object) => lanesOf('azapi_update_resource', { type: SUBNET, ...values });
  t.deepEqual(update({ parent_id: HUB, resource_id: UNKNOWN }), ['hub']);
  t.deepEqual(update({ parent_id: UNKNOWN, resource_id: `${HUB}/subnets/x` }), ['hub']);
  t.deepEqual(update({ parent_id: UNKNOWN, resource_id: UNKNOWN }), ['hub', 'spoke']);
});

test('an azapi update of a network itself joins its lane, and the create of a network joins none', (t) => {
  const byName = { type: NETWORK, name: 'hub', parent_id: '/subscriptions/s/resourceGroups/G' };
  const byId = { type: NETWORK, name: UNKNOWN, parent_id: UNKNOWN, resource_id: HUB };
  t.deepEqual(lanesOf('azapi_resource', { ...byName, id: HUB }), ['hub']);
  t.deepEqual(lanesOf('azapi_update_resource', { ...byName, resource_id: UNKNOWN }), ['hub']);
  t.deepEqual(lanesOf('azapi_update_resource', byId), ['hub']);
  t.deepEqual(lanesOf('azapi_resource', { ...byName, id: UNKNOWN }), []);
});

test('an azapi action on a network or on its subnet joins its lane, and one on a gateway joins none', (t) => {
  const action = (type: string, id: string) => lanesOf('azapi_resource_action', { type, resource_id: id });
  t.deepEqual(action(NETWORK, HUB), ['hub']);
  t.deepEqual(action(SUBNET, `${HUB}/subnets/x`), ['hub']);
  t.deepEqual(action(NETWORK.replace('s@', 'Gateways@'), idOf('Network/virtualNetworkGateways/hub')), []);
});
