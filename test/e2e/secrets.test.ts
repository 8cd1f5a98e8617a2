// Nothing marked sensitive reaches a log or a report. Every secret here contains "hush".
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { credential } from '../fixtures/credential.js';
import { APPLY, held, printed, stagesFor, step, TRANSIENT } from '../fixtures/steps.js';
import { faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project, type RunOptions } from '../support/project.js';
import test from '../support/serial.js';

const REPORTS = ['report.json', 'report.md', 'report.xml', 'report.html'];

/** Runs azstage as in GitHub Actions with every report, and checks all that it prints and writes. */
async function assertDiscreet(t: ExecutionContext, p: Project, args: string[], options: RunOptions = {}) {
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: p.path('job.md'), ...options.env };
  const result = await p.azstage(...args, ...REPORTS.map((it) => `--report=${it}`), { ...options, env });
  const written = [...REPORTS, 'job.md'].map((name) => [name, p.read(name)]);
  for (const [name, text] of [['the output', result.all], ...written]) {
    t.deepEqual(String(text).match(/^.*hush.*$/gim), null, `A secret is in ${name}`);
  }
  t.deepEqual(readdirSync(p.tmp), []);
  return result;
}

const variable = (name: string, more = 'sensitive = true') => `variable "${name}" {\n${more}\n}\n`;

/** `terraform_data.leak` fails. Terraform's error quotes the command and its output. */
const leak = (command: string, extra = '') => `
resource "terraform_data" "leak" {
  ${extra}
  provisioner "local-exec" {
    command = "${command}; exit 1"
  }
}
`;

const leakByEnvironment = (value: string) => `
resource "terraform_data" "leak" {
  provisioner "local-exec" {
    command     = "echo Refused: $KEY; exit 1"
    environment = { KEY = ${value} }
  }
}
`;

for (const format of ['-no-color', '-json']) {
  test(`sensitive variables, however given, are masked in provisioner output, retries and errors: ${format} [core]`, async (t) => {
    const names = ['flag', 'file', 'auto', 'environment'];
    const declared = [
      ...names.map((name) => variable(name)),
      variable('fallback', 'sensitive = true\ndefault = "hush-default"'),
      variable('nested', 'sensitive = true\ntype = object({ keys = list(string) })'),
    ];
    const all = [...names, 'fallback', 'nested.keys[0]'].map((name) => `\${var.${name}}`).join(' ');
    const p = await project(t, {
      files: {
        // Terraform hides the output of a command that holds a secret, but not of one that reads it elsewhere.
        'main.tf': declared.join('') + leak(`echo '${all}' > copy`) + step('reader'),
        'given.tfvars': 'file = "hush-file <&> \\"quoted\\""\nnested = { keys = ["hush-one\\nhush-two"] }',
        'secret.auto.tfvars.json': '{ "auto": "hush-auto" }',
        'reader.sh': `echo "${TRANSIENT} Sent: $TF_VAR_environment"; cat given.tfvars *.auto.*; exit 1`,
        'stages.yaml': 'retry: { attempts: 2 }',
      },
      env: { TF_VAR_environment: 'hush-environment' },
    });
    const args = ['apply', '-auto-approve', format, '-var=flag=hush-flag', '-var-file=given.tfvars'];
    const { exitCode, all: output } = await assertDiscreet(t, p, args);
    t.is(exitCode, 1);
    t.regex(output, /Sent: \(sensitive value\)/);
    t.regex(p.read('copy'), /^hush-flag hush-file .* hush-auto hush-environment hush-default hush-one/);
  });
}

test('an answer at the prompt is masked, also where only the diff of a later run repeats it', async (t) => {
  const main = `${variable('asked')}
    resource "terraform_data" "echo" { input = nonsensitive(var.asked) }
    output "open" { value = terraform_data.echo.output }
    output "closed" {
      value     = var.asked
      sensitive = true
    }`;
  const p = await project(t, { files: { 'main.tf': main } });
  const created = await assertDiscreet(t, p, ['apply', '-no-color'], { input: 'hush-typed\nyes\n' });
  t.is(created.exitCode, 0, created.all);
  t.regex(created.stdout, /input += "\(sensitive value\)"/);
  t.deepEqual(p.state().outputs, { open: 'hush-typed', closed: 'hush-typed' });

  const planned = await assertDiscreet(t, p, ['plan', '-no-color'], { input: 'hush-other\n' });
  t.regex(planned.stdout, /1 to change/);
});

