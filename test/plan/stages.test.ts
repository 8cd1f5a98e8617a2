import test from 'ava';
import { all, change, creates, GATE, graphOf, scheduled, stages, VERIFY } from './build.js';

const TWO = stages('name: one, targets: t.a', 'name: two, targets: t.b');

test('without any ordering there is one pass', (t) => {
  t.deepEqual(scheduled({ changes: creates('t.a', 't.b'), edges: ['t.b > t.a'] }).passes, ['t.a t.b']);
});

test('stages run in order, and rest runs last', (t) => {
  t.deepEqual(scheduled({ changes: creates('t.x', 't.b', 't.a'), yaml: TWO }).passes, ['t.a', 't.b', 't.x']);
});

test('a stage without changes costs nothing, unless it has a verify', (t) => {
  const closing = (more: string) => {
    const yaml = stages(
      'name: one, targets: t.a',
      `name: two, targets: t.b, ${more}`,
      'name: three, targets: t.c',
    );
    const { passes } = scheduled({ changes: creates('t.c', 't.a'), yaml }).schedule;
    return passes.flatMap(({ closes }) => closes.map(({ stage }) => stage.name));
  };
  t.deepEqual(closing(GATE), ['one', 'three']);
  t.deepEqual(closing(VERIFY), ['one', 'two', 'three']);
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
  const { passes } = scheduled({ changes, edges: ['t.a > local.x > t.same > t.dep'], yaml: TWO });
  t.deepEqual(passes, ['t.a t.dep[0] t.dep[1]', 't.b']);
});

test("a later stage's resource that is pulled in keeps its stage, and says why it is there", (t) => {
  const { passes, placed } = scheduled({ changes: creates('t.a', 't.b'), edges: ['t.a > t.b'], yaml: TWO });
  t.deepEqual(passes, ['t.a t.b']);
  t.like(placed.get('t.b'), { stage: 'two', outside: 't.a depends on t.b.' });
});

