// A rollout, against the script that people write for one: a full plan to review, then `apply -target` in a loop.
import { publicIps } from '../test/fixtures/public-ips.js';
import * as hcl from '../test/support/hcl.js';
import {
  aim,
  APPLY,
  goal,
  goalAgainstTerraform,
  inTurns,
  measure,
  must,
  TOOLS,
  usersProject,
  type Bench,
} from './measure.js';

const BATCH = 5;

export async function rollout(bench: Bench) {
  const batches = Math.max(2, 10 * bench.scale);
  const [keys, resources] = [batches * BATCH, 500 * bench.scale];
  const root = (release: number) => `${hcl.providers()}${publicIps('other', resources - keys)}
    module "region" {
      source   = "./region"
      for_each = toset([for index in range(${keys}) : format("r%02d", index)])
      name     = each.key
      release  = ${release}
    }`;
  const p = await usersProject(bench, {
    files: {
      'main.tf': root(0),
      'region/main.tf': `variable "name" {}\nvariable "release" {}\n${publicIps('this', 1, 'tags = { release = var.release }').replace('"this-', '"${var.name}-')}`,
      'stages.yaml': JSON.stringify({
        stages: [{ name: 'regions', targets: ['module.region'], rollout: { batch: BATCH } }],
      }),
    },
  });
  await must(p.terraform(...APPLY, '-parallelism=50'));
  // The first refresh fills in what a create leaves null.
  await must(p.terraform(...APPLY));
  p.azure.writeMs = 2000 * bench.scale;

  const target = (index: number) => `-target=module.region["r${String(index).padStart(2, '0')}"]`;
  const loop = Array.from(
    { length: batches },
    (_, batch) => () =>
      p.terraform(...APPLY, ...Array.from({ length: BATCH }, (_, index) => target(batch * BATCH + index))),
  );
  let release = 0;
  const releasing =
    (...commands: typeof loop) =>
    async () => {
      p.write({ 'main.tf': root(++release) });
      const result = await measure(p, ...commands);
      const signIns = p.azure
        .writes()
        .slice(-keys)
        .map((it) => it.signIns);
      return { ...result, applies: new Set(signIns).size };
    };
  const title = `Rollout: ${keys} keys in ${batches} batches among ${resources} resources, 2 s a write`;
  const rows = await inTurns(title, bench.runs ?? 1, {
    terraform: releasing(() => p.terraform('plan', '-input=false'), ...loop),
    azstage: releasing(() => TOOLS.azstage(p, ...APPLY)),
  });
  goalAgainstTerraform(1.1, rows);
  aim(1, rows.azstage.seconds / rows.terraform.seconds);
  goal(
    'both write each key once, with one apply for each batch',
    Object.values(rows).every(({ writes, applies }) => writes === keys && applies === batches),
  );
}
