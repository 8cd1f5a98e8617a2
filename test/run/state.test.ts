import test from 'ava';
import { NO_MANIFEST } from '../../src/manifest/types.js';
import { nextState } from '../../src/run/next-state.js';
import { ApplyLog } from '../../src/run/pass/apply-log.js';
import { tooLateForValue } from '../../src/run/pass/shared-values.js';
import { withExpected } from '../../src/run/state/pending.js';
import { sortChanges } from '../../src/run/state/perpetual-diffs.js';
import { at, initialState, pendingChanges, type RunState } from '../../src/run/state/run-state.js';
import { EMPTY_PLAN, type Change } from '../../src/terraform/plan.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change, graphOf } from '../plan/build.js';
import { REQUEST } from './scripted-terraform.js';

/** The state after an apply whose stream had these hooks, each written `complete delete t.a`. */
function applied(changes: Change[], hooks: string[], clean: boolean) {
  const log = new ApplyLog(changes);
  for (const [end, action, addr] of hooks.map((hook) => hook.split(' '))) {
    for (const type of ['apply_start', `apply_${end}`])
      log.see({ type, hook: { action, resource: { addr } } }, 0);
  }
  const ready = { kind: 'targeted', file: '', plan: { ...EMPTY_PLAN, changes }, postponed: [] } as const;
  const outcome = {
    kind: 'applied',
    ready,
    log,
    began: true,
    clean,
    failed: [],
    interrupted: false,
  } as const;
  return nextState(withExpected(initialState(REQUEST, NO_MANIFEST), changes), outcome, { now: 0, chance: 0 });
}

test('a replacement is done only after both its steps, and is pending until its new object exists', (t) => {
  const forced = { reason: 'replace_by_triggers' };
  const half = applied(
    [change('t.a', 'replace', forced)],
    ['complete delete t.a', 'errored create t.a'],
    false,
  );
  t.like(at(half, 't.a'), {
    status: { kind: 'unfinished', change: { action: 'create' } },
    failedCreate: true,
  });
  t.deepEqual([...half.pendingReplacements], ['t.a']);

  const first = change('t.a', 'replace', { ...forced, createFirst: true });
  const deposed = applied([first], ['complete create t.a', 'errored delete t.a'], false);
  t.like(pendingChanges(deposed)[0], { action: 'no-op', deposed: { length: 1 } });
  t.is(deposed.pendingReplacements.size, 0);
});

test('exit 0 does not make a change done that the stream never showed', (t) => {
  const state = applied(
    [change('t.a'), change('t.b', 'update'), change('t.c')],
    ['complete create t.c'],
    true,
  );
  t.deepEqual(
    pendingChanges(state).map(({ address }) => address.text),
    ['t.a', 't.b'],
  );
});

test('a perpetual diff and what it causes are repeats; a vanished object is new work', (t) => {
  const state = applied(
    [change('t.p'), change('t.lost')],
    ['complete create t.p', 'complete create t.lost'],
    true,
  );
  const again = [
    change('t.p', 'update', { after: UNKNOWN }),
    change('t.caused', 'replace'),
    change('t.lost'),
    change('t.x', 'update'),
  ];
  const layout = { ...state.layout, graph: graphOf('t.caused > t.p') };
  const { repeats, unexpected } = sortChanges({ ...state, layout }, again);
  t.deepEqual(repeats, again.slice(0, 2));
  t.deepEqual(unexpected, again.slice(2));
});

test('a resource that has got a value keeps it through a pass that only deletes its old object', (t) => {
  const changes = [change('t.a', 'replace', { createFirst: true }), change('t.b')];
  const half = applied(changes, ['complete create t.a', 'errored delete t.a', 'errored create t.b'], false);
  const users = new Map(['t.a', 't.b'].map((it) => [it, { inProvisioner: false, byOwnKey: false }]));
  const state = {
    ...nextState(half, { kind: 'approved', changes }, { now: 0, chance: 0 }),
    layout: { ...half.layout, oneTimeValues: [{ name: 'ephemeral.random_password.p', users }] },
  };
  const late = (some: Change[]) => tooLateForValue(state, some).map(({ address }) => address);
  t.deepEqual(late(pendingChanges(state)), ['t.b']);
  t.deepEqual(late([change('t.a', 'replace'), change('t.b')]), []);
});

test('a new full plan does not forget what the object of a failed update still uses', (t) => {
  const changes = [change('t.nic', 'update'), change('t.other', 'update'), change('t.ip', 'delete')];
  const planned = (state: RunState, dependsOn: string[]) => {
    const inState = changes.slice(0, 2).map(({ address }) => ({ address, dependsOn, values: {} }));
    const none = { deferred: new Map(), triggerReferences: new Map(), relayed: new Set<string>() };
    const plan = { ...EMPTY_PLAN, changes, state: inState };
    const made = { kind: 'planned-all', file: '', plan, layout: state.layout, idle: false, ...none } as const;
    return nextState(state, made, { now: 0, chance: 0 });
  };
  const failed = planned(applied(changes, ['errored update t.nic', 'complete update t.other'], false), [
    't.ip',
  ]);
  t.deepEqual(planned(failed, []).fullPlan?.stateGraph.children('t.ip'), ['t.nic']);
});
