// Moves are recorded before the first targeted pass, which must change nothing about the result.
import { APPLY, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const moved = (from: string, to: string) => `moved {\nfrom = ${from}\nto = ${to}\n}\n`;

test('a move into a deferred block stops before any change, with a way out [extra]', async (t) => {
  const p = await project(t, { files: { 'main.tf': step('old', 'count = 1') } });
  await p.terraform(...APPLY);
  const blocks = step('size', 'input = 1') + step('new', 'count = terraform_data.size.output');
  p.write({ 'main.tf': blocks + moved('terraform_data.old', 'terraform_data.new') });
  t.regex(unwrapped((await p.azstage(...APPLY)).stderr), /move cannot be recorded.*state mv/);
  await p.azstage('state', 'mv', 'terraform_data.old', 'terraform_data.new');
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
});

test('a move that would keep what the plan destroys stops at a checkpoint, and takes one pass without [extra]', async (t) => {
  const call = (name: string) => `module "${name}" { source = "./inner" }\n`;
  const p = await project(t, { files: { 'main.tf': call('old'), 'inner/main.tf': step('item') } });
  await p.terraform(...APPLY);
  const before = p.read('terraform.tfstate');
  p.write({
    'main.tf': call('new') + moved('module.old', 'module.new') + step('first'),
    'inner/main.tf': step('item', 'count = 1'),
    ...stagesFor(['first'], { first: { after: [['true']] } }),
  });
  await p.init();
  const { exitCode, stderr } = await p.azstage(...APPLY);
  t.is(exitCode, 1);
  t.regex(unwrapped(stderr), /new\.terraform_data\.item would be destroyed and made again as \S+item\[0\]/);
  t.is(p.read('terraform.tfstate'), before);

  const plain = await p.copy({ files: stagesFor(['first']) });
  t.like(await plain.azstage(...APPLY), { exitCode: 0 });
  t.like(plain.report(), { counts: { add: 2, destroy: 1 }, plan: { passes: { length: 1 } } });

  const keep = moved('terraform_data.item', 'terraform_data.item[0]');
  p.write({ 'inner/main.tf': step('item', 'count = 1') + keep });
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
  t.like(p.report().counts, { add: 1, destroy: 0 });
});

test('a resource that leaves a moved module depends on what the module now does [extra]', async (t) => {
  const call = (name: string, more = '') => `module "${name}" {\nsource = "./inner"\n${more}\n}\n`;
  const p = await project(t, {
    files: {
      'main.tf': step('parent', 'input = 1') + call('old'),
      'inner/main.tf': step('item') + step('kept'),
    },
  });
  await p.terraform(...APPLY);
  const stages = [
    { name: 'parent', targets: ['terraform_data.parent'] },
    { name: 'module', targets: ['module.new'] },
  ];
  p.write({
    'main.tf':
      step('parent', 'input = 2') +
      call('new', 'depends_on = [terraform_data.parent]') +
      moved('module.old', 'module.new'),
    'inner/main.tf': step('kept'),
    'stages.yaml': JSON.stringify({ stages }),
  });
  await p.init();
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.like(p.report().plan.passes[0].outside, [{ address: 'module.new.terraform_data.item', stage: 'module' }]);
  t.like(p.report().counts, { change: 1, destroy: 1 });
});

test('a moved parent outlives its child under -refresh=false [extra]', async (t) => {
  const child = (day: number, parent: string) => `resource "terraform_data" "child" {
    triggers_replace = ${day}
    depends_on       = [terraform_data.${parent}]
  }\n`;
  // Holds the child's delete back, so that the parent would not come second by luck.
  const grandchild = step('grandchild', 'input = terraform_data.child.id');
  const p = await project(t, {
    files: { 'main.tf': step('old', 'count = 2') + child(1, 'old') + grandchild },
  });
  await p.terraform(...APPLY);
  const move = moved('terraform_data.old', 'terraform_data.new');
  p.write({
    'main.tf': step('new', 'count = 1') + move + child(2, 'new') + step('last'),
    ...stagesFor(['new']),
  });
  const { exitCode, all } = await p.azstage(...APPLY, '-refresh=false');
  t.is(exitCode, 0, all);
  const deletes = p.report().timeline.filter(({ action }) => action === 'delete');
  t.deepEqual(
    deletes.map(({ label }) => label),
    ['grandchild', 'child', 'new[1]'].map((name) => `terraform_data.${name}`),
  );
});
