// What the soak has found in retries that plan again, each beside plain Terraform.
import { CREATE_FIRST, data, sameResult, triggeredBy } from '../fixtures/same-result.js';
import { flaky } from '../support/differential/faults.js';
import { block } from '../support/differential/modules.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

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
  order: ['delete terraform_data.child', 'delete terraform_data.parent'],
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

test("the retry of a removed instance's deposed object leaves what refers to its block alone", sameResult, {
  blocks: (day) => [
    requireScriptable,
    thing('ip', `count = ${3 - day}`, CREATE_FIRST),
    data('nic', 'input = scriptable_thing.ip[*].id'),
  ],
  deposed: ['scriptable_thing.ip[1]'],
  refusals: [{ name: 'ip', action: 'delete', times: 3, state: false }],
  relay: false,
  stages: ['last'],
});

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
