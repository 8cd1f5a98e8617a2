// The planner on large plans: from Terraform's JSON to the passes and their targets.
import { fileURLToPath } from 'node:url';
import { execa, execaNode } from 'execa';
import { goal, median, type Bench } from './measure.js';

const SCRIPT = fileURLToPath(new URL('schedule-once.js', import.meta.url));
const SHAPES = {
  blocks: 'a block each',
  instances: 'five blocks in a for_each module',
  rollout: 'that module in a rollout of ten batches',
};

async function measure(shape: string, size: number, count: number) {
  const runs = [];
  for (let run = 0; run < count; run++)
    runs.push(JSON.parse((await execaNode(SCRIPT, [shape, String(size)])).stdout));
  const [{ passes, changes, targets }] = runs;
  // The system itself says whether the longest command line is too long.
  const flags: string[] = targets.map((target: string) => `-target=${target}`);
  const { failed } = await execa(process.execPath, ['-e', '', '--', ...flags], { reject: false });
  return {
    ms: Math.round(median(runs.map(({ ms }) => ms))),
    'peak MiB': Math.round(Math.max(...runs.map(({ mib }) => mib))),
    passes,
    'longest command, KiB': Math.round(flags.join(' ').length / 1024),
    fits: !failed && changes === size,
  };
}

export async function scheduling({ runs = 5 }: Bench) {
  for (const [shape, title] of Object.entries(SHAPES)) {
    const [small, large] = [await measure(shape, 1000, runs), await measure(shape, 10_000, runs)];
    console.log(`\nReading and scheduling changes, ${title} (median of ${runs})`);
    console.table({ '1,000': small, '10,000': large });
    goal('under 1 s and 300 MiB at 10,000', large.ms < 1000 && large['peak MiB'] < 300);
    goal(
      `about linear: ${(large.ms / small.ms).toFixed(1)} times the time for 10 times the changes`,
      large.ms < small.ms * 15,
    );
    goal('no command line overflows', small.fits && large.fits);
  }
}
