import { Writable } from 'node:stream';
import test from 'ava';
import fc from 'fast-check';
import { nextDelay } from '../../src/classify/backoff.js';
import { classify } from '../../src/classify/classify.js';
import type { RunEvent } from '../../src/run/events.js';
import type { Summary } from '../../src/run/summary/types.js';
import { endingIn, report } from './capture.js';
import { commandsIn, CONTROL, hostileText, SEEDED } from './hostile.js';
import { hugeRun, runFullOf } from './extremes.js';
import * as sample from './samples.js';

test('a run that needs no staging names no stage or pass before its summary', async (t) => {
  const { stdout } = await report([
    { type: 'plan', view: sample.simplePlan(), first: true },
    { type: 'stage-start', stage: 'rest' },
    { type: 'pass-start', number: 1, stages: ['rest'], changes: [], reasons: [] },
    { ...sample.resource('complete', sample.WORKSPACE, 'rest'), id: '/x/y' },
    { type: 'stage-end', stage: 'rest', ok: true },
  ]);
  t.true(stdout.startsWith('Terraform will perform'));
  t.true(stdout.endsWith(`0 to destroy.\n\n${sample.WORKSPACE}: Creation complete after 3s [id=/x/y]\n`));
});

test('why an error was not tried again is said once, and does not contradict the advice', async (t) => {
  const ending = async (message: string, attempts: number) => {
    const verdict = classify({ severity: 'error', summary: message, detail: '' });
    const next = nextDelay(
      [verdict],
      () => ({ attempts, elapsedMs: 0 }),
      { attempts: 4 },
      () => 0,
    );
    const failure = sample.failure({ ...verdict, attempts, gaveUp: 'giveUp' in next ? next.giveUp : '' });
    const { stderr } = await report(endingIn({ ...sample.failed, failures: [failure] }));
    return /(Gave up|Not retried): +(.*)/.exec(stderr)?.slice(1);
  };
  t.deepEqual(await ending('Code="AnotherOperationInProgress"', 4), ['Gave up', '4 attempts used']);
  t.is(await ending('the moon is made of cheese', 1), undefined);
});

test('a run of a saved plan does not claim to have had no var-files', async (t) => {
  const { stdout } = await report(endingIn({ ...sample.succeeded, varFiles: [], planFile: 'tf.plan' }));
  t.regex(stdout, /Workspace: default; Variables: as saved in tf\.plan; Terraform/);
});

test("10,000 changes take a few screens, apart from Terraform's diff", async (t) => {
  const summary = hugeRun(10_000);
  const view = { ...summary.plan!, diff: '' };
  const { stdout } = await report(endingIn(summary, [{ type: 'plan', view, first: true }]));
  t.true(stdout.split('\n').length < 250);
  t.regex(stdout, /\+ terraform_data\.many \(10000 instances\)/);
  t.regex(stdout, /Not applied \(10000\)/);
});

test('a recovered run has one total, the outputs, and the summary last', async (t) => {
  const { stdout, stderr } = await report(endingIn(sample.succeeded, sample.events));
  t.is(stderr, '');
  t.regex(stdout, /\["ui"\]: Attempt 1 failed \(contention\), retrying in 5s: ConcurrentUpdateError/);
  t.is(
    stdout.slice(stdout.indexOf('Apply complete!')),
    `Apply complete! Resources: 4 added, 0 changed, 0 destroyed.

Outputs:

key = <sensitive>
url = "lake.example"

azstage: apply succeeded after 1m40s
  Workspace: default; Var-files: prod.tfvars; Terraform: 1.15.5

  Stage      Result   Changes  Attempts  Working  Waiting
  workspace  applied  1 added         1      30s        -
  links      applied  2 added         2      37s       5s
  objects    applied  1 added         1      13s      10s

What azstage did:
  Got through 1 error by retrying, with 5s of backoff.
    azurerm_private_endpoint.link["ui"] (1 failed attempt)
      ${sample.CONFLICT} (request id req-0)
  Waited 10s at 1 gate.
  Spent 1m17s applying, 8s making 2 plans, 15s only waiting.

4 added; nothing of the plan is left to apply.
`,
  );
});

