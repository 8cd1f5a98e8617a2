import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { PERMANENT, scripted, TRANSIENT, type Fate, type Script } from './scripted-terraform.js';

const config = { 't.a': { value: '1' }, 't.b': { value: '1', needs: ['t.a'] } };
const manifest = {
  stages: [
    { name: 'one', targets: ['t.a'] },
    { name: 'two', targets: ['t.b'] },
  ],
};

/** Gives an address's first steps these fates. */
const fates =
  (address: string, ...first: Fate[]): Script['step'] =>
  (other) =>
    other === address ? first.shift() : undefined;

/** Does something between the first apply and the plan after it. */
const betweenPasses =
  (act: NonNullable<Script['before']>): Script['before'] =>
  (command, terraform) =>
    terraform.commands.length === 4 ? act(command, terraform) : undefined;

test('with nothing to order, the first plan is applied as it is', async (t) => {
  const { commands, summary } = await scripted({ config });
  t.deepEqual(commands, ['plan', 'apply']);
  t.like(summary, { result: 'succeeded', counts: { add: 2 }, remaining: [] });
});

test('each stage is a pass, and the last one has no targets', async (t) => {
  const { commands, summary } = await scripted({ config, manifest });
  t.deepEqual(commands, ['plan', 'plan t.a', 'apply', 'plan', 'apply']);
  t.like(summary.stages, [
    { name: 'one', result: 'applied' },
    { name: 'two', result: 'applied' },
  ]);
});

test('a transient error is retried with the dependents that Terraform skipped', async (t) => {
  const { steps, summary } = await scripted({ config, step: fates('t.a', { error: TRANSIENT }) });
  t.deepEqual(steps, ['create t.a!', 'create t.a', 'create t.b']);
  t.like(summary, { result: 'succeeded', retries: [{ address: 't.a', attempt: 1, inPlace: false }] });
});

test('deletes that collide are retried one at a time, even if their errors name no address', async (t) => {
  const failing = new Set(['t.a', 't.b']);
  const { events, summary } = await scripted({
    config: {},
    state: { 't.a': { value: '1' }, 't.b': { value: '1' } },
    step: (address) => (failing.delete(address) ? { error: TRANSIENT, noAddress: true } : 'ok'),
  });
  const limits = events.flatMap((event) => (event.type === 'pass-start' ? [event.parallelism] : []));
  t.deepEqual(limits, [undefined, 1]);
  t.like(summary, { result: 'succeeded', counts: { destroy: 2 } });
});

test('a permanent error skips the stages that need it', async (t) => {
  const { steps, summary } = await scripted({ config, manifest, step: fates('t.a', { error: PERMANENT }) });
  t.deepEqual(steps, ['create t.a!']);
  t.like(summary, { result: 'failed', stages: [{ result: 'failed' }, { result: 'skipped' }] });
});

test('a tainted Key Vault is never deleted, even if its error names no address', async (t) => {
  const vault = 'azurerm_key_vault.this';
  const { steps, summary } = await scripted({
    config: { [vault]: { value: '1' } },
    step: fates(vault, { error: TRANSIENT, taints: true, noAddress: true }),
  });
  t.deepEqual(steps, [`create ${vault}!`]);
  t.like(summary, {
    result: 'failed',
    failures: [{ address: vault, snippet: `azstage untaint '${vault}'` }],
  });
});

test('a retry that needs more targets than a command line holds takes several applies', async (t) => {
  const names = (name: string) => Array.from({ length: 300 }, (_, i) => `t.${name}${i}_${'x'.repeat(1500)}`);
  const children = names('child').map((it) => [it, { value: '2', needs: ['t.parent'] }] as const);
  const { summary, commands } = await scripted({
    config: { 't.first': { value: '1' }, 't.parent': { value: '2' }, ...Object.fromEntries(children) },
    state: Object.fromEntries(['t.parent', ...names('child')].map((it) => [it, { value: '1' }])),
    request: { replaces: ['t.parent'] },
    step: fates('t.parent', { error: TRANSIENT }),
  });
  t.like(summary, { result: 'succeeded', counts: { add: 2, change: 300 } });
  t.is(
    commands.filter((it) => it === 'apply').length,
    4,
    'the first, two for the retry, and one for the outputs',
  );
});

test('a run stops if another writes the state between two passes, with or without a prompt', async (t) => {
  const before = betweenPasses((_, terraform) => void terraform.serial++);
  for (const request of [{}, { autoApprove: false }]) {
    const { summary, steps } = await scripted({ config, manifest, before, request, answer: () => 'yes' });
    t.deepEqual([summary.failures[0].stop?.kind, steps], ['state-changed', ['create t.a']]);
  }
});

test('a file that changes between two passes stops the run, and is named', async (t) => {
  for (const name of ['extra.tf', 'terraform.tfvars', '.terraform.lock.hcl']) {
    const before = betweenPasses((_, { dir }) => writeFileSync(join(dir, name), ''));
    const { steps, summary } = await scripted({ config, manifest, before });
    t.deepEqual([summary.result, steps], ['failed', ['create t.a']]);
    t.true(summary.failures[0].advice.includes(name));
  }
});

test('a change that Terraform plans and never applies fails the run', async (t) => {
  const { summary } = await scripted({ config, manifest, step: () => 'skip' });
  t.like(summary, { result: 'failed', failures: [{ address: 't.a' }], remaining: { length: 2 } });
});

test('a configuration that brings new work with every plan fails the run', async (t) => {
  const { summary } = await scripted({
    config,
    manifest,
    before(command, { config, commands }) {
      if (command !== 'plan' || commands.length === 1) return;
      config[`t.new${commands.length}`] = { value: '1' };
      config['t.a'].needs = Object.keys(config).filter((it) => it.startsWith('t.new'));
    },
  });
  t.like(summary, { result: 'failed', failures: [{ cause: 'The run is making no progress' }] });
});

test('an apply that the state lock refused is tried again from the same plan', async (t) => {
  const refusals = ['Error acquiring the state lock'];
  const before: Script['before'] = (command) => (command === 'apply' ? refusals.shift() : undefined);
  const { commands, summary } = await scripted({ config, before });
  t.deepEqual([summary.result, commands], ['succeeded', ['plan', 'apply', 'apply']]);
});

test('the plan of a finished pass does not stay on disk', async (t) => {
  const names = ['t.a', 't.b', 't.c', 't.d', 't.e'];
  const files: number[] = [];
  await scripted({
    config: Object.fromEntries(names.map((name) => [name, { value: '1' }])),
    manifest: { stages: names.map((name) => ({ name: name.slice(2), targets: [name] })) },
    before: (command, { scratch }) =>
      void (command === 'apply' && files.push(readdirSync(dirname(scratch.path(''))).length)),
  });
  t.deepEqual(files, [2, 2, 2, 2, 1]);
});

test('the secret of a tainted object is masked in the error that left it so', async (t) => {
  const { events } = await scripted({
    config: { 't.a': { value: '1', secret: 'made-just-now' } },
    step: () => ({ error: `${PERMANENT} The key made-just-now is too short.`, taints: true }),
  });
  t.regex(JSON.stringify(events), /The key \(sensitive value\) is too short/);
  t.false(JSON.stringify(events).includes('made-just-now'));
});
