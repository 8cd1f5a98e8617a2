// Locks, runs at once, and state that cannot be saved, on remote backends.
import { rmSync, statSync } from 'node:fs';
import type { ExecutionContext } from 'ava';
import { APPLY, failures, held, journal, printed, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { httpBackend } from '../support/http-backend.js';
import { startPostgres } from '../support/postgres.js';
import { project, type Files, type Project } from '../support/project.js';
import test from '../support/serial.js';

const postgres = await startPostgres();
test.after.always(() => postgres.stop());

const STEPS = step('first') + step('second');
const PATIENT = { retry: { attempts: 1000, delay: '1s', max_delay: '1s', budget: '9h' } };

/** Two checkouts of one configuration, with one state in PostgreSQL. */
async function checkouts(t: ExecutionContext, main: string, files: Files) {
  const p = await project(t, { files: { 'main.tf': postgres.backend() + main, ...files } });
  return [p, await p.copy()];
}

const listed = async (p: Project) => String((await p.terraform('state', 'list')).stdout).split('\n');

test('a held lock is waited for briefly, never broken, and taken once it is free [core]', async (t) => {
  const [p, other] = await checkouts(t, STEPS, {});
  other.write(held('first'));
  const holder = other.terraform(...APPLY, '-target=terraform_data.first');
  await printed(holder, /first is held/);

  const refused = await p.azstage(...APPLY);
  t.is(refused.exitCode, 1, refused.all);
  t.like(p.report().failures, [{ class: 'state-lock', attempts: 4 }]);
  await p.azstage(...APPLY, '-lock-timeout=1s');
  t.like(p.report().failures, [{ class: 'state-lock', attempts: 1, gaveUp: '-lock-timeout has run out' }]);

  p.write(stagesFor(['first', 'second'], {}, PATIENT));
  const waiting = p.azstage(...APPLY);
  await printed(waiting, /Attempt 1 failed \(state-lock\)/);
  other.write({ 'first.sh': null });
  t.like(await holder, { exitCode: 0 });
  const { exitCode, all } = await waiting;
  t.is(exitCode, 0, all);
  t.deepEqual([journal(other), journal(p)], [['first'], ['second']]);
});

test('two runs at once create each resource once between them', async (t) => {
  const names = ['first', 'second', 'third'];
  const both = await checkouts(t, names.map((name) => step(name)).join(''), stagesFor(names, {}, PATIENT));
  for (const { exitCode, all } of await Promise.all(both.map((p) => p.azstage(...APPLY))))
    t.is(exitCode, 0, all);
  t.deepEqual(both.flatMap(journal).sort(), names);
  t.deepEqual(
    await listed(both[0]),
    names.map((name) => `terraform_data.${name}`),
  );
});

test('a run that another overtakes at its gate stops, and does not repeat a triggered replacement', async (t) => {
  const main = `
    variable "release" { default = "first" }
    resource "terraform_data" "trigger" { input = var.release }
    ${step('dependent', 'lifecycle { replace_triggered_by = [terraform_data.trigger] }')}`;
  const gate = { command: ['test', '!', '-f', 'shut'], interval: '100ms', timeout: '9h' };
  const [p, other] = await checkouts(t, main, stagesFor(['trigger'], { trigger: { wait_for: [gate] } }));
  await other.terraform(...APPLY);

  p.write({ shut: '' });
  const overtaken = p.azstage(...APPLY, '-var=release=second', { realClock: true });
  await printed(overtaken, /still waiting/);
  t.like(await other.terraform(...APPLY, '-var=release=second'), { exitCode: 0 });
  p.write({ shut: null });
  const { exitCode, all } = await overtaken;
  t.deepEqual([exitCode, p.report().failures[0].stop.kind], [1, 'state-changed'], all);
  t.deepEqual([journal(other), journal(p)], [['dependent', 'dependent'], []], all);
});

/** Stages `first` and `second`, which do not need each other, on the `http` backend. */
async function onHttp(t: ExecutionContext, files: Files = {}) {
  const backend = await httpBackend(t);
  const manifest = stagesFor(['first', 'second'], { first: { parallelism: 1 }, second: { needs: [] } });
  const p = await project(t, { files: { 'main.tf': backend.hcl + STEPS, ...manifest, ...files } });
  return { p, backend };
}

/** Fails every state write of one run, follows its advice, and runs again. */
async function recoverFromFailedWrite(t: ExecutionContext, files: Files, command: RegExp) {
  const { p, backend } = await onHttp(t, files);
  backend.refused = ['POST'];
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(journal(p), ['first']);
  t.is(p.started().filter(({ command }) => command === 'apply').length, 1);
  t.is(backend.lock, undefined);

  backend.refused = [];
  const [, file = ''] = command.exec(unwrapped(all)) ?? [];
  t.like(await p.terraform('state', 'push', file), { exitCode: 0 }, all);
  t.deepEqual(backend.state().addresses, ['terraform_data.first']);
  const [{ mode }, kept] = [statSync(p.path(file)), p.read(file)];
  rmSync(p.path('errored.tfstate'), { recursive: true });
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
  t.deepEqual(journal(p), ['first', 'second']);
  return { all, mode, kept };
}

test('after a failed state write nothing more runs, and the recovery command works [core]', async (t) => {
  await recoverFromFailedWrite(t, {}, /`\w+ state push (\S+)`/);
});

test('state that Terraform can save nowhere is kept whole in a private file, not printed', async (t) => {
  const files = {
    'first.sh': 'mkdir errored.tfstate',
    'override.tf': 'resource "terraform_data" "first" { input = 12345678901234567891 }',
  };
  const { all, mode, kept } = await recoverFromFailedWrite(t, files, /state push (\/\S+)/);
  t.regex(kept, /"value":12345678901234567891/);
  t.is(mode & 0o777, 0o600);
  t.notRegex(all, /lineage/);
});

test('a lock that cannot be released stops the run, and the next one names its holder and the cure', async (t) => {
  const { p, backend } = await onHttp(t);
  backend.once('POST', () => (backend.refused = ['UNLOCK']));
  const stopped = await p.azstage(...APPLY);
  t.is(stopped.exitCode, 1, stopped.all);
  t.deepEqual(backend.state().addresses, ['terraform_data.first']);

  backend.refused = [];
  const { ID } = JSON.parse(String(backend.lock));
  const next = await p.azstage(...APPLY);
  t.is(next.exitCode, 1, next.all);
  t.true(unwrapped(next.all).includes(`force-unlock ${ID}`), next.all);
  t.truthy(backend.lock);
  t.deepEqual(journal(p), ['first']);
});

test('a provider crash is not retried, and what was finished is in state', async (t) => {
  const hold = faults.heldWrite('lake');
  const main =
    hcl.providers() + step('first') + hcl.workspace('this', { extra: 'depends_on = [terraform_data.first]' });
  const p = await project(t, { files: { 'main.tf': main }, azure: { faults: [hold] } });
  const run = p.azstage(...APPLY);
  await hold.reached;
  const { stdout } = await p.run('ps', '-A', '-ww', '-o', 'pid=', '-o', 'ppid=', '-o', 'args=');
  const childOf = (parent: unknown, program: string) =>
    new RegExp(`^ *(\\d+) +${parent} .*${program}`, 'm').exec(String(stdout))?.[1];
  const provider = childOf(childOf(run.pid, 'relay/main'), 'provider-azurerm');
  process.kill(Number(provider), 'SIGKILL');

  const { exitCode, all } = await run;
  t.is(exitCode, 1, all);
  t.like(failures(p, 'rule'), { 'azurerm_databricks_workspace.this': 'terraform-provider-crashed' });
  t.deepEqual(p.state().addresses, ['terraform_data.first']);
  t.is(p.azure.writes().length, 1);
});
