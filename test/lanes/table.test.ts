import { readFileSync } from 'node:fs';
import test from 'ava';
import { BUILT_IN_LANES } from '../../src/lanes/table.js';

const members = BUILT_IN_LANES.flatMap((lane) =>
  lane.members.map((member) => ({ lane: lane.name, ...member })),
);
const id = (path: string) => `/subscriptions/0/resourceGroups/Hub-RG/providers/${path}`;

test('docs/lanes.md lists exactly the built-in lanes', (t) => {
  const rows = readFileSync('docs/lanes.md', 'utf8')
    .split('\n')
    .filter((line) => line.startsWith('| `'))
    .map((line) => line.match(/(?<=`)[\w.-]+(?=`)/g));
  t.deepEqual(
    rows,
    members.map(({ lane, type, attributes }) => [lane, type, ...attributes]),
  );
});

test('every member of the network lane gives one key for one network', (t) => {
  const keysFor = (network: string) => {
    const networkId = id(`Microsoft.Network/virtualNetworks/${network}`);
    const values: Record<string, string> = {
      resource_group_name: 'hub-rg',
      virtual_network_name: network,
      virtual_network_id: networkId.toLowerCase(),
      remote_virtual_network_id: networkId,
      subnet_id: `${networkId}/subnets/app`,
    };
    const keys = members
      .filter(({ lane }) => lane === 'virtual-network')
      .map(({ key, attributes }) => key?.(attributes.map((name) => values[name] ?? '')));
    return [...new Set(keys)];
  };
  t.deepEqual(keysFor('Hub'), ['hub-rg/hub']);
  t.deepEqual(keysFor('hub-2'), ['hub-rg/hub-2']);
});

test('a private endpoint is in a lane only by the Databricks workspace that it leads to', (t) => {
  const lanesFor = (target: string) =>
    members
      .filter(({ type, only }) => type === 'azurerm_private_endpoint' && (only?.id.test(id(target)) ?? true))
      .map(({ lane }) => lane);
  t.deepEqual(lanesFor('microsoft.databricks/workspaces/analytics'), ['databricks-workspace']);
  t.deepEqual(lanesFor('Microsoft.Storage/storageAccounts/logs'), []);
  t.deepEqual(lanesFor('Microsoft.Synapse/workspaces/analytics'), []);
});
