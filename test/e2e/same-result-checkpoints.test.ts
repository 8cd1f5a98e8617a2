// What the soak has found around gates, rollouts and `--resume`, each beside plain Terraform.
import { CREATE_FIRST, data, sameResult, stage } from '../fixtures/same-result.js';
import { block } from '../support/differential/modules.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

test('--resume goes on after its first run has removed a block that the manifest names', sameResult, {
  blocks: (day) => [day === 1 && data('gone')],
  approval: 'saved plan',
  until: 's0',
  stages: ['gone'],
});

test('--resume verifies a stage that -target had only pulled in', sameResult, {
  blocks: (day) => [data('db', `input = ${day}`), data('app', 'input = terraform_data.db.output')],
  flags: ['-target=terraform_data.app'],
  approval: 'saved plan',
  resumes: true,
  stages: [stage('db', { verify: 'fails' }), 'app'],
  endings: ['failed: verify'],
});

test('ignore_delete_order does not delete an old object that can wait for the gate', sameResult, {
  blocks: (day) => [
    requireScriptable,
    thing('server', `triggers_replace = [${day}]`, CREATE_FIRST),
    data('dns', 'input = scriptable_thing.server.id'),
  ],
  stages: ['scriptable_thing.server', stage('dns', { gate: 'passes' }, { ignore_delete_order: true })],
  order: ['update terraform_data.dns', 'delete scriptable_thing.server'],
});

test('a rollout stops, and deletes nothing, where an object that is to go moves twice [extra]', sameResult, {
  blocks: (day) => {
    const module = day === 1 ? 'old' : 'new';
    return [
      block(`module "${module}"`, ['source = "./child"']),
      day === 2 && block('moved', ['from = module.old', 'to = module.new']),
      data('user', 'count = 3', `input = module.${module}.ids`),
    ];
  },
  modules: (day) => ({
    'child/main.tf': [
      requireScriptable,
      thing('ip', day === 2 ? 'count = 0' : '', CREATE_FIRST),
      'output "ids" { value = scriptable_thing.ip[*].id }',
    ].join('\n'),
  }),
  stages: [stage('user', { verify: 'passes' }, { rollout: {} })],
  endings: ['refused: unapproved'],
});
