// The relay with the real azurerm provider, where planning again would be slow or give another result.
import { APPLY } from '../fixtures/steps.js';
import { appliesIn, assertRetriedInPlace, succeeds } from '../fixtures/relay.js';
import { resourceGroup, subscription } from '../support/azure/ids.js';
import { armId, errors, faults } from '../support/azure/index.js';
import { privateAccess } from '../support/azure/private-access.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import { example } from '../support/scenarios.js';
import test from '../support/serial.js';

const refusedOnce = (name: string | RegExp) => faults.refusedWrite(name, 409, errors.anotherOperation());

const credential = (name: string, password: string) => `
resource "azurerm_mssql_job_credential" "${name}" {
  name         = "${name}"
  job_agent_id = "${armId('Microsoft.Sql/servers/sql/jobAgents/jobs')}"
  username     = "${name}"
  ${password}
}
`;

const passwordsIn = (p: Project) => p.azure.objects(/\/credentials\//).map((it) => it.properties?.password);

test('the example is deployed through the relay, and destroyed from the inside out [extra]', async (t) => {
  const p = await project(t, example());
  p.azure.faults.unshift(privateAccess());
  await succeeds(t, p.azstage(...APPLY));
  t.is(p.azure.conflicts, 0);
  t.deepEqual([...new Set(Object.values(p.azure.states()))], ['Succeeded']);
  t.like(p.report().retries, {
    length: 2,
    0: { class: 'contention', inPlace: true },
    1: { address: 'databricks_instance_pool.shared', inPlace: true },
  });
  t.true(
    p.report().timeline.some(({ kind, label }) => kind === 'lane' && label.includes('private_endpoint')),
  );
  t.false(appliesIn(p).some(({ args }) => args.includes('-parallelism=1')));
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });

  // azurerm waits for two minutes after it deletes such a link.
  await succeeds(t, p.terraform('state', 'rm', 'azurerm_private_dns_zone_virtual_network_link.databricks'));
  p.azure.remove(String(p.azure.objects(/virtualNetworkLinks/)[0].id));
  const before = { writes: p.azure.writes().length, applies: appliesIn(p).length };
  await succeeds(t, p.azstage('destroy', '-auto-approve', '-no-color'));
  const deletes = p.azure.writes().slice(before.writes);
  const firstEndpoint = deletes.findIndex(({ id }) => id.includes('/privateEndpoints/'));
  t.like(
    deletes.slice(0, firstEndpoint).filter(({ id }) => id.startsWith('/workspaces/')),
    { length: 2, 0: { status: 200 }, 1: { status: 200 } },
  );
  t.is(appliesIn(p).length, before.applies + 1);
  t.is(p.azure.conflicts, 0);
  t.deepEqual([p.state().addresses, [...p.azure.dataPlane.objects]], [[], []]);
});

test('one ephemeral password reaches two resources, though one is refused once [extra]', async (t) => {
  const shared = 'password_wo = ephemeral.random_password.shared.result\npassword_wo_version = 1';
  const blocks = [
    hcl.providers('random'),
    'ephemeral "random_password" "shared" { length = 20 }',
    ...['reader', 'writer'].map((name) => credential(name, shared)),
  ];
  const p = await project(t, {
    files: { 'main.tf': blocks.join('') },
    azure: { faults: [refusedOnce('writer')] },
  });
  await succeeds(t, p.azstage(...APPLY));
  assertRetriedInPlace(t, p, ['azurerm_mssql_job_credential.writer']);
  const [first, second] = passwordsIn(p);
  t.is(String(first).length, 20);
  t.is(second, first);
});

test('a refused update of a password is sent again in full [extra]', async (t) => {
  const files = (password: string) => ({
    'main.tf': hcl.providers() + credential('reader', `password = "${password}"`),
  });
  const p = await project(t, { files: files('Old-passw0rd') });
  await succeeds(t, p.terraform(...APPLY));
  p.write(files('New-passw0rd'));
  p.azure.faults.push(refusedOnce('reader'));
  t.notRegex(await succeeds(t, p.azstage(...APPLY)), /New-passw0rd/);
  assertRetriedInPlace(t, p, ['azurerm_mssql_job_credential.reader']);
  t.deepEqual(passwordsIn(p), ['New-passw0rd']);
});

test('a saved plan keeps its plantimestamp() through a refusal [extra]', async (t) => {
  const workspace = hcl.workspace('this', { extra: 'tags = { planned = plantimestamp() }' });
  const p = await project(t, {
    files: { 'main.tf': hcl.providers() + workspace },
    azure: { faults: [refusedOnce('lake')] },
  });
  await succeeds(t, p.azstage('plan', '-out=plan'));
  const { timestamp } = JSON.parse(String((await p.terraform('show', '-json', 'plan')).stdout));
  await succeeds(t, p.azstage('apply', 'plan'));
  assertRetriedInPlace(t, p, ['azurerm_databricks_workspace.this']);
  t.like(p.azure.objects('lake'), [{ tags: { planned: timestamp } }]);
});

test('two aliases write to their own subscriptions, retries included [extra]', async (t) => {
  const subscriptions = { dev: subscription.replace(/1$/, 'd'), prod: subscription.replace(/1$/, 'e') };
  const blocks = Object.entries(subscriptions).map(
    ([name, id]) => `
      provider "azurerm" {
        alias           = "${name}"
        subscription_id = "${id}"
        features {}
      }
      ${hcl.workspace(name, { name, extra: `provider = azurerm.${name}` })}`,
  );
  const p = await project(t, {
    files: { 'main.tf': hcl.providers() + blocks.join('') },
    azure: { faults: [refusedOnce('dev'), refusedOnce('prod')] },
  });
  await succeeds(t, p.azstage(...APPLY));
  assertRetriedInPlace(t, p, ['azurerm_databricks_workspace.dev', 'azurerm_databricks_workspace.prod']);
  for (const [name, id] of Object.entries(subscriptions)) {
    const path = `/subscriptions/${id}/resourceGroups/${resourceGroup}/providers/Microsoft.Databricks/workspaces/${name}`;
    t.deepEqual(
      p.azure.writes(name).map((it) => `${it.status} ${it.id}`),
      [`409 ${path}`, `200 ${path}`],
    );
  }
});
