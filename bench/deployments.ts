// Whole deployments, from empty state. Their time is mostly the simulator's fixed waits, so one run is the default.
import type { Project, ProjectOptions } from '../test/support/project.js';
import { toolPath } from '../test/support/toolchain.js';
import {
  APPLY,
  bothTools,
  goal,
  goalAgainstTerraform,
  inTurns,
  isOk,
  measure,
  must,
  usersProject,
} from './measure.js';
import type { Bench, Measured, Tool } from './measure.js';
import * as workloads from './workloads.js';

/** azstage's default `retry.delay`, in seconds. Jitter only shortens it. */
const FIRST_DELAY = 5;

const deploying = (bench: Bench, workload: (second: number) => ProjectOptions) => async (tool: Tool) => {
  const p = await usersProject(bench, workload(1000 * bench.scale));
  return measure(p, () => tool(p, ...APPLY));
};

/** The floor is the longest chain of writes that have to follow each other. */
function goalAgainstFloor(floor: number, azstage: Measured) {
  const ratio = azstage.seconds / floor;
  goal(
    `at most 1.3 times the floor of ${floor.toFixed(1)} s: ${ratio.toFixed(2)}`,
    isOk(azstage) && ratio <= 1.3,
  );
}

export async function hub(bench: Bench) {
  const title = 'Hub: 3 subnets with a 25 s resource behind each, and 14 rules of 3 s in one group';
  goalAgainstTerraform(
    1.15,
    await inTurns(title, bench.runs ?? 1, bothTools(deploying(bench, workloads.hub))),
  );
}

/** The longest time between a refusal and the next try, as Azure saw it. */
function longestWait({ azure }: Project) {
  const refused = azure.writes().filter(({ status }) => status === 409);
  const again = (id: string) => azure.writes().findLast((it) => it.id === id)!;
  return Math.max(...refused.map(({ id, time }) => again(id).time - time)) / 1000;
}

export async function herd(bench: Bench) {
  const title = 'Herd: 4 chains of two 12 s writes, with one 409 at each head';
  const contenders = bothTools(async (tool) => {
    const p = await usersProject(bench, workloads.herd(1000 * bench.scale));
    return { ...(await measure(p, () => tool(p, ...APPLY))), wait: longestWait(p) };
  });
  const { azstage } = await inTurns(title, bench.runs ?? 1, contenders);
  goalAgainstFloor(24 * bench.scale + Math.min(azstage.wait, FIRST_DELAY), azstage);
}

const fleetOf = (title: string, workload: (second: number) => ProjectOptions) => async (bench: Bench) => {
  const { azstage } = await inTurns(title, bench.runs ?? 1, bothTools(deploying(bench, workload)));
  goalAgainstFloor(20 * bench.scale, azstage);
};

export const fleet = fleetOf(
  'Fleet: 6 workspaces with 3 private endpoints each, 5 s a write',
  workloads.fleet,
);
export const fleetModule = fleetOf('The fleet as one module with for_each', workloads.fleetModule);

export async function teardown(bench: Bench) {
  const contenders = bothTools(async (tool) => {
    const { files, azure } = workloads.fleet(0);
    const p = await usersProject(bench, { files });
    await must(p.terraform(...APPLY));
    Object.assign(p.azure, azure, { writeMs: 10_000 * bench.scale });
    const result = await measure(p, () => tool(p, 'destroy', '-auto-approve', '-input=false'));
    return { ...result, left: p.azure.objects().length, conflicts: p.azure.conflicts };
  });
  const { azstage } = await inTurns(
    'Teardown: destroying the fleet, 10 s a delete',
    bench.runs ?? 1,
    contenders,
  );
  goalAgainstFloor(40 * bench.scale, azstage);
  goal('nothing is left, and no deletes collided', azstage.left === 0 && azstage.conflicts === 0);
}

const RETRYING_ALL = `
errors {
  retry "everything" {
    retryable_errors   = [".*"]
    max_attempts       = 3
    sleep_interval_sec = 5
  }
}
`;

/** The usual cures for the fleet. They have no goal. */
export async function alternatives(bench: Bench) {
  const deploy = deploying(bench, workloads.fleet);
  await inTurns('The fleet without azstage', bench.runs ?? 1, {
    'terraform -parallelism=1': () => deploy((p, ...args) => p.terraform(...args, '-parallelism=1')),
    'terragrunt, retrying every error': () =>
      deploy((p, ...args) => {
        p.write({ 'terragrunt.hcl': RETRYING_ALL });
        return p.run(
          toolPath('terragrunt'),
          'run',
          '--non-interactive',
          '--tf-path',
          toolPath(),
          '--',
          ...args,
        );
      }),
  });
}
