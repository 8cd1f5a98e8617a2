import test from 'ava';
import { LaneRules } from '../../src/lanes/rules.js';
import { parentsIn } from '../../src/lanes/learn.js';
import { Order } from '../../src/relay/decide/order.js';
import { Throttle } from '../../src/relay/decide/throttle.js';
import { Traffic, type Call } from '../../src/relay/decide/traffic.js';
import type { Job, Notice } from '../../src/relay/types.js';
import { seatsOf } from '../../src/lanes/seats.js';

const idOf = (path: string) => `/subscriptions/s/resourceGroups/G/providers/Microsoft.${path}`;
const CONTENTION = { class: 'contention' as const, text: '' };

/** `sent` and `unsent` list the calls that have had their turn, by name. */
function relay({ order: orders = [], ...job }: Partial<Job> = {}) {
  const [sent, unsent, notices] = [[] as string[], [] as string[], [] as Notice[]];
  const [order, throttle] = [new Order(orders), new Throttle(10)];
  const traffic = new Traffic(
    { limit: 10, slots: 50, mayPlanAgain: true, ...job },
    new LaneRules(),
    order,
    (it) => notices.push(it),
  );
  const again = (call: Call) =>
    traffic.enter(call, (turn) => (turn === 'go' ? sent : unsent).push(call.addresses[0]));
  function call(name: string, type = 't', values = {}, more: Partial<Call> = {}) {
    const [seats, parents] = [seatsOf(type, values, []), parentsIn(values)];
    const made: Call = {
      addresses: [name],
      type,
      action: 'create',
      seats,
      parents,
      collisions: 0,
      throttle,
      ...more,
    };
    again(made);
    return made;
  }
  const remove = (name: string) => call(name, 't', {}, { action: 'delete' });
  function ended(addr: string, type = 'apply_complete') {
    order.see({ type, hook: { resource: { addr }, action: 'delete' } });
    traffic.advance();
  }
  return { traffic, sent, unsent, notices, call, again, remove, ended };
}

const subnet = (network: string) =>
  ['azurerm_subnet', { resource_group_name: 'g', virtual_network_name: network }] as const;
const rule = (group: string) =>
  [
    'azurerm_network_security_rule',
    { resource_group_name: 'g', network_security_group_name: group },
  ] as const;

test('a strict lane takes turns in order, and each write is told of the one ahead of it', (t) => {
  const { traffic, call, sent, notices } = relay();
  const [a] = ['a', 'b', 'c'].map((name) => call(name, ...subnet('hub')));
  call('elsewhere', ...subnet('spoke'));
  t.deepEqual(sent, ['a', 'elsewhere']);
  traffic.leave(a);
  t.deepEqual(notices, [
    { type: 'held', address: 'b', kind: 'lane', waitsFor: 'a (lane virtual-network)' },
    { type: 'held', address: 'c', kind: 'lane', waitsFor: 'b (lane virtual-network)' },
    { type: 'released', address: 'b' },
  ]);
});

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

test('any other built-in lane runs side by side until its first collision', (t) => {
  const { traffic, call, again, sent, notices } = relay();
  const [a, b] = ['a', 'b'].map((name) => call(name, ...rule('web')));
  traffic.leave(b, CONTENTION);
  again(b);
  for (const name of ['x', 'y']) call(name, ...rule('other'));
  t.deepEqual(sent, ['a', 'b', 'x', 'y']);
  traffic.leave(a);
  t.deepEqual(sent.slice(4), ['b']);
  t.false(notices.some(({ type }) => type === 'learned'));
});

test("a collision teaches the parent that the error names, and keeps only that parent's children apart", (t) => {
  const { traffic, call, sent, notices } = relay();
  const child = (name: string, server: string) =>
    call(name, 'acme_db', {
      logs_id: idOf('Logs/workspaces/all'),
      server_id: idOf(`Acme/servers/${server}`),
    });
  const [, b] = [child('a', 'one'), child('b', 'one'), child('x', 'two')];
  traffic.leave(b, { ...CONTENTION, text: `${idOf('Acme/servers/one')}.` });
  child('c', 'one');
  child('y', 'two');
  call('byName', 'acme_rule', { resource_group_name: 'g', server_name: 'one' });
  t.deepEqual(sent, ['a', 'b', 'x', 'y']);
  t.deepEqual(notices[0], {
    type: 'learned',
    entry: "lanes:\n  - name: db\n    members:\n      'acme_db.*': [server_id]",
  });
});

test('a member of a lane that collides twice learns of a rival outside that lane', (t) => {
  const { traffic, call, again, sent } = relay();
  call('rival', 'acme_link', { resource_group_name: 'g', virtual_network_name: 'hub' });
  const member = call('member', ...subnet('hub'));
  for (const expected of [3, 3]) {
    traffic.leave(member, CONTENTION);
    again(member);
    t.is(sent.length, expected);
  }
});

test('unrelated writes that are each refused once stay side by side, and take turns after a second time', (t) => {
  const { traffic, call, again, sent } = relay();
  const calls = ['a', 'b'].map((name) => call(name, 't', { resource_group_name: 'g' }));
  for (const expected of ['abab', 'ababa']) {
    for (const it of calls) traffic.leave(it, CONTENTION);
    calls.forEach(again);
    t.is(sent.join(''), expected);
  }
});

test('ten calls are in flight at most, a burst of throttling halves that once, and it recovers', (t) => {
  const { traffic, call, sent } = relay();
  const calls = Array.from({ length: 40 }, (_, i) => call(String(i)));
  t.is(sent.length, 10);
  for (const it of calls.slice(0, 10)) traffic.leave(it, { class: 'throttling', text: '' });
  t.is(sent.length, 15);
  for (const it of calls.slice(10, 20)) traffic.leave(it);
  t.is(sent.length, 30);
});

test('after an interrupt no write is sent, held or new', (t) => {
  const { traffic, call, sent, unsent } = relay();
  for (const name of ['a', 'b']) call(name, ...subnet('hub'));
  traffic.stop();
  call('c');
  t.deepEqual([sent, unsent], [['a'], ['b', 'c']]);
});

const order = [{ stage: 'objects', first: ['cluster', 'cluster'], then: ['link', 'role'] }];

test('a delete waits for every delete of the later stage, and is not sent if one fails', (t) => {
  for (const [type, expected] of [
    ['apply_complete', [['link'], []]],
    ['apply_errored', [[], ['link']]],
  ] as const) {
    const { remove, ended, sent, unsent } = relay({ order });
    remove('link');
    ended('cluster');
    t.deepEqual([sent, unsent], [[], []]);
    ended('cluster', type);
    t.deepEqual([sent, unsent], expected);
  }
});

test('with no slot left or Terraform stalled, a delete is left to another pass, or else goes out of order', (t) => {
  for (const mayPlanAgain of [true, false]) {
    const { traffic, remove, sent, unsent } = relay({ order, slots: 2, mayPlanAgain });
    const [given, other] = mayPlanAgain ? [unsent, sent] : [sent, unsent];
    remove('link');
    traffic.breakStall(2);
    t.deepEqual(given, [], 'another step is still running');
    const role = remove('role');
    if (!mayPlanAgain) traffic.leave(role);
    traffic.breakStall(1);
    t.deepEqual([given, other], [['role', 'link'], []]);
  }
});
