// Runs azstage beside plain Terraform from one state, and says where it did what Terraform would not.
import { stringify } from 'yaml';
import { project, type Project } from '../project.js';
import type { Call } from '../scriptable/index.js';
import { notRetriedInPlace, overlaps, surplusWrites } from './calls.js';
import { inject } from './faults.js';
import { applyPlain, terraform, type Reference } from './plain.js';
import { describe, isTargeted, withKnownCounts, type Scenario } from './scenario.js';
import { applyStaged, transcript, type Staged } from './staged.js';
import { age, differences, objectsIn, snapshot } from './state.js';
import { namedAsIn, violations, type Constraint, type Step } from './steps.js';
import { isTrueHazard, perpetualIn, promisedStop, SET_OFF, STATE } from './stops.js';

export interface Comparison {
  /** Empty if azstage kept its promises. */
  problems: string[];
  /** The scenario and both runs, for the reader of a failure. */
  story: string;
  plain: Reference;
  staged: Staged;
  /** What azstage's run asked of the scriptable provider. */
  calls: Call[];
  /** azstage stopped short of destroying something under deferred instances, and was then told to go on. */
  warned: boolean;
  /** Why azstage rightly failed, if it did. */
  stop?: string;
}

const FLAG = 'create_before_destroy';

export async function compare(scenario: Scenario): Promise<Comparison> {
  const cleanUps: (() => void)[] = [];
  try {
    const files = withKnownCounts(scenario.before);
    const env = {
      // Both save CPU: Node reads no certificates as it starts, and Go's idle threads do not spin.
      GOMAXPROCS: '1',
      NODE_EXTRA_CA_CERTS: undefined,
      AZSTAGE_RELAY: scenario.relay === false ? '0' : undefined,
    };
    const options = { files, env, scriptable: { protocol: scenario.protocol } };
    return await compareIn(await project({ teardown: (it) => cleanUps.push(it) }, options), scenario);
  } finally {
    for (const cleanUp of cleanUps.reverse()) cleanUp();
  }
}

async function compareIn(p: Project, scenario: Scenario): Promise<Comparison> {
  await terraform(p, ['apply', '-auto-approve']);
  const dayOne = age(p.read(STATE), scenario);
  p.write(Object.fromEntries(Object.keys(scenario.before).map((name) => [name, null])));
  p.write({ ...scenario.after, [STATE]: dayOne });
  await p.init();

  const plain = await applyPlain(p, scenario, dayOne);
  const plainState = p.read(STATE);

  p.write({ [STATE]: dayOne, ...(scenario.manifest && { 'stages.yaml': stringify(scenario.manifest) }) });
  inject(p, scenario);
  let staged = await applyStaged(p, scenario, dayOne);
  const warned = plain.workaround && p.read(STATE) === dayOne && isTrueHazard(staged, plain);
  if (warned) staged = await applyStaged(p, { ...scenario, approval: 'prompt' }, dayOne);
  staged = { ...staged, steps: namedAsIn(plain.steps, staged.steps) };

  const [calls, writes] = [[...p.scriptable.calls], p.scriptable.writes()];
  p.scriptable.reset();

  const label = (kind: string, found: string[]) => found.map((text) => `${kind}: ${text}`);
  const { result, failures } = staged.summary;
  const states = { dayOne, plainState };
  const stop = result === 'failed' ? await promisedStop(p, scenario, { plain, staged }, states) : undefined;
  const problems = [
    ...label('The oracle is wrong, as Terraform ran', violations(plain.constraints, plain.steps)),
    ...(result === 'succeeded'
      ? label('State', await endDifferences(p, scenario, states, { plain, staged }))
      : stop
        ? []
        : [`Result: ${result}. ${failures.map(({ cause, advice }) => `${cause}: ${advice}`).join('\n')}`]),
    ...label('Order', violations(withoutWaived(stillBinding(plain, staged, dayOne), staged), staged.steps)),
    ...label('Fired more often', await extraSteps(p, plain, staged)),
    ...label('Lane', overlaps(scenario, writes, staged.steps)),
    ...label('Provider', surplusWrites(writes, staged.steps)),
    ...label('Not retried in place', notRetriedInPlace(scenario, writes, staged.steps)),
  ];
  const steps = plain.steps.map(({ name }) => name);
  const story = [
    describe(scenario),
    '# Terraform',
    ...steps,
    '# azstage',
    transcript(p, staged, writes),
  ].join('\n');
  return { problems, story, plain, staged, calls, warned, stop };
}

/** What the summary says that a perpetual diff had applied once more, and the replacements that this set off. */
function repeatsIn({ summary: { notes } }: Staged): string[] {
  const again = notes.flatMap(({ text }) => /^Applied again, .*?: (.*)/.exec(text)?.[1].split(', ') ?? []);
  const setOff = notes.flatMap(({ snippet = '' }) =>
    [...snippet.matchAll(SET_OFF)].map(([, address]) => address),
  );
  return again.length > 0 ? [...again, ...setOff] : [];
}

/** A yes to destroying something under deferred instances gives up the order of their own deletes. */
function withoutWaived(constraints: Constraint[], { summary }: Staged): Constraint[] {
  const notes = summary.plan?.notes ?? [];
  const waived = notes.flatMap(
    ({ text }) => /depend on it: (.*)\. To go on/.exec(text)?.[1].split(', ') ?? [],
  );
  return constraints.filter(([earlier]) => !waived.some((address) => earlier === `delete ${address}`));
}

