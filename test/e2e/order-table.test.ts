// Where Terraform's order and the manifest's meet: each case with and without a checkpoint between its two stages.
import type { ExecutionContext } from 'ava';
import {
  after,
  assertDid,
  assertRefused,
  assertSettled,
  CREATE_FIRST,
  deployed,
  GATED,
  keyed,
  note,
  REMOVED,
  REPLACED,
  runs,
  stage,
  UPDATED,
} from '../fixtures/day-two.js';
import { manifest } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import type { Project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

/** `extra` is updated in stage two and tied to nothing, so it stays in that stage's own pass. */
const twoStages = (t: ExecutionContext, blocks: string, second: object = {}) =>
  deployed(t, blocks + thing('extra', UPDATED), stagesWith(second));
const stagesWith = (second: object) => [stage('one', {}, 'a'), stage('two', second, 'b', 'extra')];
const withGate = (p: Project, more = {}) => p.write(manifest({ stages: stagesWith({ ...GATED, ...more }) }));
const outside = (p: Project) =>
  p.report().plan.passes.map((pass) => (pass.outside ?? []).map(({ address }) => address.split('.').at(-1)));

test('instances with different keys are not tied, with or without a gate', async (t) => {
  const keys = '["x", "y"]';
  const blocks =
    keyed('a', keys, REPLACED) + keyed('b', keys, 'triggers_replace = scriptable_thing.a[each.key].id');
  const stages = (more = {}) => [stage('x', {}, 'a["x"]', 'b["x"]'), stage('y', more, 'a', 'b')];
  const replaces = (key: string) => [
    `delete b-${key}`,
    `delete a-${key}`,
    `create a-${key}`,
    `create b-${key}`,
  ];
  const p = await deployed(t, blocks, stages());
  assertDid(t, await runs(p), 0, [...replaces('x'), ...replaces('y')]);
  p.write(manifest({ stages: stages(GATED) }));
  assertDid(t, await runs(p, ...APPLY, '-var=v=3'), 0, [...replaces('x'), 'gate', ...replaces('y')]);
});

test('a later delete goes before an earlier update, but not past a gate', async (t) => {
  const p = await twoStages(t, thing('a', UPDATED) + thing('b', REPLACED, after('a')));
  assertDid(t, await runs(p), 0, ['delete b', 'update a', 'create b', 'update extra']);
  t.deepEqual(outside(p), [['b'], []]);
  withGate(p);
  assertDid(t, await runs(p, ...APPLY, '-var=v=3'), 0, [
    'update a',
    'gate',
    ['delete b', 'create b', 'update extra'],
  ]);
});

const BOTH_GO = thing('a', REMOVED) + thing('b', REPLACED, after('a'));

test('an earlier delete shares a pass with the later delete that it must follow', async (t) => {
  const p = await twoStages(t, BOTH_GO);
  assertDid(t, await runs(p), 0, ['delete b', 'delete a', 'create b', 'update extra']);
});

test('an earlier delete waits for the gate of the later delete that it must follow', async (t) => {
  const p = await twoStages(t, BOTH_GO, GATED);
  const run = await runs(p);
  t.deepEqual(
    run.did.filter((it) => it !== 'update extra'),
    ['gate', 'delete b', 'delete a', 'create b'],
    run.all,
  );
  t.deepEqual(outside(p), [['a[0]']]);
  await assertSettled(t, p);
});

test('an earlier replacement shares a pass, is refused across a gate, and can ignore the order [core]', async (t) => {
  const p = await twoStages(t, thing('a', REPLACED) + thing('b', 'triggers_replace = scriptable_thing.a.id'));
  assertDid(t, await runs(p), 0, ['delete b', 'delete a', 'create a', 'create b', 'update extra']);
  p.env.TF_VAR_v = '3';
  withGate(p);
  t.regex(
    await assertRefused(t, p, 'delete-order', 'a', 'b'),
    /gate of stage two.*one stage.*ignore_delete_order/,
  );
  withGate(p, { ignore_delete_order: true });
  assertDid(t, await runs(p), 0, ['delete a', 'create a', 'gate', ['delete b', 'create b', 'update extra']]);
  await assertSettled(t, p);
});

const USER = 'input = scriptable_thing.a.id';

test('an old object shares a pass with its user, or waits for its gate', async (t) => {
  const p = await twoStages(t, thing('a', REPLACED, CREATE_FIRST) + thing('b', USER));
  assertDid(t, await runs(p), 0, ['create a', 'update b', 'delete a', 'update extra']);
  withGate(p);
  const run = await runs(p, ...APPLY, '-var=v=3');
  t.deepEqual(
    run.did.filter((it) => it !== 'update extra'),
    ['create a', 'gate', 'update b', 'delete a'],
    run.all,
  );
  t.is(run.all.match(/Destroying\.\.\./g)?.length, 1, 'a delete that is postponed is not told of');
  t.like(p.report(), {
    result: 'succeeded',
    counts: { add: 1, change: 2, destroy: 1 },
    retries: { length: 0 },
  });
});

test('an old object cannot wait without the relay, nor if the later stage has the setting [extra]', async (t) => {
  const own = thing('a', REPLACED, CREATE_FIRST) + thing('b', USER);
  const p = await twoStages(t, own, GATED);
  const { exitCode, did, stop } = await runs(p, ...APPLY, '--no-relay');
  t.deepEqual([exitCode, did, stop.kind], [1, [], 'create-before-destroy']);
  p.write({
    'main.tf': p.read('main.tf').replace(own, thing('a', REPLACED) + thing('b', USER, CREATE_FIRST)),
  });
  t.regex(await assertRefused(t, p, 'create-before-destroy', 'a', 'b'), /only inherits/);
});

const TIED = {
  'depends-on-later': thing('a', UPDATED, after('b')) + thing('b', UPDATED),
  'shared-value':
    'locals { key = uuid() }' +
    ['a', 'b']
      .map((it) => thing(it, REPLACED, 'secret = local.key', 'lifecycle { ignore_changes = [secret] }'))
      .join(''),
  'perpetual-diff':
    'locals { now = "${timestamp()} ${var.v}" }' +
    ['a', 'b'].map((it) => thing(it, 'triggers_replace = local.now')).join(''),
};
for (const [kind, blocks] of Object.entries(TIED)) {
  const tag = kind === 'depends-on-later' ? '' : ' [extra]';
  test(`${kind}: the two share a pass with their hooks, and are refused across a gate${tag}`, async (t) => {
    const p = await twoStages(t, blocks, GATED);
    await assertRefused(t, p, kind, 'a', 'b');
    p.write(manifest({ stages: stagesWith({ before: [note('before')], finally: [note('finally')] }) }));
    const { exitCode, did, all } = await runs(p);
    t.deepEqual([exitCode, did[0], ...did.slice(-2)], [0, 'before', 'update extra', 'finally'], all);
    t.is(new Set(did).size, did.length, 'nothing is done twice');
    t.deepEqual(outside(p), [['b'], []]);
  });
}
