import test from 'ava';
import fc from 'fast-check';
import { destroys } from '../../src/terraform/plan.js';
import { change, graphOf, scheduled, workOf } from './build.js';

const stages = (...lines: string[]) => `stages:\n${lines.map((line) => `  - { ${line} }`).join('\n')}`;
const TWO = stages('name: one, targets: t.a', 'name: two, targets: t.b');
const GATE = 'wait_for: [{ http: example.test }]';
const creates = (...addresses: string[]) => addresses.map((address) => change(address));

test('without any ordering there is one untargeted pass', (t) => {
  const { all } = scheduled({ changes: creates('t.a', 't.b'), edges: ['t.b > t.a'] });
  t.like(all, { length: 1, 0: { targets: undefined } });
});

test('stages run in order, rest runs last, and only the last pass is untargeted', (t) => {
  const { passes, all } = scheduled({ changes: creates('t.x', 't.b', 't.a'), yaml: TWO });
  t.deepEqual(passes, ['t.a', 't.b', 't.x']);
  t.deepEqual(
    all.map(({ targets }) => targets),
    [['t.a'], ['t.b'], undefined],
  );
});

test('a stage without changes costs nothing, and its gate is not checked', (t) => {
  const yaml = stages(
    'name: one, targets: t.a',
    `name: two, targets: t.b, ${GATE}`,
    'name: three, targets: t.c',
  );
  const { passes, steps } = scheduled({ changes: creates('t.c', 't.a'), yaml });
  t.deepEqual(passes, ['t.a', 't.c']);
  t.deepEqual(
    steps.flatMap(({ gated }) => gated),
    [],
  );
});

test('independent stages share a pass, unless their parallelism differs', (t) => {
  const yaml = (more: string) =>
    stages('name: one, targets: t.a', `name: two, targets: t.b, needs: []${more}`);
  t.deepEqual(scheduled({ changes: creates('t.a', 't.b'), yaml: yaml('') }).passes, ['t.a t.b']);
  t.deepEqual(scheduled({ changes: creates('t.a', 't.b'), yaml: yaml(', parallelism: 1') }).passes, [
    't.a',
    '!t.b',
  ]);
});

test('a stage takes every instance of its dependencies, also through locals and unchanged resources', (t) => {
  const changes = creates('t.a', 't.dep[0]', 't.dep[1]', 't.b');
  const { passes, all, warnings } = scheduled({
    changes,
    edges: ['t.a > local.x > t.same > t.dep'],
    yaml: TWO,
  });
  t.deepEqual(passes, ['t.a t.dep[0] t.dep[1]', 't.b']);
  t.deepEqual(all[0].targets, ['t.a', 't.dep']);
  t.deepEqual(warnings, []);
});

test("pulling in a later stage's resource warns, naming both stages", (t) => {
  const { passes, warnings } = scheduled({ changes: creates('t.a', 't.b'), edges: ['t.a > t.b'], yaml: TWO });
  t.deepEqual(passes, ['t.a t.b']);
  t.deepEqual(warnings, ['Stage one depends on t.b, and pulls that in from the later stage two.']);
});

test('the warning says why the instances of one module cannot be kept apart', (t) => {
  const yaml = stages(`name: one, targets: 'module.m[0]'`, `name: two, targets: 'module.m[1]', ${GATE}`);
  const changes = creates('module.m[0].t.a', 'module.m[0].t.b', 'module.m[1].t.a', 'module.m[1].t.b');
  const { warnings } = scheduled({ changes, edges: ['module.m.t.b > module.m.t.a'], yaml });
  t.regex(warnings.join(), /module\.m\[1\]\.t\.a, .* ahead of its gate\. .* one instance is one on all/);
});

test("stages that the manifest leaves unordered follow Terraform's order, so that no gate is passed by", (t) => {
  const yaml = stages('name: one, targets: t.a', `name: two, targets: t.b, needs: [], ${GATE}`);
  const { passes, steps } = scheduled({ changes: creates('t.a', 't.b'), edges: ['t.a > t.b'], yaml });
  t.deepEqual(passes, ['t.b', 't.a']);
  t.like(steps[0].gated, [{ name: 'two' }]);
});

