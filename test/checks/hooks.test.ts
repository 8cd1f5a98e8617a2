// When hooks run, on the scripted Terraform. The hooks themselves are real programs: `true` and `false`.
import test from 'ava';
import { PERMANENT, scripted, TRANSIENT, type Fate, type Script } from '../run/scripted-terraform.js';

const block = (...needs: string[]) => ({ value: '1', needs });
const hooks = { before: [['true']], after: [['true']] };
const stage = (name: string, more: object = hooks) => ({ name, targets: [`t.${name}`], ...more });
const ending = { on_success: [['true']], on_failure: [['true']] };

/** The hooks, gates and changes of a run, in the order in which they started. */
async function story(script: Script) {
  const request = { env: { PATH: process.env.PATH }, ...script.request };
  const { events, summary } = await scripted({ ...script, request });
  const told = events.flatMap((event) => {
    if (!('phase' in event) || event.phase !== 'start') return [];
    if (event.type === 'resource') return event.address;
    return `${event.type === 'hook' ? event.kind : 'gate'} ${event.stage ?? ''}`.trim();
  });
  const results = Object.fromEntries(summary.stages.map(({ name, result }) => [name, result]));
  return { told: told.join(', '), results, summary };
}

const fates =
  (address: string, ...first: Fate[]): Script['step'] =>
  (other) =>
    other === address ? first.shift() : undefined;

test('before runs once and ahead of the gates, and after waits for the retry', async (t) => {
  const { told, summary } = await story({
    config: { 't.a': block(), 't.b': block(), 't.idle': block() },
    state: { 't.idle': { value: '1' } },
    manifest: {
      stages: [stage('a', { ...hooks, wait_for: { command: 'true' } }), stage('idle'), stage('b')],
      ...ending,
    },
    step: fates('t.a', { error: TRANSIENT }),
  });
  t.is(told, 'before a, gate a, t.a, t.a, after a, after idle, before b, t.b, after b, on_success');
  t.is(summary.result, 'succeeded');
});

test('of two stages that share a pass, only the one that succeeded runs its after', async (t) => {
  const { told, results } = await story({
    config: { 't.a': block(), 't.b': block() },
    manifest: { stages: [stage('a'), stage('b', { ...hooks, needs: [] })], ...ending },
    step: fates('t.a', { error: PERMANENT }),
  });
  t.is(told, 'before a, before b, t.a, t.b, after b, on_failure');
  t.deepEqual(results, { a: 'failed', b: 'applied' });
});

test('a failed before runs once and stops its stage, also after the pass that it shares was applied', async (t) => {
  const { told, results } = await story({
    config: { 't.a': block(), 't.free': block() },
    manifest: { stages: [stage('a', { before: [['false']] }), stage('free', { needs: [] })] },
  });
  t.deepEqual([told, results], ['before a, t.free', { a: 'blocked', free: 'applied' }]);
});

test('an error that names no resource, or a gate that stays shut, runs no after', async (t) => {
  const config = { 't.a': block() };
  const step = fates('t.a', { error: PERMANENT, noAddress: true });
  t.like(await story({ config, manifest: { stages: [stage('a')] }, step }), { told: 'before a, t.a' });
  const shut = stage('a', { ...hooks, wait_for: { command: 'false', timeout: '1s' } });
  t.like(await story({ config, manifest: { stages: [shut] } }), { told: 'before a, gate a' });
});

test('a failed after holds back the stages that need it, through one without work too, and rest', async (t) => {
  const { told, results, summary } = await story({
    config: { 't.a': block(), 't.idle': block(), 't.b': block(), 't.other': block('t.a') },
    state: { 't.idle': { value: '1' } },
    manifest: { stages: [stage('a', { after: [['false'], ['true']] }), stage('idle'), stage('b')] },
  });
  t.is(told, 't.a, after a');
  t.deepEqual(results, { a: 'failed', idle: 'skipped', b: 'skipped', rest: 'skipped' });
  t.like(summary, { result: 'failed', failures: [{ stage: 'a', rule: 'hook' }] });
});

test('a stage that the manifest leaves unordered waits for the hooks of what it depends on', async (t) => {
  const { told } = await story({
    config: { 't.a': block(), 't.b': block('t.a') },
    manifest: { stages: [stage('b', {}), stage('a', { ...hooks, needs: [] })] },
  });
  t.is(told, 'before a, t.a, after a, t.b');
});

test("a resource that an earlier stage pulls in keeps its own stage's hooks", async (t) => {
  const pulled = (before: string) =>
    story({
      config: { 't.a': block(), 't.b': block('t.a') },
      manifest: { stages: [stage('b', {}), stage('a', { before: [[before]], after: [['true']] })] },
    });
  const { told, summary } = await pulled('true');
  t.is(told, 'before a, t.a, t.b, after a');
  t.like(summary.plan?.passes, [
    { stages: ['a', 'b'], before: ['true'] },
    { size: 0, after: ['true'] },
  ]);
  t.like(await pulled('false'), { told: 'before a', summary: { result: 'failed' } });
});

test('no hook runs in a plan, in a destroy or after a no', async (t) => {
  const script = { config: { 't.a': block() }, manifest: { stages: [stage('a')], ...ending } };
  t.like(await story({ ...script, request: { command: 'plan' } }), { told: '' });
  t.like(await story({ ...script, request: { autoApprove: false }, answer: () => 'no' }), { told: '' });
  const destroy = await story({ ...script, state: { 't.a': { value: '1' } }, request: { mode: 'destroy' } });
  t.is(destroy.told, 't.a');
  t.is(destroy.summary.plan?.onSuccess, undefined);
});

test("hooks and gates stay in the run's workspace when another is selected", async (t) => {
  const inDefault = ['sh', '-c', 'test "$TF_WORKSPACE" = default'];
  const select = ['sh', '-c', 'mkdir .terraform && echo prod > .terraform/environment'];
  const more = { before: [select], wait_for: { command: inDefault, timeout: '1s' }, after: [inDefault] };
  const { summary } = await story({ config: { 't.a': block() }, manifest: { stages: [stage('a', more)] } });
  t.deepEqual(summary.failures, []);
});
