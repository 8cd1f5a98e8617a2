import test from 'ava';
import { protectedChanges } from '../../src/plan/protect.js';
import { firstThatFit, targetsFor, type TargetContext } from '../../src/plan/targets.js';
import { addressOf } from '../../src/terraform/address.js';
import type { Change } from '../../src/terraform/plan.js';
import { change, creates, manifestOf, scheduled, workOf, type Case } from './build.js';

const targets = (changes: Change[], given: Partial<Case>, around: Partial<TargetContext> = {}) =>
  targetsFor(changes, {
    ...workOf({ changes, ...given }),
    ...{ later: [], done: new Set(), repeating: new Set(), dataSources: [], reads: [] },
    ...around,
  });

test('a resource is targeted as a whole only if that can bring in nothing else', (t) => {
  const changes = creates('t.a[0]', 't.a[1]');
  t.deepEqual(targets(changes, {}), ['t.a']);
  t.deepEqual(targets(changes, {}, { later: creates('t.a[2]') }), ['t.a[0]', 't.a[1]']);
  t.deepEqual(targets(changes, {}, { done: new Set(['t.a']) }), ['t.a[0]', 't.a[1]']);
});

test('a dependency with later changes, or with a diff that never goes away, is kept out', (t) => {
  const around = { later: creates('t.plan["y"]', 't.other'), repeating: new Set(['t.stamp']) };
  t.deepEqual(targets(creates('t.app["x"]'), { edges: ['t.app > t.plan > t.stamp'] }, around), [
    't.app["x"]',
    't.plan["(none)"]',
    't.stamp["(none)"]',
  ]);
});

test('the block from which a replacement inherits create_before_destroy is in its plan', (t) => {
  const given = { edges: ['t.heir > t.a'], lifecycles: { createFirst: new Set(['t.heir']) } };
  t.deepEqual(targets([change('t.a', 'replace', { createFirst: true })], given), ['t.a', 't.heir["(none)"]']);
});

test('the data source of a later key is not read early', (t) => {
  const [x, y] = ['module.m["x"]', 'module.m["y"]'];
  const edges = ['module.m.t.app > module.m.data.t.d > module.m.t.db'];
  const around = { later: creates(`${y}.t.db`), reads: [x, y].map((it) => addressOf(`${it}.data.t.d`)) };
  t.deepEqual(targets(creates(`${x}.t.db`, `${x}.t.app`), { edges }, around).slice(2), [
    'module.m.data.t.d["(none)"]',
    `${x}.data.t.d`,
  ]);
});

test('targets too long for one command line are split, dependencies first', (t) => {
  const names = Array.from({ length: 1200 }, (_, i) => `t.${'n'.repeat(400)}${i}`);
  const edges = names.map((name) => `${name} > t.base`);
  const first = (changes: Change[]) => {
    const { all, ties } = scheduled({ changes, edges });
    return firstThatFit(all[0].items, ties, workOf({ changes, edges })).map(({ address }) => address.text);
  };
  const some = first(creates(...names, 't.base'));
  t.true(some.includes('t.base') && some.length > 500 && some.length < 1000);
  t.throws(() => first([...names, 't.base'].map((it) => change(it, 'replace'))), {
    message: /Too many changes/,
  });
});

test('protect covers deletes, replacements, deposed objects and the address that an object moves from', (t) => {
  const changes = [
    change('db.a', 'delete'),
    change('db.b', 'replace'),
    change('db.c', 'no-op', { deposed: ['k'] }),
    change('t.moved', 'replace', { movedFrom: 'db.d' }),
    change('db.e', 'update'),
    change('db.f', 'forget'),
    change('t.other', 'delete'),
  ];
  const found = (...allowed: string[]) =>
    protectedChanges(manifestOf("protect: ['db.*']"), allowed, changes).map(({ address }) => address.text);
  t.deepEqual(found(), ['db.a', 'db.b', 'db.c', 't.moved']);
  t.deepEqual(found('db.a', 't.m*'), ['db.b', 'db.c']);
});