test('what does not wait for a gated stage runs ahead of it', (t) => {
  const yaml = stages('name: one, targets: t.a', `name: two, targets: t.b, ${GATE}`);
  const changes = creates('t.a', 't.b', 't.dns', 't.after');
  t.deepEqual(scheduled({ changes, edges: ['t.after > t.b'], yaml }).passes, [
    't.a',
    't.dns',
    't.b',
    't.after',
  ]);
});

test('deferred blocks come after all that does not wait for them, under inferred names', (t) => {
  const { steps, passes, all } = scheduled({
    changes: creates('azurerm_databricks_workspace.this', 't.dns'),
    edges: ['databricks_cluster.c > provider["r/databricks/databricks"] > azurerm_databricks_workspace.this'],
    deferred: new Map([['databricks_cluster.c', 'why']]),
  });
  t.deepEqual(passes, ['azurerm_databricks_workspace.this t.dns']);
  t.not(all[0].targets, undefined);
  t.deepEqual(
    steps.map(({ items }) => items.map(({ stage }) => stage)),
    [['databricks-workspace', 'rest'], ['databricks-objects']],
  );
});

test('a deferred data source is in the stage that uses it', (t) => {
  const deferred = new Map(['t.b', 'data.t.used', 'data.t.unused'].map((block) => [block, 'why']));
  const edges = ['t.b > data.t.used > t.a', 'data.t.unused > t.a'];
  const { placed } = scheduled({ changes: creates('t.a'), edges, deferred, yaml: TWO });
  t.deepEqual(
    [...deferred.keys()].map((block) => placed.get(block)?.stage),
    ['two', 'two', 'rest'],
  );
});

test('a replacement merges the stages of its changing descendants, and the gate between them is skipped', (t) => {
  const yaml = stages(
    'name: one, targets: t.a',
    'name: mid, targets: t.m',
    `name: two, targets: t.b, ${GATE}`,
  );
  const changes = [change('t.a', 'replace'), change('t.m'), change('t.b', 'update')];
  const { passes, warnings, steps } = scheduled({ changes, edges: ['t.b > t.same > t.a'], yaml });
  t.deepEqual(passes, ['t.a t.b t.m']);
  t.deepEqual(steps[0].gated, []);
  t.regex(
    warnings[0],
    /^Stages one, mid, two are merged: t\.a is deleted or replaced.* The gate of two is skipped\.$/,
  );
});

test('a delete joins the parent that only state remembers, and leaves the rest of rest alone', (t) => {
  const changes = [change('t.a', 'update'), change('t.gone', 'delete'), change('t.x')];
  const { passes } = scheduled({ changes, stateGraph: graphOf('t.gone > t.a'), yaml: TWO });
  t.deepEqual(passes, ['t.a t.gone', 't.x']);
});

test('siblings under an unchanged parent are not tied', (t) => {
  const changes = [change('t.a', 'replace'), change('t.b', 'replace')];
  t.deepEqual(scheduled({ changes, edges: ['t.a > t.p', 't.b > t.p'], yaml: TWO }).passes, ['t.a', 't.b']);
});

test('a held target holds back its dependents and the stages that need it, but not its siblings', (t) => {
  const yaml = stages(
    "name: one, targets: ['t.a*']",
    'name: two, targets: t.b',
    'name: free, targets: t.f, needs: []',
  );
  const changes = creates('t.a[0]', 't.a[1]', 't.a_child', 't.b', 't.f', 't.x');
  const { passes, all } = scheduled({ changes, edges: ['t.a_child > t.a'], yaml, held: new Set(['t.a[0]']) });
  t.deepEqual(passes, ['t.a[1] t.f']);
  t.deepEqual(all[0].targets, ['t.a[1]', 't.f']);
});

test("a held delete keeps its parent's replacement from running", (t) => {
  const changes = [change('t.parent', 'replace'), change('t.child', 'delete'), change('t.x')];
  const stateGraph = graphOf('t.child > t.parent');
  t.deepEqual(scheduled({ changes, stateGraph, held: new Set(['t.child']) }).passes, ['t.x']);
});

