// `azstage stages`, which makes no plan.
import { stagesFor, step } from '../fixtures/steps.js';
import { project } from '../support/project.js';
import * as scenarios from '../support/scenarios.js';
import test from '../support/serial.js';

test('[core] `stages` prints a manifest that can be committed, a diagram, and why a resource is where it is', async (t) => {
  const p = await project(t, { keepProviders: true, ...scenarios.ordering() });
  p.write({
    'inner/main.tf': `terraform {\nrequired_providers {\nvault = { source = "registry.terraform.io/hashicorp/vault" }\n}\n}
      resource "vault_policy" "inner" {\nname = "i"\npolicy = ""\n}`,
    'module.tf': 'module "inner" { source = "./inner" }',
  });
  await p.init();
  const { stdout: yaml } = await p.azstage('stages');
  t.regex(yaml, /# Inferred: the provider vault is configured from it\.\n +- name: databricks-workspace\n/);
  t.regex(yaml, /- name: vault-objects\n +providers: \[vault\]/);

  p.write({ 'stages.yaml': yaml });
  const why = await p.azstage('stages', '--why', 'module.inner.vault_policy.inner');
  t.regex(
    why.stdout,
    /is in stage vault-objects: "vault" selects it \(.*stages\.yaml:\d+\)\.\n +That stage runs after databricks-workspace/,
  );
  t.regex((await p.azstage('stages', '--format', 'mermaid')).stdout, /^flowchart LR\n[^]*s0 --> s1/);
  t.regex(
    (await p.azstage('stages', '--why', 'vault_policy.reader')).stderr,
    /Did you mean "vault_policy\.readers"/,
  );
  t.false(p.started().some(({ command }) => command === 'plan'));
});

test('[extra] with nothing to order `stages` says so in one line, which is still a valid manifest', async (t) => {
  const p = await project(t, { files: { 'main.tf': step('a') } });
  const { stdout } = await p.azstage('stages');
  t.regex(stdout, /^# This configuration has no stages to order.*\n?$/);
  t.regex(
    (await p.azstage('stages', '--why', 'terraform_data.a')).stdout,
    /^.* has no stages to order\.\n?$/,
  );
  p.write({ 'stages.yaml': stdout });
  const plan = await p.azstage('plan', '-no-color');
  t.is(plan.exitCode, 0);
  t.regex(String(plan.all).replace(/\s+/g, ' '), /stages\.yaml is empty/);
  t.deepEqual(
    plan.stdout.match(/^azstage.*/gm)?.map((line) => line.replace(/after \S+ /, '')),
    ['azstage: plan succeeded (nothing to order)'],
  );
});

test('the diagram does not call a stage empty that has other instances of an earlier block', async (t) => {
  const stages = stagesFor(['a', 'b'], {
    a: { targets: ['terraform_data.a[0]'] },
    b: { targets: ['terraform_data.a[1]'] },
  });
  const p = await project(t, { files: { 'main.tf': step('a', 'count = 2'), ...stages } });
  t.regex((await p.azstage('stages', '--format=mermaid')).stdout, /s0\["a<br>1 block"\]\n +s1\["b"\]/);
});
