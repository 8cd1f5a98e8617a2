import test from 'ava';
import { jobFor } from '../../src/relay/job.js';
import { deleteOrder } from '../../src/plan/stages/reverse.js';
import { change, scheduled, workOf, type Case } from '../plan/build.js';

const many = (block: string, count: number) =>
  Array.from({ length: count }, (_, i) => change(`${block}[${i}]`));
const yaml = "lanes: [{ name: l, members: { '*.lane': [] } }]";
const relayed = ({ address }) => address.type !== 'terraform_data';

function limits(changes: Case['changes'], limit?: number) {
  const { parallelism, shown, job } = jobFor(workOf({ changes, yaml, relayed }), changes, {
    limit,
    mayPlanAgain: true,
  });
  return [parallelism, shown, job.limit];
}

test("Terraform's limit is raised by what can be held, and never one that the user set", (t) => {
  t.deepEqual(limits(many('t.lane', 10)), [undefined, undefined, 10]);
  t.deepEqual(limits([...many('t.lane', 50), ...many('t.free', 100)]), [80, undefined, 10]);
  t.deepEqual(limits([...many('t.lane', 2), ...many('terraform_data.x', 50), ...many('t.free', 50)]), [
    12,
    undefined,
    10,
  ]);
  t.deepEqual(limits(many('t.lane', 50), 3), [3, 3, 3]);
  t.deepEqual(limits([...many('t.lane', 50), change('terraform_data.lane')], 3), [1, 1, 1]);
});

const stages = (...targets: string[]) =>
  JSON.stringify({ stages: targets.map((it, i) => ({ name: `s${i}`, targets: it.split(' ') })) });
const destroying = (addresses: string, more: Partial<Case>) => ({
  changes: addresses.split(' ').map((it) => change(it, 'delete')),
  destroy: true,
  ...more,
});

function orderOf(addresses: string, more: Partial<Case>) {
  const work = workOf(destroying(addresses, more));
  return deleteOrder(work, work.changes).map(({ first, then }) => `${first.join(' ')} < ${then.join(' ')}`);
}

const PROVIDER = 'provider["r.io/d/databricks"]';
const edges = [`d.cluster > ${PROVIDER} > t.workspace`, 't.endpoint > t.workspace'];

test('stages are destroyed in reverse, and what is in none goes first', (t) => {
  t.deepEqual(orderOf('t.a t.b t.x', { yaml: stages('t.a', 't.b') }), ['t.b < t.a', 't.x < t.a t.b']);
  t.deepEqual(orderOf('t.a t.b', { yaml: stages('t.a', 't.b'), destroy: false }), []);
});

test("a workspace's objects go before all that may lead to it, whatever is left to rest", (t) => {
  const all = 'd.cluster t.workspace t.endpoint t.link';
  t.deepEqual(orderOf(all, { edges }), ['d.cluster < t.workspace t.endpoint t.link']);
  const orders = orderOf(all, { edges, yaml: stages('t.workspace', 'd.cluster') });
  t.true(orders.includes('d.cluster < t.workspace t.endpoint t.link'));
  t.false(orders.some((it) => /<.*d\.cluster/.test(it)));
});

test('what Terraform deletes first waits only for the rest of the later stage', (t) => {
  const given = { yaml: stages('t.a t.b', 't.x t.y'), edges: ['t.a > local.l > t.x'] };
  t.deepEqual(orderOf('t.a t.b t.x t.y', given), ['t.x t.y < t.b', 't.y < t.a']);
});

test('a delete that has failed holds back the earlier stages and what they depend on', (t) => {
  const given = { yaml: stages('t.base', 't.link', 't.cluster', 't.late'), held: new Set(['t.cluster']) };
  t.deepEqual(scheduled(destroying('t.base t.link t.cluster t.late', given)).passes, ['t.late']);
});
