// The last screen of each way that a run can end, and that the command which it prints does go on from there.
// After a change of wording: npx ava test/e2e/endings.test.ts --update-snapshots
import { split } from 'shlex';
import { APPLY, held, printed, stagesFor, step } from '../fixtures/steps.js';
import { faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

/** The summary, without what differs from run to run: times, versions, ids and the temporary folder. */
function lastScreen(p: Project, { stdout }: { stdout: unknown }): string {
  return String(stdout)
    .slice(String(stdout).lastIndexOf('azstage: '))
    .replaceAll(p.dir, '/repo/infra')
    .replace(/(Terraform|OpenTofu): [\d.]+/, 'Terraform: VERSION')
    .replace(/^(azstage: .* after) \S+/, '$1 TIME')
    .replace(/ +(Working +Waiting|([\d.hms]+[hms]|-) +([\d.hms]+[hms]|-))$/gm, '')
    .replace(/^( +(Spent|Waited|Ran verify for|Baked for)) [\d.hms]+(.*, .*)?/gm, '$1 TIME')
    .replace(/[\d.hms]+ of backoff/, 'TIME of backoff')
    .replace(/( id: +)\S+/g, '$1ID');
}

/** Runs the last command on the screen, as someone who pastes it and answers yes. */
async function follow(p: Project, screen: string) {
  const [, ...args] = split(screen.split('\n').at(-1) ?? '');
  const run = await p.azstage(...args, { input: 'yes\n', env: { NO_COLOR: '1' } });
  if (run.exitCode !== 0) throw new Error(`The next command did not succeed:\n${run.all}`);
  return run;
}

const regions = `
variable "release" { default = "v1" }
resource "terraform_data" "network" {}
resource "terraform_data" "app" {
  for_each         = toset(["canary", "east", "west"])
  triggers_replace = var.release
}`;

/** Three regions that run v1, and a manifest that rolls them out. A region is sick while a file of its name exists. */
async function deployed(t: Parameters<typeof project>[0], top = {}) {
  const p = await project(t, { files: { 'main.tf': regions, 'v2.tfvars': 'release = "v2"' } });
  await p.terraform('apply', '-auto-approve');
  const app = {
    rollout: { order: ['canary'], batch: [1, 2], bake: '10m' },
    verify: [{ command: ['test', '!', '-e', '${each.key}'], interval: '5m', timeout: '1m' }],
  };
  p.write(stagesFor(['network', 'app'], { app }, top));
  return p;
}

const threeSteps = (extra = {}) => ({
  'main.tf': step('network') + step('database') + step('app'),
  ...stagesFor(['network', 'database', 'app'], extra),
});
const ALL_STEPS = ['terraform_data.app', 'terraform_data.database', 'terraform_data.network'];

test('a sick batch, and then success', async (t) => {
  const p = await deployed(t);
  p.write({ canary: '' });
  const sick = lastScreen(p, await p.azstage(...APPLY, '-var-file=v2.tfvars'));
  t.snapshot(sick, 'a sick batch');
  p.write({ canary: null });
  t.snapshot(lastScreen(p, await follow(p, sick)), 'success');
});

test('-json follows a rollout through each check of its bakes, to the result of each key [extra]', async (t) => {
  const p = await deployed(t);
  const { stdout } = await p.azstage('apply', '-auto-approve', '-json', '-var-file=v2.tfvars');
  const news = stdout.split('\n').flatMap((line) => JSON.parse(line).azstage ?? []);
  const ofRollout = news.filter(({ type }) => ['batch', 'gate', 'bake'].includes(type));
  t.deepEqual(
    ofRollout.slice(0, 8).map(({ type, phase }) => `${type} ${phase}`),
    [
      ...['batch start', 'gate start', 'gate open'],
      ...['bake start', 'gate probe', 'gate probe', 'bake end', 'batch end'],
    ],
  );
  t.like(news.at(-1).stages[1].batches, [
    { keys: [{ key: 'canary', result: 'done' }] },
    { keys: { length: 2 } },
  ]);
});

test('a blocked gate', async (t) => {
  const gate = { wait_for: [{ command: ['test', '-e', 'open'], timeout: '1m' }] };
  const p = await project(t, { files: threeSteps({ database: gate }) });
  const run = await p.azstage(...APPLY);
  t.snapshot(lastScreen(p, run));
  t.regex(run.stdout, /^Gate command test -e open: waiting \(has to pass within 1m\)$/m);
});

test('a refusal', async (t) => {
  const p = await deployed(t, { protect: ['terraform_data.app["east"]'] });
  t.snapshot(lastScreen(p, await p.azstage(...APPLY, '-var-file=v2.tfvars')));
});

test('a permanent error', async (t) => {
  const quota = 'unexpected status 409 with error: QuotaExceeded: The quota for this region is used up.';
  const p = await project(t, { files: { ...threeSteps(), 'database.sh': `echo '${quota}'; exit 1` } });
  t.snapshot(lastScreen(p, await p.azstage(...APPLY)));
});

test('a leftover', async (t) => {
  const p = await project(t, {
    keepProviders: true,
    files: {
      'main.tf': hcl.providers() + hcl.endpoint('ui', { target: JSON.stringify(workspaceId('lake')) }),
      'stages.yaml': 'leftovers: { replace: [] }',
    },
    azure: { faults: [faults.failedOperation('ui', { leave: true })] },
  });
  const screen = lastScreen(p, await p.azstage(...APPLY));
  t.snapshot(screen);
  await follow(p, screen);
  t.deepEqual(p.azure.states(), { ui: 'Succeeded' });
});

test('an interrupt', async (t) => {
  const p = await project(t, { files: { ...threeSteps(), ...held('database') } });
  const running = p.azstage(...APPLY);
  await printed(running, /database is held/);
  running.kill('SIGINT');
  t.snapshot(lastScreen(p, await running));
});

test('an interrupt in a bake, whose time is not lost [extra]', async (t) => {
  const p = await deployed(t);
  const running = p.azstage(...APPLY, '-var-file=v2.tfvars', { realClock: true });
  await printed(running, /^Baking canary/m);
  running.kill('SIGINT');
  t.snapshot(lastScreen(p, await running));
});

test('--until', async (t) => {
  const p = await project(t, { files: threeSteps() });
  await p.azstage('plan', '-out=tf.plan');
  const screen = lastScreen(p, await p.azstage('apply', '-no-color', '--until', 'network', 'tf.plan'));
  t.snapshot(screen);
  await follow(p, screen);
  t.deepEqual(p.state().addresses, ALL_STEPS);
});

test('a rollout or an --until that does not fit is refused at its place in the manifest', async (t) => {
  const p = await project(t, { files: { 'main.tf': regions } });
  const cases: [stages: Record<string, object>, flags: string[], message: RegExp][] = [
    [{}, ['--until', 'netwrk'], /names no stage: "netwrk"\s+Did you mean "network"\?.*stages\.yaml:1:\d+/],
    [
      { app: { rollout: { order: ['canery'] } } },
      [],
      /stages\.yaml:1:\d+: .* no key "canery"; did you mean "canary"/,
    ],
    [{ network: { rollout: { batch: 1 } } }, [], /stages\.yaml:1:\d+: .* no count or for_each/],
  ];
  for (const [stages, flags, message] of cases) {
    p.write(stagesFor(['network', 'app'], stages));
    const { exitCode, stdout, stderr } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 1);
    t.regex(stderr, message);
    t.regex(stdout, /No resource was changed\.$/);
  }
  t.false(p.exists('terraform.tfstate'));
});
