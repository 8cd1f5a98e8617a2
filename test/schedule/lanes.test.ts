import test from 'ava';
import { suggestLane } from '../../src/schedule/lanes/advice.js';
import { Lanes } from '../../src/schedule/lanes/lanes.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change, graphOf, manifestOf, scheduled } from './build.js';

const WORKSPACE = 'azurerm_databricks_workspace.w';
const idOf = (name: string, type = 'Microsoft.Databricks/workspaces') =>
  `/subscriptions/s/resourceGroups/g/providers/${type}/${name}`;
const linkTo = (id: unknown) => ({ private_service_connection: [{ private_connection_resource_id: id }] });
const endpoint = (name: string, id: unknown) =>
  change(`azurerm_private_endpoint.${name}`, 'create', { after: linkTo(id) });
const short = (passes: string[]) => passes.map((pass) => pass.replace(/azurerm_\w+\./g, ''));

test('two endpoints of one workspace take one serial pass, whatever the case of its id', (t) => {
  const changes = [endpoint('a', idOf('lake')), endpoint('b', idOf('lake').toUpperCase())];
  t.deepEqual(short(scheduled({ changes }).passes), ['!a b']);
});

test('endpoints of different workspaces, or of a storage account, run side by side', (t) => {
  const storage = idOf('files', 'Microsoft.Storage/storageAccounts');
  const changes = [
    endpoint('a', idOf('x')),
    endpoint('b', idOf('y')),
    endpoint('c', storage),
    endpoint('d', storage),
  ];
  t.deepEqual(short(scheduled({ changes }).passes), ['a b c d']);
});

test('a fleet is split into passes with one endpoint per workspace', (t) => {
  const changes = ['x', 'y', 'z'].flatMap((ws) => [1, 2].map((n) => endpoint(`${ws}${n}`, idOf(ws))));
  t.deepEqual(short(scheduled({ changes }).passes), ['x1 y1 z1', 'x2 y2 z2']);
  t.deepEqual(short(scheduled({ changes, parallelism: 1 }).passes), ['!x1 x2 y1 y2 z1 z2']);
});

test('unknown parents count as equal, and are made first where that pays', (t) => {
  const edges = ['a', 'b'].map((name) => `azurerm_private_endpoint.${name} > ${WORKSPACE}`);
  const endpoints = [endpoint('a', UNKNOWN), endpoint('b', UNKNOWN)];
  const workspaces = (n: number) => Array.from({ length: n }, (_, i) => change(`${WORKSPACE}[${i}]`));
  t.deepEqual(short(scheduled({ changes: [...workspaces(1), ...endpoints], edges }).passes), ['!w[0] a b']);
  t.deepEqual(short(scheduled({ changes: [...workspaces(3), ...endpoints], edges }).passes), [
    'w[0] w[1] w[2]',
    '!a b',
  ]);
});

test('an unknown id that comes from no workspace is in no workspace lane', (t) => {
  const edges = ['a', 'b'].map((name) => `azurerm_private_endpoint.${name} > azurerm_storage_account.s`);
  t.deepEqual(short(scheduled({ changes: [endpoint('a', UNKNOWN), endpoint('b', UNKNOWN)], edges }).passes), [
    'a b',
  ]);
});

test('members that Terraform already orders need no lane', (t) => {
  const changes = [endpoint('a', idOf('x')), endpoint('b', idOf('x'))];
  const edges = ['azurerm_private_endpoint.b > azurerm_private_endpoint.a'];
  t.deepEqual(short(scheduled({ changes, edges }).passes), ['a b']);
});

test('a delete is in the lane of what it was, and a lane spans resource types', (t) => {
  const changes = [
    change('azurerm_private_endpoint.a', 'delete', { before: linkTo(idOf('x')) }),
    change('azurerm_databricks_workspace_root_dbfs_customer_managed_key.k', 'create', {
      after: { workspace_id: idOf('x') },
    }),
  ];
  t.deepEqual(short(scheduled({ changes }).passes), ['!k a']);
});

test('a change in two lanes does not merge them', (t) => {
  const yaml = "lanes: [{ name: l, members: { 't.*': [left] } }, { name: r, members: { 't.*': [right] } }]";
  const at = (name: string, left: number, right: number) =>
    change(`t.${name}`, 'create', { after: { left, right } });
  const changes = [at('both', 1, 1), at('l', 1, 2), at('r', 2, 1), at('x', 3, 3), at('y', 4, 4)];
  t.deepEqual(scheduled({ changes, yaml }).passes, ['t.both t.x t.y', 't.l t.r']);
});

test('targets that collided are retried one at a time', (t) => {
  const both = new Set(['t.a', 't.b']);
  t.deepEqual(
    scheduled({ changes: [change('t.a'), change('t.b')], retrying: both, contended: both }).passes,
    ['!t.a t.b'],
  );
});

test('the suggested lane names the shared parent, and would have kept the two apart', (t) => {
  const child = (address: string, server_id: string) =>
    change(address, 'create', { after: { sku_name: 'Basic', server_id, name: address } });
  const changes = [child('acme_rule.a', 'one'), child('acme_db.b', 'one')];
  const yaml = suggestLane(changes[0], [...changes, child('acme_other.c', 'two')]);
  t.like(manifestOf(yaml).lanes[0].members, { length: 2, 0: { attributes: ['server_id'] } });
  t.deepEqual(scheduled({ changes, yaml }).passes, ['!acme_db.b acme_rule.a']);
  t.is(suggestLane(changes[0], [child('acme_other.c', 'two')]), undefined);
});

test('a dependency orders two members only through blocks that change too', (t) => {
  const lanes = new Lanes({
    manifest: manifestOf('lanes: [{ name: l, members: { t.a: [], t.b: [] } }]'),
    graph: graphOf('t.b > local.x > t.between > t.a'),
    contended: new Set(),
  });
  const members = [change('t.a'), change('t.b')];
  t.is(lanes.conflicts(members).length, 1);
  t.is(lanes.conflicts([...members, change('t.between')]).length, 0);
});
