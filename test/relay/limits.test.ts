// How many calls the relay lets run at once outside lanes.
import test from 'ava';
import { idOf, names, relay, rule, subnet } from './calls-by-hand.js';

test('ten calls are in flight at most, a burst of throttling halves that once, and it recovers', (t) => {
  const { traffic, call, sent } = relay();
  const calls = Array.from({ length: 40 }, (_, i) => call(String(i)));
  t.is(sent.length, 10);
  for (const it of calls.slice(0, 10)) traffic.leave(it, { class: 'throttling', text: '' });
  t.is(sent.length, 15);
  for (const it of calls.slice(10, 20)) traffic.leave(it);
  t.is(sent.length, 30);
});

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
