// `plan -out` in one job and `apply` in another: through stages and retries, but never beyond the plan.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { unzipSync, zipSync } from 'fflate';
import { APPLY_PLAN, assertApplies, assertRefused, planned, TWO_STAGES } from '../fixtures/saved-plans.js';
import { APPLY, failsOnce, journal, stageResults, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { httpBackend } from '../support/http-backend.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

const withEntry = (plan: Uint8Array, text: string) =>
  zipSync({ ...unzipSync(plan), 'azstage.json': Buffer.from(text) });

test('a saved plan gets through the endpoint, ordering and subnet failures in a fresh copy [core]', async (t) => {
  const blocks = [
    hcl.providers('vault'),
    'variable "name" {}',
    hcl.workspace('this', { name: '${var.name}' }),
    ...['ui', 'auth'].map((name) => hcl.endpoint(name)),
    hcl.vault + hcl.policy('readers'),
    hcl.network + ['a', 'b'].map(hcl.subnet).join(''),
  ];
  const azure = { faults: [faults.parentContention(), faults.warmUp(), faults.outsideWriter('vnet')] };
  const planner = await project(t, { keepProviders: true, files: { 'main.tf': blocks.join('') }, azure });
  const p = await planned(t, planner, '-var=name=lake', '--deferred=create');
  t.deepEqual(p.azure.writes(), []);

  t.regex(await assertApplies(t, p), /^azstage will apply this in \d passes:$/m);
  const names = ['lake', 'ui', 'auth', 'vnet', 'a', 'b'];
  t.deepEqual(p.azure.states(), Object.fromEntries(names.map((name) => [name, 'Succeeded'])));
  t.deepEqual([...p.azure.dataPlane.objects.keys()], ['lake/policies/readers']);
  t.is(p.azure.conflicts, 0);
  const statuses = p.azure.writes().map(({ status }) => status);
  t.deepEqual(statuses.sort(), [...names.map(() => 200), 204, 400, 409]);
  t.like(await p.terraform('plan', '-detailed-exitcode', '-var=name=lake'), { exitCode: 0 });
});

const DEFERRING = `
  variable "keys" {
    type    = list(string)
    default = ["a"]
  }
  resource "terraform_data" "source" { input = var.keys }
  ${step('item', 'for_each = toset(terraform_data.source.output)')}`;

const items = (p: Project) => p.state().addresses.flatMap((it) => /item\["(\w)"\]/.exec(it)?.[1] ?? []);

test('by default a saved plan stops before deferred blocks, and a new plan finishes [core]', async (t) => {
  const p = await project(t, { files: { 'main.tf': DEFERRING } });
  const partial = await p.azstage('plan', '-no-color', '-out=plan', '-detailed-exitcode');
  t.is(partial.exitCode, 2, partial.all);
  t.regex(unwrapped(partial.all), /plan is partial.*policy tools.*deferred: create/);
  const shown = await p.azstage('show', '-json', 'plan');
  t.like(JSON.parse(String(shown.stdout)).resource_changes, [{ address: 'terraform_data.source' }]);

  // The job that applies cannot widen what was approved.
  const stopped = await p.azstage(...APPLY_PLAN, { env: { AZSTAGE_DEFERRED: 'any' } });
  t.is(stopped.exitCode, 1, stopped.all);
  t.regex(unwrapped(stopped.stderr), /item\["a"\].*Make a new plan/);
  t.deepEqual(p.state().addresses, ['terraform_data.source']);
  await assertRefused(t, p, /Saved plan is stale/);

  const next = await planned(t, p);
  await assertApplies(t, next);
  t.deepEqual(items(next), ['a']);
});

test('"deferred: create" lets deferred blocks create but not destroy, and "any" lets them do both [extra]', async (t) => {
  const manifest = stagesFor(['source', 'item'], { item: { deferred: 'create' } });
  const p = await planned(t, await project(t, { files: { 'main.tf': DEFERRING, ...manifest } }));
  await assertApplies(t, p);
  t.deepEqual(items(p), ['a']);

  const careful = await planned(t, p, '-var=keys=["b"]');
  const { exitCode, stderr, all } = await careful.azstage(...APPLY_PLAN);
  t.is(exitCode, 1, all);
  t.regex(unwrapped(stderr), /item\["a"\]: it would be destroyed/);
  t.deepEqual(items(careful), ['a']);

  const bold = await planned(t, p, '-var=keys=["b"]', '--deferred=any');
  await assertApplies(t, bold);
  t.deepEqual(items(bold), ['b']);
});

test('a damaged file, an edited configuration and a changed state are each refused [core]', async (t) => {
  const module = { 'inner/main.tf': step('inner'), 'module.tf': 'module "inner" { source = "./inner" }' };
  const p = await planned(t, await project(t, { files: { ...TWO_STAGES, ...module } }));
  const plan = readFileSync(p.path('plan'));
  const entry = Buffer.from(unzipSync(plan)['azstage.json']).toString();
  const cases = [
    [{ plan: plan.subarray(0, plan.length / 2) }, /Failed to load "plan" as a plan file/],
    [{ plan: withEntry(plan, entry.replace('"normal"', '"destroy"')) }, /azstage\.json is damaged/],
    [{ plan: withEntry(plan, '{"format_version": 99}') }, /from a later azstage/],
    [
      { plan, 'inner/main.tf': '', 'new.tf': step('new') },
      /differ from the plan's: new\.tf, inner\/main\.tf/,
    ],
  ] as const;
  for (const [files, reason] of cases) {
    p.write(files);
    await assertRefused(t, p, reason);
  }
  p.write({ ...module, 'new.tf': null });
  await p.terraform(...APPLY, '-target=terraform_data.second');
  await assertRefused(t, p, /Saved plan is stale/);
});

/** The instances of `first` follow a file, which no plan holds. The plan is made for the keys a and b. */
async function fromList(t: ExecutionContext, listAtApply: string) {
  const main = step('first', 'for_each = toset(split(",", file("list")))');
  const planner = await project(t, { files: { 'main.tf': main, list: 'a' } });
  await planner.terraform(...APPLY);
  planner.write({ ...TWO_STAGES, 'main.tf': main + step('second'), list: 'a,b' });
  const p = await planned(t, planner);
  p.write({ list: listAtApply });
  return p;
}

test('a delete that the plan did not show is refused before any change [core]', async (t) => {
  await assertRefused(t, await fromList(t, 'b'), /first\["a"\]: it would be destroyed/);
});

test('a create that the plan showed cannot silently drop out of it', async (t) => {
  await assertRefused(t, await fromList(t, 'a'), /first\["b"\]/);
});

test('a replacement that the plan showed cannot silently drop out of it', async (t) => {
  const main = step('first') + step('second', 'triggers_replace = file("release")');
  const p = await project(t, { files: { ...TWO_STAGES, 'main.tf': main, release: '1' } });
  await p.terraform(...APPLY, '-target=terraform_data.second');
  p.write({ release: '2' });
  await p.azstage('plan', '-out=plan');
  p.write({ release: '1' });
  await assertRefused(t, p, /second: it would no longer be replaced/);
});

test('a plan is refused by a folder that is initialised for another empty state [core]', async (t) => {
  const p = await project(t, {
    files: { ...TWO_STAGES, 'backend.tf': 'terraform {\nbackend "local" {}\n}' },
  });
  const use = (name: string) => p.terraform('init', '-reconfigure', `-backend-config=path=${name}.tfstate`);
  await use('dev');
  await p.azstage('plan', '-out=plan');
  await use('prod');
  await assertRefused(t, p, /another backend.*another path/);
  await use('dev');
  await assertApplies(t, p);
});

test('the job that applies may have other credentials for the backend, and another data folder', async (t) => {
  const backend = await httpBackend(t);
  const [address] = /http:[^"]+/.exec(backend.hcl) ?? [''];
  const files = { ...TWO_STAGES, 'inner/main.tf': '', 'backend.tf': 'terraform {\nbackend "http" {}\n}' };
  const p = await project(t, { init: false, files });
  await p.run('tar', '-czf', 'inner.tgz', '-C', 'inner', '.');
  p.write({ 'module.tf': `module "inner" { source = "${p.path('inner.tgz')}" }` });
  const job = async (name: string) => {
    const env = { TF_DATA_DIR: name };
    await p.terraform('init', `-backend-config=address=${address.replace('//', `//${name}:key@`)}`, { env });
    return env;
  };
  await p.azstage('plan', '-out=plan', { env: await job('planner') });
  rmSync(p.path('planner'), { recursive: true });
  await assertApplies(t, p, await job('applier'));
});

test('a failed plan does not leave an older one of its name to be applied', async (t) => {
  const main = `variable "size" {}\n${step('first', 'input = tonumber(var.size)')}`;
  const p = await project(t, { files: { 'main.tf': main } });
  t.like(await p.azstage('plan', '-out=plan', '-var=size=1'), { exitCode: 0 });
  t.like(await p.azstage('plan', '-out=plan', '-var=size=one'), { exitCode: 1 });
  t.false(p.exists('plan'));
});

test("plain Terraform's plan is applied with lanes and retries, inside its targets [core]", async (t) => {
  const lanes = [{ name: 'pair', members: { 'terraform_data.*': [] } }];
  const main = step('first') + step('second') + step('untargeted');
  const p = await project(t, {
    files: { 'main.tf': main, 'stages.yaml': JSON.stringify({ lanes }), ...failsOnce('second') },
  });
  await p.terraform('plan', '-out=plan', '-target=terraform_data.first', '-target=terraform_data.second');
  await assertApplies(t, p);
  t.deepEqual(journal(p).sort(), ['first', 'second', 'second']);
  t.true(
    p
      .started()
      .find(({ command }) => command === 'apply')
      ?.args.includes('-parallelism=1'),
  );
});

test('a plan that was made with -refresh=false is applied without one', async (t) => {
  const p = await project(t, { files: TWO_STAGES });
  await p.terraform(...APPLY);
  await p.azstage(
    'plan',
    '-out=plan',
    '-refresh=false',
    '-replace=terraform_data.first',
    '-replace=terraform_data.second',
  );
  t.regex(await assertApplies(t, p), /^Apply complete! Resources: 2 added, 0 changed, 2 destroyed/m);
  const plans = p.started().filter(({ command }) => command === 'plan');
  t.deepEqual(new Set(plans.map(({ args }) => args.includes('-refresh=false'))), new Set([true]));
});

test('configuration that the plan generated belongs to it, until it is edited', async (t) => {
  const p = await project(t, {
    files: { 'main.tf': 'import {\nto = terraform_data.found\nid = "found"\n}' },
  });
  t.like(await p.azstage('plan', '-out=plan', '-generate-config-out', 'found.tf'), { exitCode: 0 });
  const generated = p.read('found.tf');
  p.write({ 'found.tf': `${generated}# edited` });
  await assertRefused(t, p, /differ from the plan's: found\.tf/);
  p.write({ 'found.tf': generated });
  t.regex(await assertApplies(t, p), /^Apply complete! Resources: 1 imported/m);
});

test('a saved destroy plan is retried as a destroy, whoever made it', async (t) => {
  const main = `${step('base')}
    resource "terraform_data" "top" {
      input = terraform_data.base.id
      provisioner "local-exec" {
        when    = destroy
        command = "[ ! -f top.sh ] || . ./top.sh"
      }
    }`;
  const deployed = await project(t, { files: { 'main.tf': main, ...failsOnce('top') } });
  await deployed.terraform(...APPLY);
  for (const planner of ['azstage', 'terraform'] as const) {
    const p = await deployed.copy();
    await p[planner]('plan', '-destroy', '-out=plan');
    await assertApplies(t, p);
    t.deepEqual([p.state().addresses, journal(p), p.exists('top.sh')], [[], ['base'], false]);
  }
});

// The stored entry stands for plans that users already have: never regenerate it.
test('a saved plan lists every type whose schema its apply needs, even of a block with no instance [extra]', async (t) => {
  const files = {
    'main.tf': `${hcl.providers('random')}\nresource "random_pet" "a" {}\nmodule "m" {\n source = "./m"\n count = 0\n}`,
    'm/main.tf': 'resource "random_uuid" "b" {}\ndata "azurerm_client_config" "c" {}',
  };
  const p = await project(t, { files });
  t.like(await p.azstage('plan', '-out=f'), { exitCode: 0 });
  const { types } = JSON.parse(Buffer.from(unzipSync(readFileSync(p.path('f')))['azstage.json']).toString());
  t.deepEqual(types.sort(), ['azurerm_client_config', 'random_pet', 'random_uuid']);
  t.like(await p.azstage('apply', 'f'), { exitCode: 0 });
  t.deepEqual(p.state().addresses, ['random_pet.a']);
});

test('an azstage.json of format version 1 still opens, with all that it says', async (t) => {
  const p = await project(t, { files: { 'main.tf': DEFERRING + step('old') + step('untargeted') } });
  await p.terraform(...APPLY, '-target=terraform_data.old');
  const targets = ['old', 'item'].map((name) => `-target=terraform_data.${name}`);
  await p.terraform('plan', '-out=plan', ...targets, '-replace=terraform_data.old');
  const stored = readFileSync(join(import.meta.dirname, '../fixtures/saved-plan-v1/azstage.json'), 'utf8');
  p.write({ plan: withEntry(readFileSync(p.path('plan')), stored) });

  await assertApplies(t, p);
  t.deepEqual(journal(p), ['old', 'old', 'item']);
  t.deepEqual(stageResults(p), { old: 'applied', source: 'applied', item: 'applied' });
});
