// Each caller's own sequence of commands, with what it reads from them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { staged } from '../cli/fixtures.js';
import { project, realBin, type Project } from '../support/project.js';
import test from '../support/serial.js';
import { root, toolPath } from '../support/toolchain.js';

const applied = { addresses: ['terraform_data.base', 'terraform_data.flaky'], outputs: { size: 'big' } };

/** Runs azstage, and fails unless it exits with `code`. */
function caller(p: Project, code = 0) {
  return async (...args: string[]) => {
    const { exitCode, stdout, all = '' } = await p.azstage(...args);
    if (exitCode !== code) throw new Error(`azstage ${args.join(' ')} exited ${exitCode}:\n${all}`);
    return { stdout: String(stdout), all };
  };
}

const actionsIn = (json: string): string[] =>
  JSON.parse(json).resource_changes.flatMap(
    ({ change }: { change: { actions: string[] } }) => change.actions,
  );

test('plain Terraform does not get through the configuration that these callers deploy', async (t) => {
  const p = await project(t, { files: staged });
  t.is((await p.terraform('apply', '-auto-approve')).exitCode, 1);
});

test('[core] Atlantis [extra]', async (t) => {
  const p = await project(t, {
    init: false,
    files: { ...staged, 'env/default.tfvars': 'size = "big"' },
    env: { TF_IN_AUTOMATION: 'true', WORKSPACE: 'default' },
  });
  const terraform = caller(p);
  const file = p.path('default.tfplan');
  t.regex((await terraform('version')).all, /^(Terraform|OpenTofu) v\d+\.\d+\.\d+/);
  await terraform('init', '-input=false');
  t.is((await terraform('workspace', 'show')).all, 'default');

  const vars = ['-var-file', p.path('env/default.tfvars')];
  const plan = await terraform('plan', '-input=false', '-refresh', '-out', file, ...vars);
  // Atlantis strips the colours, adds up every total, and reads `show -json` with stderr merged in.
  t.deepEqual(stripVTControlCharacters(plan.all).match(/Plan: .*/g), [
    'Plan: 2 to add, 0 to change, 0 to destroy.',
  ]);
  t.deepEqual(actionsIn((await terraform('show', '-json', file)).all), ['create', 'create']);

  const apply = stripVTControlCharacters((await terraform('apply', '-input=false', file)).all);
  t.deepEqual(apply.match(/^(Plan:|Apply complete!|Error:).*/gm), [
    // The failed first attempt left a tainted object, which the retry replaced.
    'Apply complete! Resources: 2 added, 0 changed, 1 destroyed.',
  ]);
  t.like(p.state(), applied);
});

test('[core] the Azure Pipelines task [extra]', async (t) => {
  const p = await project(t, { init: false, files: staged, env: { TF_BUILD: 'True' } });
  const terraform = caller(p);
  const plan = ['plan', '-var', 'size=big', '-detailed-exitcode', '-out=tfplan'];
  await terraform('init');
  await terraform('providers');
  await caller(p, 2)(...plan);
  t.deepEqual(actionsIn((await terraform('show', '-json', 'tfplan')).stdout), ['create', 'create']);

  await terraform('providers');
  const { all } = await terraform('apply', '-auto-approve', 'tfplan');
  t.notRegex(all, /logissue type=error/);
  t.like(p.state(), applied);
  t.deepEqual(JSON.parse((await terraform('output', '-json')).stdout), {
    size: { sensitive: false, type: 'string', value: 'big' },
  });

  await terraform(...plan);
  await terraform('providers');
  await terraform('destroy', '-auto-approve');
  t.deepEqual(p.state().addresses, []);
});

