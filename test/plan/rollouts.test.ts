import test from 'ava';
import { checkKeys } from '../../src/plan/keys/check-keys.js';
import { keyText } from '../../src/plan/keys/levels.js';
import { addressOf } from '../../src/terraform/address.js';
import { all, change, GATE, scheduled, stages, VERIFY, workOf, type Case } from './build.js';

const keyed = (block: string, keys: (string | number)[]) =>
  keys.map((key) => `${block}[${JSON.stringify(key)}]`);
const rollout = (settings: string, more = '', targets = 't.vm') =>
  stages(`name: s, targets: [${targets}], rollout: { ${settings} }, ${more}`);
const upTo = (count: number) => [...Array(count).keys()];

/** Each batch as its keys. Brackets stand around keys that have no changes, and `~` for a bake. */
function batches(given: Case) {
  return scheduled(given)
    .schedule.passes.flatMap(({ closes }) => closes)
    .filter(({ count }) => count)
    .map(({ keys, items, bakeMs }) => {
      const text = keys.map((key) => key.text).join(' ');
      return (items.length > 0 ? text : `(${text})`) + (bakeMs > 0 ? '~' : '');
    });
}

test('keys go in the given order and then by their numbers, in batches whose last size repeats', (t) => {
  const changes = all('update', ...keyed('t.vm', ['w10', 'w9', 'w2', 'canary', 'a', 'b', 'z', 'y']));
  t.deepEqual(batches({ changes, yaml: rollout('order: [canary, z], batch: [1, 30%]') }), [
    'canary',
    'z a',
    'b w2',
    'w9 w10',
    'y',
  ]);
  t.deepEqual(batches({ changes: all('replace', ...keyed('t.vm', upTo(11))), yaml: rollout('batch: 5') }), [
    '0 1 2 3 4',
    '5 6 7 8 9',
    '10',
  ]);
});

test('keys without changes are verified and baked together, before the batch that they precede', (t) => {
  const yaml = rollout('bake: 1m', VERIFY);
  const unchanged = keyed('t.vm', ['a', 'b', 'e']).map(addressOf);
  const changes = all('update', ...keyed('t.vm', ['c', 'd']));
  t.deepEqual(batches({ changes, unchanged, yaml }), ['(a b)~', 'c~', 'd', '(e)']);
  t.deepEqual(batches({ changes: [], unchanged, yaml }), ['(a b e)']);
  t.deepEqual(batches({ changes: [change('t.later')], unchanged, yaml }), ['(a b e)~']);
  t.deepEqual(batches({ changes, unchanged, yaml, targets: ['t.vm["c"]', 't.vm["d"]'] }), ['c~', 'd']);
});

test('a key that is being removed is not verified', (t) => {
  const changes = [change('t.vm["a"]', 'delete'), change('t.vm["b"]')];
  const { all: passes } = scheduled({ changes, yaml: rollout('', VERIFY) });
  t.deepEqual(
    passes.map(({ closes }) => closes[0].verifies),
    [false, true],
  );
});

test('the key is the first one that the target leaves open', (t) => {
  const changes = all('update', ...['x', 'y'].flatMap((it) => keyed(`module.m["${it}"].t.vm`, [0, 1])));
  t.deepEqual(batches({ changes, yaml: rollout('', '', 'module.m') }), ['x', 'y']);
  t.deepEqual(batches({ changes, yaml: rollout('', '', `'module.m["y"]'`) }), ['0', '1']);
});

test('changes without a key go where their dependencies put them, each once', (t) => {
  const changes = all('update', 't.plan["eu"]', ...keyed('t.vm', ['a', 'b']), 't.lb');
  const given = { changes, edges: ['t.lb > t.vm > t.plan'], yaml: rollout('', '', 't.plan, t.vm, t.lb') };
  t.deepEqual(scheduled(given).passes, ['t.plan["eu"] t.vm["a"]', 't.lb t.vm["b"]']);
});

test('two blocks with different keys need an order to say whose keys count', (t) => {
  const changes = all('update', ...keyed('t.vm', ['a', 'b']), ...keyed('t.rule', ['x', 'y', 'z']));
  const given = (settings: string) => ({
    changes,
    edges: ['t.rule > t.vm'],
    yaml: rollout(settings, '', 't.vm, t.rule'),
  });
  t.like(scheduled(given('')).refusals, [{ kind: 'ties-batches' }]);
  t.deepEqual(batches(given('order: [b]')), ['b', 'a']);
});

