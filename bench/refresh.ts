// A large state: 1,000 azurerm resources, each with a password.
import { randomBytes } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { armId } from '../test/support/azure/ids.js';
import * as hcl from '../test/support/hcl.js';
import { familyOf } from '../test/support/processes.js';
import {
  APPLY,
  bothTools,
  goal,
  goalAgainstTerraform,
  inTurns,
  measure,
  must,
  TOOLS,
  usersProject,
} from './measure.js';
import type { Bench, Run } from './measure.js';

const RESOURCES = 1000;

const CREDENTIALS = `${hcl.providers()}
locals {
  passwords = jsondecode(file("passwords.json"))
}

resource "azurerm_mssql_job_credential" "this" {
  count        = length(local.passwords)
  name         = "user\${count.index}"
  job_agent_id = "${armId('Microsoft.Sql/servers/sql/jobAgents/jobs')}"
  username     = "user\${count.index}"
  password     = local.passwords[count.index]
}
`;

/** Terraform makes the first resource, and the rest are copies of it: a real apply would take a minute. */
async function deployed(bench: Bench, passwordBytes: number) {
  const passwords = Array.from({ length: RESOURCES * bench.scale }, () =>
    randomBytes(passwordBytes * 0.75).toString('base64'),
  );
  const p = await usersProject(bench, { files: { 'main.tf': CREDENTIALS, 'passwords.json': '["first"]' } });
  await must(p.terraform(...APPLY));
  const state = JSON.parse(p.read('terraform.tfstate'));
  const [first, object] = [state.resources[0].instances[0], p.azure.objects()[0]];
  state.resources[0].instances = passwords.map((password, index) => {
    const copy = (it: object) => JSON.parse(JSON.stringify(it).replaceAll('user0', `user${index}`));
    const instance = copy(first);
    p.azure.seed(instance.attributes.id, copy(object));
    return { ...instance, index_key: index, attributes: { ...instance.attributes, password } };
  });
  p.write({ 'terraform.tfstate': JSON.stringify(state), 'passwords.json': JSON.stringify(passwords) });
  /** Changes one password, so that azstage has a plan to read, show and apply. */
  const edit = () =>
    p.write({ 'passwords.json': JSON.stringify(passwords.with(0, randomBytes(15).toString('base64'))) });
  return { p, edit };
}

/** In KiB, if the process is Node: azstage or its relay, and not Terraform or a provider. */
function peakOf(pid: number) {
  try {
    if (readlinkSync(`/proc/${pid}/exe`) !== process.execPath) return 0;
    return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0);
  } catch {
    // It has ended.
    return 0;
  }
}

/** The sum of each process's own peak. Watching costs time, so this run is not one of the timed ones. */
async function goalForMemory(title: string, most: number, run: Run) {
  const samples = new Map<number, number[]>();
  const watch = setInterval(() => {
    for (const pid of familyOf(Number(run.pid))) samples.set(pid, [...(samples.get(pid) ?? []), peakOf(pid)]);
  }, 25);
  await must(run).finally(() => clearInterval(watch));
  // A child is a copy of Node for the moment before it becomes Terraform.
  const peaks = [...samples.values()]
    .filter((all) => all.filter(Boolean).length > 1)
    .map((all) => Math.round(Math.max(...all) / 1024));
  const sum = peaks.reduce((a, b) => a + b, 0);
  goal(
    `${title}, azstage and its relay stay under ${most} MiB: ${peaks.join(' + ')} = ${sum}`,
    peaks.length > 1 && sum < most,
  );
}

export async function refresh(bench: Bench) {
  const { p, edit } = await deployed(bench, 20);
  const title = `Refreshing ${RESOURCES * bench.scale} azurerm resources, with nothing to do`;
  const rows = await inTurns(
    title,
    bench.runs ?? 9,
    bothTools((tool) => measure(p, () => tool(p, ...APPLY))),
  );
  goalAgainstTerraform(1.1, rows);
  goal(
    'the same number of reads, and no write',
    rows.azstage.reads === rows.terraform.reads && rows.azstage.writes === 0,
  );
  edit();
  await goalForMemory('with one update', 300, TOOLS.azstage(p, ...APPLY));
}

export async function secrets(bench: Bench) {
  const { p, edit } = await deployed(bench, 20_000);
  console.log(`\nThe same resources with ${20 * bench.scale} MB of passwords`);
  edit();
  await goalForMemory('with one update', 400, TOOLS.azstage(p, ...APPLY));
}
