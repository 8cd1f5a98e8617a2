// First deployments of many unrelated resources.
import { publicIps } from '../test/fixtures/public-ips.js';
import type { AzureOptions } from '../test/support/azure/index.js';
import { requestLimits } from '../test/support/azure/request-limits.js';
import * as hcl from '../test/support/hcl.js';
import {
  aim,
  APPLY,
  bothTools,
  goal,
  goalAgainstTerraform,
  inTurns,
  isOk,
  measure,
  TOOLS,
  usersProject,
} from './measure.js';
import type { Bench, Tool } from './measure.js';

async function creating(bench: Bench, tool: Tool, count: number, azure: AzureOptions) {
  const p = await usersProject(bench, {
    files: { 'main.tf': hcl.providers() + publicIps('ip', count) },
    azure,
  });
  const result = await measure(p, () => tool(p, ...APPLY));
  const isComplete = p.azure.objects().length === count;
  return {
    ...result,
    outcome: isComplete ? result.outcome : 'incomplete',
    throttled: p.azure.log.filter(({ status }) => status === 429).length,
  };
}

export async function wide(bench: Bench) {
  const deploy = (tool: Tool) => creating(bench, tool, 100, { writeMs: 10_000 * bench.scale });
  const rows = await inTurns('Wide: 100 unrelated creates of 10 s', bench.runs ?? 1, {
    ...bothTools(deploy),
    'terraform -parallelism=50': () => deploy((p, ...args) => p.terraform(...args, '-parallelism=50')),
  });
  goalAgainstTerraform(0.3, rows);
  const fifty = rows['terraform -parallelism=50'];
  const ratio = rows.azstage.seconds / fifty.seconds;
  goal(`at most 1.1 times -parallelism=50: ${ratio.toFixed(2)}`, isOk(fifty, rows.azstage) && ratio <= 1.1);
}

/** Terraform's one run is nine minutes of waiting, so all the runs go on side by side. Each has an Azure of its own. */
export async function throttled(bench: Bench) {
  const count = 500 * bench.scale;
  const deploy = (tool: Tool) =>
    creating(bench, tool, count, { writeMs: 10_000 * bench.scale, faults: [requestLimits()] });
  const title = `${count} creates of 10 s under Resource Manager's request limits`;
  const once = async (name: keyof typeof TOOLS) =>
    (await inTurns(title, 1, { [name]: () => deploy(TOOLS[name]) }))[name];
  const [terraform, ...runs] = await Promise.all([
    once('terraform'),
    ...Array.from({ length: bench.runs ?? 3 }, () => once('azstage')),
  ]);
  const slowest = Math.max(...runs.map(({ seconds }) => seconds));
  const ratio = slowest / terraform.seconds;
  goal(
    `no run fails, or is slower than Terraform: at worst ${slowest.toFixed(0)} s, or ${ratio.toFixed(2)}`,
    isOk(terraform, ...runs) && ratio <= 1,
  );
  // A busy machine sends its requests too slowly to reach the limits, and then the run shows nothing.
  goal(
    "Azure refused some of azstage's requests",
    runs.some((it) => it.throttled > 0),
  );
}

export async function instant(bench: Bench) {
  const count = 300 * bench.scale;
  const { terraform, azstage } = await inTurns(
    `${count} creates that take no time`,
    bench.runs ?? 3,
    bothTools((tool) => creating(bench, tool, count, {})),
  );
  goal('both make them all', isOk(terraform, azstage));
  aim(1.3, azstage.seconds / terraform.seconds);
}