test('[core] the GitLab template: separate jobs, with only the plan between them [extra]', async (t) => {
  const files = { ...staged, 'job.tf': 'variable "CI_JOB_ID" {}' };
  const job = (id: string, env = {}) =>
    project(t, { init: false, files, env: { GITLAB_CI: 'true', TF_VAR_CI_JOB_ID: id, ...env } });

  const build = await job('1', { TF_VAR_size: 'big' });
  let terraform = caller(build);
  t.regex((await terraform('-version')).stdout, /^(Terraform|OpenTofu) v/);
  await terraform(`-chdir=${build.dir}`, 'init', '-input=false', '-reconfigure');
  await terraform(`-chdir=${build.dir}`, 'plan', '-input=false', '-out=plan.cache');
  const shown = await terraform(`-chdir=${build.dir}`, 'show', '--json', 'plan.cache');
  t.deepEqual(actionsIn(shown.stdout), ['create', 'create']);

  // Without TF_ROOT the first argument is empty.
  const deploy = await job('2');
  deploy.write({ 'plan.cache': readFileSync(build.path('plan.cache')) });
  terraform = caller(deploy);
  await terraform('', 'init', '-input=false', '-reconfigure');
  await terraform('', 'apply', '-input=false', 'plan.cache');
  t.like(deploy.state(), applied);

  await terraform('', 'destroy', '-auto-approve');
  t.deepEqual(deploy.state().addresses, []);
});

test('[core] Terragrunt runs one unit, then two that depend on each other, through --tf-path', async (t) => {
  const unit = (name: string, settings: string) =>
    Object.entries({ ...staged, 'terragrunt.hcl': settings }).map(([file, text]) => [
      `${name}/${file}`,
      text,
    ]);
  const p = await project(t, {
    init: false,
    env: { TG_NON_INTERACTIVE: 'true', TG_NO_COLOR: 'true' },
    files: Object.fromEntries([
      ...unit('network', 'inputs = { size = "big" }'),
      ...unit(
        'app',
        'dependency "network" { config_path = "../network" }\ninputs = { size = "${dependency.network.outputs.size}ger" }',
      ),
    ]),
  });
  const terragrunt = (cwd: string, ...args: string[]) =>
    p.run(toolPath('terragrunt'), 'run', '--tf-path', realBin, ...args, { cwd });

  const plan = await terragrunt('network', '--', 'plan', '-detailed-exitcode', '-out=tfplan');
  t.is(plan.exitCode, 2, plan.all);
  const apply = await terragrunt('network', '--', 'apply', 'tfplan');
  t.is(apply.exitCode, 0, apply.all);
  t.like(await terragrunt('network', '--', 'output', '-raw', 'size'), { stdout: 'big' });

  p.write({ '.git/HEAD': '' });
  p.env.AZSTAGE_REPORT = `${p.path('reports/run.json')},run.md`;
  const all = await terragrunt('.', '--all', '--', 'apply');
  t.is(all.exitCode, 0, all.all);
  const reportOf = (name: string) => JSON.parse(p.read(`reports/${name}/run.json`));
  t.like(reportOf('network'), { unit: 'network', counts: { add: 0 } });
  t.like(reportOf('app'), { unit: 'app', stages: [{ name: 'first' }, { name: 'second', attempts: 2 }] });
  t.regex(p.read('app/run.md'), /Unit: `app`/);
  t.like(await terragrunt('app', '--', 'output', '-raw', 'size'), { stdout: 'bigger' });
});

test("the GitHub recipes and this repository's workflow pass actionlint", async (t) => {
  const page = readFileSync(join(root, 'docs', 'pipelines.md'), 'utf8');
  const recipes = [...page.matchAll(/^```yaml\n(# \.github\/workflows\/[^]*?)^```/gm)].map(
    (match) => match[1],
  );
  t.not(recipes.length, 0);
  // As a local action, its inputs are checked against action.yml.
  const workflows = [
    ...recipes.map((recipe) => recipe.replaceAll(/YOUR-ORG\/azstage@\S+/g, './')),
    readFileSync(join(root, '.github', 'workflows', 'test.yml'), 'utf8'),
  ];
  for (const input of workflows) {
    const args = ['-stdin-filename', join(root, '.github', 'workflows', 'test.yml'), '-'];
    const result = await execa(toolPath('actionlint'), args, { cwd: root, input, reject: false, all: true });
    t.like(result, { all: '', exitCode: 0 });
  }
});
