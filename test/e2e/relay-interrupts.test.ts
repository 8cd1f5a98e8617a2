// A run that is cut short while the relay holds or carries its writes loses nothing.
import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { LANE, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, printed } from '../fixtures/steps.js';
import { faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { familyOf, isRunning, until } from '../support/processes.js';
import { project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const pair = (name: string, secret: string) =>
  thing(name, 'count = 2', 'parent = "hub"', 'input = count.index', `secret = "${secret}"`);

test('Ctrl-C with a create, an update and a delete held sends none of them [core]', async (t) => {
  const p = await scripted(t, pair('updated', 'old-secret') + pair('deleted', 'old-secret'), { files: LANE });
  await succeeds(t, p.terraform(...APPLY));
  const before = p.state().resources;
  p.write({ 'main.tf': requireScriptable + pair('updated', 'new-secret') + pair('created', 'new-secret') });
  p.scriptable.reset();

  // Whichever write is first keeps the lane, so at least one of each kind waits.
  const first = p.scriptable.hang();
  const run = p.azstage(...APPLY, '-json', { detached: true });
  await Promise.all([first.reached, printed(run, /("type":"held"[^]*?){5}/)]);
  const family = familyOf(Number(run.pid));
  process.kill(-Number(run.pid), 'SIGINT');
  const { exitCode, all } = await run;

  t.is(exitCode, 1, all);
  t.like(p.report(), { result: 'interrupted', failures: [] });
  t.like(p.scriptable.writes(), { length: 1, 0: { error: 'context canceled' } });
  t.deepEqual(p.state().resources, before);
  t.deepEqual(p.state().tainted, []);
  await until(() => !family.some(isRunning));
  t.deepEqual(readdirSync(p.tmp), []);

  await succeeds(t, p.azstage(...APPLY));
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
});

test('after kill -9 of azstage the lane is kept, every create reaches state, and nothing is left [core]', async (t) => {
  const p = await scripted(t, pair('created', 'new-secret'), { files: LANE });
  const first = p.scriptable.hang();
  const run = p.azstage(...APPLY, { detached: true });
  const { pid } = await first.reached;
  const family = familyOf(Number(run.pid));
  process.kill(-Number(run.pid), 'SIGKILL');
  await until(() => !isRunning(Number(run.pid)));
  first.release();

  await until(() => !family.some(isRunning));
  const done = p.scriptable.writes().filter(({ error }) => !error);
  t.is(done[0].pid, pid);
  const ids = Object.values(p.state().resources).map(({ id }) => id);
  t.deepEqual(ids.sort(), done.map(({ values }) => values.id).sort());
  t.deepEqual([p.state().tainted, p.scriptable.overlaps()], [[], []]);
  t.false(existsSync(dirname(String(p.scriptable.processes.find((it) => it.pid === pid)?.socket))));

  await succeeds(t, p.azstage(...APPLY));
  t.is(p.scriptable.writes().length, 2);
});

test('after kill -9 of azstage, a create of azurerm that is in flight reaches state [extra]', async (t) => {
  const hold = faults.heldWrite('lake');
  const p = await project(t, {
    files: { 'main.tf': hcl.providers() + hcl.workspace() },
    azure: { faults: [hold] },
  });
  const run = p.azstage(...APPLY);
  await hold.reached;
  const family = familyOf(Number(run.pid));
  run.kill('SIGKILL');
  await until(() => !isRunning(Number(run.pid)));
  hold.release();
  await until(() => !family.some(isRunning));
  t.like(p.state(), { addresses: ['azurerm_databricks_workspace.this'], tainted: { length: 0 } });
});
