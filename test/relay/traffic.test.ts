import test from 'ava';
import fc from 'fast-check';
import { LaneRules } from '../../src/lanes/rules.js';
import { parentsIn } from '../../src/lanes/learn.js';
import { Order } from '../../src/relay/decide/order.js';
import { Throttle } from '../../src/relay/decide/throttle.js';
import { Traffic, type Call } from '../../src/relay/decide/traffic.js';
import type { Job, Notice } from '../../src/relay/types.js';
import { seatsOf } from '../../src/lanes/seats.js';
import { UNKNOWN } from '../../src/terraform/values.js';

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

test('an azapi update of a network itself, and an action on it or on a subnet, join its lane', (t) => {
  const [type, hub] = ['Microsoft.Network/virtualNetworks@2024-01-01', idOf('Network/virtualNetworks/hub')];
  const group = '/subscriptions/s/resourceGroups/G';
  const { call, sent } = relay();
  call('subnet', ...subnet('hub'));
  call('update', 'azapi_resource', { type, id: hub, name: 'hub', parent_id: group });
  call('byId', 'azapi_update_resource', { type, resource_id: hub, name: UNKNOWN, parent_id: UNKNOWN });
  call('byName', 'azapi_update_resource', { type, resource_id: UNKNOWN, name: 'hub', parent_id: group });
  call('action', 'azapi_resource_action', { type, resource_id: hub });
  call('onSubnet', 'azapi_resource_action', {
    type: type.replace('@', '/subnets@'),
    resource_id: `${hub}/subnets/x`,
  });
  call('newNetwork', 'azapi_resource', { type, id: UNKNOWN, name: 'spoke', parent_id: group });
  call('gateway', 'azapi_resource_action', { type: type.replace('s@', 'Gateways@'), resource_id: hub });
  t.deepEqual(sent, ['subnet', 'newNetwork', 'gateway']);
});

test("an azapi update that knows only one of parent_id and resource_id waits for no other network's lane", (t) => {
  const type = 'Microsoft.Network/virtualNetworks/subnets@2024-01-01';
  const network = (name: string) => idOf(`Network/virtualNetworks/${name}`);
  const { call, sent } = relay();
  call('a', 'azapi_update_resource', { type, parent_id: network('a'), resource_id: UNKNOWN });
  call('b', 'azapi_update_resource', { type, parent_id: UNKNOWN, resource_id: `${network('b')}/subnets/x` });
  for (const name of ['a', 'b', 'c']) call(`subnet of ${name}`, ...subnet(name));
  t.deepEqual(sent, ['a', 'b', 'subnet of c']);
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

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, i) => `${prefix}${i}`);
const widened = () => relay({ slots: 500, plainCreates: { addresses: names('new', 200), limit: 50 } });
const countOf = (sent: string[], prefix: string) => sent.filter((it) => it.startsWith(prefix)).length;

test('50 calls are in flight with plain creates, and at most ten of them are anything else', (t) => {
  const { traffic, call, sent } = widened();
  const others = names('other', 30).map((name) => call(name));
  const creates = names('new', 100).map((name) => call(name));
  const counts = () => [countOf(sent, 'other'), countOf(sent, 'new')];
  t.deepEqual(counts(), [10, 40]);
  traffic.leave(creates[0]);
  t.deepEqual(counts(), [10, 41]);
  traffic.leave(others[0]);
  t.deepEqual(counts(), [11, 41]);
});

test('a call that may be for a plain create or for another one stays at ten', (t) => {
  const { call, sent } = widened();
  for (const name of names('new', 20)) call(name, 't', {}, { addresses: [name, 'replaced'] });
  t.is(sent.length, 10);
});

