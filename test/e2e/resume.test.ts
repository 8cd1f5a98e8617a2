// One reviewed plan in two jobs: `--until`, and `--resume` after it or after a failure.
import type { ExecutionContext } from 'ava';
import {
  assertDid,
  assertSettled,
  check,
  CREATE_FIRST,
  deployed,
  failing,
  GATED,
  keyed,
  mended,
  REMOVED,
  REPLACED,
  runs,
  stage,
  UPDATED,
} from '../fixtures/day-two.js';
import { publicIps } from '../fixtures/public-ips.js';
import { manifest, succeeds } from '../fixtures/relay.js';
import { APPLY, TRANSIENT } from '../fixtures/steps.js';
import { providers } from '../support/hcl.js';
import { project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const RESUME = ['apply', '--resume', 'tfplan', '-no-color'];
const VERIFIED = { verify: check('verify') };

async function planned(...args: Parameters<typeof deployed>) {
  const p = await deployed(...args);
  await succeeds(args[0], p.azstage('plan', '-out=tfplan'));
  // The file holds the values of the variables.
  delete p.env.TF_VAR_v;
  return p;
}

async function afterCanary(t: ExecutionContext) {
  const blocks =
    thing('canary', REPLACED) + thing('prod', UPDATED) + thing('db', REPLACED) + thing('old', REMOVED);
  const p = await planned(t, blocks, [stage('canary', VERIFIED), stage('prod', {}, 'prod', 'db')]);
  assertDid(t, await runs(p, 'apply', '--until', 'canary', 'tfplan'), 0, [
    'delete canary',
    'create canary',
    'verify',
  ]);
  return p;
}

test('--until stops after a stage, and --resume goes on from another folder [core]', async (t) => {
  const p = await afterCanary(t);
  t.like(p.report(), { result: 'succeeded', until: 'canary', resumable: true, remaining: { length: 3 } });
  const stale = await runs(p, 'apply', 'tfplan', '-no-color');
  assertDid(t, stale, 1, []);
  t.regex(stale.all, /Saved plan is stale/);

  const second = await p.copy({ scriptable: p.scriptable });
  assertDid(t, await runs(second, ...RESUME), 0, [
    'verify',
    ['update prod', 'delete db', 'create db'],
    'delete old',
  ]);
  assertDid(t, await runs(second, ...RESUME), 0, ['verify']);
  second.env.TF_VAR_v = '2';
  await assertSettled(t, second);
});

test("--resume refuses after someone else's change to the configuration or to a resource of the plan", async (t) => {
  const p = await afterCanary(t);
  const [main, state] = [p.read('main.tf'), p.read('terraform.tfstate')];
  p.write({ 'main.tf': `${main}\n# Edited.` });
  const edited = await runs(p, ...RESUME);
  assertDid(t, edited, 1, []);
  t.regex(edited.all, /configuration has changed/);

  for (const name of ['prod', 'db', 'canary']) {
    p.write({ 'main.tf': main, 'terraform.tfstate': state });
    await succeeds(t, p.terraform(...APPLY, '-var=v=7', `-target=scriptable_thing.${name}`));
    const before = p.read('terraform.tfstate');
    const run = await runs(p, ...RESUME);
    assertDid(t, run, 1, []);
    t.deepEqual(run.stop, { kind: 'unapproved', addresses: [`scriptable_thing.${name}`] });
    t.is(p.read('terraform.tfstate'), before);
  }
});

test('--resume finishes what a failure left half done, and does not repeat a diff that never goes away', async (t) => {
  const taints = 'provisioner "local-exec" { command = "[ ! -f broken ]" }';
  const blocks =
    thing('stamp', 'triggers_replace = uuid()') +
    thing('server', REPLACED, CREATE_FIRST) +
    thing('dns', 'input = [scriptable_thing.server.id, scriptable_thing.stamp.id]') +
    `resource "terraform_data" "job" {\n${REPLACED}\n${taints}\n}`;
  const later = { name: 'two', targets: ['scriptable_thing.dns', 'terraform_data.job'], ...GATED };
  const p = await planned(t, blocks, {
    stages: [stage('one', {}, 'stamp', 'server'), later],
    retry: { attempts: 1 },
  });
  p.write({ broken: '' });
  p.scriptable.refuse({ name: 'dns', text: TRANSIENT, state: false });
  const failed = await runs(p, 'apply', 'tfplan');
  assertDid(t, failed, 1, [['delete stamp', 'create stamp', 'create server'], 'gate']);
  t.like(p.state(), { tainted: ['terraform_data.job'] });
  t.true(p.report().resumable);

  p.write({ broken: null });
  assertDid(t, await runs(p, ...RESUME), 0, ['gate', 'update dns', 'delete server']);
  t.deepEqual(p.state().tainted, []);
});

test('a trigger that all batches share replaces each once, through a stop and a resume [extra]', async (t) => {
  const blocks =
    thing('image', UPDATED) +
    keyed('vm', '["a", "b", "c"]', 'lifecycle { replace_triggered_by = [scriptable_thing.image] }');
  const p = await planned(t, blocks, [stage('vm', { rollout: {}, verify: check('verify', '${each.key}') })], {
    files: failing('verify b'),
  });
  const batch = (key: string) => [`delete vm-${key}`, `create vm-${key}`, `verify ${key}`];
  const stopped = await runs(p, 'apply', 'tfplan', '-no-color');
  assertDid(t, stopped, 1, ['delete vm-a', 'update image', 'create vm-a', 'verify a', ...batch('b')]);
  t.deepEqual(p.report().replace, ['scriptable_thing.vm["c"]']);
  t.true(stopped.all.includes(`-replace='scriptable_thing.vm["c"]'`), stopped.all);

  p.write(mended('verify b'));
  assertDid(t, await runs(p, ...RESUME), 0, ['verify a', 'verify b', ...batch('c')]);
});

test('--resume does not replace an object again that looks the same afterwards [extra]', async (t) => {
  const follows = 'lifecycle { replace_triggered_by = [terraform_data.vm[count.index]] }';
  const machines = 'resource "terraform_data" "vm" {\n count = 2\n triggers_replace = file("image")\n}';
  const stages = [0, 1].map((i) => ({ name: `s${i}`, targets: [`terraform_data.vm[${i}]`] }));
  const files = {
    'main.tf': providers() + machines + publicIps('ip', 2, follows),
    image: '1',
    ...manifest({ stages }),
  };
  const p = await project(t, { files, keepProviders: true });
  await succeeds(t, p.terraform(...APPLY));
  p.write({ image: '2' });
  for (const args of [['plan', '-out=tfplan'], ['apply', '--until=s0', 'tfplan'], RESUME])
    await succeeds(t, p.azstage(...args));
  const deleted = p.azure.writes().filter(({ method }) => method === 'DELETE');
  t.deepEqual(
    deleted.map(({ id }) => id.split('/').at(-1)),
    ['ip-0', 'ip-1'],
  );
});

test('--until refuses a stage that does not exist, and a plan that cannot stop there', async (t) => {
  const blocks = thing('a', REPLACED) + thing('b', 'triggers_replace = scriptable_thing.a.id');
  const p = await planned(t, blocks, [stage('a'), stage('b')]);
  const unknown = await runs(p, 'apply', '--until=c', 'tfplan', '-no-color');
  assertDid(t, unknown, 1, []);
  t.regex(unknown.all, /--until names no stage: "c"[^]*stages\.yaml:1:\d+ are: a, b/);
  const tied = await runs(p, 'apply', '--until=a', 'tfplan');
  assertDid(t, tied, 1, []);
  t.is(tied.stop.kind, 'delete-order');
});
