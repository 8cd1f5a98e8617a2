// The live view, as a terminal emulator shows it.
import { setImmediate } from 'node:timers/promises';
import xterm from '@xterm/headless';
import test from 'ava';
import type { ReporterOptions } from '../../src/report/index.js';
import { Board } from '../../src/report/live/board.js';
import { layOut, type Row } from '../../src/report/live/rows.js';
import type { ProgressEvent } from '../../src/report/progress.js';
import { PLAIN } from '../../src/report/style.js';
import type { RunEvent } from '../../src/run/events.js';
import type { PlanView } from '../../src/run/summary/types.js';
import { endingIn, reporting, stream } from './capture.js';
import * as rollout from './rollout-samples.js';
import * as sample from './samples.js';

async function watch(options: Partial<ReporterOptions> = {}) {
  const terminal = new xterm.Terminal({ cols: 80, rows: 24, convertEol: true, allowProposedApi: true });
  let raw = '';
  const write = (text: string) => {
    raw += text;
    terminal.write(text);
  };
  const stdout = stream(write, { isTTY: true, columns: 80, rows: 24 });
  const { reporter } = await reporting({ stdout, stderr: stream(write), color: true, ...options });
  /** The screen and all that has scrolled off it, after these events. */
  async function after(...events: RunEvent[]): Promise<string> {
    for (const event of events) {
      reporter.emit(event);
      await setImmediate();
    }
    await new Promise<void>((resolve) => terminal.write('', resolve));
    const { active } = terminal.buffer;
    const rows = Array.from({ length: active.length }, (_, y) => active.getLine(y)?.translateToString(true));
    return rows.join('\n').trimEnd();
  }
  return { reporter, after, raw: () => raw };
}

const UNTIL_RUNNING = sample.events.slice(0, 7);

test('stages and running resources are shown below the plan, and leave nothing behind', async (t) => {
  const { reporter, after } = await watch();
  t.regex(
    await after(...UNTIL_RUNNING),
    /\n❯ workspace +0\/1 .*\n {2}\S azurerm_databricks_workspace\.this +creating .*\n❯ links +0\/2 .*\n.*\["ui"\] +creating .*\n◼ objects$/,
  );
  const screen = await after(...endingIn(sample.succeeded, sample.events.slice(7)));
  await reporter.close();
  t.notRegex(screen, /❯|◼|creating|Planning/);
  t.regex(
    screen,
    /↻ .*\["ui"\] +contention: attempt 2 in 5s[^]*Warning: Deprecated[^]*✔ .*\["ui"\] +created in 3s/,
  );
  t.regex(screen, /objects +applied[^]*left to apply\.$/);
});

test('the view goes for a prompt, and comes back at the next event', async (t) => {
  const { reporter, after } = await watch();
  await after(...UNTIL_RUNNING);
  await reporter.pause();
  t.notRegex(await after(), /❯/);
  t.regex(await after(sample.resource('complete', sample.WORKSPACE, 'workspace')), / workspace +1\/1/);
  t.regex(await after({ type: 'stderr', text: 'panic\n' }), /panic\n\n\S workspace/);
  await reporter.close();
});

