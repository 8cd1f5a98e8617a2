import test from 'ava';
import { defer, type DeferralInput } from '../../src/plan/deferral/deferral.js';
import { findHazards, findTriggered } from '../../src/plan/deferral/hazards.js';
import { Membership } from '../../src/plan/stages/membership.js';
import { addressOf } from '../../src/terraform/address.js';
import type { Reference } from '../../src/terraform/references.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change, graphOf, manifestOf } from './build.js';

const PROVIDER = 'provider["r/x/k8s"]';
function deferral({
  yaml,
  references,
  ...given
}: Partial<Omit<DeferralInput, 'references'>> & { yaml?: string; references?: Reference[] }) {
  const manifest = manifestOf(yaml);
  const { blocks, real } = defer({
    plan: { reads: [], unchanged: [] },
    references: new Map([[PROVIDER, references]]),
    changes: [],
    errors: [],
    graph: graphOf(
      `t.user > k8s.object > data.k8s.d > ${PROVIDER} > local.host > t.cluster > t.subnet`,
      't.counted > t.subnet',
      't.link',
      'data.t.plain',
    ),
    manifest,
    membership: new Membership(manifest),
    opened: new Set(),
    workspaceScoped: [],
    inScope: () => true,
    ...given,
  });
  return { blocks: [...blocks.keys()].sort(), real: real.size };
}
const OBJECTS = ['data.k8s.d', 'k8s.object', 't.user'];
const failed = (node: string, kind: 'provider' | 'other' | 'unknown-expansion' = 'provider') => [
  { nodes: [node], kind, cause: 'no' },
];

test('a provider configured from a new resource defers all that it manages, with or without an error', (t) => {
  t.deepEqual(deferral({ changes: [change('t.cluster')] }), { blocks: OBJECTS, real: 0 });
  t.deepEqual(deferral({ changes: [change('t.cluster', 'replace')], errors: failed('data.k8s.d') }), {
    blocks: OBJECTS,
    real: 0,
  });
});

test('an update defers only if it leaves values unknown', (t) => {
  t.deepEqual(deferral({ changes: [change('t.cluster', 'update')] }).blocks, []);
  t.deepEqual(
    deferral({ changes: [change('t.cluster', 'update', { after: { host: UNKNOWN } })] }).blocks,
    OBJECTS,
  );
});

test("a new resource behind the provider's source defers, unless the provider's references are all in view", (t) => {
  t.deepEqual(deferral({ changes: [change('t.subnet')] }).blocks, OBJECTS);
  t.deepEqual(deferral({ changes: [change('t.subnet')], references: [{ block: 't.cluster' }] }).blocks, []);
});

test('a resource that the graph puts next to the provider counts, though no reference names it', (t) => {
  t.deepEqual(deferral({ changes: [change('t.cluster')], references: [] }).blocks, OBJECTS);
});

test('an unknown attribute defers only a provider that may use it', (t) => {
  const deferred = (unknown: string, attribute?: string) =>
    deferral({
      changes: [change('t.cluster', 'update', { after: { [unknown]: UNKNOWN } })],
      references: [{ block: 't.cluster', attribute }],
    }).blocks.length > 0;
  t.deepEqual(
    [deferred('host', 'host'), deferred('host'), deferred('version', 'host'), deferred('tags')],
    [true, true, false, false],
  );
});

test('an unknown count is deferred only while something that it depends on is pending', (t) => {
  const errors = failed('t.counted', 'unknown-expansion');
  t.deepEqual(deferral({ errors, changes: [change('t.subnet', 'update')] }), {
    blocks: ['t.counted'],
    real: 0,
  });
  t.deepEqual(deferral({ errors, changes: [change('t.link')] }), { blocks: [], real: 1 });
});

test("a provider's error is deferred behind pending work or an unpassed gate, and otherwise real", (t) => {
  const errors = failed('data.k8s.d');
  const yaml = 'stages: [{ name: s, targets: k8s.object, wait_for: [{ http: example.test }] }]';
  t.deepEqual(deferral({ errors, changes: [change('t.link')] }), { blocks: OBJECTS, real: 0 });
  t.deepEqual(deferral({ errors, yaml }), { blocks: OBJECTS, real: 0 });
  t.is(deferral({ errors, yaml, opened: new Set(['s']) }).real, 1);
  t.is(deferral({ errors }).real, 1);
  t.is(deferral({ errors: failed('data.t.plain'), changes: [change('t.link')] }).real, 1);
  t.is(deferral({ errors: failed('k8s.object', 'other'), changes: [change('t.link')] }).real, 1);
});

test('a failed lookup is deferred only while something that it depends on is still to be created', (t) => {
  const graph = graphOf('t.user > module.m.data.t.d > module.m.var.name > t.subnet > t.network', 't.link');
  const given = { graph, errors: failed('module.m.data.t.d') };
  const [deferred, real] = [
    { blocks: ['module.m.data.t.d', 't.user'], real: 0 },
    { blocks: [], real: 1 },
  ];
  t.deepEqual(deferral({ ...given, changes: [change('t.subnet')] }), deferred);
  t.deepEqual(deferral({ ...given, changes: [change('t.network', 'replace')] }), deferred);
  t.deepEqual(deferral({ ...given, changes: [change('t.subnet', 'update'), change('t.link')] }), real);
  t.deepEqual(deferral({ graph, errors: failed('t.user'), changes: [change('t.subnet')] }), real);
  t.deepEqual(deferral({ graph, changes: [change('t.subnet')] }).blocks, []);
});

test('a block that names a new workspace in provider_config is deferred', (t) => {
  const graph = graphOf('databricks_job.j > azapi_resource.ws', 'databricks_group.g > azapi_resource.ws');
  const given = { graph, changes: [change('azapi_resource.ws')], workspaceScoped: ['databricks_job.j'] };
  t.deepEqual(deferral(given).blocks, ['databricks_job.j']);
});

test('a hazard is a destroy above a deferred instance, by configuration or by state', (t) => {
  const changes = [
    change('t.a', 'replace'),
    change('t.old', 'delete'),
    change('t.b', 'update'),
    change('t.x', 'delete'),
  ];
  const hazards = findHazards(
    { changes, graph: graphOf('t.d > t.b > t.a'), stateGraph: graphOf('t.d > t.old') },
    [addressOf('t.d[0]')],
  );
  t.deepEqual(
    hazards.map(({ destroyed }) => destroyed.address.text),
    ['t.a', 't.old'],
  );
});

test('replace_triggered_by is evaluated per instance and per attribute', (t) => {
  const update = change('module.m[0].t.src["a"]', 'update', {
    before: { x: 1, y: 1 },
    after: { x: 2, y: 1 },
  });
  const existing = ['module.m[0].t.d["a"]', 'module.m[0].t.d["b"]', 'module.m[1].t.d["a"]'].map(addressOf);
  const fired = (reference: string) =>
    findTriggered([update], existing, new Map([['module.m.t.d', [reference]]])).map(
      ({ address, certain }) => `${address.key}${certain ? '' : '?'}`,
    );
  t.deepEqual(fired('t.src'), ['["a"]', '["b"]']);
  t.deepEqual(fired('t.src[each.key].x'), ['["a"]']);
  t.deepEqual(fired('t.src[each.key].y'), []);
  t.deepEqual(fired('t.src["b"]'), []);
  t.deepEqual(fired('t.src[count.index + 1]'), ['["a"]?', '["b"]?']);
});
