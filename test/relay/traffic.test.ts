import test from 'ava';
import fc from 'fast-check';
import { seatsOf } from '../../src/lanes/seats.js';
import type { Call } from '../../src/relay/decide/traffic.js';
import { idOf, names, relay, rule, subnet } from './calls-by-hand.js';

const CONTENTION = { class: 'contention' as const, text: '' };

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
  const looksPerCall = (count: number, networks: number) => {
    const { traffic, call, sent } = relay({ slots: 5000 });
    let looks = 0;
    const calls = names('', count).map((name, i) => {
      const made = call(name, ...(i % 2 ? subnet(`hub${(i >> 1) % networks}`) : (['t', {}] as const)));
      const { seats } = made;
      return Object.defineProperty(made, 'seats', { get: () => (looks++, seats) });
    });
    for (const name of sent) traffic.leave(calls[Number(name)]);
    t.is(sent.length, count);
    return looks / count;
  };
  // Twelve networks keep all ten places busy, and two do not.
  for (const networks of [2, 12]) t.true(looksPerCall(2400, networks) < 1.5 * looksPerCall(240, networks));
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