/** A retry has a graph of its own. It need not wait for a create whose old object is gone, or order a repeat. */
function stillBinding({ constraints, steps }: Reference, staged: Staged, dayOne: string): Constraint[] {
  if (staged.steps.every(({ end }) => end !== undefined)) return constraints;
  const binds = (earlier: string, later: string) =>
    constraints.some(([a, b]) => a === earlier && b === later);
  const placeOf = (name: string) => steps.findIndex((it) => it.name === name);
  const isRemade = ({ action, address }: Step) =>
    action === 'create' &&
    placeOf(`delete ${address}`) >= 0 &&
    placeOf(`delete ${address}`) < placeOf(`create ${address}`);
  const used = (user: Step, { address }: Step) =>
    objectsIn(dayOne).some(
      (it) =>
        it.address === user.address && it.instance.dependencies?.includes(address.replace(/\[.*?\]/g, '')),
    );
  const stepOf = (name: string) => steps.find((it) => it.name === name) as Step;
  return constraints.filter((pair) => {
    const [earlier, later] = pair.map(stepOf);
    if (later.action === 'update' && repeatsIn(staged).includes(later.address)) return false;
    if (later.action !== 'delete')
      return !(earlier.action === 'delete' && isRemade(later) && earlier.address !== later.address);
    if (isRemade(earlier)) return false;
    const between = steps.filter(({ name }) => binds(earlier.name, name) && binds(name, later.name));
    return used(earlier, later) || !between.some(isRemade);
  });
}

/** The `-target` workaround can itself repeat a diff, so the result of one plan with the counts known is right too. */
async function endDifferences(
  p: Project,
  scenario: Scenario,
  states: Record<string, string>,
  { plain, staged }: Pick<Comparison, 'plain' | 'staged'>,
) {
  const stagedState = p.read(STATE);
  const found = await stateDifferences(p, scenario, states, repeatsIn(staged));
  if (found.length === 0 || !plain.workaround) return found;
  p.write({ ...withKnownCounts(scenario.after), [STATE]: states.dayOne });
  await terraform(p, ['apply', '-auto-approve', ...(scenario.flags ?? [])]);
  const plainState = p.read(STATE);
  p.write({ ...scenario.after, [STATE]: stagedState });
  const again = await stateDifferences(p, scenario, { ...states, plainState }, repeatsIn(staged));
  return again.length === 0 ? [] : found;
}

async function stateDifferences(
  p: Project,
  scenario: Scenario,
  { dayOne, plainState }: Record<string, string>,
  repeats: string[],
) {
  // A repeated diff can trigger a replacement one run before Terraform would, so those ids may be new.
  const kept = objectsIn(dayOne)
    .filter(({ address }) => repeats.includes(address))
    .reduce((text, { instance }) => text.replaceAll(String(instance.attributes.id), ''), dayOne);
  // Terraform's targeted apply stores an inherited flag that its next targeted plan clears again.
  const read = (text: string) => snapshot(text, kept, isTargeted(scenario) ? [FLAG] : []);
  const stagedState = p.read(STATE);
  const [expected, actual] = [read(plainState), read(stagedState)];
  const flags = [...actual.keys()].filter((path) => path.endsWith(` ${FLAG}`) && !expected.has(path));
  if (flags.length > 0) {
    // An apply lets single instances inherit the flag, and Terraform's next refresh their whole block.
    p.write({ [STATE]: plainState });
    await terraform(p, ['apply', '-auto-approve', '-refresh-only']);
    const refreshed = read(p.read(STATE));
    for (const path of flags) if (refreshed.has(path)) actual.delete(path);
    p.write({ [STATE]: stagedState });
  }
  // A run that must not repeat a diff ends with a refresh, and only an apply drops a dependency that has gone.
  const lastPlan = p.started().findLast(({ command }) => command === 'plan');
  for (const [path, value] of lastPlan?.args.includes('-refresh-only') ? actual : []) {
    const wanted: string[] = path.endsWith(' dependencies') ? JSON.parse(expected.get(path) ?? '[]') : [];
    if (path.endsWith(' dependencies') && wanted.every((it) => JSON.parse(value).includes(it)))
      expected.set(path, value);
  }
  return differences(expected, actual);
}

/** Beyond Terraform's own steps, a run may only delete what it failed to make, and repeat a perpetual diff. */
async function extraSteps(p: Project, plain: Reference, staged: Staged): Promise<string[]> {
  const { steps } = staged;
  // An object can go only once, but its failed delete looks done if another at its address overlaps it.
  const count = (among: Step[], name: string, done = true) =>
    new Set(
      among.filter((it) => it.name === name && (it.end !== undefined) === done).map((it) => it.deletes ?? it),
    ).size;
  const extra = [...new Map(steps.map((step) => [step.name, step])).values()].filter(({ name, address }) => {
    const tainted = name.endsWith('(new)') ? count(steps, `create ${address}`, false) : 0;
    return count(steps, name) > count(plain.steps, name) + tainted;
  });
  if (extra.length === 0) return [];

  const told = repeatsIn(staged);
  const perpetual = await perpetualIn(p);
  return extra
    .filter(({ address }) => !told.includes(address) || !perpetual.includes(address))
    .map(
      ({ name, address }) =>
        `${name}${perpetual.includes(address) ? ', and the summary does not say so' : ''}`,
    );
}
