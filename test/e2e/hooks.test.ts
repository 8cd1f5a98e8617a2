import { readdirSync } from 'node:fs';
import {
  APPLY,
  failsOnce,
  journal,
  printed,
  stageResults,
  stagesFor,
  step,
  unwrapped,
} from '../fixtures/steps.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

/** A command that adds its words to the journal. */
const note = (...words: string[]) => ['sh', '-c', 'echo "$*" >> journal', 'sh', ...words];
const fails = ['sh', '-c', 'echo the firewall is locked; exit 3'];
const ending = { on_success: [note('success')], on_failure: [note('failure')] };
const around = (name: string) => ({ before: [note('before', name)], after: [note('after', name)] });

test('a saved plan carries its hooks, which run once, in order, and only in an apply that has work [extra]', async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': `${step('a', 'input = "vault"')}${step('b')}${step('c')}`,
      ...failsOnce('b'),
      ...stagesFor(
        ['a', 'b', 'c'],
        {
          b: {
            before: [note('open', '${terraform_data.a.output}'), note('opened')],
            wait_for: { command: note('gate') },
            after: [note('close')],
          },
        },
        { ...ending, on_success: [note('success'), ['sh', '-c', 'cp "$AZSTAGE_REPORT_FILE" seen.json']] },
      ),
    },
    env: { AZSTAGE_REPORT: undefined },
  });
  const plan = await p.azstage('plan', '-no-color', '-out=tfplan');
  t.regex(plan.all, /first runs its hook: sh -c .* open '\$\{terraform_data\.a\.output\}'$/m);
  t.regex(
    plan.all,
    /then runs its hook: .* close$.*succeeds, azstage runs: .* success$.*fails, .* failure$/ms,
  );
  t.deepEqual(journal(p), []);

  const manifest = p.read('stages.yaml');
  p.write({ 'stages.yaml': null });
  const { exitCode, all } = await p.azstage('apply', 'tfplan');
  t.is(exitCode, 0, all);
  t.deepEqual(journal(p), ['a', 'open vault', 'opened', 'gate', 'b', 'b', 'close', 'c', 'success']);
  t.like(JSON.parse(p.read('seen.json')), { format_version: 1, result: 'succeeded', counts: { add: 3 } });
  t.deepEqual(readdirSync(p.tmp), []);

  p.write({ 'stages.yaml': manifest, journal: null });
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
  const destroy = await p.azstage('destroy', '-auto-approve');
  t.like(destroy, { exitCode: 0 });
  t.notRegex(destroy.all, /hook|azstage runs/);
  t.deepEqual(journal(p), ['success']);
});

test('a failure in before, in the stage or in after fails it and skips what needs it [extra]', async (t) => {
  const cases: [hooks: object, script: string, ran: string[], cause: RegExp][] = [
    [{ before: [fails, note('never')] }, '', [], /before hook of stage a failed: sh exited with 3/],
    [{ before: [['./missing.sh']] }, '', [], /before hook of stage a failed: .*missing\.sh.*ENOENT/],
    [
      { before: [note('${terraform_data.b.id}')] },
      '',
      [],
      /before hook .*terraform_data\.b\.id\} has no value/,
    ],
    [{}, 'echo broken; exit 1', ['before a', 'a'], /broken/],
    [{ after: [fails] }, '', ['before a', 'a'], /after hook of stage a failed: sh exited with 3/],
  ];
  for (const [hooks, script, ran, cause] of cases) {
    const stages = { a: { ...around('a'), ...hooks }, b: around('b'), free: { needs: [] } };
    const p = await project(t, {
      files: {
        'main.tf': `${step('a')}${step('b')}resource "terraform_data" "free" {}`,
        'a.sh': script,
        ...stagesFor(['a', 'b', 'free'], stages, ending),
      },
    });
    const { exitCode, all } = await p.azstage(...APPLY);
    t.is(exitCode, 1, all);
    t.deepEqual(journal(p), [...ran, 'failure'], all);
    const a = 'before' in hooks ? 'blocked' : 'failed';
    t.deepEqual(stageResults(p), { a, b: 'skipped', free: 'applied' }, all);
    t.regex(p.report().failures[0].cause, cause);
  }
});

