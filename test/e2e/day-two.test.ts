// Stages and gates hold when a plan updates, replaces and deletes, and when the world moves during a run.
import {
  after,
  assertDid,
  assertSettled,
  check,
  CREATE_FIRST,
  deployed,
  failing,
  GATED,
  mended,
  note,
  regions,
  REMOVED,
  REPLACED,
  runs,
  stage,
  UPDATED,
} from '../fixtures/day-two.js';
import { manifest } from '../fixtures/relay.js';
import { APPLY, stageResults } from '../fixtures/steps.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { toolPath } from '../support/toolchain.js';

const BY_REGION = [
  { name: 'canary', targets: ['module.region["canary"]'] },
  { name: 'others', targets: ['module.region'], ...GATED },
];

test('only the canary of a module is updated ahead of the gate', async (t) => {
  const { main, files } = regions(UPDATED);
  const p = await deployed(t, main, BY_REGION, { files: { ...files, ...failing('gate') } });
  assertDid(t, await runs(p), 1, ['update plan-canary', 'update app-canary', 'gate']);
  t.deepEqual(stageResults(p), { canary: 'applied', others: 'blocked' });
});

test('only the canary of a module is replaced ahead of the gate [core]', async (t) => {
  const { main, files } = regions(REPLACED);
  const p = await deployed(t, main, BY_REGION, { files: { ...files, ...failing('gate') } });
  const canary = ['delete app-canary', 'delete plan-canary', 'create plan-canary', 'create app-canary'];
  assertDid(t, await runs(p), 1, [...canary, 'gate']);

  p.write(mended('gate'));
  const { exitCode, did, all } = await runs(p);
  t.deepEqual([exitCode, did[0], did.length], [0, 'gate', 9], all);
  await assertSettled(t, p);
});

test('stages by index replace two machines at a time, each with its extension', async (t) => {
  const machines =
    'resource "scriptable_thing" "vm" {\n count = 6\n name = "vm${count.index}"\n triggers_replace = var.v\n}\n' +
    'resource "scriptable_thing" "ext" {\n count = 6\n name = "ext${count.index}"\n triggers_replace = scriptable_thing.vm[count.index].id\n}\n';
  const pairs = [0, 2, 4];
  const p = await deployed(
    t,
    machines,
    pairs.map((i) => stage(`s${i}`, {}, `vm[${i}]`, `vm[${i + 1}]`)),
  );
  const { exitCode, did, all } = await runs(p);
  t.is(exitCode, 0, all);
  t.deepEqual(
    did.map((line) => Number(line.at(-1)) >> 1),
    pairs.flatMap((i) => Array(8).fill(i / 2)),
  );
  await assertSettled(t, p);
});

test('a replacement waits at its gate, though it refers to something that is updated', async (t) => {
  const blocks = thing('net', UPDATED) + thing('db', REPLACED, 'input = scriptable_thing.net.id');
  const p = await deployed(t, blocks, [stage('net'), stage('db', GATED)], { files: failing('gate') });
  assertDid(t, await runs(p), 1, ['update net', 'gate']);
  p.write(mended('gate'));
  assertDid(t, await runs(p), 0, ['gate', 'delete db', 'create db']);
});

test('a removal and a replacement in no stage do not pull production ahead of its gate', async (t) => {
  const both = after('canary', 'prod');
  const blocks =
    thing('canary', UPDATED) +
    thing('prod', UPDATED) +
    thing('alert', REMOVED, both) +
    thing('smoke', REPLACED, both);
  const p = await deployed(t, blocks, [stage('canary'), stage('prod', GATED)]);
  assertDid(t, await runs(p), 0, [
    'delete alert',
    'update canary',
    'gate',
    'delete smoke',
    'update prod',
    'create smoke',
  ]);
});

test('an old object outlives a failing gate and a rerun, and goes once its user has moved', async (t) => {
  const blocks = thing('server', REPLACED, CREATE_FIRST) + thing('dns', 'input = scriptable_thing.server.id');
  const p = await deployed(t, blocks, [stage('server'), stage('dns', GATED)], { files: failing('gate') });
  assertDid(t, await runs(p), 1, ['create server', 'gate']);
  t.deepEqual(stageResults(p), { server: 'applied', dns: 'blocked' });
  assertDid(t, await runs(p), 1, ['gate']);
  t.true(p.state().addresses.includes('scriptable_thing.server (deposed)'));
  t.like(
    p.report().remaining.find((it: { action: string }) => it.action === 'delete'),
    { deposed: true },
  );
  p.write(mended('gate'));
  assertDid(t, await runs(p), 0, ['gate', 'update dns', 'delete server']);
  await assertSettled(t, p);
});

