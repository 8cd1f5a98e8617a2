// How many writes are in flight at once. They are counted while the simulator or the provider keeps them running.
import { publicIps } from '../fixtures/public-ips.js';
import { appliesIn, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import type { Fault } from '../support/azure/index.js';
import { requestLimits } from '../support/azure/request-limits.js';
import * as hcl from '../support/hcl.js';
import { until } from '../support/processes.js';
import { project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

/** Keeps every operation running until `release`, and notes the most that ran at once, by action. */
function counting() {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const most = { all: 0, create: 0, update: 0, delete: 0 };
  const fault: Fault = {
    alter(operation, arm) {
      operation.holds.push(released);
      const running = [operation, ...arm.operations.filter((it) => it.running)];
      const { action } = operation;
      most.all = Math.max(most.all, running.length);
      most[action] = Math.max(most[action], running.filter((it) => it.action === action).length);
    },
  };
  return { fault, most, release };
}

const main = (...blocks: string[]) => ({ 'main.tf': hcl.providers() + blocks.join('') });

test('50 writes run at once in a first deployment, and at most ten of them are updates', async (t) => {
  const p = await project(t, { files: main(publicIps('old', 14)) });
  await succeeds(t, p.terraform(...APPLY));
  const { fault, most, release } = counting();
  p.azure.faults.push(fault);
  p.write(main(publicIps('old', 14, 'tags = { changed = true }'), publicIps('new', 56)));
  const run = p.azstage(...APPLY);
  await until(() => most.all >= 50);
  release();
  await succeeds(t, run);
  t.is(most.all, 50);
  t.true(most.update <= 10, `${most.update} updates ran at once`);
  t.like(p.report().counts, { add: 56, change: 14 });
});

test("the user's or a stage's parallelism is exact, and provisioners in a module stay at ten [extra]", async (t) => {
  const ips = publicIps('ip', 24);
  const provisioned = publicIps('ip', 24, 'provisioner "local-exec" { command = "true" }');
  const stages = [{ name: 'ips', targets: ['azurerm_public_ip.ip'], parallelism: 12 }];
  for (const [limit, files, ...flags] of [
    [15, main(ips), '-parallelism=15'],
    [12, { ...main(ips), ...manifest({ stages }) }],
    [10, { ...main('module "m" { source = "./m" }'), 'm/main.tf': provisioned }],
  ] as const) {
    const { fault, most, release } = counting();
    const p = await project(t, { files, azure: { faults: [fault] } });
    const run = p.azstage(...APPLY, ...flags);
    await until(() => most.all >= limit);
    release();
    await succeeds(t, run);
    t.is(most.all, limit);
    const given = appliesIn(p)[0].args.filter((it) => it.startsWith('-parallelism'));
    t.deepEqual(given, limit === 10 ? [] : [`-parallelism=${limit}`]);
  }
});

test('an interrupted run names each of the 50 creates in flight, and none that it never sent [extra]', async (t) => {
  const { fault, most } = counting();
  const p = await project(t, { files: main(publicIps('ip', 60)), azure: { faults: [fault] } });
  const run = p.azstage(...APPLY);
  await until(() => most.all >= 50);
  run.kill('SIGINT');
  t.is((await run).exitCode, 1);
  const warning = p.report().notes.find(({ text }) => text.startsWith('Interrupted while creating'));
  const sent = p.azure.writes().map(({ id }) => `azurerm_public_ip.ip[${id.split('-').at(-1)}]`);
  t.is(sent.length, 50);
  t.deepEqual(warning?.text.match(/azurerm_public_ip\.ip\[\d+\]/g).sort(), sent.sort());
});

test("a wide apply gets through Resource Manager's request limits [extra]", async (t) => {
  // The clock stands still until a request has been refused, so that one is on any machine.
  let refusedAt: number | undefined;
  const now = () => {
    if (p.azure.log.some(({ status }) => status === 429)) refusedAt ??= Date.now();
    return refusedAt ? Date.now() - refusedAt : 0;
  };
  const p = await project(t, { files: main(publicIps('ip', 100)), azure: { faults: [requestLimits(now)] } });
  await succeeds(t, p.azstage(...APPLY));
  t.truthy(refusedAt);
  t.like([p.azure.objects(), p.state().addresses], [{ length: 100 }, { length: 100 }]);
});

for (const relay of [true, false]) {
  test(`a lane of width 3 has three writes in flight, with the relay ${relay ? 'on' : 'off'}`, async (t) => {
    const lanes = [{ name: 'three', width: 3, members: { 'scriptable_thing.*': ['parent'] } }];
    const blocks = thing('rule', 'count = 8', 'input = count.index', 'parent = "group"');
    const p = await scripted(t, blocks, { files: manifest({ lanes }), scriptable: { writeMs: 20 } });
    const { release } = p.scriptable.hang({ times: 3 });
    const run = p.azstage(...APPLY, `--no-relay=${!relay}`);
    await until(() => p.scriptable.writes().length >= 3);
    release();
    await succeeds(t, run);
    const writes = p.scriptable.writes();
    const inFlight = writes.map(({ start }) =>
      writes.filter((it) => it.start <= start && start < Number(it.end)),
    );
    t.is(Math.max(...inFlight.map(({ length }) => length)), 3);
    t.is(appliesIn(p)[0].args.includes('-parallelism=3'), !relay);
  });
}
