// The traps of `-target`, and what the soak has found, each beside plain Terraform.
import ava from 'ava';
import { flaky } from '../support/differential/faults.js';
import { block } from '../support/differential/modules.js';
import { compare } from '../support/differential/oracle.js';
import type { Scenario } from '../support/differential/scenario.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const data = (name: string, ...lines: string[]) => block(`resource "terraform_data" "${name}"`, lines);
const triggeredBy = (reference: string) =>
  `lifecycle { replace_triggered_by = [terraform_data.${reference}] }`;
const CREATE_FIRST = 'lifecycle { create_before_destroy = true }';

interface Case extends Omit<Scenario, 'before' | 'after' | 'manifest'> {
  /** The blocks of day 1 or 2. */
  blocks: (day: number) => (string | false)[];
  /** The resources of each stage, between spaces. A change that none names follows, so that each is targeted. */
  stages: string[];
}

const sameResult = ava.macro(async (t, { blocks, stages, ...rest }: Case) => {
  const files = (day: number) => ({
    'main.tf': [...blocks(day), data('last', `input = ${day}`)].filter(Boolean).join('\n'),
  });
  const manifest = {
    stages: stages.map((names, i) => ({
      name: `s${i}`,
      targets: names.split(' ').map((name) => `terraform_data.${name}`),
    })),
  };
  const { problems, story, staged } = await compare({ before: files(1), after: files(2), manifest, ...rest });
  t.deepEqual(problems, [], story);
  t.true(staged.events.filter(({ type }) => type === 'pass-start').length > 1, story);
});

test('a parent outlives its removed child and its replaced one', sameResult, {
  blocks: (day) => [
    data('parent', `triggers_replace = ${day}`),
    data('replaced', 'triggers_replace = terraform_data.parent.id'),
    day === 1 && data('removed', 'input = terraform_data.parent.id'),
  ],
  stages: ['parent', 'replaced', 'removed'],
});

test('a shrinking for_each deletes children first, though a bystander reaches the parent', sameResult, {
  blocks: (day) => [
    data('parent', `for_each = toset(${day === 1 ? '["a", "b"]' : '["a"]'})`),
    data('child', 'for_each = terraform_data.parent', 'input = each.value.id'),
    data('bystander', `input = [${day}, terraform_data.parent["a"].id]`),
  ],
  stages: ['bystander', 'child'],
});

test('create_before_destroy spreads from a child that does not change', sameResult, {
  blocks: (day) => [
    data('parent', `triggers_replace = ${day}`),
    data('idle', 'depends_on = [terraform_data.parent]', CREATE_FIRST),
    data('child', 'input = terraform_data.parent.id'),
  ],
  deposed: ['terraform_data.parent'],
  stages: ['parent', 'child'],
});

test('replace_triggered_by and -replace fire once each, from a saved plan', sameResult, {
  blocks: (day) => [
    data('trigger', `input = ${day}`),
    data('whole', triggeredBy('trigger')),
    data('attribute', triggeredBy('whole.id')),
    data('asked'),
    data('user', 'input = terraform_data.asked.id'),
  ],
  flags: ['-replace=terraform_data.asked'],
  approval: 'saved plan',
  stages: ['asked', 'trigger', 'user'],
});

test('a target gets every instance of its dependency, with a move pending elsewhere', sameResult, {
  blocks: (day) => [
    day === 2 && data('subnet', 'count = 3'),
    day === 2 && data('workspace', 'input = terraform_data.subnet[0].id'),
    data(`name${day}`),
    day === 2 && block('moved', ['from = terraform_data.name1', 'to = terraform_data.name2']),
  ],
  stages: ['workspace'],
});

test('a failed apply does not lose the trigger of a create_before_destroy dependent', sameResult, {
  blocks: (day) => [
    data('trigger', `input = ${day}`),
    day === 2 && data('between', 'input = terraform_data.trigger.output', flaky('between', 'create')),
    data(
      'dependent',
      day === 2 ? 'depends_on = [terraform_data.between]' : '',
      block('lifecycle', ['create_before_destroy = true', 'replace_triggered_by = [terraform_data.trigger]']),
    ),
  ],
  faults: [{ name: 'between', when: 'create', times: 1 }],
  stages: ['trigger'],
});