test('among plain creates, the children of one parent stay at ten, and lanes hold', (t) => {
  const { traffic, call, sent, notices } = widened();
  const all = names('new', 200).values();
  const start = (count: number, type: string, values: object) => {
    const before = sent.length;
    const calls = names('', count).map(() => call(all.next().value!, type, values));
    return { calls, inFlight: sent.length - before };
  };
  const byId = start(15, 't', { server_id: idOf('Sql/servers/one') });
  t.is(byId.inFlight, 10);
  t.is(start(5, 't', { resource_group_name: 'g', server_name: 'one' }).inFlight, 0);
  t.is(start(15, ...rule('web')).inFlight, 10);
  t.deepEqual(notices, []);
  t.is(start(15, ...subnet('hub')).inFlight, 1);
  t.is(start(15, 't', { resource_group_name: 'g' }).inFlight, 15);
  traffic.leave(byId.calls[0]);
  t.deepEqual(sent.slice(36), ['new10']);
});

test('throttling narrows plain creates to five, and they widen again step by step', (t) => {
  const { traffic, call, sent } = widened();
  const calls = names('new', 200).map((name) => call(name));
  for (const it of calls.slice(0, 50)) traffic.leave(it, { class: 'throttling', text: '' });
  t.is(sent.length - 50, 5);
  for (const it of calls.slice(50, 80)) traffic.leave(it);
  t.is(sent.length - 80, 20);
  for (const it of calls.slice(80, 150)) traffic.leave(it);
  t.is(sent.length - 150, 50);
});

test('a lane with a width has that many writes in flight for each parent', (t) => {
  const { traffic, call, sent } = relay();
  const member = (name: string) => {
    const seats = seatsOf('t', { zone: name[0] }, [{ name: 'l', attributes: ['zone'], width: 3 }]);
    return call(name, 't', {}, { seats });
  };
  const [, second] = [...names('a', 5), ...names('b', 4)].map(member);
  t.deepEqual(sent, ['a0', 'a1', 'a2', 'b0', 'b1', 'b2']);
  traffic.leave(second);
  t.deepEqual(sent.slice(6), ['a3']);
});

test('a call is looked at a few times, however long its lane is and however busy the other places are', (t) => {
  const looksPerCall = (count: number) => {
    const { traffic, call, sent } = relay({ slots: 5000 });
    let looks = 0;
    const calls = names('', count).map((name, i) => {
      const made = call(name, ...(i % 2 ? subnet(`hub${i % 24}`) : (['t', {}] as const)));
      const { seats } = made;
      return Object.defineProperty(made, 'seats', { get: () => (looks++, seats) });
    });
    for (const name of sent) traffic.leave(calls[Number(name)]);
    t.is(sent.length, count);
    return looks / count;
  };
  t.true(looksPerCall(2400) < 1.5 * looksPerCall(240));
});

test('the lanes hold and every call gets its turn, in whatever order calls come and end', (t) => {
  const step = fc.oneof(fc.record({ networks: fc.subarray(['a', 'b', 'c']), plain: fc.boolean() }), fc.nat());
  const holds = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
    const plainCreates = { addresses: ['plain'], limit: 4 };
    const { traffic, call } = relay({ limit: 2, plainCreates });
    const throttle = call('first').throttle;
    const flying = new Set<Call>();
    for (const it of steps) {
      if (typeof it === 'number') end(it);
      else {
        const seats = it.networks.flatMap((network) => seatsOf(...subnet(network), []));
        const addresses = [it.plain ? 'plain' : 'other'];
        const made: Call = {
          addresses,
          type: 't',
          action: 'create',
          seats,
          parents: [],
          collisions: 0,
          throttle,
        };
        traffic.enter(made, () => flying.add(made));
      }
      const networks = [...flying].flatMap(({ seats }) => seats.map(({ parent }) => parent));
      t.is(new Set(networks).size, networks.length);
      t.true(flying.size <= 3 && [...flying].filter(({ addresses }) => addresses[0] === 'other').length <= 1);
    }
    while (flying.size > 0) end(0);
    t.is(traffic.held, 0);

    function end(which: number) {
      const ended = [...flying][which % flying.size];
      if (flying.delete(ended)) traffic.leave(ended);
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 100 });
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
