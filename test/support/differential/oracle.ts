// Runs azstage beside plain Terraform from one state, and says where it broke its promise.
import { stringify } from 'yaml';
import { project, type Project } from '../project.js';
import type { Call } from '../scriptable/index.js';
import { notRetriedInPlace, overlaps, surplusWrites } from './calls.js';
import { aheadOfChecks, despiteOthers, skippedChecks } from './checkpoints.js';
import { endDifferences } from './end-state.js';
import { Facts, type Run } from './facts.js';
import { consentFor, inject } from './faults.js';
import { moduleList } from './modules.js';
import { againstStages, againstTerraform, violations } from './order.js';
import { forbiddenSteps, offThePlan, unshownDeletes } from './passes.js';
import { applyPlain, terraform, UNKNOWN_COUNT } from './plain.js';
import { rolloutBreaches } from './rollouts.js';
import { withKnownCounts, type Scenario } from './scenario.js';
import { applyStaged, type Staged } from './staged.js';
import { age, STATE } from './state.js';
import { endingOf, type Ending } from './stops.js';
import { extraSteps, miscounted, needlessSteps } from './writes.js';

export interface Comparison {
  /** Empty if azstage kept its promise. */
  problems: string[];
  /** Both runs in words, for the reader of a failure. */
  story: string;
  facts: Facts;
  staged: Staged;
  /** What azstage's run asked of the scriptable provider. */
  calls: Call[];
  /** One for each run of azstage. */
  endings: Ending[];
  /** The rules by which azstage rightly left Terraform's order. */
  excuses: string[];
}

const label = (kind: string, found: string[]) => [...new Set(found)].map((text) => `${kind}: ${text}`);

/** A test of the oracle itself lets azstage run another scenario than the one that it is judged by. */
export async function compare(scenario: Scenario, run = scenario): Promise<Comparison> {
  const cleanUps: (() => void)[] = [];
  try {
    const env = {
      // These save CPU: Go's threads neither spin nor signal each other, and Node reads no certificates.
      GOMAXPROCS: '1',
      GODEBUG: 'asyncpreemptoff=1',
      NODE_EXTRA_CA_CERTS: undefined,
      AZSTAGE_RELAY: scenario.relay === false ? '0' : undefined,
    };
    const options = { env, scriptable: { protocol: scenario.protocol } };
    return await compareIn(await project({ teardown: (it) => cleanUps.push(it) }, options), scenario, run);
  } finally {
    for (const cleanUp of cleanUps.reverse()) cleanUp();
  }
}

/** Applies day one, and leaves the folder with day two's files. */
async function prepare(p: Project, scenario: Scenario): Promise<string> {
  const { before, after, manifest } = scenario;
  p.write({ ...withKnownCounts(before), ...moduleList(before) });
  await terraform(p, ['apply', '-auto-approve']);
  const dayOne = age(p.read(STATE), scenario);
  p.write(Object.fromEntries(Object.keys(before).map((name) => [name, null])));
  p.write({ ...after, ...moduleList(after), [STATE]: dayOne });
  const consent = consentFor(scenario);
  if (manifest ?? consent) p.write({ 'stages.yaml': stringify({ ...manifest, ...consent }) });
  return dayOne;
}

async function compareIn(p: Project, scenario: Scenario, run: Scenario): Promise<Comparison> {
  const dayOne = await prepare(p, run);
  const plain = await applyPlain(p, scenario, dayOne);

  p.write({ [STATE]: dayOne });
  inject(p, scenario);
  const staged = await applyStaged(p, run, dayOne);
  const [calls, writes, stagedState] = [[...p.scriptable.calls], p.scriptable.writes(), p.read(STATE)];
  p.scriptable.reset();

  const { runs } = staged;
  const last = runs[runs.length - 1];
  const facts = new Facts(scenario, dayOne, plain, runs);
  const endings = await Promise.all(runs.map((run) => endingOf(p, facts, run)));
  const inEachRun = (rule: (facts: Facts, run: Run) => string[]) => runs.flatMap((run) => rule(facts, run));
  // A retry has a graph of its own, as a second `terraform apply` has.
  const isOrdered = runs.every(({ applies }) => applies.every(({ faulted }) => !faulted));
  const order = isOrdered ? againstTerraform(facts) : { problems: [], excuses: [] };
  const isSuspect = extraSteps(facts).length > 0 || againstStages(facts, []).length > 0;
  if (isSuspect) facts.addGraph(String((await p.terraform('graph')).stdout));
  const perpetual = isSuspect ? await perpetualIn(p, facts) : [];
  const problems = [
    ...label('The oracle is wrong about the order', violations(plain.constraints, plain.steps).map(String)),
    ...label(
      'Result',
      endings.flatMap((it) => it.problems),
    ),
    ...label('Checkpoint', inEachRun(aheadOfChecks)),
    ...label('Skipped', inEachRun(skippedChecks)),
    ...label('Rollout', inEachRun(rolloutBreaches)),
    ...label('Overlap', runs.flatMap(despiteOthers)),
    ...label('Passes', inEachRun(offThePlan)),
    ...label('Unshown', inEachRun(unshownDeletes)),
    ...label('Forbidden', inEachRun(forbiddenSteps)),
    ...label("Terraform's order", order.problems),
    ...label('Stage order', againstStages(facts, perpetual)),
    ...label('Needless', needlessSteps(facts, perpetual)),
    ...label('Summary', runs.flatMap(miscounted)),
    ...label('State', last.summary.result === 'succeeded' ? await endDifferences(p, facts, stagedState) : []),
    ...label('Lane', overlaps(scenario, writes, facts.steps)),
    ...label('Provider', surplusWrites(writes, facts.steps)),
    ...label('Not retried in place', notRetriedInPlace(scenario, writes, facts.steps)),
  ];
  const story = [
    '# Terraform',
    ...plain.steps.map(({ name }) => name),
    '# azstage',
    ...staged.transcript,
    `Provider: ${writes.map(({ action, name, error }) => `${action} ${name}${error ? ' REFUSED' : ''}`).join(', ')}`,
  ].join('\n');
  return { problems, story, facts, staged, calls, endings, excuses: order.excuses };
}

/** What Terraform would change once more, right after its own apply, never settles. */
async function perpetualIn(p: Project, { plain }: Facts): Promise<string[]> {
  p.write({ [STATE]: plain.state });
  return (await terraform(p, ['plan'], UNKNOWN_COUNT)).changes.map(({ resource }) => resource.addr);
}