test('replacing what a failed create left does not set off replace_triggered_by', sameResult, {
  blocks: (day) => [
    day === 2 && data('trigger', flaky('trigger', 'create')),
    data('dependent', `input = ${day}`, day === 2 ? triggeredBy('trigger') : ''),
  ],
  faults: [{ name: 'trigger', when: 'create', times: 1 }],
  stages: ['dependent'],
});

test('a dependency added on day two orders the delete', sameResult, {
  blocks: (day) => [
    day === 2 && data('parent'),
    data('child', `triggers_replace = ${day}`, day === 2 ? 'depends_on = [terraform_data.parent]' : ''),
    // Holds the child's delete back, so that the parent would not come second by luck.
    day === 1 && data('grandchild', 'input = terraform_data.child.id'),
  ],
  stages: ['child'],
});

test('an output is removed in a run that must not repeat a perpetual diff', sameResult, {
  blocks: (day) => [data('noisy', 'input = uuid()'), day === 1 && 'output "gone" { value = 1 }'],
  stages: ['noisy'],
});

test('an output of timestamp() does not make a perpetual replacement run twice', sameResult, {
  blocks: () => [data('noisy', 'triggers_replace = uuid()'), 'output "now" { value = timestamp() }'],
  stages: ['noisy'],
});

test('a move of an instance that is then deleted is recorded', sameResult, {
  blocks: (day) => [data('gone', day === 2 ? 'count = 0' : '')],
  stages: ['gone'],
});

test('replace_triggered_by finds an instance whose sibling alone is retried', sameResult, {
  blocks: (day) => [
    day === 2 && data('pair', 'count = 2', 'input = count.index', flaky('pair', 'create')),
    day === 2 &&
      data('user', 'lifecycle { replace_triggered_by = [terraform_data.pair[0], terraform_data.pair[1]] }'),
  ],
  faults: [{ name: 'pair', when: 'create', times: 1 }],
  stages: ['user'],
});

test('a removed parent outlives the old object of a child whose create had to be retried', sameResult, {
  blocks: (day) => [
    day === 1 && data('parent'),
    data(
      'child',
      `triggers_replace = ${day === 1 ? 'terraform_data.parent.id' : 2}`,
      CREATE_FIRST,
      flaky('child', 'create'),
    ),
  ],
  faults: [{ name: 'child', when: 'create', times: 1 }],
  stages: ['child'],
});

test('a removed parent outlives the failed update of a child that used it', sameResult, {
  blocks: (day) => [
    requireScriptable,
    day === 1 && data('parent', CREATE_FIRST),
    block('resource "scriptable_thing" "child"', [
      'name = "child"',
      `input = ${day === 1 ? 'terraform_data.parent.id' : 2}`,
    ]),
  ],
  refusals: [{ name: 'child', action: 'update', times: 2, state: false }],
  relay: false,
  stages: ['parent'],
});

test('a resource that only moves does not bring back the perpetual diff above it', sameResult, {
  blocks: (day) => [
    day === 2 && data('noisy', 'input = uuid()'),
    data('triggered', day === 2 ? triggeredBy('noisy') : ''),
    data(day === 1 ? 'old' : 'user', 'input = terraform_data.triggered.id'),
    day === 2 && block('moved', ['from = terraform_data.old', 'to = terraform_data.user']),
  ],
  stages: ['noisy'],
});

test('an unchanged resource follows the replacement that a repeated diff triggers', sameResult, {
  blocks: (day) => [
    day === 2 && data('noisy', 'input = uuid()'),
    data('triggered', `input = ${day}`, day === 2 ? triggeredBy('noisy') : ''),
    data('user', 'input = terraform_data.triggered.id'),
  ],
  stages: ['noisy', 'triggered'],
});