test('in a destroy, stages do not count, and a held delete holds back only what is above it', (t) => {
  const changes = ['t.p', 't.a', 't.b'].map((address) => change(address, 'delete'));
  const given = { changes, edges: ['t.a > t.p', 't.b > t.p'], yaml: TWO, destroy: true };
  t.deepEqual(scheduled(given).passes, ['t.a t.b t.p']);
  t.deepEqual(scheduled({ ...given, held: new Set(['t.a']) }).passes, ['t.b']);
});

test('a retry is a targeted pass of its own', (t) => {
  const { passes, all } = scheduled({ changes: creates('t.a', 't.b'), retrying: new Set(['t.b']) });
  t.deepEqual(passes, ['t.b', 't.a']);
  t.like(all, [{ isRetry: true, targets: ['t.b'] }, { isRetry: false }]);
});

test('the metastore is assigned before a catalog is made, unless the assignment depends on it', (t) => {
  const [assignment, catalog] = ['databricks_metastore_assignment.a', 'databricks_catalog.c'];
  const changes = creates(catalog, assignment);
  const { passes, all } = scheduled({ changes });
  t.deepEqual(passes, [assignment, catalog]);
  t.regex(all[1].reasons[0], /metastore/);
  t.is(scheduled({ changes, edges: [`${assignment} > ${catalog}`] }).passes.length, 1);
  t.deepEqual(scheduled({ changes, yaml: stages(`name: uc, targets: ${catalog}`) }).passes, [
    assignment,
    catalog,
  ]);
});

test('targets too long for one command line are split, dependencies first', (t) => {
  const names = Array.from({ length: 1200 }, (_, i) => `t.${'n'.repeat(400)}${i}`);
  const edges = names.map((name) => `${name} > t.base`);
  const { all } = scheduled({ changes: creates(...names, 't.base'), edges, mayEndUntargeted: false });
  t.true(all.length > 1);
  t.true(all[0].targets?.includes('t.base'));
  t.is(all.flatMap(({ targets = [] }) => targets).length, 1201);
  const changes = [...creates(...names), change('t.base', 'replace')];
  t.throws(() => scheduled({ changes, edges, mayEndUntargeted: false }), { message: /Too many changes/ });
});

test('any schedule has each change once, after its dependencies, and in one pass with what a destroy touches', (t) => {
  const block = fc.record({
    actions: fc.array(fc.constantFrom('create', 'update', 'create', 'replace', 'delete'), { maxLength: 3 }),
    parents: fc.array(fc.nat(), { maxLength: 2 }),
    stage: fc.nat(3),
    inLane: fc.boolean(),
  });
  const property = fc.property(
    fc.array(block, { minLength: 1, maxLength: 9 }),
    fc.boolean(),
    (blocks, chained) => {
      const name = (i: number) => `t.s${blocks[i].stage}_${blocks[i].inLane ? 'lane' : 'free'}${i}`;
      const changes = blocks.flatMap(({ actions }, i) =>
        actions.map((it, key) => change(`${name(i)}[${key}]`, it)),
      );
      const edges = blocks.flatMap(({ parents }, i) =>
        i > 0 ? parents.map((it) => `${name(i)} > ${name(it % i)}`) : [],
      );
      const yaml = `${stages(
        "name: s0, targets: ['t.s0*']",
        `name: s1, targets: ['t.s1*'], ${GATE}`,
        `name: s2, targets: ['t.s2*']${chained ? '' : ', needs: []'}`,
      )}\nlanes: [{ name: l, members: { 't.*lane*': [] } }]`;
      const { graph } = workOf({ changes, edges });
      const { all } = scheduled({ changes, edges, yaml });
      const passOf = new Map(all.flatMap((pass, i) => pass.changes.map((it) => [it, i])));
      t.is(all.flatMap((pass) => pass.changes).length, changes.length);
      for (const child of changes) {
        const above = graph.above([child.address.block]);
        for (const parent of changes.filter(({ address }) => above.has(address.block))) {
          const [first, second] = [passOf.get(parent) ?? NaN, passOf.get(child) ?? NaN];
          if (!(destroys(parent) || destroys(child) ? first === second : first <= second)) return false;
        }
      }
      return true;
    },
  );
  fc.assert(property, { seed: 7, numRuns: 400 });
});