test("stages that the manifest leaves unordered follow Terraform's order, so that no gate is passed by", (t) => {
  const yaml = stages('name: one, targets: t.a', `name: two, targets: t.b, needs: [], ${GATE}`);
  const { passes, all } = scheduled({ changes: creates('t.a', 't.b'), edges: ['t.a > t.b'], yaml });
  t.deepEqual(passes, ['t.b', 't.a']);
  t.like(all[0].opens, [{ stage: { name: 'two' } }]);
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

test('rest does not move ahead of a verify, a rollout or --until, but what a stage depends on does', (t) => {
  const given = { changes: creates('t.a[0]', 't.hub', 't.dns'), edges: ['t.a > t.hub'] };
  for (const [more, until] of [[`, ${VERIFY}`], [', rollout: {}'], ['', 'one']]) {
    const yaml = stages(`name: one, targets: t.a, ${GATE}${more}`);
    t.deepEqual(scheduled({ ...given, yaml, until }).passes, ['t.hub', 't.a[0]', 't.dns']);
  }
});

test('--until leaves out the stages that it does not need, and is a checkpoint', (t) => {
  const yaml = stages(
    'name: free, targets: t.f',
    'name: one, targets: t.a, needs: []',
    'name: two, targets: t.b',
  );
  const { all: passes, ...rest } = scheduled({ changes: creates('t.f', 't.a', 't.b'), yaml, until: 'one' });
  t.deepEqual(rest.passes, ['t.a', 't.b t.f']);
  t.deepEqual(
    passes.map(({ leftOut }) => leftOut),
    [false, true],
  );
  const tied = scheduled({ changes: all('replace', 't.a', 't.b'), edges: ['t.b > t.a'], yaml, until: 'one' });
  t.regex(tied.refusals[0].message, /^t\.b must be deleted before t\.a is replaced, .* --until leaves out$/);
});

test('deferred blocks come after all that does not wait for them, under inferred names', (t) => {
  const { schedule, passes } = scheduled({
    changes: creates('azurerm_databricks_workspace.this', 't.dns'),
    edges: ['databricks_cluster.c > provider["r/databricks/databricks"] > azurerm_databricks_workspace.this'],
    deferred: new Map([['databricks_cluster.c', 'why']]),
  });
  t.deepEqual(passes, ['azurerm_databricks_workspace.this t.dns']);
  t.deepEqual(
    schedule.passes.map(({ items }) => items.map(({ stage }) => stage)),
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

test('only the tied changes share a pass, and not the stages between them', (t) => {
  const yaml = stages('name: one, targets: t.a', 'name: mid, targets: t.m', 'name: two, targets: [t.b, t.c]');
  const changes = [...all('replace', 't.a', 't.b'), ...creates('t.m', 't.c')];
  t.deepEqual(scheduled({ changes, edges: ['t.b > t.same > t.a'], yaml }).passes, ['t.a t.b', 't.m', 't.c']);
});

test('a removed object that was made with create_before_destroy waits for its user', (t) => {
  const yaml = stages('name: one, targets: t.a', `name: two, targets: t.b, ${GATE}`);
  const changes = [change('t.a["blue"]', 'delete'), change('t.a["green"]'), change('t.b', 'update')];
  const given = { changes, edges: ['t.b > t.a'], yaml };
  t.deepEqual(scheduled(given).passes, ['t.a["blue"] t.a["green"]', 't.b']);
  const lifecycles = { deletedLast: new Set(['t.a["blue"]']) };
  t.deepEqual(scheduled({ ...given, lifecycles }).passes, ['t.a["green"]', 't.a["blue"] t.b']);
});

test('a removal waits for the later change that its for_each refers to', (t) => {
  const yaml = stages('name: one, targets: t.a', `name: two, targets: t.b, ${GATE}`);
  const given = { changes: all('delete', 't.a["x"]', 't.b["x"]'), edges: ['t.a > t.b'], yaml };
  t.deepEqual(scheduled(given).passes, ['t.a["x"]', 't.b["x"]']);
  t.deepEqual(scheduled({ ...given, lifecycles: { expansions: graphOf('t.a > t.b') } }).passes, [
    't.a["x"] t.b["x"]',
  ]);
});

test('an old object waits behind a verify for a user that is in no stage', (t) => {
  const changes = [change('t.a', 'replace', { createFirst: true }), change('t.dns', 'update')];
  const given = { changes, edges: ['t.dns > t.a'], yaml: stages(`name: one, targets: t.a, ${VERIFY}`) };
  t.deepEqual(scheduled({ ...given, relayed: () => true }).passes, ['t.a', 't.a(old) t.dns']);
  t.deepEqual(scheduled(given).passes, ['t.a t.dns']);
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

test('a failure holds back its dependents and the stages that need it, but not its siblings', (t) => {
  const yaml = stages(
    "name: one, targets: ['t.a*']",
    'name: two, targets: t.b',
    'name: free, targets: t.f, needs: []',
  );
  const changes = creates('t.a[0]', 't.a[1]', 't.a_child', 't.b', 't.f', 't.x');
  const { passes } = scheduled({ changes, edges: ['t.a_child > t.a'], yaml, failed: ['t.a[0]'] });
  t.deepEqual(passes, ['t.a[1] t.f']);
});

test("a failed delete keeps its parent's replacement from running", (t) => {
  const changes = [change('t.parent', 'replace'), change('t.child', 'delete'), change('t.x')];
  const stateGraph = graphOf('t.child > t.parent');
  t.deepEqual(scheduled({ changes, stateGraph, failed: ['t.child'] }).passes, ['t.x']);
});

test('in a destroy, stages do not count, and a failed delete holds back only what is above it', (t) => {
  const changes = ['t.p', 't.a', 't.b'].map((address) => change(address, 'delete'));
  const given = { changes, edges: ['t.a > t.p', 't.b > t.p'], yaml: TWO, destroy: true };
  t.deepEqual(scheduled(given).passes, ['t.a t.b t.p']);
  t.deepEqual(scheduled({ ...given, failed: ['t.a'] }).passes, ['t.b']);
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
