import test from 'ava';
import { jobFor } from '../../src/relay/job.js';
import { deleteOrder } from '../../src/plan/stages/reverse.js';
import { change, manifestOf, scheduled, workOf, type Case } from '../plan/build.js';

const many = (block: string, count: number) =>
  Array.from({ length: count }, (_, i) => change(`${block}[${i}]`));
const yaml = "lanes: [{ name: l, members: { '*.lane': [] } }]";
type Options = Partial<Case> & { limit?: number; provisioned?: string[] };
const relayed = ({ address }) => address.type !== 'terraform_data';

const jobOf = (changes: Case['changes'], { limit, provisioned, ...more }: Options = {}) =>
  jobFor(
    workOf({ changes, yaml, relayed, ...more }),
    { changes, invocations: [], provisioned },
    { limit, mayPlanAgain: true },
  );

function limits(changes: Case['changes'], limit?: number, more = {}) {
  const { parallelism, shown, job } = jobOf(changes, { limit, ...more });
  return [parallelism, shown, job.limit];
}

test("Terraform's limit is raised by what can be held, and never one that the user set", (t) => {
  t.deepEqual(limits(many('t.lane', 10)), [undefined, undefined, 10]);
  t.deepEqual(limits([...many('t.lane', 50), ...many('t.free', 100)]), [80, undefined, 10]);
  t.deepEqual(limits(many('t.lane', 50), 3), [3, 3, 3]);
  t.deepEqual(limits([...many('t.lane', 50), change('terraform_data.lane')], 3), [1, 1, 1]);
});

test('only creates of new azurerm and azapi objects, without a provisioner, may run 50 at once', (t) => {
  const changes = [
    ...many('t.other', 100),
    change('azurerm_x.new'),
    change('azapi_resource.new'),
    change('azapi_update_resource.patch'),
    change('azapi_resource_action.start'),
    change('module.m["a"].azurerm_x.provisioned[0]'),
    change('azurerm_x.deposed', 'create', { deposed: ['k'] }),
    ...(['update', 'delete', 'replace'] as const).map((action) => change(`azurerm_x.${action}`, action)),
  ];
  t.deepEqual(jobOf(changes, { provisioned: ['module.m.azurerm_x.provisioned'] }).job.plainCreates, {
    addresses: ['azurerm_x.new', 'azapi_resource.new'],
    limit: 50,
  });
});

test('a limit of the user or a stage is exact, and without the relay Terraform keeps its ten', (t) => {
  const creates = many('azurerm_x.new', 100);
  t.deepEqual(limits(creates), [70, undefined, 10]);
  for (const limit of [3, 10, 80]) {
    t.like(jobOf(creates, { limit }), { parallelism: limit, job: { limit, plainCreates: undefined } });
  }
  t.deepEqual(limits(creates, undefined, { relayed: () => false }), [undefined, undefined, 10]);
});

test('Terraform keeps its ten where more than ten provisioners or writes outside the relay could run', (t) => {
  const beside = (others: Case['changes'], more: Options) =>
    jobOf([...many('azurerm_x.new', 100), ...many('t.lane', 5), ...others], more).parallelism;
  t.is(beside(many('terraform_data.x', 11), {}), 75);
  t.is(beside(many('terraform_data.x', 10), { provisioned: ['terraform_data.x'] }), 75);
  t.is(beside(many('terraform_data.x', 11), { provisioned: ['terraform_data.x'] }), undefined);
  t.is(beside(many('azurerm_vm.x', 11), { provisioned: ['azurerm_vm.x'] }), undefined);
  t.is(beside(many('dev.x', 11), { relayed: ({ address }) => address.type !== 'dev' }), undefined);
});

test("without the relay, a lane's width is the -parallelism of a pass that has more members than that", (t) => {
  const manifest = manifestOf(yaml);
  const wide = {
    manifest: { ...manifest, lanes: [{ ...manifest.lanes[0], width: 3 }] },
    relayed: () => false,
  };
  t.deepEqual(limits(many('t.lane', 4), undefined, wide), [3, 3, 3]);
  t.deepEqual(limits(many('t.lane', 4), 2, wide), [2, 2, 2]);
  t.deepEqual(limits(many('t.lane', 3), undefined, wide), [undefined, undefined, 10]);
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
  const given = { yaml: stages('t.base', 't.link', 't.cluster', 't.late'), failed: ['t.cluster'] };
  t.deepEqual(scheduled(destroying('t.base t.link t.cluster t.late', given)).passes, ['t.late']);
});