test('a fatal error goes to stderr, and the summary after it says what is left', async (t) => {
  const failures = [sample.failure({ attempts: 3, gaveUp: 'the budget is spent', snippet: 'import {\n}' })];
  const { stdout, stderr, all } = await report(endingIn({ ...sample.failed, failures }));
  t.is(
    stderr,
    `Error: creating Private Endpoint "auth": unexpected status 409

  with azurerm_private_endpoint.link["auth"],
  on network.tf line 12, in resource "azurerm_private_endpoint" "link":
  12: resource "azurerm_private_endpoint" "link" {

  Cause:          QuotaExceeded: The subscription has no private endpoints left.
  What to do:     Ask for more quota, or delete what is not used.
  Gave up:        the budget is spent (3 attempts)
  Request id:     req-1
  Correlation id: corr-2

    import {
    }

  creating Private Endpoint "auth": unexpected status 409
  Error: QuotaExceeded

`,
  );
  t.is(all, stderr + stdout);
  t.notRegex(stdout, /complete!/);
  t.regex(stdout, /\["auth"\] \(permanent\)\n.*QuotaExceeded.*\n.*Ask for more.*\n.*\n.*req-1/);
  const begun = 'links; begun, and may be partly done';
  t.true(stdout.includes(`Not applied (2):\n  + ${sample.AUTH} (${begun})\n  ? ${sample.POOL} (objects)\n`));
  t.true(stdout.endsWith('\n2 added; 2 not applied.\n'));
});

test("azstage's own error is not repeated as its cause, and its advice keeps its lines", async (t) => {
  const [cause, advice] = ['The manifest has 2 mistakes', 'one\ntwo'];
  const diagnostic = { severity: 'error', summary: cause, detail: advice };
  const failures = [sample.failure({ address: undefined, cause, advice, ids: {}, diagnostic })];
  const { stdout, stderr } = await report(endingIn({ ...sample.failed, failures }));
  t.is(stderr, 'Error: The manifest has 2 mistakes\n\n  one\n  two\n\n');
  t.regex(stdout, /2 mistakes \(permanent\)\n {4}What to do: one\n {16}two\n/);
});

const ENDINGS: [Partial<Summary>, string][] = [
  [{ mode: 'destroy', counts: sample.counts({ destroy: 2 }) }, 'Destroy complete! Resources: 2 destroyed.\n'],
  [
    { counts: sample.counts({ import: 1 }) },
    'Apply complete! Resources: 1 imported, 0 added, 0 changed, 0 destroyed.\n',
  ],
  [{ result: 'declined' }, 'Apply cancelled.\n\nazstage: apply declined'],
  [{ result: 'declined', mode: 'destroy' }, 'Destroy cancelled.\n'],
  [{ result: 'interrupted' }, 'azstage: apply interrupted after 1m40s\n'],
  [
    sample.planned,
    'Saved the plan to: tf.plan\n\nazstage: plan succeeded after 5s (3 passes, 1 block deferred)\n',
  ],
];

for (const [ending, start] of ENDINGS) {
  test(`a run can end with: ${start.split('\n')[0]}`, async (t) => {
    const { stdout } = await report(endingIn({ ...sample.succeeded, ...ending }));
    t.is(stdout.slice(0, start.length), start);
  });
}

test('a range without a file is no place', async (t) => {
  const range = { filename: '', start: { line: 0, column: 0 } };
  const diagnostic = { severity: 'warning', summary: 'Odd', detail: '', range };
  t.is((await report([{ type: 'warning', diagnostic }])).stdout.trim(), 'Warning: Odd');
});

test('-compact-warnings gives a warning one line', async (t) => {
  const warnings = sample.events.filter((event) => event.type === 'warning');
  t.is(
    (await report(warnings, { compactWarnings: true })).stdout,
    'Warning: Deprecated (on network.tf line 12)\n',
  );
});

test("nobody's text can give a command, steer the terminal, or pass for a fatal error", async (t) => {
  await fc.assert(
    fc.asyncProperty(hostileText, async (text) => {
      const { stdout, all } = await report(runFullOf(text).events);
      const fatal = /^([│|] )?Error:/gm;
      return (
        commandsIn(all).length === 0 &&
        !CONTROL.test(all) &&
        !stdout.match(fatal) &&
        all.match(fatal)?.length === 1
      );
    }),
    SEEDED,
  );
  const relayed: RunEvent[] = ['##vs', 'o[task.complete]'].map((text) => ({ type: 'stderr', text }));
  t.deepEqual(commandsIn((await report(relayed)).stderr), []);
});

for (const json of [false, true]) {
  test(`when stdout is closed the summary goes to stderr${json ? ', under -json too' : ''}`, async (t) => {
    const closed = new Writable({ write: (_text, _encoding, done) => done(new Error('write EPIPE')) });
    const options = { json, stdout: closed as NodeJS.WriteStream };
    const { stderr, ok } = await report(endingIn(sample.succeeded, sample.events), options);
    t.true(ok);
    t.regex(stderr, /^azstage: apply succeeded[^]*objects +applied/);
  });
}
