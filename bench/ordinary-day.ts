// Small changes to the deployed fleet of 24 resources. Writes take no time, so all that is left is the tools' own.
import { fleet } from '../test/support/scenarios.js';
import {
  aim,
  APPLY,
  bothTools,
  goal,
  goalAgainstTerraform,
  inTurns,
  isOk,
  measure,
  must,
  TOOLS,
  usersProject,
} from './measure.js';
import type { Bench, Tool } from './measure.js';

const RUNS = 5;
/** One run of a few seconds varies by a tenth, which is as much as the goals allow. */
const RUNS_OF_A_SMALL_CHANGE = 21;
const STAGES = 5;

const workspace = (index: number) => `azurerm_databricks_workspace.this["ws${index}"]`;

async function deployedFleet(bench: Bench) {
  // As in most real projects, there is a version constraint. Checking it costs azstage the start of its HCL parser.
  const files = {
    'main.tf': fleet().files['main.tf'].replace('/azurerm" }', '/azurerm", version = "~> 4.0" }'),
  };
  const p = await usersProject(bench, { files });
  const versions = Array<number>(6).fill(0);
  /** Gives the first `count` workspaces a new tag. */
  function edit(count: number) {
    for (let index = 0; index < count; index++) versions[index]++;
    const tags = `tags = { version = ${JSON.stringify(versions)}[substr(each.key, 2, 1)] }\n  sku `;
    p.write({ 'main.tf': files['main.tf'].replace('sku ', tags) });
  }
  edit(0);
  await must(p.terraform(...APPLY));
  // The first refresh fills in what a create leaves null.
  await must(p.terraform(...APPLY));
  return { p, edit };
}

export async function ordinaryDay(bench: Bench) {
  const { p, edit } = await deployedFleet(bench);
  async function compare(title: string, most: number, updates: number, ...commands: string[][]) {
    const run = (tool: Tool) => {
      edit(updates);
      return measure(p, ...commands.map((args) => () => tool(p, ...args)));
    };
    const rows = await inTurns(title, bench.runs ?? RUNS_OF_A_SMALL_CHANGE, bothTools(run));
    goalAgainstTerraform(most, rows);
    const { terraform, azstage } = rows;
    goal(
      'the same writes, and no more reads',
      azstage.writes === terraform.writes && azstage.reads <= terraform.reads,
    );
    return azstage.seconds / terraform.seconds;
  }
  await compare('Nothing to do among 24 resources', 1.05, 0, APPLY);
  aim(1, await compare('One update among 24 resources', 1.1, 1, APPLY));
  await compare(
    'The same by plan -out and apply',
    1.15,
    1,
    ['plan', '-input=false', '-out=plan'],
    ['apply', '-input=false', 'plan'],
  );
}

export async function stages(bench: Bench) {
  const { p, edit } = await deployedFleet(bench);
  const targets = Array.from({ length: STAGES }, (_, index) => workspace(index));
  const staged = (groups: string[][]) => () => {
    edit(STAGES);
    p.write({
      'stages.yaml': JSON.stringify({ stages: groups.map((targets, i) => ({ name: `s${i}`, targets })) }),
    });
    return measure(p, () => TOOLS.azstage(p, ...APPLY));
  };
  const [targeted, one, many] = Object.values(
    await inTurns(`${STAGES} updates, in one stage or in a stage each`, bench.runs ?? RUNS, {
      'terraform -target, one update': () => {
        edit(1);
        return measure(p, () => p.terraform(...APPLY, `-target=${workspace(0)}`));
      },
      'azstage, one stage': staged([targets]),
      [`azstage, ${STAGES} stages`]: staged(targets.map((target) => [target])),
    }),
  );
  const added = (many.seconds - one.seconds) / (STAGES - 1);
  goal(
    `each further stage adds at most half of a targeted apply: ${added.toFixed(2)} s, or ${(added / targeted.seconds).toFixed(2)}`,
    isOk(targeted, one, many) && many.writes === STAGES * targeted.writes && added <= targeted.seconds / 2,
  );
}
