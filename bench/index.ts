// Runs the parts of the benchmark that are named, or all but `alternatives` and `throttled`. Exits 1 if a goal is missed.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { alternatives, fleet, fleetModule, herd, hub, teardown } from './deployments.js';
import { growth } from './growth.js';
import { ordinaryDay, stages } from './ordinary-day.js';
import { passThrough } from './pass-through.js';
import { refresh, secrets } from './refresh.js';
import { rollout } from './rollout.js';
import { scheduling } from './scheduling.js';
import { instant, throttled, wide } from './wide.js';

const USUAL = {
  hub,
  herd,
  fleet,
  'fleet-module': fleetModule,
  teardown,
  wide,
  rollout,
  instant,
  'ordinary-day': ordinaryDay,
  stages,
  refresh,
  secrets,
  growth,
  'pass-through': passThrough,
  scheduling,
};
const PARTS = { ...USUAL, alternatives, throttled };

function readArguments() {
  try {
    const options = { runs: { type: 'string' }, small: { type: 'boolean' } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
    if (unknown !== undefined) throw new Error(`There is no part named "${unknown}".`);
    if (!/^\d?[13579]$/.test(values.runs ?? '1'))
      throw new Error('A median needs an odd number of runs, up to 99.');
    const runs = values.runs ? Number(values.runs) : values.small ? 1 : undefined;
    return {
      names: positionals.length > 0 ? positionals : Object.keys(USUAL),
      runs,
      scale: values.small ? 0.1 : 1,
    };
  } catch (error) {
    console.error(`${(error as Error).message}\nUsage: npm run bench -- [PART]... [--runs=N] [--small]`);
    console.error(`Parts: ${Object.keys(PARTS).join(', ')}`);
    process.exit(2);
  }
}

const { names, runs, scale } = readArguments();
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
if (scale < 1)
  console.log('At a tenth of the size, which only shows that the parts run: the goals do not apply.');
for (const name of names) {
  const cleanUps: (() => void)[] = [];
  try {
    await PARTS[name as keyof typeof PARTS]({ teardown: (cleanUp) => cleanUps.push(cleanUp), runs, scale });
  } catch (error) {
    // The other parts take minutes, and their figures are still good.
    console.error(`\nFAILED   ${name}: ${(error as Error).message}`);
    process.exitCode = 1;
  } finally {
    for (const cleanUp of cleanUps.reverse()) cleanUp();
  }
}
console.log(`\nThe benchmark took ${Math.round(process.uptime())} s.`);
