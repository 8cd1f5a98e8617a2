import test from 'ava';
import { difference, withdrawn, type History } from '../../src/run/approval/difference.js';
import type { ChangeAction, Change } from '../../src/terraform/plan.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from './build.js';

const it = (action: ChangeAction, after?: unknown, more: Partial<Change> = {}) =>
  change('t.a', action, { ...(after !== undefined && { after }), ...more });
const tainted = { reason: 'replace_because_tainted' };

const APPROVALS: [
  title: string,
  actual: Change,
  approved: Change | undefined,
  history: Partial<History>,
  why?: RegExp,
][] = [
  [
    'an unknown value becomes known',
    it('create', { a: 1, id: 'x' }),
    it('create', { a: 1, id: UNKNOWN }),
    {},
  ],
  [
    'a known value changes',
    it('create', { a: [{ b: 2 }] }),
    it('create', { a: [{ b: 1 }] }),
    {},
    /^a\.0\.b differs/,
  ],
  [
    'a create turns into a move',
    it('no-op', {}, { movedFrom: 't.b' }),
    it('create'),
    {},
    /^it would take over the object of t\.b$/,
  ],
  ['a known value becomes unknown', it('create', { a: UNKNOWN }), it('create', { a: 1 }), {}, /^a differs/],
  [
    'a key is added',
    it('create', { tags: { a: '1', b: '2' } }),
    it('create', { tags: { a: '1' } }),
    {},
    /^tags\.b /,
  ],
  [
    'a set reorders',
    it('create', {
      s: [
        { n: 2, v: 0 },
        { n: 1, v: 9 },
      ],
    }),
    it('create', {
      s: [
        { n: 1, v: UNKNOWN },
        { n: 2, v: UNKNOWN },
      ],
    }),
    {},
  ],
  [
    'a set gains a member',
    it('create', { s: ['a', 'b', 'c'] }),
    it('create', { s: ['a', UNKNOWN] }),
    {},
    /^s differs/,
  ],
  [
    'an update leaves alone what Azure changed',
    it('update', { a: 1, etag: 2 }, { before: { a: 0, etag: 2 } }),
    it('update', { a: 1, etag: 1 }),
    {},
  ],
  [
    'a delete was not approved',
    it('delete'),
    undefined,
    {},
    /destroyed, which the approved plan does not show/,
  ],
  ['an update becomes a replacement', it('replace'), it('update'), {}, /replaced, not updated/],
  ['a forget becomes a delete', it('delete'), it('forget'), {}, /destroyed, not forgotten/],
  [
    'another object is deleted',
    it('delete', null, { before: { id: 2 } }),
    it('delete', null, { before: { id: 1 } }),
    {},
    /another object/,
  ],
  [
    'create_before_destroy is lost',
    it('replace'),
    it('replace', {}, { createFirst: true }),
    {},
    /swap their order/,
  ],
  ['half a replacement is left', it('create'), it('replace'), {}],
  [
    'the deposed half of a replacement is left',
    it('no-op', {}, { deposed: ['k'] }),
    it('replace', {}, { createFirst: true }),
    {},
  ],
  ['a strange deposed object appears', it('update', {}, { deposed: ['k'] }), it('update'), {}, /deposed/],
  ['this run tainted it', it('replace', {}, tainted), it('create'), { failedCreate: true }],
  ['someone else tainted it', it('replace', {}, tainted), it('create'), {}, /replaced, not created/],
  ['our leftover is recovered', it('replace', {}, { importing: 'x' }), it('create'), { leftover: 'x' }],
  [
    'another object than our leftover is replaced',
    it('replace', {}, { importing: 'y' }),
    it('create'),
    { leftover: 'x' },
    /replaced, not/,
  ],
  ['a timestamp repeats', it('update', { at: UNKNOWN }), it('create', { at: UNKNOWN }), { done: true }],
  [
    'a uuid replaces again',
    it('replace', { u: UNKNOWN }, { replacePaths: [['u']] }),
    it('create', { u: UNKNOWN }),
    { done: true },
  ],
  [
    'a known value replaces what was just made',
    it('replace', { u: 1 }, { replacePaths: [['u']] }),
    it('create', { u: 1 }),
    { done: true },
    /replaced, not/,
  ],
];

for (const [title, actual, approved, history, why] of APPROVALS) {
  test(`approval ${why ? 'objects' : 'holds'} when ${title}`, (t) => {
    const found = difference(actual, approved, { failedCreate: false, done: false, ...history });
    if (why) t.regex(found ?? '', why);
    else t.is(found, undefined);
  });
}

test('a change that drops out of the plan is withdrawn only if its result will not come about', (t) => {
  const update = it('update', { size: 2, seen: UNKNOWN }, { before: { size: 1, seen: 'x' } });
  const lost = (missing: Change, values?: object) => {
    const state = values ? [{ address: missing.address, dependsOn: [], values }] : [];
    return withdrawn([missing], { unchanged: state.map(({ address }) => address), state }).length > 0;
  };
  t.deepEqual([lost(update, { size: 1 }), lost(update, { size: 2, seen: 'x' })], [true, false]);
  t.deepEqual([lost(it('create')), lost(it('create', { size: 1 }), { size: 1 })], [true, false]);
  t.deepEqual([lost(it('delete'), {}), lost(it('delete'))], [true, false]);
  const half = { ...update, after: { size: 1, seen: 'y' } };
  t.is(difference(half, update, { failedCreate: false, done: false }), 'size would keep its old value');
});
