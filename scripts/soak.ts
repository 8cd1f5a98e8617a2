// Runs azstage beside plain Terraform on many generated cases, and says what they exercised.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { PROVIDER_FAULT } from '../test/support/differential/coverage.js';
import { check, type Verdict } from '../test/support/differential/property.js';
import { testTool } from '../test/support/toolchain.js';

const USAGE = 'Usage: npm run soak -- [SEED [COUNT]] [--workers=3] [--shrink=SECONDS]';
/** Without a COUNT, the soak goes on until it has compared this many cases in which the provider refused a call. */
const ENOUGH = 500;
/** If these do not give enough, the generator is broken. */
const MOST_SEEDS = 750;

function readArguments() {
  const options = { workers: { type: 'string' }, shrink: { type: 'string' } } as const;
  const whole = (text: string, least: number) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new Error(`Expected a whole number of ${least} or more, not "${text}".`);
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [seed = String(randomInt(1e8)), count, surplus] = positionals;
    if (surplus !== undefined) throw new Error(`Unexpected argument "${surplus}".`);
    const { workers = '3', shrink = '0' } = values;
    return {
      first: whole(seed, 0),
      count: count === undefined ? undefined : whole(count, 1),
      workers: whole(workers, 1),
      shrink: whole(shrink, 0),
    };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

function printFrequencies(title: string, cases: Record<string, boolean>[]) {
  console.log(`\n${title}`);
  for (const name of Object.keys(cases[0] ?? {})) {
    const count = cases.filter((it) => it[name]).length;
    const share = `${Math.round((100 * count) / cases.length)}%`;
    console.log(`${String(count).padStart(6)} ${share.padStart(4)}  ${name}`);
  }
}

const { first, count, workers, shrink } = readArguments();
const seeds = Array.from({ length: count ?? MOST_SEEDS }, (_, i) => first + i);
const verdicts = new Map<number, Verdict>();
const started = Date.now();
console.log(`Seeds from ${first} on ${testTool}`);

const withFaults = () => [...verdicts.values()].filter(({ features }) => features[PROVIDER_FAULT]).length;
const needsMore = () => count === undefined && withFaults() < ENOUGH;

const queue = seeds.values();
async function work() {
  for (const seed of queue) {
    const verdict = await check(seed, shrink * 1000);
    verdicts.set(seed, verdict);
    if (verdict.outcome !== 'same')
      console.log(`\nSeed ${seed}: ${verdict.outcome}\n${verdict.problems.join('\n')}`);
    if (verdict.outcome === 'different' || count === 1) console.log(`${verdict.story}\n`);
    if (verdicts.size % 50 === 0) console.log(`${verdicts.size} done`);
    if (count === undefined && !needsMore()) return;
  }
}
await Promise.all(Array.from({ length: workers }, work));

const having = (outcome: Verdict['outcome']) =>
  seeds.filter((seed) => verdicts.get(seed)?.outcome === outcome);
const [same, different, rejected] = [having('same'), having('different'), having('rejected')];
const compared = [...verdicts.values()].filter(({ outcome }) => outcome !== 'rejected');
printFrequencies(
  'Cases with each feature',
  compared.map(({ features }) => features),
);
printFrequencies(
  'Cases with each kind of staging',
  compared.map(({ staging }) => staging),
);
console.log(
  `\n${same.length} same (${same.filter((seed) => verdicts.get(seed)?.features[PROVIDER_FAULT]).length} in which ${PROVIDER_FAULT}), ${different.length} different, ` +
    `${rejected.length} rejected by plain Terraform, in ${Math.round((Date.now() - started) / 1000)} s`,
);
for (const seed of different) {
  console.log(`Replay and shrink: AZSTAGE_TEST_TOOL=${testTool} npm run soak -- ${seed} 1 --shrink=120`);
}
if (needsMore()) console.log(`Fewer than ${ENOUGH} cases met a refusal.`);
if (different.length > 0 || needsMore() || compared.length === 0) process.exitCode = 1;
