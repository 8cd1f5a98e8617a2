// Writes that the relay holds: for a lane that it has learned, or for the order of a destroy.
import type { ExecutionContext } from 'ava';
import { parse } from 'yaml';
import { appliesIn, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY } from '../fixtures/steps.js';
import { age, objectsIn, STATE } from '../support/differential/state.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const DESTROY = ['destroy', '-auto-approve', '-no-color'];
const stagesOf = (...names: string[]) =>
  manifest({ stages: names.map((name) => ({ name, targets: [`scriptable_thing.${name}`] })) });
const many = (name: string, count: number, ...lines: string[]) =>
  thing(name, `count = ${count}`, 'input = count.index', ...lines);

test('a collision teaches a lane, and its manifest entry prevents the next', async (t) => {
  const p = await scripted(t, many('rule', 6, 'parent = "hub"'), { scriptable: { writeMs: 100 } });
  p.scriptable.collide();
  await succeeds(t, p.azstage(...APPLY));
  t.is(appliesIn(p).length, 1);
  t.deepEqual([...new Set(p.report().retries.map(({ attempt }) => attempt))], [1]);
  const [{ snippet }] = p.report().notes;
  t.deepEqual(parse(snippet).lanes[0].members, { 'scriptable_thing.*': ['parent'] });

  p.write({ 'stages.yaml': snippet });
  await succeeds(t, p.azstage(...DESTROY));
  t.deepEqual(p.report().retries, []);
});

test('what a stage needs is kept when that stage cannot be destroyed [core]', async (t) => {
  const p = await scripted(t, thing('link') + thing('cluster') + thing('other'), {
    files: stagesOf('link', 'cluster'),
  });
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.refuse({ name: 'cluster', text: 'it is pinned', times: Infinity });
  const { exitCode, all } = await p.azstage(...DESTROY);
  t.is(exitCode, 1, all);
  t.deepEqual(p.state().addresses, ['scriptable_thing.cluster', 'scriptable_thing.link']);
  t.deepEqual(
    p.report().failures.map(({ address }) => address),
    ['scriptable_thing.cluster'],
  );
});

test('a destroy keeps its order where -parallelism leaves no room to wait [extra]', async (t) => {
  const p = await scripted(t, many('a', 3) + many('b', 3) + many('c', 3), { files: stagesOf('a', 'b', 'c') });
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.reset();
  await succeeds(t, p.azstage(...DESTROY, '-parallelism=1'));
  t.is(
    p.scriptable
      .writes()
      .map(({ name }) => name)
      .join(''),
    'cccbbbaaa',
  );
  t.like(p.report(), { counts: { destroy: 9 }, retries: { length: 0 } });
});

/** A project that is applied, with a deposed object beside the current one of `cluster`. */
async function withDeposedCluster(t: ExecutionContext) {
  const p = await scripted(t, thing('link') + thing('cluster'), { files: stagesOf('link', 'cluster') });
  await succeeds(t, p.terraform(...APPLY));
  p.write({ [STATE]: age(p.read(STATE), { deposed: ['scriptable_thing.cluster'] }) });
  p.scriptable.reset();
  return p;
}

test('a destroy goes on after two deletes at one address, of which Terraform tells one end [core]', async (t) => {
  const p = await withDeposedCluster(t);
  const [first, second] = [p.scriptable.hang({ name: 'cluster' }), p.scriptable.hang({ name: 'cluster' })];
  void second.reached.then(() => [first.release(), second.release()]);
  await succeeds(t, p.azstage(...DESTROY));
  const order = p.scriptable.writes().map(({ name }) => name);
  t.deepEqual([order, appliesIn(p).length], [['cluster', 'cluster', 'link'], 1]);
  t.like(p.report(), { counts: { destroy: 3 } });
});

test('what a stage needs is kept when only its deposed object cannot be destroyed [extra]', async (t) => {
  const p = await withDeposedCluster(t);
  const deposed = objectsIn(p.read(STATE)).find(({ instance }) => instance.deposed);
  p.scriptable.on({ name: 'cluster', times: Infinity }, ({ values }) =>
    values.id === deposed?.instance.attributes.id ? { text: 'it is pinned' } : undefined,
  );
  const { exitCode, all } = await p.azstage(...DESTROY);
  t.is(exitCode, 1, all);
  t.deepEqual(p.state().addresses, ['scriptable_thing.cluster (deposed)', 'scriptable_thing.link']);
});

test("Terraform's own order wins over that of the stages [extra]", async (t) => {
  const blocks = thing('a', 'input = scriptable_thing.b.id') + thing('b');
  const p = await scripted(t, blocks, { files: stagesOf('a', 'b') });
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.reset();
  await succeeds(t, p.azstage(...DESTROY));
  t.like([p.scriptable.writes().map(({ name }) => name), appliesIn(p).length], [['a', 'b'], 1]);
});
