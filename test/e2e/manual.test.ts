// The manifests and commands of the manual, run as they are written. The pipelines' are in recipes.test.ts.
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { succeeds } from '../fixtures/relay.js';
import { APPLY, failsOnce, journal, step } from '../fixtures/steps.js';
import * as hcl from '../support/hcl.js';
import { project, virtualClockBin, type Project } from '../support/project.js';
import { rolloutExample } from '../support/regions.js';
import test from '../support/serial.js';
import { root } from '../support/toolchain.js';

const blocksIn = (page: string, language: string) =>
  [...readFileSync(join(root, 'docs', page), 'utf8').matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .filter(([, kind]) => kind === language)
    .map(([, , text]) => text);

/** Each program that the manual makes up only notes that it was called. `azstage` is the real one. */
function withPrograms(p: Project, ...names: string[]) {
  const notes = '#!/bin/sh\necho "$(basename "$0") $*" >> journal';
  p.write({
    ...Object.fromEntries(names.map((name) => [name, notes])),
    'bin/azstage': `#!/bin/sh\nexec node '${virtualClockBin}' "$@"`,
  });
  p.env.PATH = [p.path('bin'), p.env.PATH].join(delimiter);
}

test('the manifests and commands of the page on rollouts [extra]', async (t) => {
  const p = await rolloutExample(t);
  withPrograms(p, 'drain.sh', 'healthy.sh', 'undrain.sh');
  const manifests = blocksIn('rollouts.md', 'yaml');
  for (const [i, text] of manifests.entries()) {
    p.write({ 'stages.yaml': text });
    p.env.TF_VAR_image = `shop:${i}`;
    const inTwoJobs = () => p.run('sh', '-ec', blocksIn('rollouts.md', 'sh')[0]);
    await succeeds(t, i < manifests.length - 1 ? p.azstage(...APPLY) : inTwoJobs());
    t.deepEqual(Object.values(p.live()), Array(3).fill(`shop:${i}`));
  }
  t.is(p.mostDown(), 1);
  t.deepEqual(journal(p).slice(0, 4), [
    'drain.sh canary',
    'healthy.sh canary',
    'undrain.sh canary',
    'drain.sh east',
  ]);
});

const MAIN = `${hcl.providers().replace('required_providers {', '$&\ndatabricks = { source = "registry.terraform.io/databricks/databricks" }')}
${hcl.workspace()}
provider "databricks" {
  alias = "workspace"
  host  = azurerm_databricks_workspace.this.workspace_url
}
resource "databricks_group" "readers" {
  provider     = databricks.workspace
  display_name = "readers"
}
resource "azurerm_key_vault_secret" "none" {
  count        = 0
  name         = "none"
  value        = "none"
  key_vault_id = azurerm_databricks_workspace.this.id
}
resource "azurerm_api_management_tag" "none" {
  count             = 0
  name              = "none"
  api_management_id = azurerm_databricks_workspace.this.id
}
output "vault" { value = "vault" }`;

test('the manifests of the pages on the manifest, errors and leftovers [extra]', async (t) => {
  const p = await project(t, { files: { 'main.tf': MAIN }, keepProviders: true });
  withPrograms(p, 'bin/az');
  const manifests = ['manifest.md', 'errors.md', 'leftovers.md'].flatMap((page) => blocksIn(page, 'yaml'));
  for (const text of manifests) {
    p.write({ 'stages.yaml': text });
    await succeeds(t, p.azstage(...APPLY));
  }
  p.write({ 'stages.yaml': manifests.find((text) => text.startsWith('destroy:')) ?? '' });
  await succeeds(t, p.azstage('destroy', '-auto-approve'));
  t.deepEqual(journal(p), ['az lock delete --name keep --resource-group app']);
});

test('the commands of a first deploy with deferred blocks [extra]', async (t) => {
  const main = step('keys', 'input = ["a"]') + step('each', 'for_each = toset(terraform_data.keys.output)');
  const p = await project(t, { files: { 'main.tf': main, ...failsOnce('keys') } });
  withPrograms(p);
  await succeeds(
    t,
    p.run('sh', '-ec', blocksIn('tasks.md', 'sh').find((it) => it.includes('--deferred')) ?? 'false'),
  );
  t.deepEqual(journal(p), ['keys', 'keys', 'each']);
});
