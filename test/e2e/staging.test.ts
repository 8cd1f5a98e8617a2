// Gates, deferral and lanes, on real Terraform.
import { APPLY } from '../fixtures/steps.js';
import { faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import * as scenarios from '../support/scenarios.js';
import test from '../support/serial.js';

const data = (name: string, body = '') => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const results = (report: { stages: { name: string; result: string }[] }) =>
  report.stages.map(({ name, result }) => `${name} ${result}`);

test('[core] a command gate gets values from state and outputs as plain words, and must hold in a row', async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': `${data('a', 'input = { text = "a b; $(touch pwned)" }')}${data('b')}
        output "ids" { value = { a = terraform_data.a.id, b = terraform_data.b.id } }`,
      'check.sh': '#!/bin/sh\nprintf "%s|%s\\n" "$1" "$2" >> seen\n[ "$(wc -l < seen)" -ne 2 ]\n',
      'stages.yaml': `stages:
        - { name: first, targets: terraform_data.a }
        - name: second
          targets: terraform_data.b
          wait_for: [{ command: [./check.sh, '\${terraform_data.a.output.text}', '\${output.ids.a}'], successes: 2 }]`,
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  const line = `a b; $(touch pwned)|${p.state().resources['terraform_data.a'].id}\n`;
  t.is(p.read('seen'), line.repeat(4));
  t.false(p.exists('pwned'));
});

test('a gate that stays shut blocks its stage and skips what needs it, but not the others', async (t) => {
  const p = await project(t, {
    keepProviders: true,
    azure: { faults: [faults.flappingPage(Array(20).fill(503))] },
    files: {
      'main.tf':
        hcl.providers() + hcl.workspace() + ['gated', 'after', 'free'].map((it) => data(it)).join(''),
      'stages.yaml': `stages:
        - { name: workspace, targets: azurerm_databricks_workspace.this }
        - name: gated
          targets: terraform_data.gated
          wait_for: [{ http: '\${azurerm_databricks_workspace.this.workspace_url}/login.html', timeout: 30s }]
        - { name: after, targets: terraform_data.after }
        - { name: free, targets: terraform_data.free, needs: [], wait_for: [{ command: 'true' }] }`,
    },
  });
  const { exitCode, stderr } = await p.azstage(...APPLY);
  t.is(exitCode, 1);
  t.regex(stderr, /did not open within 30s: https:\/\/\S+\/login\.html answered 503$/m);
  t.deepEqual(results(p.report()).sort(), [
    'after skipped',
    'free applied',
    'gated blocked',
    'workspace applied',
  ]);
  t.deepEqual(p.state().addresses, ['azurerm_databricks_workspace.this', 'terraform_data.free']);
});

test('a gate whose timeout is shorter than its checks can still open', async (t) => {
  const gate =
    '{ command: [sh, -c, "echo >> checks; [ -f up ] || { touch up; false; }"], successes: 3, timeout: 2s }';
  const manifest = `stages: [{ name: a, targets: terraform_data.a, wait_for: [${gate}] }]`;
  const p = await project(t, { files: { 'main.tf': data('a'), 'stages.yaml': manifest } });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(p.read('checks').length, 4);
});

test('a flag that allows only one pass is refused where a gate would be skipped', async (t) => {
  const manifest = "stages: [{ name: a, targets: terraform_data.a, wait_for: [{ command: 'true' }] }]";
  const p = await project(t, { files: { 'main.tf': data('a') + data('first'), 'stages.yaml': manifest } });
  const { exitCode, stderr } = await p.azstage(...APPLY, '-state-out=out.json');
  t.is(exitCode, 1);
  t.regex(stderr, /cannot keep the manifest's stages and gates/);
  t.false(p.exists('out.json'));
});

test('a stage may name a provider that is declared and manages nothing', async (t) => {
  const main = `${data('a')}provider "terraform" { alias = "spare" }`;
  const p = await project(t, {
    files: { 'main.tf': main, 'stages.yaml': 'stages: [{ name: a, providers: terraform.spare }]' },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
});

const LAYERS = {
  'main.tf': `${data('seed')}
    module "known" {
      source = "./m"
      keys   = ["x"]
    }
    module "unknown" {
      source = "./m"
      keys   = [terraform_data.seed.id]
    }
    ${data('last', 'count = length(join("", module.unknown.ids)) / 36')}
    output "made" { value = length(terraform_data.last) }`,
  'm/main.tf': `variable "keys" {}
    ${data('each', 'for_each = toset(var.keys)')}
    output "ids" { value = [for it in terraform_data.each : it.id] }`,
};

test('[core] unknown for_each and count are deferred a layer at a time, and only in the module call at fault', async (t) => {
  const p = await project(t, { files: LAYERS });
  t.is((await p.terraform('plan')).exitCode, 1);
  const plan = await p.azstage('plan', '-no-color', '-detailed-exitcode');
  t.is(plan.exitCode, 2, plan.all);
  t.deepEqual(
    p.report().plan.stages.flatMap(({ deferred }) => deferred.map(({ block }) => block)),
    ['module.unknown.terraform_data.each', 'terraform_data.last'],
  );
  t.regex(plan.stdout, /^Plan: 2 to add/m);
  t.false(p.exists('terraform.tfstate'));

  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.regex(all, /^Apply complete! Resources: 4 added/m);
  t.deepEqual(p.state().outputs, { made: 1 });
  t.is((await p.terraform('plan', '-detailed-exitcode')).exitCode, 0);
});

test('a count that no apply can make known is a real error, and nothing is changed', async (t) => {
  const p = await project(t, { files: { 'main.tf': data('a') + data('b', 'count = length(uuid())') } });
  const { exitCode, stderr } = await p.azstage(...APPLY);
  t.is(exitCode, 1);
  t.regex(stderr, /Invalid count argument/);
  t.false(p.exists('terraform.tfstate'));
});

test('[core] existing deferred resources keep their triggers, and are not undermined unasked', async (t) => {
  const config = (input: string, replace: string) => ({
    'main.tf':
      data('base', `input = "${input}"\ntriggers_replace = "${replace}"`) +
      data(
        'user',
        'count = length(terraform_data.base.output)\nlifecycle {\nreplace_triggered_by = [terraform_data.base.input]\n}',
      ),
  });
  const p = await project(t, { files: config('a', '1') });
  const id = () => p.state().resources['terraform_data.user[0]'].id;
  await p.azstage(...APPLY);
  const first = id();

  p.write(config('b', '1'));
  const triggered = await p.azstage(...APPLY);
  t.regex(triggered.all, /^Apply complete! Resources: 1 added, 1 changed, 1 destroyed/m);
  t.not(id(), first);

  p.write(config('b', '2'));
  const { serial } = p.state();
  const refused = await p.azstage(...APPLY);
  t.is(refused.exitCode, 1);
  t.regex(
    refused.stderr,
    /terraform_data\.base would be replaced under deferred .*terraform_data\.user\[0\]/,
  );
  t.is(p.state().serial, serial);
  t.is((await p.azstage(...APPLY, '-replace=terraform_data.base')).exitCode, 0);
});

test('a fleet runs one endpoint per workspace at a time, and day two costs one plan and one apply', async (t) => {
  const p = await project(t, scenarios.fleet({ workspaces: 3, endpoints: 2 }));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(p.azure.conflicts, 0);
  t.is(p.started().filter(({ command }) => command === 'apply').length, 1);
  t.notRegex(all, /1 at a time/);
  t.false(p.started().some(({ args }) => args.includes('-parallelism=1')));

  p.write({ 'main.tf': p.read('main.tf').replace('sku ', 'tags = { day = "two" }\n  sku ') });
  const earlier = p.started().length;
  t.is((await p.azstage(...APPLY)).exitCode, 0);
  const commands = p
    .started()
    .slice(earlier)
    .map(({ command }) => command);
  t.deepEqual(
    commands.filter((it) => it === 'plan' || it === 'apply'),
    ['plan', 'apply'],
  );
});

test('with nothing to do there is one plan, and nothing else is started', async (t) => {
  const p = await project(t, { files: { 'main.tf': `${data('a')}output "o" { value = "kept" }` } });
  await p.terraform(...APPLY);
  t.regex((await p.azstage('apply', '-no-color')).stdout, /^o = "kept"$/m);
  t.deepEqual(
    p.started().map(({ command }) => command),
    ['version', 'plan'],
  );
});

test("what collides out of the relay's sight is retried one at a time", async (t) => {
  const busy =
    'test -e ${each.key} || { touch ${each.key}; until test -e a -a -e b; do sleep 0.05; done; echo 409 with error: AnotherOperationInProgress; exit 1; }';
  const p = await project(t, {
    files: {
      'main.tf': data(
        'rule',
        `for_each = toset(["a", "b"])\nprovisioner "local-exec" { command = "${busy}" }`,
      ),
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.true(
    p
      .started()
      .findLast(({ command }) => command === 'apply')
      ?.args.includes('-parallelism=1'),
  );
});

test("the manifest's own errors are retried, within the stage's own policy", async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': data(
        'a',
        'provisioner "local-exec" { command = "echo x >> tries; echo our proxy is restarting; exit 1" }',
      ),
      'stages.yaml': `retry: { attempts: 9 }
stages: [{ name: only, targets: terraform_data.a, retry: { attempts: 3 } }]
errors: [{ match: our proxy, class: network, targets: 'terraform_*' }]`,
    },
  });
  t.is((await p.azstage(...APPLY)).exitCode, 1);
  t.is(p.read('tries'), 'x\nx\nx\n');
  t.like(p.report().failures, [{ class: 'network', attempts: 3, gaveUp: '3 attempts used' }]);
});

test("a manifest's mistakes are all reported at once, and nothing is changed", async (t) => {
  const p = await project(t, {
    files: {
      'main.tf': data('alpha'),
      'stages.yaml': 'stages:\n  - name: one\n    targets: terraform_data.alpah\n    paralelism: 1\n',
    },
  });
  const { exitCode, stderr } = await p.azstage(...APPLY);
  t.is(exitCode, 1);
  t.regex(stderr, /stages\.yaml:3:14: .*did you mean "terraform_data\.alpha"/);
  t.regex(stderr, /stages\.yaml:4:5: .*"parallelism"/);
  t.false(p.exists('terraform.tfstate'));
});
