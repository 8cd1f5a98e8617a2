// Something else happens in the folder between two passes. The gate's own command does it, so nothing races.
import { readlinkSync, symlinkSync } from 'node:fs';
import type { ExecutionContext } from 'ava';
import { APPLY_PLAN } from '../fixtures/saved-plans.js';
import { APPLY, stagesFor, unwrapped } from '../fixtures/steps.js';
import { project, type Files, type Project } from '../support/project.js';
import test from '../support/serial.js';
import { readState } from '../support/state.js';
import { toolPath } from '../support/toolchain.js';

const CONFIG = `
variable "v" { default = "mine" }
resource "terraform_data" "a" { triggers_replace = var.v }
resource "terraform_data" "b" { triggers_replace = var.v }
`;

/** `a` and `b` in a stage each. `$TF` in `meanwhile.sh` is the real Terraform. */
const twoStages = (t: ExecutionContext, files: Files = {}) =>
  project(t, {
    env: { TF: toolPath() },
    files: {
      'main.tf': CONFIG,
      ...stagesFor(['a', 'b'], { b: { wait_for: { command: ['sh', '-e', 'meanwhile.sh'], timeout: '1m' } } }),
      ...files,
    },
  });

async function terraform(t: ExecutionContext, p: Project, ...commands: string[]) {
  for (const command of commands) {
    const { exitCode, all } = await p.terraform(...command.split(' '));
    t.is(exitCode, 0, all);
  }
}

async function apply(t: ExecutionContext, p: Project, saved: boolean, ...flags: string[]) {
  if (saved) t.like(await p.azstage('plan', '-out=plan', ...flags), { exitCode: 0 });
  const { exitCode, all } = await p.azstage(...(saved ? APPLY_PLAN : [...APPLY, ...flags]));
  return { exitCode, said: unwrapped(all) };
}

const BOTH = ['terraform_data.a', 'terraform_data.b'];

for (const saved of [false, true]) {
  const tag = saved ? ', under a saved plan [extra]' : '';
  test(`a run stays in its workspace when another is selected${tag}`, async (t) => {
    const p = await twoStages(t, { 'meanwhile.sh': 'env -u TF_WORKSPACE "$TF" workspace select prod' });
    await terraform(t, p, 'workspace new prod', 'apply -auto-approve -var=v=prod', 'workspace new dev');
    const stateOf = (workspace: string) => `terraform.tfstate.d/${workspace}/terraform.tfstate`;
    const prod = p.read(stateOf('prod'));
    const { exitCode, said } = await apply(t, p, saved);
    t.is(p.read('.terraform/environment').trim(), 'prod');
    t.is(p.read(stateOf('prod')), prod);
    t.is(exitCode, 0, said);
    t.deepEqual(readState(p.path(stateOf('dev'))).addresses, BOTH);
    t.is(p.report().workspace, 'dev');
  });
}

const GAIN = `echo 'resource "terraform_data" "c" {}' >>`;
const LOCK = '.terraform.lock.hcl';
const EDITS: [title: string, script: string, named: string, files?: Files, flag?: string][] = [
  ['main.tf gains a resource', `${GAIN} main.tf`, 'main.tf'],
  ['a file is added [extra]', `${GAIN} more.tf`, 'more.tf'],
  ['a file is removed [extra]', 'rm more.tf', 'more.tf', { 'more.tf': 'output "o" { value = 1 }' }],
  [
    'a module changes [extra]',
    `${GAIN} inner/main.tf`,
    'inner/main.tf',
    { 'inner/main.tf': '', 'module.tf': 'module "inner" { source = "./inner" }' },
  ],
  [
    'a var-file changes [extra]',
    `echo 'v = "x"' > my.tfvars`,
    'my.tfvars',
    { 'my.tfvars': '' },
    '-var-file=my.tfvars',
  ],
  ['a var-file that loads by itself appears [extra]', `echo 'v = "x"' > x.auto.tfvars`, 'x.auto.tfvars'],
  ['the lock file changes [extra]', `echo "# edited" >> ${LOCK}`, LOCK],
  [
    'the backend changes [extra]',
    'mv terraform.tfstate aside; "$TF" init -reconfigure -backend-config=path=other.tfstate; mv aside terraform.tfstate',
    'backend',
    { 'backend.tf': 'terraform {\n backend "local" {}\n}' },
  ],
];

for (const [title, script, named, files, flag] of EDITS) {
  test(`a run stops, and names the cause, when ${title}`, async (t) => {
    const p = await twoStages(t, { 'meanwhile.sh': script, ...files });
    const { exitCode, said } = await apply(t, p, false, ...(flag ? [flag] : []));
    t.is(exitCode, 1, said);
    t.true(JSON.stringify(p.report().failures).includes(named), said);
    t.deepEqual(p.state().addresses, ['terraform_data.a']);
    t.false(p.exists('other.tfstate'));
  });
}

test('a saved plan stops when a file changes that no approved resource depends on [extra]', async (t) => {
  const p = await twoStages(t, { 'meanwhile.sh': `echo 'output "o" { value = 1 }' >> main.tf` });
  const { exitCode, said } = await apply(t, p, true);
  t.is(exitCode, 1, said);
  t.regex(JSON.stringify(p.report().failures), /main\.tf/);
  t.deepEqual(p.state().addresses, ['terraform_data.a']);
});

test('a run stays in its folder when the link that -chdir names is moved [extra]', async (t) => {
  const p = await twoStages(t, { 'meanwhile.sh': 'ln -sfn other ../current', '../other/main.tf': CONFIG });
  symlinkSync(p.dir, p.path('../current'));
  const { exitCode, all } = await p.azstage('-chdir=../current', ...APPLY);
  t.is(exitCode, 0, all);
  t.is(readlinkSync(p.path('../current')), 'other');
  t.false(p.exists('../other/terraform.tfstate'));
  t.deepEqual(p.state().addresses, BOTH);
});

test('a run stops when Terraform becomes another version [extra]', async (t) => {
  const p = await twoStages(t, { 'meanwhile.sh': 'ln -sf "$OTHER" terraform' });
  symlinkSync(toolPath('terraform-1.5.7'), p.path('terraform'));
  const env = { AZSTAGE_TERRAFORM: './terraform', OTHER: toolPath('terraform-1.15.5') };
  const { exitCode, all } = await p.azstage(...APPLY, { env });
  t.is(exitCode, 1, all);
  t.regex(unwrapped(all), /was Terraform 1\.5\.7, and is now Terraform 1\./);
  t.deepEqual(p.state().addresses, ['terraform_data.a']);
});

const OTHER_RUN = { 'meanwhile.sh': '"$TF" apply -auto-approve -target=terraform_data.a -var v=other' };

for (const saved of [false, true]) {
  const title = `${saved ? 'a saved plan' : 'a run'} stops, and leaves what another run wrote meanwhile [extra]`;
  test(title, async (t) => {
    const p = await twoStages(t, OTHER_RUN);
    const { exitCode, said } = await apply(t, p, saved);
    t.is(exitCode, 1, said);
    t.like(p.report().failures, [{ stop: { kind: 'state-changed' } }]);
    t.deepEqual(p.state().addresses, ['terraform_data.a']);
    t.regex(p.read('terraform.tfstate'), /"other"/);
  });
}
