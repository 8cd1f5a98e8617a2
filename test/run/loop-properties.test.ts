// Runs the loop over random configurations, errors and interference, from a fixed seed.
import test from 'ava';
import fc from 'fast-check';
import type { Change } from '../../src/terraform/plan.js';
import { PERMANENT, scripted, TRANSIENT, type Fate, type Script } from './scripted-terraform.js';

const VAULT = 'azurerm_key_vault.r2';
const ADDRESSES = ['t.r0', 't.r1', VAULT, 't.r3', 't.r4'];

const mostly = <T>(usual: T, ...rare: T[]) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...rare) });
/** A list that repeats for ever, so that a fault can be one that never goes away. */
const endless = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 12 });
const cycle =
  <T>(items: T[], turn = 0) =>
  () =>
    items[turn++ % items.length];

const resource = fc.record({
  wanted: mostly<string | undefined>('new', undefined),
  existing: fc.constantFrom(undefined, undefined, 'old', 'new'),
  needs: fc.subarray(ADDRESSES),
  stage: fc.constantFrom(undefined, 'one', 'two'),
});

const cases = fc.record({
  resources: fc.array(resource, { minLength: 5, maxLength: 5 }),
  fates: endless(
    mostly<Fate>(
      'ok',
      'skip',
      { error: TRANSIENT },
      { error: TRANSIENT, taints: true },
      { error: TRANSIENT, taints: true, noAddress: true },
      { error: PERMANENT },
      { error: PERMANENT, taints: true, noAddress: true },
    ),
  ),
  happenings: endless(
    mostly(
      'nothing',
      'nothing',
      'lock',
      'error',
      'other run',
      'overwrite',
      'new value',
      'new block',
      'interrupt',
    ),
  ),
  answers: fc.option(endless(mostly('yes', 'no')), { nil: undefined, freq: 2 }),
});

type Case = typeof cases extends fc.Arbitrary<infer T> ? T : never;

function scriptOf({ resources, fates, happenings, answers }: Case): Script {
  const all = resources.map((it, i) => ({ ...it, address: ADDRESSES[i] }));
  const wanted = all.filter((it) => it.wanted);
  const earlier = (address: string) =>
    wanted.map((it) => it.address).filter((it) => it.at(-1)! < address.at(-1)!);
  const stages = ['one', 'two']
    .map((name) => ({ name, targets: wanted.filter(({ stage }) => stage === name).map((it) => it.address) }))
    .filter(({ targets }) => targets.length > 0);
  const [nextFate, nextHappening, nextAnswer] = [cycle(fates), cycle(happenings), cycle(answers ?? [])];
  return {
    config: Object.fromEntries(
      wanted.map(({ address, needs }) => [
        address,
        { value: 'new', needs: earlier(address).filter((it) => needs.includes(it)) },
      ]),
    ),
    state: Object.fromEntries(
      all.flatMap(({ address, existing }) => (existing ? [[address, { value: existing }]] : [])),
    ),
    manifest: stages.length > 0 ? { stages } : undefined,
    request: { autoApprove: answers === undefined },
    answer: nextAnswer,
    step(_address, _action, { commands }) {
      const fate = nextFate();
      // Terraform drops planned changes only under -target.
      return fate === 'skip' && commands.findLast((it) => it.startsWith('plan')) === 'plan' ? 'ok' : fate;
    },
    before(command, terraform) {
      const happening = nextHappening();
      const { config, state, commands } = terraform;
      if (happening === 'lock') return 'Error acquiring the state lock';
      if (happening === 'error') return TRANSIENT;
      if (happening === 'interrupt') terraform.interrupt.abort();
      if (happening === 'other run' || happening === 'overwrite') terraform.serial++;
      if (happening === 'overwrite' && state['t.r0']) state['t.r0'].value = `other ${commands.length}`;
      // As a data source or a file would, which the run is not bound to. A plan that is made is the last word.
      const isUntouched = !terraform.steps.some((step) => step.includes('t.r4'));
      if (happening === 'new value' && command === 'plan' && config['t.r4'] && isUntouched)
        config['t.r4'].value += '+';
      if (happening === 'new block' && command === 'plan')
        config[`t.new${commands.length}`] = { value: 'new' };
      return undefined;
    },
  };
}

/** Notes each step that goes beyond what the user said yes to, or that follows a permanent error at its address. */
function watched(script: Script, breaches: string[]): Script {
  const [approved, givenUp] = [new Set<string>(), new Set<string>()];
  const keyOf = ({ address, after }: Change) => `${address.text} ${JSON.stringify(after)}`;
  return {
    ...script,
    answer(terraform) {
      const answer = script.answer?.(terraform);
      for (const change of answer === 'yes' ? terraform.latestPlan : []) approved.add(keyOf(change));
      return answer;
    },
    step(address, action, terraform) {
      const change = terraform.applying.find((it) => it.address.text === address)!;
      if (!script.request?.autoApprove && !approved.has(keyOf(change)))
        breaches.push(`${address} was not approved`);
      if (givenUp.has(address)) breaches.push(`${address} was given up`);
      const fate = script.step?.(address, action, terraform);
      if (typeof fate === 'object' && fate.error === PERMANENT) givenUp.add(address);
      return fate;
    },
  };
}

test('whatever Terraform does, the run ends with a summary, is green only when done, and keeps to its limits', async (t) => {
  const results = new Set<string>();
  const property = fc.asyncProperty(cases, async (given) => {
    const breaches: string[] = [];
    const run = await scripted(watched(scriptOf(given), breaches));
    const { summary, events, steps } = run;
    const check = (holds: boolean, what: string) => {
      if (!holds)
        throw new Error(
          `${what}\n${run.commands.join('\n')}\n${steps.join('\n')}\n${JSON.stringify(summary.failures)}`,
        );
    };
    results.add(summary.result);

    check(!summary.failures.some(({ cause }) => cause.includes('unexpectedly')), 'it must end by itself');
    check(events.findIndex(({ type }) => type === 'summary') === events.length - 1, 'the summary comes last');
    check(summary.result !== 'failed' || summary.failures.length > 0, 'a failure has a reason');
    if (summary.result === 'succeeded')
      check(run.changes().length + summary.remaining.length === 0, 'nothing is left');

    const tainting = steps.indexOf(`create ${VAULT}!`);
    check(
      tainting < 0 || !steps.slice(tainting).some((it) => it.startsWith(`delete ${VAULT}`)),
      'the vault stays',
    );
    check(breaches.length === 0, breaches.join('\n'));
  });
  await fc.assert(property, { seed: 20261226, numRuns: 250, includeErrorInReport: true });
  t.deepEqual([...results].sort(), ['declined', 'failed', 'interrupted', 'succeeded']);
});