test('two old objects of one resource that collide are deleted one at a time', sameResult, {
  blocks: () => [
    requireScriptable,
    block('resource "scriptable_thing" "noisy"', [
      'name = "noisy"',
      'parent = "/subscriptions/aaaaaaaa-0000-4000-8000-000000000001/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/hub"',
      'triggers_replace = [uuid()]',
      CREATE_FIRST,
    ]),
  ],
  refusals: [{ name: 'noisy', action: 'delete', times: 1, state: false }],
  collisions: true,
  relay: false,
  stages: ['last'],
});

test('a retry does not give a resource the id of an instance that is about to go', sameResult, {
  blocks: (day) => [
    data('ip', `count = ${3 - day}`, `triggers_replace = ${day}`, flaky('ip', 'create'), CREATE_FIRST),
    data('nic', `input = [${day}, terraform_data.ip[*].id]`),
  ],
  deposed: ['terraform_data.nic'],
  faults: [{ name: 'ip', when: 'create', times: 1 }],
  stages: ['last'],
});

test(
  'a repeated perpetual diff does not give a resource the id of an instance that is about to go',
  sameResult,
  {
    blocks: (day) => [
      requireScriptable,
      data('noisy', 'input = uuid()'),
      data('ip', `count = ${3 - day}`, 'input = terraform_data.noisy.output', CREATE_FIRST),
      data('user', 'input = terraform_data.ip[*].id'),
      block('resource "scriptable_thing" "nic"', [
        'name = "nic"',
        `input = [${day === 1 ? 'terraform_data.ip[1].id' : 'terraform_data.noisy.output'}]`,
      ]),
    ],
    refusals: [{ name: 'nic', action: 'update', times: 1, state: false }],
    relay: false,
    stages: ['last'],
  },
);

test('the deposed object of a removed instance outlives the retried update of what it used', sameResult, {
  blocks: (day) => [
    requireScriptable,
    thing('used', `input = ${day}`),
    data('user', `count = ${2 - day}`, 'input = scriptable_thing.used.id'),
  ],
  deposed: ['terraform_data.user[0]'],
  refusals: [{ name: 'used', action: 'update', times: 1, state: false }],
  relay: false,
  stages: ['last'],
});

test(
  'create_before_destroy spreads from a deferred block that an earlier stage has made plannable',
  sameResult,
  {
    blocks: (day) => [
      data('parent', `triggers_replace = ${day}`),
      day === 2 && data('size_child', 'input = 1'),
      day === 2 &&
        data(
          'child',
          'count = terraform_data.size_child.output',
          'input = terraform_data.parent.id',
          CREATE_FIRST,
        ),
    ],
    approval: 'saved plan',
    stages: ['size_child', 'parent'],
  },
);

test('what was built on a perpetual replacement follows it through a retry', sameResult, {
  blocks: (day) => [
    data('noisy', 'triggers_replace = uuid()', CREATE_FIRST),
    day === 2 && data('user', 'count = 2', 'input = terraform_data.noisy.id', flaky('user', 'create')),
  ],
  faults: [{ name: 'user', when: 'create', times: 1 }],
  stages: ['noisy'],
});

test(
  'create_before_destroy still spreads from a finished child when a retry repeats its parent',
  sameResult,
  {
    blocks: (day) => [
      data('noisy', 'triggers_replace = uuid()'),
      data('between', 'triggers_replace = terraform_data.noisy.id', flaky('between', 'create')),
      data('updated', 'input = terraform_data.between.id'),
      day === 2 && data('finished', 'depends_on = [terraform_data.between]', CREATE_FIRST),
      day === 2 && data('user', 'input = terraform_data.updated.output', flaky('user', 'create')),
    ],
    faults: [
      { name: 'between', when: 'create', times: 1 },
      { name: 'user', when: 'create', times: 1 },
    ],
    stages: ['user finished'],
  },
);