test('a secret is masked when the plan fails before it has a file [core]', async (t) => {
  const validation = `validation {
    condition     = length(var.key) > 99
    error_message = "\${try(nonsensitive(var.key), var.key)} is too short."
  }`;
  const p = await project(t, {
    files: {
      'main.tf': variable('key', `sensitive = true\n${validation}`),
      'bad.tfvars': 'key = "hush-unclosed',
    },
  });
  const invalid = await assertDiscreet(t, p, [...APPLY, '-var=key=hush-short']);
  t.regex(invalid.stderr, /\(sensitive value\) is too short/);
  const malformed = await assertDiscreet(t, p, [...APPLY, '-var-file=bad.tfvars']);
  t.regex(malformed.stderr, /bad\.tfvars/);
});

for (const tool of ['terraform-1.15.5', 'opentofu-1.11.5'] as const) {
  test(`ephemeral variables reach every pass and are masked: ${tool}`, async (t) => {
    const names = ['asked', 'environment', 'file', 'flag'];
    const all = names.map((name) => `\${var.${name}}`).join(' ');
    const p = await project(t, {
      tool,
      files: {
        'main.tf':
          names.map((name) => variable(name, 'ephemeral = true')).join('') +
          step('first') +
          leak(`echo ${all} | tee copy`),
        'given.tfvars': 'file = "hush-file"',
        ...stagesFor(['first', 'leak']),
      },
      env: { TF_VAR_environment: 'hush-environment' },
    });
    const args = [...APPLY, '-var=flag=hush-flag', '-var-file=given.tfvars'];
    const { exitCode } = await assertDiscreet(t, p, args, { input: 'hush-asked\n' });
    t.is(exitCode, 1);
    t.is(p.read('copy').trim(), names.map((name) => `hush-${name}`).join(' '));
  });
}

test('a secret that the failing pass itself made is masked', async (t) => {
  const main = `
    resource "terraform_data" "seed" {}
    resource "terraform_data" "key" { triggers_replace = sensitive("hush-\${sha1(terraform_data.seed.id)}") }
    ${leak('echo ${terraform_data.key.triggers_replace} | tee copy')}`;
  const p = await project(t, { files: { 'main.tf': main } });
  t.like(await assertDiscreet(t, p, APPLY), { exitCode: 1 });
  t.regex(p.read('copy'), /^hush-\w{40}/);
});

test("a secret that only a provisioner's environment holds is masked", async (t) => {
  const main = leakByEnvironment('sensitive(file("key"))');
  const p = await project(t, { files: { 'main.tf': main, key: 'hush-environment' } });
  t.regex((await assertDiscreet(t, p, APPLY)).stderr, /Output: \(sensitive value\)/);
});

test("so is one that only a module's variable makes sensitive", async (t) => {
  const files = {
    'main.tf': 'module "inner" {\nsource = "./inner"\nkey = file("key")\n}',
    'inner/main.tf': variable('key') + leakByEnvironment('var.key'),
    key: 'hush-module',
  };
  const p = await project(t, { files });
  t.regex((await assertDiscreet(t, p, APPLY)).stderr, /Output: \(sensitive value\)/);
});

test('so is one from an ephemeral resource, or from a data source that the apply itself reads', async (t) => {
  const p = await project(t, { tool: 'terraform-1.15.5', azure: { seed: { [workspaceId('lake')]: {} } } });
  p.write({ 'base.tf': hcl.vaultAlone(`"${p.azure.host}/workspaces/lake"`) });
  const secret = () => ({ status: 200, body: { data: { data: { key: 'hush-vault' }, metadata: {} } } });
  p.azure.faults.push(faults.answer(({ id }) => id.endsWith('/kv/data/app'), secret, { times: Infinity }));
  for (const kind of ['data', 'ephemeral']) {
    const source = `${kind} "vault_kv_secret_v2" "app" {\nmount = "kv"\nname = "app"\ndepends_on = [terraform_data.first]\n}`;
    p.write({
      'main.tf': step('first') + source + leakByEnvironment(`${kind}.vault_kv_secret_v2.app.data.key`),
    });
    t.regex((await assertDiscreet(t, p, APPLY)).stderr, /Output: (Refused: )?\(sensitive value\)/);
  }
});

test('an ephemeral variable is masked however its file spells it', async (t) => {
  const names = ['escaped', 'wrapped', 'long', 'overridden'];
  const all = `join(",", [${names.map((name) => `var.${name}`)}])`;
  const files = {
    'main.tf': names.map((name) => variable(name, 'ephemeral = true')).join('') + leakByEnvironment(all),
    'override.tf': variable('overridden', 'default = "hush-$${a}"'),
    'terraform.tfvars': 'escaped = "hush-%%{b}"\nwrapped = ("hush-\\"c\\"")\nlong = 12345678901234567890',
  };
  const p = await project(t, { tool: 'terraform-1.15.5', files });
  t.regex((await assertDiscreet(t, p, APPLY)).stderr, /Cause: +Refused: (\(sensitive value\),?){4}$/m);
});

