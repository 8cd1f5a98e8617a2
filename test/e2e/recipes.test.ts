// The scripts in docs/pipelines.md, run as they are written.
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { parse } from 'yaml';
import { staged } from '../cli/fixtures.js';
import { succeeds } from '../fixtures/relay.js';
import { journal, stagesFor, step } from '../fixtures/steps.js';
import { project, realBin } from '../support/project.js';
import test from '../support/serial.js';
import { root, toolPath } from '../support/toolchain.js';

const page = readFileSync(join(root, 'docs', 'pipelines.md'), 'utf8');
const block = (start: string) => page.split('```').find((text) => text.startsWith(start)) ?? '';
const recipe = (file: string) => parse(block(`yaml\n# ${file}`).slice('yaml'.length));

async function withAzstage(t: ExecutionContext) {
  const p = await project(t, {
    files: { ...staged, 'bin/azstage': `#!/bin/sh\nexec node '${realBin}' "$@"` },
  });
  p.env.PATH = [p.path('bin'), dirname(toolPath()), p.env.PATH].join(delimiter);
  return p;
}

test('the Azure Pipelines and GitLab recipes expose the exit code and the report [extra]', async (t) => {
  const p = await withAzstage(t);
  const azure = recipe('azure-pipelines.yml').steps.find(({ name }: { name?: string }) => name === 'plan');
  for (const code of [0, 1]) {
    const { exitCode, all } = await p.run('bash', '-c', azure.bash);
    t.is(exitCode, code, all);
    t.deepEqual(all.match(/(?<=^##vso\[task\.setvariable variable=).*/gm), [
      `exitCode;isOutput=true]${code}`,
      `report;isOutput=true]${p.path('plan.md')}`,
    ]);

    p.write({ 'plan.md': null });
    t.like(await p.run('sh', '-ec', recipe('.gitlab-ci.yml').plan.script), { exitCode: code });
    t.is(p.read('plan.env'), `PLAN_EXIT_CODE=${code}\nPLAN_REPORT=plan.md\n`);
    t.regex(p.read('plan.md'), code === 0 ? /2 to add/ : /var\.missing/);
    p.write({ 'broken.tf': 'output "broken" { value = var.missing }' });
  }
});

test('each recipe with an approval applies one plan in two jobs, which can be rerun [extra]', async (t) => {
  const github = recipe('.github/workflows/rollout.yml').jobs;
  const gitlab = recipe('rollout.gitlab-ci.yml');
  const azure = recipe('rollout-pipeline.yml').stages.map(
    ({ jobs: [job] }) => job.steps ?? job.strategy.runOnce.deploy.steps,
  );
  const jobs = ['plan', 'canary', 'production'];
  const recipes = [
    jobs.map((job) => github[job].steps.find(({ run }) => run).run),
    jobs.map((job) => gitlab[job].script),
    azure.map((steps) => steps.find(({ bash }) => bash).bash),
  ];
  for (const [plan, canary, production] of recipes) {
    const p = await withAzstage(t);
    p.write({ 'main.tf': step('canary') + step('others'), ...stagesFor(['canary', 'others']) });
    p.env.PIPELINE_WORKSPACE = p.dir;
    const journalAfter = async (script: string) => {
      await succeeds(t, p.run('bash', '-ec', script));
      return journal(p);
    };
    t.deepEqual(await journalAfter(`${plan}\nmkdir plan && cp tfplan plan`), []);
    for (let run = 0; run < 2; run++) t.deepEqual(await journalAfter(canary), ['canary']);
    t.deepEqual(await journalAfter(production), ['canary', 'others']);
  }
});

// Atlantis resolves a required_version that is no exact version against HashiCorp's releases, unless downloads
// are off. Only then does it keep to the `terraform` on PATH (DetectVersion in its terraform_client.go).
test('the Atlantis recipe turns downloads off, and its terraform is azstage [extra]', async (t) => {
  const p = await withAzstage(t);
  p.write({ 'version.tf': 'terraform { required_version = ">= 1.5" }' });
  const image = block('dockerfile')
    .replace(/^dockerfile|^RUN /gm, '')
    .replace(/^ENV /gm, 'export ')
    .replaceAll('/opt/azstage', p.path('opt'));
  const script = `${image}\ntest "$ATLANTIS_TF_DOWNLOAD" = false\nterraform apply -auto-approve`;
  const { exitCode, all } = await p.run('sh', '-ec', script);
  t.is(exitCode, 0, all);
  t.like(p.report().stages, [{ name: 'first' }, { name: 'second', attempts: 2 }]);
});
