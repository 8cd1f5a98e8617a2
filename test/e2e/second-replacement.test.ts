// `replace_triggered_by` can bring a resource that every plan replaces back into a later pass.
import type { ExecutionContext } from 'ava';
import { assertDid, deployed, GATED, runs, stage, UPDATED } from '../fixtures/day-two.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

/** A deployed `key` and `app`, and a new `user`. The configuration does not show that bcrypt() differs in every plan. */
async function withNewUser(t: ExecutionContext, manifest: object) {
  const blocks = thing('key', 'triggers_replace = bcrypt("x", 4)') + thing('app', UPDATED);
  const p = await deployed(t, blocks, manifest);
  const user = thing('user', 'lifecycle { replace_triggered_by = [scriptable_thing.key] }');
  p.write({ 'main.tf': p.read('main.tf') + user });
  return p;
}

test('a second replacement stops the run while a gate is left', async (t) => {
  const p = await withNewUser(t, [stage('key'), stage('user'), stage('app', GATED)]);
  const run = await runs(p);
  assertDid(t, run, 1, ['delete key', 'create key']);
  t.deepEqual(run.stop, { kind: 'perpetual-diff', addresses: ['scriptable_thing.key'] });
});

test('with no checkpoint left, the run finishes in one pass and counts the second replacement [extra]', async (t) => {
  const p = await withNewUser(t, [stage('key'), stage('user'), stage('app')]);
  const run = await runs(p);
  t.is(run.exitCode, 0, run.all);
  t.regex(run.all, /Every plan replaces scriptable_thing\.key, .* so the run finishes in one pass/);
  t.like(p.report().counts, { add: 3, change: 1, destroy: 2 });
});

test('a failure after that decision is told once, and work that does not need it goes on [extra]', async (t) => {
  const stages = [stage('key', {}, 'key', 'user'), stage('app', { needs: [], parallelism: 1 })];
  const p = await withNewUser(t, { stages, protect: ['scriptable_thing.user'] });
  p.scriptable.refuse({ name: 'user', state: true });
  const run = await runs(p);
  assertDid(t, run, 1, ['delete key', 'create key', 'update app']);
  const { failures, remaining } = p.report();
  t.deepEqual(
    [failures, remaining].map((all) => all.map(({ address }) => address)),
    [['scriptable_thing.user'], ['scriptable_thing.user']],
  );
});
