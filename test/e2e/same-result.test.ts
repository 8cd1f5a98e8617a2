// The traps of `-target`, and what the soak has found in stages, each beside plain Terraform.
import { CREATE_FIRST, data, sameResult, triggeredBy } from '../fixtures/same-result.js';
import { block } from '../support/differential/modules.js';
import test from '../support/serial.js';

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

test('a resource that only moves does not bring back the perpetual diff above it', sameResult, {
  blocks: (day) => [
    day === 2 && data('noisy', 'input = uuid()'),
    data('triggered', day === 2 ? triggeredBy('noisy') : ''),
    data(day === 1 ? 'old' : 'user', 'input = terraform_data.triggered.id'),
    day === 2 && block('moved', ['from = terraform_data.old', 'to = terraform_data.user']),
  ],
  stages: ['noisy'],
});

test('a run stops where a repeated diff would trigger a replacement that no plan showed', sameResult, {
  blocks: (day) => [
    day === 2 && data('noisy', 'input = uuid()'),
    data('triggered', `input = ${day}`, day === 2 ? triggeredBy('noisy') : ''),
    data('user', 'input = terraform_data.triggered.id'),
  ],
  stages: ['noisy', 'triggered'],
  endings: ['stopped: unapproved'],
});

for (const [how, stages] of [
  ['an earlier stage', ['size_child', 'parent']],
  ['its own stage', ['size_child parent']],
] as const) {
  test(`create_before_destroy spreads from a deferred block that ${how} makes plannable`, sameResult, {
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
    stages: [...stages],
  });
}

for (const [what, target, count, approval] of [
  ['a create', 'some[0]', 3, 'auto-approve'],
  ['a create', 'some[0]', 3, 'saved plan'],
  ['a delete', 'some[0]', 1, 'auto-approve'],
  ['an update', 'some[7]', 2, 'auto-approve'],
] as const) {
  test(`a pass does not pull in ${what} that -target=${target} leaves out (${approval})`, sameResult, {
    blocks: (day) => [
      data('some', `count = ${day === 1 ? 2 : count}`, `input = count.index * ${day}`),
      data('user', `input = [${day}, terraform_data.some[0].id]`),
    ],
    flags: [target, 'user', 'last'].map((name) => `-target=terraform_data.${name}`),
    approval,
    stages: ['user'],
  });
}

for (const key of [0, 1]) {
  test(`a pass keeps to the module instance that -target names, which holds ${key} objects`, sameResult, {
    blocks: (day) => [
      block('module "region"', ['source = "./region"', 'count = 3', 'size = count.index']),
      data('user', `input = [${day}, module.region[*].ids]`),
    ],
    modules: (day) => ({
      'region/main.tf': [
        'variable "size" {}',
        data('some', 'count = var.size', `triggers_replace = ${day}`),
        'output "ids" { value = terraform_data.some[*].id }',
      ].join('\n'),
    }),
    flags: [`module.region[${key}]`, 'terraform_data.user', 'terraform_data.last'].map(
      (it) => `-target=${it}`,
    ),
    stages: ['user'],
  });
}

test('a module moves while a resource in it gains count = 0', sameResult, {
  blocks: (day) => [
    data('first', `input = ${day}`),
    block(`module "${day === 1 ? 'old' : 'new'}"`, ['source = "./child"']),
    day === 2 && block('moved', ['from = module.old', 'to = module.new']),
  ],
  modules: (day) => ({ 'child/main.tf': data('gone', day === 2 ? 'count = 0' : '') }),
  stages: ['first'],
});

test('a new resource is not given the id of an instance that a later pass would delete', sameResult, {
  blocks: (day) => [
    data('ip', `count = ${3 - day}`, CREATE_FIRST),
    day === 2 && data('nic', 'input = terraform_data.ip[*].id'),
  ],
  stages: ['nic'],
});

test('replace_triggered_by does not pull in an instance that -target leaves out', sameResult, {
  blocks: (day) => [
    day === 2 && data('trigger', 'count = 3'),
    data('user', `input = ${day}`, day === 2 ? triggeredBy('trigger') : ''),
  ],
  flags: ['trigger[0]', 'user', 'last'].map((name) => `-target=terraform_data.${name}`),
  stages: ['trigger', 'user'],
});