test('a dependent with the same keys is parted with them, and one without is refused by name', (t) => {
  const machines = all('replace', ...keyed('t.vm', [0, 1]));
  const given = (...dependents: string[]) => ({
    changes: [...machines, ...all('replace', ...dependents)],
    edges: ['t.ext > t.vm'],
    yaml: rollout(''),
  });
  t.deepEqual(scheduled(given('t.ext[0]', 't.ext[1]')).passes, ['t.ext[0] t.vm[0]', 't.ext[1] t.vm[1]']);
  for (const dependent of ['t.ext', 't.ext[0]', 't.ext["all"]']) {
    const [refusal] = scheduled(given(dependent)).refusals;
    t.is(refusal.kind, 'ties-batches');
    t.true(refusal.detail.startsWith(`${dependent} ties the batches together`), refusal.detail);
  }
});

test('a replaced hub under a rollout is refused, unless its stage ignores the order of deletes', (t) => {
  for (const hub of ['t.hub', 't.hub[0]']) {
    const changes = all('replace', hub, ...keyed('t.vm', [0, 1]), ...keyed('t.ext', [0, 1]));
    const given = { changes, edges: ['t.ext > t.vm > t.hub'] };
    const [refusal] = scheduled({ ...given, yaml: rollout('') }).refusals;
    t.like(refusal, { kind: 'delete-order', addresses: { 0: hub } });
    t.like(scheduled({ ...given, yaml: rollout('', 'ignore_delete_order: true') }), {
      passes: [`t.ext[0] ${hub} t.vm[0]`, 't.ext[1] t.vm[1]'],
      refusals: { length: 0 },
    });
  }
});

test('an instance is tied to every instance of a dependency that lacks its key', (t) => {
  const changes = all('update', ...keyed('t.vm', [0, 1, 2]), ...keyed('t.net', [0, 1]));
  const given = { changes, edges: ['t.vm > t.net'] };
  t.deepEqual(scheduled({ ...given, yaml: rollout('') }).passes, [
    't.net[0] t.vm[0]',
    't.net[1] t.vm[1]',
    't.vm[2]',
  ]);
  t.is(scheduled({ ...given, yaml: rollout('order: [2]') }).passes[0], 't.net[0] t.net[1] t.vm[2]');
});

test('each batch has its own gate, and nothing of a later batch shares an earlier pass', (t) => {
  const changes = all('update', ...keyed('t.vm', [0, 1]));
  const { all: passes } = scheduled({ changes, yaml: rollout('', GATE) });
  t.deepEqual(
    passes.map(({ opens }) => opens.map(({ count }) => count?.number)),
    [[1], [2]],
  );
});

test('keys that the manifest names must exist, and a rollout needs some', (t) => {
  const problems = (yaml: string, more: Partial<Case> = {}) =>
    checkKeys(workOf({ changes: all('update', 't.vm["canary"]', 't.one'), yaml, ...more })).map(
      ({ at, message }) => `${at.line}: ${message}`,
    );
  t.regex(problems(rollout('order: [canery]')).join(), /^2: .* has no key "canery"; did you mean "canary"\?/);
  t.regex(problems(rollout('', '', 't.one')).join(), /^2: .* no count or for_each/);
  const excludes = stages(`name: s, targets: t.vm, exclude: ['t.vm["x"]']`);
  t.regex(problems(excludes).join(), /in neither the plan nor the state/);
  t.deepEqual(problems(rollout('order: [canery]', 'optional_keys: true')), []);
  t.deepEqual(problems(excludes, { targets: ['t.one'] }), []);
  t.deepEqual(problems(excludes, { deferred: new Map([['t.vm', '']]) }), []);
  t.deepEqual(problems(stages(`name: s, targets: ['t.none["x"]']`)), [], 'that block has no instances');
});

test('a key is read back as Terraform spelt it', (t) => {
  t.deepEqual(['[7]', '["a b"]', String.raw`["\"\\\n\u00a0$${'{'}x}"]`.replace('${', '$$${')].map(keyText), [
    '7',
    'a b',
    '"\\\n\u00a0${x}',
  ]);
});
