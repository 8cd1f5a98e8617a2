// Runs azstage beside plain Terraform on many generated cases, and says what they found and exercised.
import { randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { check, judge, type Verdict } from '../test/support/differential/property.js';
import { describe, type Scenario } from '../test/support/differential/scenario.js';
import { testTool } from '../test/support/toolchain.js';

const USAGE = `Usage: npm run soak -- [SEED [COUNT]] [--workers=3] [--shrink=SECONDS] [--keep=FOLDER]
       npm run soak -- --case=FILE`;

type Result = Verdict & { seed: number };

function readArguments() {
  const text = { type: 'string' } as const;
  const whole = (given: string, least: number) => {
    if (/^\d{1,9}$/.test(given) && Number(given) >= least) return Number(given);
    throw new Error(`Expected a whole number of ${least} or more, not "${given}".`);
  };
  try {
    const options = { workers: text, shrink: text, keep: text, case: text };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const { workers = '3', shrink = '0', keep, case: file } = values;
    const [seed = String(randomInt(1e8)), count = '500', surplus] = positionals;
    if (surplus !== undefined) throw new Error(`Unexpected argument "${surplus}".`);
    if (keep) mkdirSync(keep, { recursive: true });
    return {
      first: whole(seed, 0),
      count: whole(count, 1),
      workers: whole(workers, 1),
      shrink: whole(shrink, 0),
      keep,
      kept: file ? (parse(readFileSync(file, 'utf8')) as Scenario) : undefined,
    };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

const { first, count, workers, shrink, keep, kept } = readArguments();
if (kept) {
  const { outcome, problems, endings, story } = await judge(kept);
  console.log([story, '', outcome, ...endings, ...problems].join('\n'));
  process.exit(outcome === 'kept' ? 0 : 1);
}

const results: Result[] = [];
const compared = () => results.filter(({ outcome }) => outcome !== 'rejected');
const started = Date.now();
const seconds = () => Math.round((Date.now() - started) / 1000);
console.log(`Seeds from ${first} on ${testTool}`);

function tell({ seed, outcome, problems, scenario, story, endings, isBareRefusal }: Result) {
  const soak = `AZSTAGE_TEST_TOOL=${testTool} npm run soak --`;
  const isFinding = outcome === 'different' || isBareRefusal;
  if (count === 1) console.log(`\n${describe(scenario)}\n${story}`);
  if (outcome === 'rejected')
    console.log(`\nSeed ${seed}: Terraform rejects it: ${problems[0].split('\n')[0]}`);
  if (isFinding) {
    const title = outcome === 'different' ? outcome : 'refused, although it has no checkpoint';
    console.log(
      `\nSeed ${seed}: ${title}\n${problems.map((it) => `${it}\n`).join('')}Shrink: ${soak} ${seed} 1 --shrink=120`,
    );
  }
  if (keep && (isFinding || endings.length > 0 || count === 1)) {
    const file = join(keep, `${seed}.yaml`);
    const account = [outcome, ...endings, ...problems, '', story].join('\n').replace(/^(# )?/gm, '# ');
    writeFileSync(file, `${account}\n${describe(scenario)}`);
    if (isFinding) console.log(`Replay: ${soak} --case=${file}`);
  }
  if (results.length % 50 === 0) console.log(`\n${results.length} done in ${seconds()} s`);
}

/** Plain Terraform rejects a few cases. If it rejects half, the generator is broken. */
const lastSeed = count === 1 ? first : first + 2 * count;
let next = first;
let running = 0;
let isStopping = false;
// `kill` ends a soak early, with its counts. Ctrl-C would reach the cases' own processes too.
process.on('SIGTERM', () => (isStopping = true));

async function work() {
  while (!isStopping && compared().length + running < count && next <= lastSeed) {
    const seed = next++;
    running++;
    const result = { ...(await check(seed, shrink * 1000)), seed };
    running--;
    results.push(result);
    tell(result);
  }
}
await Promise.all(Array.from({ length: workers }, work));

function printShares(title: string, names: string[], holds: (result: Result, name: string) => boolean) {
  console.log(`\n${title}`);
  for (const name of names) {
    const cases = compared().filter((it) => holds(it, name)).length;
    const share = `${Math.round((100 * cases) / compared().length)}%`;
    console.log(`${String(cases).padStart(6)} ${share.padStart(4)}  ${name}`);
  }
}

const features = Object.keys(compared()[0]?.features ?? {});
const endings = [...new Set(results.flatMap((it) => it.endings))].sort();
printShares('Cases with each feature', features, (it, name) => it.features[name]);
printShares('Refusals, safe stops and failed checks', endings, (it, name) => it.endings.includes(name));

const different = results.filter(({ outcome }) => outcome === 'different').map(({ seed }) => seed);
console.log(
  `\n${compared().length - different.length} kept the promise, ${different.length} different, ` +
    `${results.length - compared().length} rejected by plain Terraform, in ${seconds()} s`,
);
if (different.length > 0) console.log(`Different: ${different.sort((a, b) => a - b).join(' ')}`);
if (different.length > 0 || compared().length < count) process.exitCode = 1;
