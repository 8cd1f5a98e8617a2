// An earlier stage refers to a whole block, and a later stage removes one of its instances.
import type { ExecutionContext } from 'ava';
import {
  assertDid,
  assertSettled,
  check,
  deployed,
  failing,
  GATED,
  keyed,
  mended,
  REMOVED,
  runs,
  stage,
} from '../fixtures/day-two.js';
import { APPLY } from '../fixtures/steps.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const user = thing('user', 'input = join(",", scriptable_thing.gone[*].name)');
const STAGES = [stage('user', { verify: check('verify') }), stage('gone', GATED)];

test('the earlier stage gets its approved values, and the delete waits for its gate', async (t) => {
  const p = await deployed(t, thing('gone', REMOVED) + user, STAGES, { files: failing('gate') });
  const blocked = await runs(p);
  assertDid(t, blocked, 1, ['update user', 'verify', 'gate']);
  t.notRegex(blocked.all, /Destroying/);
  p.write(mended('gate'));
  assertDid(t, await runs(p), 0, ['verify', 'gate', 'delete gone']);
  await assertSettled(t, p);
});

test('a stage in between does not undo that update, and what the instance depends on goes after it [extra]', async (t) => {
  const blocks = [
    thing('base', REMOVED),
    thing('gone', REMOVED, 'input = scriptable_thing.base[0].id'),
    user,
    thing('next', 'input = "${var.v} ${scriptable_thing.user.input}"'),
  ];
  const stages = [STAGES[0], stage('next'), stage('gone', GATED, 'gone', 'base')];
  const p = await deployed(t, blocks.join(''), stages);
  assertDid(t, await runs(p), 0, [
    'update user',
    'verify',
    'update next',
    'gate',
    'delete gone',
    'delete base',
  ]);
  await assertSettled(t, p);
});

test('one() over a block whose key changes sees only the new instance [extra]', async (t) => {
  const blocks =
    keyed('pool', '["v${var.v}"]') + thing('user', 'input = one(values(scriptable_thing.pool)).name');
  const p = await deployed(t, blocks, [
    { name: 'new', targets: ['scriptable_thing.pool["v2"]', 'scriptable_thing.user'] },
    { name: 'old', targets: ['scriptable_thing.pool["v1"]'], ...GATED },
  ]);
  assertDid(t, await runs(p), 0, ['create pool-v2', 'update user', 'gate', 'delete pool-v1']);
  await assertSettled(t, p);
});

async function refuses(t: ExecutionContext, blocks: string, reason: RegExp, ...flags: string[]) {
  const p = await deployed(t, blocks + user, [STAGES[0], stage('gone', GATED)]);
  const run = await runs(p, ...APPLY, ...flags);
  assertDid(t, run, 1, []);
  t.regex(p.report().failures[0].advice, reason, run.all);
}

test('it stops before that pass where the delete cannot wait [extra]', async (t) => {
  await refuses(t, thing('gone', REMOVED), /only the relay/, '--no-relay');
  const provisioner = 'provisioner "local-exec" {\nwhen = destroy\ncommand = "echo ran >> journal"\n}';
  await refuses(t, thing('gone', REMOVED, provisioner), /provisioners/);
});

test('an expression that does not see the removed instance needs neither the relay nor another plan [extra]', async (t) => {
  const plain = thing('user', 'input = var.v == 1 ? scriptable_thing.gone[0].name : "none"');
  const p = await deployed(t, thing('gone', REMOVED) + plain, STAGES);
  assertDid(t, await runs(p, ...APPLY, '--no-relay'), 0, ['update user', 'verify', 'gate', 'delete gone']);
  t.is(p.started().filter(({ command }) => command === 'plan').length, 3);
});
