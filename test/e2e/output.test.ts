import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { SaxesParser } from 'saxes';
import { commandsIn } from '../report/hostile.js';
import { brokenStage, flakyStage } from '../report/projects.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';
import { root } from '../support/toolchain.js';

const APPLY = ['apply', '-auto-approve', '-no-color'];
const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const messagesOf = (stdout: string) => stdout.split('\n').map((line) => JSON.parse(line));

test('a run with a retry has one total of each kind, one warning and no error [core]', async (t) => {
  const p = await project(t, flakyStage);
  const { exitCode, stdout, stderr } = await p.azstage(...APPLY);
  t.is(exitCode, 0, stderr);
  t.is(stderr, '');
  t.deepEqual(stdout.match(/Plan: .*/g), ['Plan: 3 to add, 0 to change, 0 to destroy.']);
  t.deepEqual(stdout.match(/.* complete!.*/g), [
    'Apply complete! Resources: 3 added, 0 changed, 1 destroyed.',
  ]);
  t.regex(stdout, /^terraform_data\.flaky: Attempt 1 failed \(network\), retrying in .*proxy is restarting/m);
  t.notRegex(stdout, /^Error:|targeting|may be incomplete/m);
  t.deepEqual(stdout.match(/^Warning: .*/gm), ['Warning: Value for undeclared variable']);
  t.regex(
    stdout,
    /^azstage: apply succeeded[^]*\n {2}second +applied +1 added, 1 destroyed +2 .*\n {2}rest +applied .*$/m,
  );

  const again = await p.azstage(...APPLY);
  t.regex(again.stdout, /^No changes\./m);
  t.notRegex(again.stdout, /Plan: /);
  const destroy = await p.azstage('destroy', '-auto-approve', '-no-color');
  t.deepEqual(destroy.stdout.match(/Plan: .*|.* complete!.*/g), [
    'Plan: 0 to add, 0 to change, 3 to destroy.',
    'Destroy complete! Resources: 3 destroyed.',
  ]);
});

const OUTPUTS = String.raw`
resource "terraform_data" "a" { input = "x" }
output "text" { value = "say \"é\" \\ \t" }
output "lines" { value = "one\nEOT\ntwo\n" }
output "numbers" { value = [1, 1.5, -2, true, null] }
output "nested" { value = { b = { "c d" = [[], {}] }, a = "one\n\ntwo" } }
output "typed" { value = [tolist(["a"]), toset([1]), tomap({ k = "v" }), slice(tolist(["a"]), 0, 0)] }
output "nulls" { value = [tostring(null), tonumber(null), true ? null : tolist(["a"]), true ? null : { a = 1 }] }
output "secret" {
  value     = "hunter2"
  sensitive = true
}
`;

test('with nothing to stage, the plan and the outputs read as Terraform prints them [core]', async (t) => {
  const p = await project(t, { files: { 'main.tf': OUTPUTS } });
  const plain = await (await p.copy()).terraform(...APPLY);
  const { stdout } = await p.azstage(...APPLY);
  const between = (text: string, from: string, to: string) => text.split(from)[1]?.split(to)[0]?.trimEnd();
  for (const [from, to] of [
    ['will perform the following actions:', 'terraform_data.a: Creating'],
    ['Apply complete!', '\nazstage: '],
  ] as const) {
    t.truthy(between(plain.stdout, from, to));
    t.is(between(stdout, from, to), between(plain.stdout, from, to));
  }
  t.notRegex(stdout, /^(Stage|Pass) |hunter2/m);
});

test('a plan is in colour, is saved, and makes a pull request comment', async (t) => {
  const p = await project(t, flakyStage);
  const { exitCode, stdout } = await p.azstage('plan', '-out=tf.plan', '--report', 'out/plan.md', {
    env: { NO_COLOR: undefined },
  });
  t.is(exitCode, 0);
  t.true(stdout.includes('\u001b[32m+\u001b[0m'));
  t.is(count(stdout, /3 to add, 0 to change/g), 1);
  t.regex(stdout, /^Saved the plan to: tf\.plan$/m);
  t.regex(
    p.read('out/plan.md'),
    /Plan: 3 to add[^]*\| second \| 1 to add \| after: first[^]*# terraform_data\.flaky will be created/,
  );
  t.false(p.read('out/plan.md').includes('\u001b'));
});

