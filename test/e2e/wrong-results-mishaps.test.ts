// The machine, a file or Terraform itself lets a run down. It must say what happened, and what to do next.
import { readFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { assertRefused, planned, TWO_STAGES } from '../fixtures/saved-plans.js';
import {
  APPLY,
  journal,
  printed,
  stageResults,
  stagesFor,
  step,
  TRANSIENT,
  unwrapped,
} from '../fixtures/steps.js';
import { project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { toolPath } from '../support/toolchain.js';

/** A Terraform whose output for one command goes through `filter`. */
const filtered = (command: string, filter: string) => ({
  files: {
    wrapper: `#!/bin/sh\n[ "$1 $2" = "${command}" ] || exec "$TF" "$@"\n"$TF" "$@" > whole\n${filter} whole\n`,
  },
  env: { TF: toolPath(), AZSTAGE_TERRAFORM: './wrapper' },
});

test("a stage holds the resources of a module that gets one of OpenTofu's keyed providers [extra]", async (t) => {
  const main = `${requireScriptable}
    locals { accounts = toset(["east", "west"]) }
    provider "scriptable" {
      alias    = "ws"
      for_each = local.accounts
      account  = each.key
    }
    module "inner" {
      source    = "./inner"
      for_each  = toset(["east"])
      providers = { scriptable = scriptable.ws[each.key] }
    }${step('first')}`;
  const stages = [
    { name: 'first', targets: 'terraform_data.first' },
    { name: 'inside', providers: 'scriptable.ws', wait_for: { command: ['touch', 'gate-was-tried'] } },
  ];
  const files = {
    'main.tf': main,
    'inner/main.tf': requireScriptable + thing('a'),
    'stages.yaml': JSON.stringify({ stages }),
  };
  const p = await project(t, { tool: 'opentofu-1.11.5', scriptable: {}, files });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(stageResults(p), { first: 'applied', inside: 'applied' });
  t.true(p.exists('gate-was-tried'));
});

for (const [command, applied] of [
  ['plan', []],
  ['apply', ['a']],
] as const) {
  test(`the output of ${command} is cut short, as on a full disk [extra]`, async (t) => {
    const { files, env } = filtered(`${command} -json`, 'head -n 1');
    const p = await project(t, { env, files: { ...files, 'main.tf': step('a') } });
    const { exitCode, all } = await p.azstage(...APPLY);
    t.is(exitCode, 1, all);
    t.regex(unwrapped(all), /output is incomplete.*Free some space/);
    t.notRegex(String(all), /Not applied|Apply complete/);
    t.deepEqual(journal(p), applied);
  });
}

test('a saved plan with a damaged state entry is refused by name [extra]', async (t) => {
  const p = await planned(t, await project(t, { files: TWO_STAGES }));
  p.write({
    plan: zipSync({ ...unzipSync(readFileSync(p.path('plan'))), tfstate: Buffer.from('{"serial":') }),
  });
  await assertRefused(t, p, /plan file is damaged: its entry "tfstate".* make a new plan/);
});

test('when Terraform is killed, the run says so, warns of the lock and retries nothing [extra]', async (t) => {
  const files = {
    'main.tf': step('busy') + step('killer'),
    'busy.sh': `echo '${TRANSIENT}'; exit 1`,
    'killer.sh': 'rm killer.sh; kill -9 $PPID',
  };
  const p = await project(t, { files });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(unwrapped(all), /killed by SIGKILL.*force-unlock/);
  t.notRegex(unwrapped(all), /add a rule|No rule knows/i);
  t.is(p.started().filter(({ command }) => command === 'apply').length, 1);
});

test("Ctrl-C at a gate ends what the gate's command started [extra]", async (t) => {
  const files = {
    'main.tf': step('a'),
    'gate.sh': 'if [ -f tried ]; then sleep 30 & echo $! > new; mv new pid; wait; fi; touch tried; exit 1',
    ...stagesFor(['a'], { a: { wait_for: { command: ['sh', 'gate.sh'] } } }),
  };
  const p = await project(t, { files });
  const run = p.azstage(...APPLY);
  await printed(run, /exited with 1/);
  await p.run('sh', '-c', 'until [ -f pid ]; do sleep 0.05; done');
  run.kill('SIGINT');
  t.like(await run, { exitCode: 1 });
  const { stdout } = await p.run('ps', '-o', 'stat=', '-p', p.read('pid').trim());
  t.regex(String(stdout), /^\s*(Z.*)?$/);
});

test('a secret is masked when an error quotes it in another letter case [extra]', async (t) => {
  const files = {
    'main.tf': `variable "password" { sensitive = true }${step('a')}`,
    'a.sh': "echo 'refused ärger-passwort1'; exit 1",
  };
  const p = await project(t, { files, env: { TF_VAR_password: 'Ärger-Passwort1' } });
  const { all } = await p.azstage(...APPLY);
  t.regex(String(all), /refused \(sensitive value\)/);
  t.notRegex(String(all), /rger-passwort1/i);
});

test('a variable stays sensitive when its file cannot be parsed [extra]', async (t) => {
  const files = {
    'main.tf': 'variable "password" {\n  sensitive = true\n  default = "hush-default" oops\n}\n',
  };
  const p = await project(t, { files, env: { TF_LOG: 'INFO' } });
  const { exitCode, all } = await p.azstage(...APPLY, '-var=password=hush-given');
  t.is(exitCode, 1);
  t.regex(String(all), /password=\(sensitive value\)/);
  t.notRegex(String(all), /hush/);
});

for (const [apply, ending] of [
  ['a clean apply', ''],
  ['an interrupted apply', 'trap "" INT; kill -INT $PPID; sleep 1;'],
] as const) {
  test(`what ${apply} writes to stderr is printed only once its new secrets are known [extra]`, async (t) => {
    const { files, env } = filtered('apply -json', `grep -h -A1 '"id"' terraform.tfstate >&2; ${ending} cat`);
    const main = `resource "terraform_data" "a" {}
    resource "terraform_data" "b" { triggers_replace = sensitive(terraform_data.a.id) }`;
    const p = await project(t, { env, files: { ...files, 'main.tf': main } });
    const { exitCode, stderr, all } = await p.azstage(...APPLY);
    t.is(exitCode, 0, all);
    t.regex(String(stderr), /"id": "\(sensitive value\)"/);
  });
}
