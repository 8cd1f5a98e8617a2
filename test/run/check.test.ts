// The check before an apply, given plans that no planner should have made.
import test from 'ava';
import { Membership } from '../../src/plan/stages/membership.js';
import { nextState } from '../../src/run/next-state.js';
import { checkBeforeApply } from '../../src/run/pass/check.js';
import { initialState } from '../../src/run/state/run-state.js';
import { addressOf } from '../../src/terraform/address.js';
import { EMPTY_PLAN } from '../../src/terraform/plan.js';
import { all, change, GATE, graphOf, manifestOf, stages, VERIFY } from '../plan/build.js';
import { REQUEST } from './scripted-terraform.js';

const MOMENT = { now: 0, chance: 0 };
const OPENED = ['before', 'gates'];
const PASSED = [...OPENED, 'verify', 'bake', 'after'];

/** What the check says to a plan of `planned`, once each batch in turn has taken the steps in `progress`. */
function verdict(yaml: string, approved: string[], progress: string[][], planned: string, request = {}) {
  const [manifest, changes] = [manifestOf(yaml), all('update', ...approved)];
  const layout = { graph: graphOf(), membership: new Membership(manifest), inferred: new Map() };
  const none = { deferred: new Map(), triggerReferences: new Map(), relayed: new Set(), idle: false };
  const plan = { ...EMPTY_PLAN, changes, unchanged: [addressOf('t.same')] };
  let state = initialState({ ...REQUEST, ...request }, manifest);
  state = nextState(state, { kind: 'planned-all', file: '', plan, layout, ...none }, MOMENT);
  state = nextState(state, { kind: 'approved', changes }, MOMENT);
  const batches = state.schedule.passes.flatMap(({ closes }) => closes);
  for (const [i, steps] of progress.entries())
    for (const step of steps)
      state = nextState(state, { kind: 'step-taken', batch: batches[i], step }, MOMENT);
  const ready = {
    kind: 'targeted',
    file: '',
    plan: { ...plan, changes: [change(planned, 'update')] },
    postponed: [],
  };
  try {
    return checkBeforeApply(state, ready).kind;
  } catch (error) {
    return `${error.kind}: ${error.message.replace(/.* ahead of /, '')}`;
  }
}

const two = (first: string, second = '') =>
  stages(`name: one, targets: [t.a, t.same], ${first}`, `name: two, targets: t.b, ${second}`);
const BOTH = ['t.a', 't.b'];

test("a change is stopped ahead of its stage's gate or before hook", (t) => {
  t.is(verdict(two('', GATE), BOTH, [PASSED, ['before']], 't.b'), 'ahead-of-gate: the gate of stage two');
  t.is(verdict(two('', GATE), BOTH, [PASSED, OPENED], 't.b'), 'apply');
  t.is(
    verdict(two('', "before: [['true']]"), BOTH, [PASSED], 't.b'),
    'ahead-of-gate: the before hook of stage two',
  );
});

test('a change is stopped ahead of the gate, verify or after of a stage that it needs', (t) => {
  t.is(verdict(two(GATE), BOTH, [['before']], 't.b'), 'ahead-of-gate: the gate of stage one');
  t.is(verdict(two(VERIFY), BOTH, [OPENED], 't.b'), 'ahead-of-gate: the verify of stage one');
  t.is(verdict(two(VERIFY), ['t.b'], [], 't.b'), 'ahead-of-gate: the verify of stage one');
  t.is(
    verdict(two("after: [['true']]"), BOTH, [PASSED.slice(0, -1)], 't.b'),
    'ahead-of-gate: the after hook of stage one',
  );
  t.is(verdict(two(VERIFY), BOTH, [PASSED], 't.b'), 'apply');
});

test('a change that no plan showed is stopped in a stage that skipped its gate, or has been verified', (t) => {
  t.is(verdict(two(GATE), ['t.b'], [], 't.same'), 'ahead-of-gate: the gate of stage one');
  t.regex(verdict(two(VERIFY), BOTH, [PASSED], 't.same'), /^ahead-of-gate: .* after its stage has finished$/);
});

test('a key is stopped ahead of its batch, and anything that --until leaves out', (t) => {
  const [yaml, keys] = [stages('name: s, targets: t.a, rollout: {}'), ['t.a[0]', 't.a[1]']];
  t.regex(verdict(yaml, keys, [OPENED], 't.a[1]'), /^ahead-of-gate/);
  t.is(verdict(yaml, keys, [OPENED, OPENED], 't.a[1]'), 'ahead-of-gate: an earlier batch of stage s');
  t.is(verdict(yaml, keys, [PASSED, OPENED], 't.a[1]'), 'apply');
  t.is(verdict(two(''), BOTH, [PASSED], 't.b', { until: 'one' }), 'ahead-of-gate: the stop after stage one');
});