test('a secret that an earlier pass made is masked when a gate repeats it', async (t) => {
  const main = `${step('seed')}${step('later')}
    resource "terraform_data" "key" { input = sensitive("hush-\${terraform_data.seed.id}") }`;
  const gate = { command: ['ls', '${terraform_data.key.input}'], timeout: '1s' };
  const p = await project(t, {
    files: { 'main.tf': main, ...stagesFor(['key', 'later'], { later: { wait_for: [gate] } }) },
  });
  for (const flags of [['-state=other.tfstate'], []]) {
    t.regex((await assertDiscreet(t, p, [...APPLY, ...flags])).stderr, /ls: .*\(sensitive value\)/);
  }
});

test('a secret that only a command holds, and no plan or state, is masked [core]', async (t) => {
  const main = `locals { key = sensitive(trimspace(file("key"))) }\n${leak('echo ${local.key} | tee copy')}`;
  const p = await project(t, { files: { 'main.tf': main, key: 'hush-local' } });
  const { stderr } = await assertDiscreet(t, p, APPLY);
  t.regex(stderr, /'echo \(sensitive value\) \| tee copy; exit 1'/);
  t.is(p.read('copy'), 'hush-local\n');
});

test("an attribute that azurerm marks is masked in Azure's own error", async (t) => {
  const error = { code: 'InvalidParameter', message: "The password 'hush-literal' is too weak." };
  const p = await project(t, {
    keepProviders: true,
    files: {
      'main.tf': hcl.providers() + credential('login', { password: 'file("password")' }),
      password: 'hush-literal',
    },
    azure: { faults: [faults.refusedWrite('login', 400, error)] },
  });
  const { stderr } = await assertDiscreet(t, p, APPLY);
  t.regex(stderr, /The password '\(sensitive value\)' is too weak/);
});

test('credentials from the environment are masked when a hook with set -x fails [core]', async (t) => {
  const script = `#!/bin/bash
    set -x
    : az login -u "$ARM_CLIENT_ID" -p "$ARM_CLIENT_SECRET" --federated-token "$(cat "$AZURE_FEDERATED_TOKEN_FILE")"
    : "$SYSTEM_ACCESSTOKEN" "$ARM_ACCESS_KEY"
    exit 1`;
  const p = await project(t, {
    files: {
      'main.tf': step('app'),
      login: script,
      token: 'hush-federated\n',
      ...stagesFor(['app'], { app: { before: [['./login']] } }),
    },
    env: {
      ARM_CLIENT_SECRET: "hush'hush~1",
      SYSTEM_ACCESSTOKEN: 'hush-job',
      ARM_ACCESS_KEY: 'hush+backend==',
    },
  });
  const env = { AZURE_FEDERATED_TOKEN_FILE: p.path('token') };
  const { exitCode, all } = await assertDiscreet(t, p, APPLY, { env });
  t.is(exitCode, 1);
  t.true(all?.includes(`-u ${p.env.ARM_CLIENT_ID} -p '(sensitive value)'`), all);

  const explained = await p.azstage('explain', { input: 'Error: The key hush+backend== was refused\n' });
  t.regex(explained.stdout, /The key \(sensitive value\) was refused/);
  t.notRegex(explained.stdout, /hush/);
});

test('plans are kept in a folder that only the user can enter, and it is gone afterwards', async (t) => {
  const p = await project(t, { files: { 'main.tf': step('slow'), ...held('slow') } });
  const run = p.azstage(...APPLY);
  await printed(run, /slow is held/);
  const [folder, ...others] = readdirSync(p.tmp).map((name) => join(p.tmp, name));
  t.deepEqual(others, []);
  t.is(statSync(folder).mode & 0o777, 0o700);
  const plan = p
    .started()
    .findLast(({ command }) => command === 'apply')
    ?.args.at(-1);
  t.true(plan?.startsWith(`${folder}/`));

  p.write({ 'slow.sh': null });
  t.like(await run, { exitCode: 0 });
  t.deepEqual(readdirSync(p.tmp), []);
  t.deepEqual(
    readdirSync(p.dir).filter((name) => !name.startsWith('.terraform')),
    ['journal', 'main.tf', 'terraform.tfstate'],
  );
});
