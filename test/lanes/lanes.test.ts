import test from 'ava';
import { Lanes } from '../../src/lanes/lanes.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change, graphOf, manifestOf, scheduled } from '../plan/build.js';

const WORKSPACE = 'azurerm_databricks_workspace.w';
const idOf = (name: string, type = 'Microsoft.Databricks/workspaces') =>
  `/subscriptions/s/resourceGroups/g/providers/${type}/${name}`;
const linkTo = (id: unknown) => ({ private_service_connection: [{ private_connection_resource_id: id }] });
const endpoint = (name: string, id: unknown) =>
  change(`azurerm_private_endpoint.${name}`, 'create', { after: linkTo(id) });
const short = (passes: string[]) => passes.map((pass) => pass.replace(/azurerm_\w+\./g, ''));

test('without the relay, two endpoints of one workspace take one serial pass, whatever the case of its id', (t) => {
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

test('targets that collided are retried one at a time', (t) => {
  const both = new Set(['t.a', 't.b']);
  t.deepEqual(scheduled({ changes: [change('t.a'), change('t.b')], contended: both }).passes, ['!t.a t.b']);
});

test('the objects at one address can collide with each other', (t) => {
  const passes = (action, deposed) => {
    const own = new Set(['t.a']);
    return scheduled({ changes: [change('t.a', action, { deposed })], contended: own }).passes;
  };
  t.deepEqual(passes('replace', ['k']), ['!t.a']);
  t.deepEqual(passes('no-op', ['k', 'l']), ['!t.a(old)']);
  t.deepEqual(passes('no-op', ['k']), ['t.a(old)']);
  t.deepEqual(passes('replace', []), ['t.a']);
});

test('a dependency orders two members only through blocks that change too', (t) => {
  const lanes = new Lanes({
    manifest: manifestOf('lanes: [{ name: l, members: { t.a: [], t.b: [] } }]'),
    graph: graphOf('t.b > local.x > t.between > t.a'),
    contended: new Set(),
    relayed: () => false,
  });
  const members = [change('t.a'), change('t.b')];
  t.is(lanes.conflicts(members).length, 1);
  t.is(lanes.conflicts([...members, change('t.between')]).length, 0);
});

test('lanes never split a pass, and make it serial only where the relay does not see a member', (t) => {
  const changes = ['x', 'y'].flatMap((ws) => [1, 2].map((n) => endpoint(`${ws}${n}`, idOf(ws))));
  const passes = (relayed) => short(scheduled({ changes, relayed }).passes);
  t.deepEqual(
    passes(() => true),
    ['x1 x2 y1 y2'],
  );
  t.deepEqual(
    passes((it) => it !== changes[0]),
    ['!x1 x2 y1 y2'],
  );
});

test('unknown parents count as equal', (t) => {
  const edges = ['a', 'b'].map((name) => `azurerm_private_endpoint.${name} > ${WORKSPACE}`);
  const changes = [change(WORKSPACE), endpoint('a', UNKNOWN), endpoint('b', UNKNOWN)];
  t.deepEqual(short(scheduled({ changes, edges }).passes), ['!w a b']);
});

test('a lane that is not strict makes no pass serial', (t) => {
  const after = { resource_group_name: 'g', network_security_group_name: 'n' };
  const changes = ['a', 'b'].map((name) =>
    change(`azurerm_network_security_rule.${name}`, 'create', { after }),
  );
  t.deepEqual(short(scheduled({ changes }).passes), ['a b']);
});