test.serial('it takes no signals, leaves the cursor visible, and honours -no-color', async (t) => {
  const listeners = () => ['SIGINT', 'SIGTERM', 'SIGHUP', 'exit'].map((name) => process.listenerCount(name));
  const before = listeners();
  const { reporter, after, raw } = await watch({ color: false });
  t.regex(await after(...sample.events), /✔ workspace/);
  t.deepEqual(listeners(), before);
  await reporter.close();
  t.notRegex(raw(), /\[\?25l|\[[\d;]*m/);
});

for (const env of [{ TERM: 'dumb' }, { CI: 'true' }, { GITLAB_CI: 'true' }]) {
  test(`a terminal gets a plain log under ${Object.keys(env).join()}`, async (t) => {
    const { after } = await watch({ env });
    t.regex(await after(...UNTIL_RUNNING), /\["ui"\]: Creating\.\.\.$/);
  });
}

/** The titles of the frame at `now`, for events at time 0. */
function frame(plan: PlanView, events: ProgressEvent[], now: number): string[] {
  const board = new Board();
  board.expect(plan);
  for (const event of events) board.record(event, 0);
  const titles = (rows: Row[]): string[] =>
    rows.flatMap((row) => [row.title.trimEnd(), ...titles(row.children ?? [])]);
  return titles(layOut(board, now, { columns: 80, height: 18 }, PLAIN));
}

test('a retry counts down, and a gate says what it sees', (t) => {
  const events: ProgressEvent[] = [
    { type: 'stage-start', stage: 'links' },
    sample.resource('errored', sample.UI, 'links'),
    { type: 'retry', ...sample.retry() },
    { type: 'stage-start', stage: 'objects' },
    { type: 'gate', phase: 'probe', stage: 'objects', gate: 'lake', detail: 'status 503' },
  ];
  t.deepEqual(frame(sample.stagedPlan, events, 1500), [
    'workspace  0/1',
    'links  0/2  1s',
    `${sample.UI}  attempt 2 in 4s`,
    'objects  1s',
    'gate: status 503  1s',
  ]);
  t.is(frame(sample.stagedPlan, events, 6000)[2], `${sample.UI}  attempt 2 is next`);
});

test('a rollout shows its batch, the last answer of each check, and how long it still bakes', (t) => {
  const events = [...rollout.untilBaking, rollout.verify('open', 'east'), rollout.verify('probe', 'north')];
  t.deepEqual(frame(rollout.rolloutPlan, events, 90_000), [
    'regions  1/3  1m30s',
    'batch 1 of 2 (east, north)  1m30s',
    'baking east, north  8m30s left',
    'verify east: status 200  1m30s',
    'verify north: status 200  1m30s',
  ]);
});

test('a bake leaves one line behind, however often its checks pass', async (t) => {
  const { reporter, after } = await watch();
  const repeats = [rollout.verify('open', 'east'), rollout.verify('open', 'east')];
  await after(...rollout.untilBaking, ...repeats, ...rollout.fallingSick);
  await reporter.close();
  t.deepEqual((await after()).split('\n').slice(1), [
    '✔ verify of regions for east  status 200',
    '✔ verify of regions for north  status 200',
    '✖ verify of regions for east  status 503',
    '✖ bake of east, north  did not complete',
    '✔ finally hook of regions for east  ./undrain.sh',
    '✖ regions, batch 1 of 2  east, north',
  ]);
});

test('a held write says what it waits for, and a retry in place counts down and then goes on', (t) => {
  const events: ProgressEvent[] = [
    { type: 'stage-start', stage: 'links' },
    sample.resource('start', sample.AUTH, 'links'),
    { type: 'held', address: sample.AUTH, kind: 'lane', waitsFor: `${sample.UI} (lane workspace)` },
    sample.resource('start', sample.UI, 'links'),
    { type: 'retry', ...sample.retry({ inPlace: true }) },
  ];
  const [retrying, held = ''] = frame(sample.stagedPlan, events, 1500).slice(2);
  t.is(retrying, `${sample.UI}  attempt 2 in 4s`);
  t.is(held, `${sample.AUTH}  waits for …["ui"]`);
  t.is(frame(sample.stagedPlan, events, 7000)[2], `${sample.UI}  creating 2s`);
});

test('a long queue is counted, and does not hide the write that it waits for', (t) => {
  const queue = Array.from({ length: 300 }, (_, index): ProgressEvent[] => [
    sample.resource('start', `a.b[${index}]`, 'rest'),
    { type: 'held', address: `a.b[${index}]`, kind: 'lane', waitsFor: 'a.head' },
  ]).flat();
  const events = [
    { type: 'stage-start', stage: 'rest' } as const,
    ...queue,
    sample.resource('start', 'a.head', 'rest'),
  ];
  const rows = frame(sample.simplePlan(), events, 0);
  t.deepEqual(
    [rows[1], rows[2], rows.at(-1)],
    ['a.head  creating 0s', 'a.b[0]  waits for a.head', '286 more waiting'],
  );
});

test('a replacement is finished by its create, not by its delete', (t) => {
  const plan = sample.simplePlan({
    stages: [sample.stage('rest', [], { changes: [{ address: 'a.b', action: 'replace' }] })],
  });
  const deleted = sample.resource('complete', 'a.b', 'rest', 'delete');
  t.deepEqual(frame(plan, [deleted], 0), ['rest  0/1']);
  t.deepEqual(frame(plan, [deleted, sample.resource('complete', 'a.b', 'rest')], 0), ['rest  1/1']);
});

test('many stages and long addresses still fit, and an address keeps its key', (t) => {
  const stages = Array.from({ length: 40 }, (_, index) => sample.stage(`s${index}`, []));
  const running = Array.from({ length: 100 }, (_, index) =>
    sample.resource('start', `${'module.long.'.repeat(9)}a.b[${index}]`, 's30'),
  );
  const rows = frame(
    sample.simplePlan({ stages }),
    [{ type: 'stage-start', stage: 's30' }, ...running, { type: 'activity', text: 'Planning' }],
    0,
  );
  t.is(rows.length, 18);
  t.true(rows.every((row) => row.length <= 74));
  t.regex(
    rows.join('\n'),
    /^s30 .*\nmodule\.long.*….*a\.b\[0\] {2}creating 0s$[^]*93 more under way, 31 more stages/m,
  );
});
