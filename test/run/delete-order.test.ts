import test from 'ava';
import { deletesToPutLast, whyDeleteCannotWait } from '../../src/run/retry/delete-order.js';
import { addressOf } from '../../src/terraform/address.js';

/** Each entry is an address, its action and the blocks that state says it depends on. */
const planOf = (...entries: string[]) => {
  const parts = entries.map((entry) => entry.split(' '));
  const changes = parts.map(([address, action]) => ({
    address: addressOf(address),
    action: action === 'create-first' ? 'replace' : action,
    createFirst: action === 'create-first',
    deposed: [],
  }));
  const state = parts.map(([address, , ...dependsOn]) => ({ address: addressOf(address), dependsOn }));
  return { changes, state } as never;
};

test('the deletes of what an object depends on go last with it, and no others', (t) => {
  const plan = planOf(
    'a.ip[0] delete a.prefix a.hub a.key',
    'a.ip[1] delete a.prefix',
    'a.prefix delete a.group',
    'a.group delete',
    'a.hub update',
    'a.key create-first',
    'a.alert delete a.ip',
  );
  t.deepEqual(deletesToPutLast(['a.ip[0]'], plan), ['a.ip[0]', 'a.prefix', 'a.group']);
  t.is(whyDeleteCannotWait('a.ip[0]', { updates: ['a.nic'], plan }), undefined);
});

test('a replacement that deletes first is never put last, nor is a delete that must precede one', (t) => {
  const plan = planOf('a.ip delete a.prefix', 'a.prefix replace', 'a.other delete');
  t.deepEqual(deletesToPutLast(['a.ip', 'a.prefix', 'a.other'], plan), ['a.other']);
  t.regex(
    whyDeleteCannotWait('a.ip', { updates: ['a.nic'], plan }) ?? '',
    /precede the replacement of a\.prefix/,
  );
  t.regex(whyDeleteCannotWait('a.prefix', { updates: ['a.nic'], plan }) ?? '', /Set create_before_destroy/);
});

test('a replacement in another instance of the module is not in the way', (t) => {
  const plan = planOf('module.m[0].a.ip delete module.m.a.prefix', 'module.m[1].a.prefix replace');
  t.deepEqual(deletesToPutLast(['module.m[0].a.ip'], plan), ['module.m[0].a.ip']);
});
