// Inputs whose cost could grow faster than they do, each at its size and at ten times that.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';
import { APPLY, goal, median, must, TOOLS, usersProject, type Bench } from './measure.js';

const SCRIPT = fileURLToPath(new URL('grow-once.js', import.meta.url));
/** Ten times the input may take this many times as long. A quadratic cost would take a hundred. */
const ABOUT_TEN = 15;

const INPUTS = [
  { name: 'lanes', size: 2000, title: "The relay's CPU time for calls that are held in lanes" },
  { name: 'errors', size: 500, title: 'Judging errors by the writes of the run' },
  { name: 'deletes', size: 2000, title: 'Finding the addresses of failed deletes' },
  { name: 'ids', size: 5000, title: 'Masking sensitive Azure ids in a diff of as many lines' },
  { name: 'megabytes', size: 20, title: 'Masking megabytes of sensitive values' },
];

async function compare<Row extends { ms: number }>(
  title: string,
  size: number,
  runs: number,
  once: (size: number) => Promise<Row>,
) {
  const rows: Row[] = [];
  for (const each of [size, size * 10]) {
    const results: Row[] = [];
    for (let run = 0; run < runs; run++) results.push(await once(each));
    rows.push(results.find(({ ms }) => ms === median(results.map((it) => it.ms)))!);
  }
  const [small, large] = rows;
  console.log(`\n${title} (${runs === 1 ? 'one run' : `median of ${runs}`})`);
  console.table({ [size]: small, [size * 10]: large });
  const ratio = large.ms / small.ms;
  goal(`at most ${ABOUT_TEN} times as long: ${ratio.toFixed(1)}`, ratio <= ABOUT_TEN);
  return { small, large };
}

function filesIn(folder: string) {
  try {
    return readdirSync(folder, { recursive: true }).filter((name) =>
      statSync(join(folder, String(name))).isFile(),
    ).length;
  } catch {
    // The run deleted one while it was counted.
    return 0;
  }
}

/** One `terraform_data` in each stage. */
async function passes(bench: Bench, count: number) {
  const names = Array.from({ length: count }, (_, index) => `r${index}`);
  const files = {
    'main.tf': names.map((name) => `resource "terraform_data" "${name}" {}\n`).join(''),
    'stages.yaml': JSON.stringify({
      stages: names.map((name) => ({ name, targets: [`terraform_data.${name}`] })),
    }),
  };
  const p = await usersProject(bench, { files });
  let most = 0;
  const watch = setInterval(() => (most = Math.max(most, filesIn(p.tmp))), 25);
  const run = TOOLS.azstage(p, ...APPLY);
  await must(run).finally(() => clearInterval(watch));
  return { ms: Math.round((await run).durationMs), 'most temporary files': most };
}

export async function growth(bench: Bench) {
  const runs = bench.runs ?? 3;
  for (const { name, size, title } of INPUTS) {
    const once = async (each: number) => JSON.parse((await execaNode(SCRIPT, [name, String(each)])).stdout);
    await compare(title, size * bench.scale, runs, once);
  }
  const { small, large } = await compare('Passes', Math.ceil(4 * bench.scale), bench.runs ?? 1, (count) =>
    passes(bench, count),
  );
  goal('temporary files do not pile up', large['most temporary files'] <= 2 * small['most temporary files']);
}
