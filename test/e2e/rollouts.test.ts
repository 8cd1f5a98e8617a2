// Rollouts with real Terraform. The batches' arithmetic is in test/plan/rollouts.test.ts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import {
  assertDid,
  assertRefused,
  assertSettled,
  check,
  CREATE_FIRST,
  deployed,
  failing,
  keyed,
  mended,
  note,
  regions,
  REPLACED,
  runs,
  stage,
  UPDATED,
} from '../fixtures/day-two.js';
import { succeeds } from '../fixtures/relay.js';
import { APPLY, failsOnce, journal, printed } from '../fixtures/steps.js';
import type { Project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const KEY = '${each.key}';
const VERIFIED = { verify: check('verify', KEY) };
const ABC = '["a", "b", "c"]';
const rolled = (more: object = {}, rollout: object = {}) => [stage('vm', { rollout, ...VERIFIED, ...more })];
const keyResults = (p: Project) =>
  p.report().stages[0].batches.flatMap(({ keys }) => keys.map(({ key, result }) => `${key} ${result}`));

for (const tool of [undefined, 'opentofu-1.11.5', 'terraform-1.5.7'] as const) {
  const title = tool ? `with ${tool} [extra]` : '[core]';
  test(`twelve machines and their extensions are never more than a batch down ${title}`, async (t) => {
    const counted = (name: string, trigger: string) =>
      `resource "scriptable_thing" "${name}" {\n count = 12\n name = "${name} \${count.index}"\n triggers_replace = ${trigger}\n}\n`;
    const blocks = counted('vm', 'var.v') + counted('ext', 'scriptable_thing.vm[count.index].id');
    const p = await deployed(t, blocks, rolled({}, { batch: [2, '42%'] }), { tool });
    const batch = (...keys: number[]) => [
      keys.flatMap((key) =>
        ['delete ext', 'delete vm', 'create vm', 'create ext'].map((it) => `${it} ${key}`),
      ),
      ...keys.map((key) => `verify ${key}`),
    ];
    assertDid(t, await runs(p), 0, [...batch(0, 1), ...batch(2, 3, 4, 5, 6), ...batch(7, 8, 9, 10, 11)]);
    await assertSettled(t, p);
  });

  test(
    `a new key and a removed key of a module each wait for their batch ${tool ? title : ''}`.trim(),
    async (t) => {
      const { main, files } = regions(UPDATED, 'var.v == 1 ? ["a", "old"] : ["a", "new"]');
      const hooks = { finally: [note('was', '${module.region[each.key].scriptable_thing.app.name}')] };
      const stages = [{ name: 'regions', targets: ['module.region'], rollout: {}, ...VERIFIED, ...hooks }];
      const p = await deployed(t, main, stages, { files, tool });
      assertDid(t, await runs(p), 0, [
        ...['update plan-a', 'update app-a', 'verify a', 'was app-a'],
        ...['create plan-new', 'create app-new', 'verify new', 'was app-new'],
        ...['delete app-old', 'delete plan-old', 'was app-old'],
      ]);
      t.deepEqual(keyResults(p), ['a done', 'new done', 'old removed']);
      await assertSettled(t, p);
    },
  );
}

test('a canary that falls sick while it bakes stops the rollout, and a rerun too', async (t) => {
  const thirdFails = ['sh', '-c', 'echo >> "seen $0"; [ $(wc -l < "seen $0") -lt 3 ]', KEY];
  const verify = [{ command: thirdFails, timeout: '1m', interval: '1m' }];
  const p = await deployed(t, keyed('vm', ABC, UPDATED), rolled({ verify }, { order: ['c'], bake: '10m' }));
  assertDid(t, await runs(p), 1, ['update vm-c']);
  t.regex(p.report().failures[0].cause, /^The verify of stage vm for "c" failed 2m.* into its bake/);
  t.deepEqual(keyResults(p), ['c failed', 'a untouched', 'b untouched']);
  assertDid(t, await runs(p), 1, []);
});

test('Ctrl-C in a bake ends the run at once, and finally still runs with its references', async (t) => {
  const hooks = {
    before: [note('drain', KEY)],
    finally: [note('undrain', '${scriptable_thing.vm[each.key].name}')],
  };
  const p = await deployed(t, keyed('vm', ABC, UPDATED), rolled(hooks, { bake: '2h' }));
  const child = p.azstage(...APPLY, { realClock: true });
  await printed(child, /Baking a: verify must keep passing/);
  child.kill('SIGINT');
  const { exitCode, all } = await child;
  t.deepEqual([exitCode, p.report().result], [1, 'interrupted'], all);
  t.deepEqual([...new Set(journal(p))], ['drain a', 'verify a', 'undrain vm-a']);
  t.deepEqual(keyResults(p), ['a unverified', 'b untouched', 'c untouched']);
});

test('a retry stays inside its batch, ahead of its verify', async (t) => {
  const fails = 'provisioner "local-exec" { command = "[ ! -f ${each.key}.sh ] || . ./${each.key}.sh" }';
  const blocks = `resource "terraform_data" "vm" {\n for_each = toset(${ABC})\n ${REPLACED}\n ${fails}\n}\n`;
  const stages = [{ name: 'vm', targets: ['terraform_data.vm'], rollout: { batch: 2 }, ...VERIFIED }];
  const p = await deployed(t, blocks, stages);
  p.write(failsOnce('b'));
  assertDid(t, await runs(p), 0, ['verify a', 'verify b', 'verify c']);
  const bars = p.report().timeline.filter(({ kind, action }) => kind === 'verify' || action === 'create');
  t.deepEqual(
    bars.slice(2).map(({ kind, label }) => (kind === 'verify' ? kind : label)),
    ['terraform_data.vm["b"]', 'verify', 'verify', 'terraform_data.vm["c"]', 'verify'],
  );
  t.like(p.report().retries, [{ address: 'terraform_data.vm["b"]', inPlace: false }]);
});

test('a key reaches a command as one argument, and a URL escaped', async (t) => {
  const paths: unknown[] = [];
  const server = createServer(({ url }, response) => response.end(String(paths.push(url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.teardown(() => server.close().closeAllConnections());
  const verify = [
    { http: `http://127.0.0.1:${(server.address() as AddressInfo).port}/health/${KEY}` },
    {
      command: [
        'sh',
        '-c',
        'printf "%s|" "$@" > arguments',
        'sh',
        KEY,
        '${scriptable_thing.vm[each.key].name}',
      ],
    },
  ];
  const key = 'a "b"/$(c)?#é';
  const p = await deployed(t, keyed('vm', JSON.stringify([key]), UPDATED), rolled({ verify }));
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(paths, [`/health/${encodeURIComponent(key)}`]);
  t.is(p.read('arguments'), `${key}|vm-${key}|`);
});

test('old machines outlive their batches until the load balancer has moved', async (t) => {
  const blocks =
    keyed('vm', '["a", "b"]', REPLACED, CREATE_FIRST) +
    thing('lb', 'input = values(scriptable_thing.vm)[*].id');
  const p = await deployed(t, blocks, rolled());
  const batches = ['create vm-a', 'verify a', 'create vm-b', 'verify b'];
  assertDid(t, await runs(p), 0, [...batches, 'update lb', ['delete vm-a', 'delete vm-b']]);
});

test('a dependent that is replaced with every machine is refused by name', async (t) => {
  const blocks =
    keyed('vm', ABC, REPLACED) + thing('lb', 'triggers_replace = values(scriptable_thing.vm)[*].id');
  const p = await deployed(t, blocks, rolled());
  t.regex(await assertRefused(t, p, 'ties-batches', 'lb'), /scriptable_thing\.lb ties the batches together/);
});

test('machines that every plan replaces are replaced once', async (t) => {
  const p = await deployed(t, keyed('vm', '["a", "b"]', 'triggers_replace = uuid()'), rolled());
  const once = (key: string) => [`delete vm-${key}`, `create vm-${key}`, `verify ${key}`];
  assertDid(t, await runs(p), 0, [...once('a'), ...once('b')]);
});

test('a key that refers to a later one stops the run, which says so [extra]', async (t) => {
  const blocks =
    keyed('db', 'var.v < 3 ? ["a", "b"] : ["a", "b", "c"]', UPDATED) +
    keyed('vm', '["a", "b"]', 'input = [var.v, scriptable_thing.db[var.v < 3 ? "b" : "c"].output]');
  const p = await deployed(t, blocks, [stage('all', { rollout: {}, ...VERIFIED }, 'db', 'vm')]);
  const cameBack = await runs(p);
  const batch = (key: string) => [`update db-${key}`, `update vm-${key}`, `verify ${key}`];
  assertDid(t, cameBack, 1, [...batch('a'), ...batch('b')]);
  t.deepEqual(cameBack.stop, { kind: 'other-key', addresses: ['scriptable_thing.vm["a"]'] });
  const missing = await runs(p, ...APPLY, '-var=v=3');
  assertDid(t, missing, 1, []);
  t.deepEqual(missing.stop, { kind: 'other-key', addresses: ['scriptable_thing.db["c"]'] });
});

test('-target mends something behind a sick stage', async (t) => {
  const blocks = keyed('vm', '["a"]') + thing('app', UPDATED, 'depends_on = [scriptable_thing.vm]');
  const p = await deployed(t, blocks, [...rolled(), stage('app')], { files: failing('verify a') });
  assertDid(t, await runs(p), 1, ['verify a']);
  assertDid(t, await runs(p, ...APPLY, '-target=scriptable_thing.app'), 0, ['update app']);
  p.write(mended('verify a'));
  assertDid(t, await runs(p), 0, ['verify a']);
});

test('keys that are known only after apply are rolled out once they are', async (t) => {
  const blocks = thing('keys', 'input = var.v == 1 ? [] : ["a", "b"]');
  const p = await deployed(t, blocks, rolled({ before: [note('drain', KEY)] }));
  p.write({ 'main.tf': p.read('main.tf') + keyed('vm', 'scriptable_thing.keys.output') });
  const batch = (key: string) => [`drain ${key}`, `create vm-${key}`, `verify ${key}`];
  assertDid(t, await runs(p), 0, ['update keys', ...batch('a'), ...batch('b')]);
});