test("the last stage's after and on_success can fail a run that has applied everything [extra]", async (t) => {
  const p = await project(t, {
    files: { 'main.tf': step('a'), ...stagesFor(['a'], { a: { after: [fails] } }, ending) },
  });
  const after = await p.azstage(...APPLY);
  t.is(after.exitCode, 1, after.all);
  t.regex(unwrapped(after.stderr), /stages\.yaml:1\. .* run it yourself\. the firewall is locked/);
  t.deepEqual([journal(p), stageResults(p)], [['a', 'failure'], { a: 'failed' }]);

  p.write({ journal: null, ...stagesFor(['a'], {}, { ...ending, on_success: [fails] }) });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.notRegex(all, /Apply complete/);
  t.like(p.report(), { result: 'failed', failures: [{ rule: 'hook' }] });
  t.deepEqual(journal(p), []);
});

test('on_failure reads the report of a failed plan, and its own failure hides nothing [extra]', async (t) => {
  const copy = ['sh', '-c', 'cp "$AZSTAGE_REPORT_FILE" seen.json'];
  const p = await project(t, {
    files: {
      'main.tf': step('a', 'input = file("missing")'),
      ...stagesFor(['a'], {}, { on_failure: [copy, fails] }),
    },
  });
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  const seen = JSON.parse(p.read('seen.json'));
  t.like(seen, { result: 'failed', failures: { length: 1 } });
  t.like(p.report().failures, [seen.failures[0], { cause: 'The on_failure hook failed: sh exited with 3' }]);
});

test("a hook's arguments and output stay text, and its secrets are masked [extra]", async (t) => {
  const hostile = `$(touch pwned); 'a' "b" *\n::error::x ##vso[task.complete]\u001b[2J`;
  const p = await project(t, {
    env: { GITHUB_ACTIONS: 'true' },
    files: {
      'main.tf': `resource "terraform_data" "a" { input = file("hostile") }
        output "token" {
          value     = "first-\${terraform_data.a.id}\\nsecond-\${terraform_data.a.id}"
          sensitive = true
        }`,
      hostile,
      'show.sh': '#!/bin/sh\nprintf %s "$1" > argument; echo "$1"; echo "Error: $2" >&2; exit 1',
      ...stagesFor(
        ['a'],
        { a: { after: [['./show.sh', '${terraform_data.a.output}', '${output.token}']] } },
        { on_failure: [['sh', '-c', 'cp "$AZSTAGE_REPORT_FILE" seen.json']] },
      ),
    },
  });
  const { exitCode, stdout, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual([p.read('argument'), p.exists('pwned')], [hostile, false]);
  t.regex(String(stdout), /^after hook of a: \| Error: \(sensitive value\)$/m);
  t.notRegex(all, /^\s*::error::x|##vso\[/m);
  t.false(all.includes('\u001b'));
  t.notRegex(all + p.read('seen.json'), /(first|second)-[\da-f]{8}/);
});

test('no hook runs for a mistyped reference, a no at the prompt or after an interrupt [extra]', async (t) => {
  const manifest = (before: string[]) =>
    stagesFor(['a'], { a: { ...around('a'), before: [before] } }, ending);
  const p = await project(t, {
    files: { 'main.tf': step('a'), ...manifest(note('${terraform_data.b.id}')) },
  });
  const mistyped = await p.azstage('plan');
  t.regex(unwrapped(mistyped.stderr), /stages\.yaml:1:\d+: "terraform_data\.b" is neither a resource nor/);

  p.write(manifest(['sh', '-c', 'sleep 600; echo late >> journal']));
  t.like(await p.azstage('apply', { input: 'no\n' }), { exitCode: 1 });
  const running = p.azstage(...APPLY);
  await printed(running, /before hook of a: Running/);
  running.kill('SIGINT');
  t.like(await running, { exitCode: 1 });
  t.like(p.report(), { result: 'interrupted', failures: { length: 0 } });
  t.deepEqual(journal(p), []);
});

test('hooks surround a deferred stage, and keep -json a stream of JSON [extra]', async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': step('a') + step('b', 'for_each = toset([terraform_data.a.id])') + step('c'),
      ...stagesFor(
        ['a', 'b', 'c'],
        { b: { before: [note('before b'), ['echo', 'not JSON']], after: [note('after b')] } },
        ending,
      ),
    },
  });
  const { exitCode, stdout, all } = await p.azstage(...APPLY, '-json');
  t.is(exitCode, 0, all);
  t.deepEqual(journal(p), ['a', 'before b', 'b', 'after b', 'c', 'success']);
  const messages = String(stdout)
    .split('\n')
    .map((line) => JSON.parse(line)['@message']);
  t.true(messages.includes('before hook of b: | not JSON'));
});
