// `protect`, `--allow-delete`, and the hooks around a destroy.
import {
  assertDid,
  assertRefused,
  deployed,
  failing,
  mended,
  note,
  REPLACED,
  runs,
  stage,
} from '../fixtures/day-two.js';
import { succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const DESTROY = ['destroy', '-auto-approve', '-no-color'];
const PROTECT = { protect: ['scriptable_thing.db'] };

test('protect refuses a replacement, a destroy and the delete of a block that is gone', async (t) => {
  const p = await deployed(t, thing('db', REPLACED) + thing('app', REPLACED), PROTECT);
  t.regex(await assertRefused(t, p, 'protected', 'db'), /--allow-delete '?scriptable_thing\.db/);
  t.like(await runs(p, ...DESTROY), { exitCode: 1, did: { length: 0 }, stop: { kind: 'protected' } });

  p.write({ 'main.tf': p.read('main.tf').replace(thing('db', REPLACED), '') });
  t.like(await runs(p, 'plan', '-out=tfplan'), { exitCode: 1, stop: { kind: 'protected' } });
  t.false(p.exists('tfplan'));
  await succeeds(t, p.azstage('plan', '-out=tfplan', '--allow-delete', 'scriptable_thing.d*'));
  assertDid(t, await runs(p, 'apply', 'tfplan'), 0, [['delete db', 'delete app', 'create app']]);
});

test('protect binds a deferred block', async (t) => {
  const p = await deployed(t, thing('keys', 'input = var.v == 1 ? ["a"] : []'), PROTECT);
  p.write({ 'main.tf': p.read('main.tf') + thing('db', 'for_each = toset(scriptable_thing.keys.output)') });
  await succeeds(t, p.azstage(...APPLY, '-var=v=1'));
  const run = await runs(p);
  assertDid(t, run, 1, ['update keys']);
  t.deepEqual(run.stop, { kind: 'protected', addresses: ['scriptable_thing.db["a"]'] });
});

test('only the hooks under destroy run around a destroy [extra]', async (t) => {
  const hooks = (word: string) => ({
    before: [note(word, 'before')],
    after: [note(word, 'after')],
    finally: [note(word, 'finally')],
  });
  const content = {
    stages: [stage('db', hooks('stage'))],
    destroy: hooks('unlock'),
    on_success: [note('success')],
  };
  const p = await deployed(t, thing('db'), content, { files: failing('unlock before') });
  assertDid(t, await runs(p, ...DESTROY), 1, ['unlock before', 'unlock finally']);
  p.write(mended('unlock before'));
  assertDid(t, await runs(p, ...DESTROY), 0, [
    'unlock before',
    'delete db',
    'unlock after',
    'unlock finally',
  ]);
  assertDid(t, await runs(p, ...DESTROY), 0, []);
});