test('a removed parent outlives the failed update that was to let go of it', async (t) => {
  const p = await deployed(t, thing('ip', CREATE_FIRST) + thing('nic', 'input = scriptable_thing.ip.id'), {});
  p.write({ 'main.tf': `${requireScriptable}variable "v" {}${thing('nic', UPDATED)}` });
  p.scriptable.refuse({ name: 'nic', times: 2 });
  assertDid(t, await runs(p, ...APPLY, '--no-relay'), 0, ['update nic', 'delete ip']);
});

test('a run stops if a newer checkout writes the state while it waits at a gate', async (t) => {
  const blocks = thing('a', UPDATED) + thing('b', UPDATED);
  const newer = `cd newer && ${toolPath()} apply -auto-approve -state=../terraform.tfstate -target=terraform_data.database`;
  const p = await deployed(t, blocks, [
    stage('a'),
    stage('b', { wait_for: [{ command: ['sh', '-c', newer] }] }),
  ]);
  p.write({ 'newer/main.tf': `${p.read('main.tf')}resource "terraform_data" "database" {}` });
  await p.init('newer');
  const run = await runs(p);
  assertDid(t, run, 1, ['update a']);
  t.is(run.stop.kind, 'state-changed');
  t.true(p.state().addresses.includes('terraform_data.database'));
});

test('a file that changes during a gate causes no replacement that was not shown', async (t) => {
  const blocks = thing('a', UPDATED) + thing('b', UPDATED, 'triggers_replace = file("image")');
  const edits = { wait_for: [{ command: ['sh', '-c', 'echo two > image'] }] };
  const p = await deployed(t, blocks, [stage('a'), stage('b', edits)], { files: { image: 'one' } });
  const run = await runs(p);
  assertDid(t, run, 1, ['update a']);
  t.deepEqual(run.stop, { kind: 'unapproved', addresses: ['scriptable_thing.b'] });
});

test('a new timestamp does not fire a trigger that the plan did not show', async (t) => {
  const p = await deployed(t, thing('pw'), [stage('stamp'), stage('user'), stage('other')]);
  const { id } = p.state().resources['scriptable_thing.pw'];
  const pw = 'input = scriptable_thing.pw.id';
  p.write({
    'main.tf':
      p.read('main.tf').replace(thing('pw'), '') +
      thing('stamp', 'input = timestamp()') +
      thing('pw', 'lifecycle { replace_triggered_by = [scriptable_thing.stamp] }') +
      thing('user', pw) +
      thing('other') +
      thing('app', pw, after('other')),
  });
  assertDid(t, await runs(p), 0, ['create stamp', 'create user', 'create other', 'create app']);
  t.is(p.state().resources['scriptable_thing.pw'].id, id);
});

test('a trigger that every plan replaces shares a pass with what names it', async (t) => {
  const job = thing('job', UPDATED, 'lifecycle { replace_triggered_by = [scriptable_thing.run] }');
  const p = await deployed(t, thing('run', 'triggers_replace = uuid()'), [stage('run'), stage('job')]);
  p.write({ 'main.tf': p.read('main.tf') + job });
  assertDid(t, await runs(p), 0, ['delete run', 'create run', 'create job']);
});

test('when a trigger brings a timestamp back, what read it earlier gets the new one', async (t) => {
  const blocks =
    thing('stamp', 'input = uuid()') +
    thing('reader', 'input = scriptable_thing.stamp.output') +
    thing('job', 'lifecycle { replace_triggered_by = [scriptable_thing.stamp] }');
  const p = await deployed(t, blocks, [stage('one', {}, 'stamp', 'reader'), stage('job', GATED)]);
  const again = ['delete job', 'update stamp', 'update reader', 'create job'];
  assertDid(t, await runs(p), 0, ['update stamp', 'update reader', 'gate', again]);
  const { resources } = p.state();
  t.deepEqual(resources['scriptable_thing.reader'].input, resources['scriptable_thing.stamp'].input);
});

test('under --deferred=create, a deferred for_each that loses a key is not deleted', async (t) => {
  const blocks =
    thing('keys', 'input = var.v == 1 ? ["a", "b"] : ["a"]') +
    thing('each', 'for_each = toset(scriptable_thing.keys.output)');
  const p = await deployed(t, thing('first'), []);
  p.write({ 'main.tf': p.read('main.tf') + blocks, 'stages.yaml': null });
  t.is((await runs(p, ...APPLY, '-var=v=1')).exitCode, 0);
  const run = await runs(p, ...APPLY, '--deferred=create');
  assertDid(t, run, 1, ['update keys']);
  t.deepEqual(run.stop, { kind: 'deferred', addresses: ['scriptable_thing.each["b"]'] });
});