test('a declined apply says so, with the prompt outside any fold', async (t) => {
  const p = await project(t, flakyStage);
  const { exitCode, stdout } = await p.azstage('apply', '-no-color', {
    input: 'no\n',
    env: { GITHUB_ACTIONS: 'true' },
  });
  t.is(exitCode, 1);
  t.regex(stdout, /^Plan: 3[^]*Enter a value:[^]*^Apply cancelled\.\n\nazstage: apply declined/m);
  t.notRegex(stdout, /::group::/);
});

test('-json is one stream for a run of several passes', async (t) => {
  const p = await project(t, flakyStage);
  const { exitCode, stdout } = await p.azstage('apply', '-auto-approve', '-json', {
    env: { TF_BUILD: 'True' },
  });
  t.is(exitCode, 0);
  const messages = messagesOf(stdout);
  const of = (type: string) => messages.filter((message) => message.type === type);
  t.deepEqual(of('version'), [messages[0]]);
  t.is(of('planned_change').length, 3);
  t.is(of('apply_errored').length, 1);
  t.deepEqual(
    of('diagnostic').map((message) => message['@level']),
    ['warn'],
  );
  t.is(of('change_summary').length, 1);
  t.like(of('change_summary')[0].changes, { add: 3, remove: 1, operation: 'apply' });
  t.like(of('outputs'), [{ outputs: { name: { value: 'lake', sensitive: false } } }]);
  t.deepEqual(commandsIn(stdout), []);
});

test('-json tells of a run that never reached Terraform', async (t) => {
  const p = await project(t, { files: { 'main.tf': '' } });
  const { exitCode, stdout } = await p.azstage('plan', '-json', '--report', 'report.txt');
  t.is(exitCode, 1);
  t.like(messagesOf(stdout), [{ type: 'version' }, { type: 'diagnostic', '@level': 'error' }]);
  t.deepEqual(p.started(), []);
});

test('a failure on GitHub is on stderr, annotated, summed up, and in every report', async (t) => {
  const p = await project(t, brokenStage);
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_WORKSPACE: join(p.dir, '..'),
    GITHUB_STEP_SUMMARY: p.path('job.md'),
  };
  const { exitCode, stdout, stderr } = await p.azstage(...APPLY, '--report', 'r.json', '--report', 'r.xml', {
    env,
  });
  t.is(exitCode, 1);
  t.regex(
    stderr,
    /^Error: local-exec provisioner error\n\n {2}with terraform_data\.broken,\n {2}on main\.tf line \d+/,
  );
  t.is(count(`${stdout}\n${stderr}`, /^Error:/gm), 1);
  t.regex(stdout, /^azstage: apply failed[^]*second +failed[^]*Not applied \(2\):\n.*broken.*\n.*last.*$/m);

  // The provisioner prints commands of its own, and none of them counts.
  const commands = commandsIn(`${stdout}\n${stderr}`);
  t.deepEqual(commands.slice(0, -1), [
    '::group::Stage first',
    '::endgroup::',
    '::group::Stage second',
    '::endgroup::',
  ]);
  t.regex(
    commands.at(-1) ?? '',
    /^::error file=[^/,]+\/main\.tf,line=\d+,col=\d+,title=terraform_data\.broken::/,
  );
  t.regex(p.read('job.md'), /apply failed[^]*terraform_data\.broken/);

  const validate = new Ajv().compile(
    JSON.parse(readFileSync(join(root, 'schemas/report.schema.json'), 'utf8')),
  );
  t.true(validate(JSON.parse(p.read('r.json'))), JSON.stringify(validate.errors));
  const elements: string[] = [];
  const sax = new SaxesParser();
  sax.on('opentag', ({ name }) => elements.push(name));
  sax.write(p.read('r.xml')).close();
  t.deepEqual(
    elements.filter((name) => name === 'failure' || name === 'skipped'),
    ['failure', 'skipped'],
  );
});
