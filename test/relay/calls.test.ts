import { encode, ExtData } from '@msgpack/msgpack';
import test from 'ava';
import { PbfWriter } from 'pbf';
import { leavesOf, StartedSteps } from '../../src/relay/decide/addresses.js';
import { mayRepeat } from '../../src/relay/decide/repeat.js';
import { valueIn } from '../../src/relay/protocol/values.js';
import { writeOnly } from '../../src/secrets/provider-values.js';
import { inPlace } from '../../src/run/relay/in-place.js';
import { UNKNOWN } from '../../src/terraform/values.js';

function started(planned: Record<string, object>) {
  const expected = Object.entries(planned).map(([address, after]) => [
    address,
    { address, before: [], after: leavesOf(after) },
  ]);
  const steps = new StartedSteps(new Map(expected as never));
  const see = (type: string, addr: string) =>
    steps.see({ type, hook: { resource: { addr, resource_type: 't' }, action: 'create' } });
  for (const address of Object.keys(planned)) see('apply_start', address);
  return { see, claim: (values: object) => steps.claim('create', 't', null, values) };
}

test('a write finds its address by the values that the plan knew, in whatever order a set comes', (t) => {
  const { claim } = started({
    't.a': { id: UNKNOWN, rules: [{ port: 1 }, { port: 2 }] },
    't.b': { rules: [{ port: 3 }] },
  });
  t.deepEqual(claim({ id: 'x', rules: [{ port: 2 }, { port: 1 }] }), ['t.a']);
  t.deepEqual(claim({ rules: [{ port: 3 }] }), ['t.b']);
  t.deepEqual(claim({ rules: [{ port: 3 }] }), [], 'Terraform has started no third write');
});

test('writes that look alike each get all their addresses, and a wrong guess refuses none', (t) => {
  const { claim, see } = started({ 't.a': { name: UNKNOWN }, 't.b': { name: UNKNOWN } });
  t.deepEqual(claim({ name: 'x' }), ['t.a', 't.b']);
  see('apply_complete', 't.b');
  t.deepEqual(claim({ name: 'y' }), ['t.a']);
});

test('a write that returned a new object is not sent again', (t) => {
  t.true(mayRepeat('create', null, null));
  t.false(mayRepeat('create', null, { name: 'made' }));
  t.true(mayRepeat('update', { id: '1' }, { id: '1', half: true }));
  t.false(mayRepeat('update', { id: '1' }, { id: '2' }));
});

test('values are read with their unknowns, their dynamic types and any key', (t) => {
  const tags = JSON.parse('{ "__proto__": "x" }');
  const packed = encode({
    id: new ExtData(0, new Uint8Array(1)),
    body: [Buffer.from('"string"'), 'text'],
    tags,
  });
  const writer = new PbfWriter();
  writer.writeMessage(3, () => writer.writeBytesField(1, packed), undefined);
  const message = writer.finish();
  t.like(valueIn(message, 3), { id: UNKNOWN, body: 'text' });
  t.is(valueIn(message, 2), null);
});

test('write-only arguments are secrets', (t) => {
  const config = { name: 'db', password_wo: 'one', login: [{ token: 'two' }] };
  t.deepEqual(writeOnly(config, { name: 'db', password_wo: null, login: [{ token: null }] }), ['one', 'two']);
});

test('which errors go back to Terraform although their policy allows a retry', (t) => {
  const decide = (call: object, verdict: object, run = {}, fate = {}) =>
    inPlace(
      { addresses: ['t.a'], action: 'create', attempt: 1, mayRepeat: true, ...call } as never,
      [{ class: 'server', rule: 'r', ...verdict } as never],
      [{ next: 'repeat', mayRemain: true, ...fate }],
      { planning: false, mayPlanAgain: true, isLastAttempt: false, ...run },
    );
  t.is(decide({}, {}), 'repeat');
  t.is(decide({}, {}, {}, { next: 'look' }), 'return');
  t.is(decide({ addresses: ['t.a', 't.b'] }, {}), 'return');
  t.is(decide({ addresses: ['t.a', 't.b'] }, {}, {}, { mayRemain: false }), 'repeat');
  t.is(decide({}, { class: 'propagation' }, { isLastAttempt: true }), 'return');
  t.is(decide({}, { class: 'propagation' }, { isLastAttempt: true, mayPlanAgain: false }), 'repeat');
  t.is(decide({ action: 'read' }, { class: 'propagation' }, { planning: true }), 'return');
  t.is(decide({ action: 'delete', attempt: 2 }, { status: 404 }), 'earlier');
});
