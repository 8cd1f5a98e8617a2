// examples/databricks, on the real azurerm provider and the stand-in for the Databricks one.
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { faults } from '../support/azure/index.js';
import { project, type Project } from '../support/project.js';
import { example } from '../support/scenarios.js';
import test from '../support/serial.js';
import { root } from '../support/toolchain.js';

async function deploys(t: ExecutionContext, p: Project, ...flags: string[]) {
  const { exitCode, all } = await p.azstage('apply', '-auto-approve', ...flags);
  t.is(exitCode, 0, all);
  t.is(p.azure.conflicts, 0);
  t.deepEqual([...new Set(Object.values(p.azure.states()))], ['Succeeded']);
  t.deepEqual(
    p.azure.writes('create').map(({ status }) => status),
    [400, 200, 200],
    'the pool is refused once, and then it and the cluster are made',
  );

  const { resources, outputs } = p.state();
  // Planned without a host, this would be the provider's fallback.
  t.is(resources['databricks_instance_pool.shared'].node_type_id, 'Standard_D4ds_v5');
  t.is(outputs.cluster_id, resources['databricks_cluster.analytics'].id);
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
}

test('plain Terraform cannot plan the example [core]', async (t) => {
  const p = await project(t, example());
  const { exitCode, stderr } = await p.terraform('apply', '-auto-approve', '-no-color');
  t.is(exitCode, 1);
  t.regex(stderr, /cannot read spark version: default auth: cannot configure default credentials/);
  t.regex(stderr, /stand-in/);
  t.deepEqual(p.azure.writes(), []);
});

test('azstage deploys the example with stages.example.yaml', async (t) => {
  const p = await project(t, example());
  p.azure.faults.push(faults.flappingPage([200, 503]));
  await deploys(t, p, '--manifest', join(root, 'stages.example.yaml'));

  t.deepEqual(
    p.report().stages.map(({ name, result }) => `${name} ${result}`),
    ['network applied', 'workspace applied', 'private-links applied', 'workspace-objects applied'],
  );
  const inside = p.azure.log.filter(({ id }) => id.startsWith('/workspaces/'));
  const probes = p.azure.reads('login.html');
  t.deepEqual(
    probes.map(({ status }) => status),
    [200, 503, 200, 200, 200],
  );
  t.deepEqual(inside.slice(0, probes.length), probes, 'nothing enters the workspace before the gate holds');
});

test('azstage deploys the example with no manifest [extra]', async (t) => {
  await deploys(t, await project(t, example()));
});