test('a failed after hook runs again before the stage that needs it, and is told of no changes [extra]', async (t) => {
  const migrate = ['sh', '-c', './note.sh migrate $AZSTAGE_CHANGE_COUNT'];
  const stages = [stage('db', { after: [migrate] }), stage('app')];
  const files = { ...failing('migrate 1'), ...failing('migrate 0') };
  const p = await deployed(t, thing('db', UPDATED) + thing('app', UPDATED), stages, { files });
  assertDid(t, await runs(p), 1, ['update db', 'migrate 1']);
  assertDid(t, await runs(p), 1, ['migrate 0']);
  p.write(mended('migrate 0'));
  assertDid(t, await runs(p), 0, ['migrate 0', 'update app']);
  assertDid(t, await runs(p), 0, []);
});

test('a target with a key that matches nothing is an error, unless the keys are optional', async (t) => {
  const { main, files } = regions(UPDATED);
  const misspelt = { name: 'canary', targets: ['module.region["canery"]'], verify: check('verify') };
  const p = await deployed(t, main, [misspelt, BY_REGION[1]], { files });
  const run = await runs(p);
  assertDid(t, run, 1, []);
  t.regex(
    run.all,
    /stages\.yaml:1:\d+: .*canery.* is in neither the plan nor the state; did you mean .*"canary"/s,
  );

  p.write(manifest({ stages: [{ ...misspelt, optional_keys: true }, BY_REGION[1]] }));
  t.like(await runs(p), { exitCode: 0, did: { 0: 'gate', length: 7 } });
});

test('a new module instance whose output has an index is created early, but never ahead of a gate', async (t) => {
  const { main, files } = regions('count = 1', 'var.v == 1 ? [] : ["canary", "east"]');
  const indexed = { 'region/main.tf': files['region/main.tf'].replaceAll('.id', '[0].id') };
  const p = await deployed(t, main, BY_REGION, { files: indexed });
  const stopped = await runs(p);
  assertDid(t, stopped, 1, []);
  t.is(stopped.stop.kind, 'other-key');
  p.write(manifest({ stages: [BY_REGION[0], { name: 'others', targets: ['module.region'] }] }));
  t.like(await runs(p), { exitCode: 0, did: { length: 4 } });
  await assertSettled(t, p);
});

test('a gate reads the changes of its pass, and finally follows a gate that fails', async (t) => {
  const reads = {
    command: ['sh', '-c', 'cp "$AZSTAGE_CHANGES_FILE" "$AZSTAGE_STAGE.json"; false'],
    timeout: '1s',
  };
  const hooks = {
    before: [note('open')],
    wait_for: [reads],
    after: [note('after')],
    finally: [note('close')],
  };
  const blocks = thing('db', REPLACED) + thing('old', REMOVED);
  const p = await deployed(t, blocks, [stage('data', hooks, 'db', 'old')]);
  assertDid(t, await runs(p), 1, ['open', 'close']);
  t.deepEqual(JSON.parse(p.read('data.json')), [
    { address: 'scriptable_thing.db', action: 'replace', stage: 'data' },
    { address: 'scriptable_thing.old[0]', action: 'delete', stage: 'data' },
  ]);
});

test('a plan file from plain Terraform does not get past a gate', async (t) => {
  const blocks = thing('a', UPDATED) + thing('b', UPDATED);
  const p = await deployed(t, blocks, [stage('a'), stage('b', GATED)], { files: failing('gate') });
  await p.terraform('plan', '-out=plain');
  assertDid(t, await runs(p, 'apply', 'plain'), 1, ['update a', 'gate']);
});

test('the commands of plan --commands do what the passes do', async (t) => {
  const { main, files } = regions(REPLACED);
  const p = await deployed(t, main, BY_REGION, { files });
  const { all } = await runs(p, 'plan', '--commands', '-no-color');
  const { commands } = p.report().plan;
  t.true(
    commands.every((line: string) => all.includes(line)),
    all,
  );
  t.deepEqual(commands.slice(2), [
    '# Pass 2: others',
    '# wait_for: command ./note.sh gate',
    'terraform apply',
  ]);
  const first = await p.run('sh', '-c', `${commands[1].replace('terraform', toolPath())} -auto-approve`);
  t.is(first.exitCode, 0, first.all);
  t.deepEqual([...new Set(p.scriptable.writes().map(({ name }) => name))], ['app-canary', 'plan-canary']);
});
