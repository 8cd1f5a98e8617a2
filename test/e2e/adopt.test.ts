// `--adopt` imports an existing object with no edit to the configuration.
import { readdirSync } from 'node:fs';
import { split } from 'shlex';
import { APPLY, journal, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { endpointId, faults, workspaceId } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import test from '../support/serial.js';

const tfFiles = (p: Project) => readdirSync(p.dir).filter((name) => name.endsWith('.tf'));
const idOf = (p: Project, name: string) =>
  JSON.parse(p.read('terraform.tfstate')).resources.find((it) => it.name === name).instances[0].attributes.id;

test("the flags that azstage prints mend a failed endpoint from yesterday's run", async (t) => {
  const target = JSON.stringify(workspaceId('lake'));
  const main = hcl.providers() + hcl.endpoint('ui', { target, extra: `for_each = toset(["it's a=b, c"])` });
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  p.azure.faults.push(faults.failedOperation('ui', { leave: true }));
  t.like(await p.terraform(...APPLY), { exitCode: 1 });

  const refused = await p.azstage(...APPLY);
  t.is(refused.exitCode, 1, refused.all);
  t.is(p.azure.writes().length, 1);
  const printed = [
    /^ *(--adopt .*)$/m.exec(refused.all),
    /pass (-replace=.*?')\. /.exec(unwrapped(refused.all)),
  ];
  const flags = printed.flatMap((it) => split(it?.[1] ?? ''));
  t.is(flags[1], `azurerm_private_endpoint.ui["it's a=b, c"]=${endpointId('ui')}`);

  // The new endpoint's first create fails too, when there is no longer anything to import.
  p.azure.faults.push(faults.failedOperation('ui', { action: 'create' }));
  const { exitCode, all } = await p.azstage(...APPLY, ...flags);
  t.is(exitCode, 0, all);
  t.regex(all, /1 to import, 1 to add, 0 to change, 1 to destroy/);
  t.deepEqual(
    p.azure.writes().map(({ method }) => method),
    ['PUT', 'DELETE', 'PUT', 'PUT'],
  );
  t.deepEqual(p.azure.states(), { ui: 'Succeeded' });
  t.deepEqual(tfFiles(p), ['main.tf']);
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
});

const STAGED = {
  'main.tf': step('first') + step('old') + step('last', 'input = terraform_data.old.id'),
  ...stagesFor(['first', 'old', 'last']),
};

test('a saved plan carries --adopt through its stages', async (t) => {
  const p = await project(t, { files: STAGED });
  const env = { AZSTAGE_ADOPT: 'terraform_data.old=from-before' };
  const planned = await p.azstage('plan', '-no-color', '-out=saved', { env });
  t.regex(planned.all, /terraform_data\.old will be imported/);
  t.deepEqual(tfFiles(p), ['main.tf']);

  const { exitCode, all } = await p.azstage('apply', '-no-color', 'saved');
  t.is(exitCode, 0, all);
  t.notRegex(all, /Warning|azstage_import/);
  t.deepEqual(journal(p), ['first', 'last']);
  t.is(idOf(p, 'old'), 'from-before');
  t.like(await p.azstage('plan', '-detailed-exitcode', { env }), { exitCode: 0 });
});

test('a saved plan with --adopt and -replace applies in one pass, also with plain Terraform [extra]', async (t) => {
  const p = await project(t, { files: { 'main.tf': step('old') } });
  await p.azstage(
    'plan',
    '--adopt=terraform_data.old=from-before',
    '-replace=terraform_data.old',
    '-out=saved',
  );
  const plain = await p.copy();
  for (const { exitCode, all } of [
    await p.azstage('apply', '-no-color', 'saved'),
    await plain.terraform('apply', '-no-color', 'saved'),
  ]) {
    t.is(exitCode, 0, all);
    t.regex(all, /1 imported, 1 added, 0 changed, 1 destroyed/);
  }
});

test('an object inside a workspace that is yet to be made is adopted once it can be planned [extra]', async (t) => {
  const main = hcl.providers('vault') + hcl.workspace() + hcl.vault + hcl.policy('readers');
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  p.azure.dataPlane.objects.set('lake/policies/readers', { policy: '# for token/' });
  const { exitCode, all } = await p.azstage(...APPLY, '--adopt=vault_policy.readers=readers');
  t.is(exitCode, 0, all);
  t.regex(all, /1 imported, 1 added/);
});

test('an --adopt that cannot take effect stops the run before any change [extra]', async (t) => {
  const main = hcl.providers() + step('other') + step('some', 'count = 1') + hcl.workspace();
  const p = await project(t, { keepProviders: true, files: { 'main.tf': main } });
  const refusal = async (...args: string[]) => {
    const { exitCode, all } = await p.azstage(...APPLY, ...args);
    t.is(exitCode, 1, all);
    t.notRegex(all, /azstage_import/);
    return unwrapped(all);
  };
  t.regex(await refusal('--adopt=terraform_data.typo=x'), /--adopt terraform_data\.typo/);
  t.regex(await refusal('--adopt=terraform_data.some[3]=x'), /terraform_data\.some\[3\]/);
  t.regex(await refusal('--adopt=module.no.terraform_data.some=x'), /module\.no\.terraform_data\.some/);
  t.regex(await refusal(`--adopt=azurerm_databricks_workspace.this=${workspaceId('no')}`), /non-existent/);
  t.regex(await refusal('--adopt=azurerm_databricks_workspace.this=lake'), /parsing the Workspace ID/);
  t.regex(
    await refusal('--adopt=terraform_data.some[0]=x', '-target=terraform_data.other'),
    // Terraform 1.5 refuses this itself.
    /--adopt.*-target|Cannot import to non-existent/,
  );
  t.deepEqual([journal(p), p.azure.writes(), tfFiles(p)], [[], [], ['main.tf']]);
});

test('--adopt of an address that holds another object is refused, so -replace does not delete that [extra]', async (t) => {
  const p = await project(t, { files: { 'main.tf': step('old') } });
  await p.terraform(...APPLY);
  const { exitCode, all } = await p.azstage(
    ...APPLY,
    '--adopt=terraform_data.old=other',
    '-replace=terraform_data.old',
  );
  t.is(exitCode, 1, all);
  t.regex(unwrapped(all), /already in state/);
  t.deepEqual(journal(p), ['old']);
});
