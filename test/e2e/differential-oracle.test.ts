// The differential test must be able to fail. Here azstage is given less than the oracle holds it to.
import { data } from '../fixtures/same-result.js';
import { probe } from '../support/differential/checks.js';
import { logged } from '../support/differential/journal.js';
import { compare } from '../support/differential/oracle.js';
import type { Scenario } from '../support/differential/scenario.js';
import test from '../support/serial.js';

const files = (day: number) => ({
  'main.tf': [data('vm', 'count = 2', `triggers_replace = ${day}`), data('dns', `input = ${day}`)].join('\n'),
});

const promised: Scenario = {
  before: files(1),
  after: files(2),
  manifest: {
    protect: ['terraform_data.vm[1]'],
    stages: [
      {
        name: 'machines',
        targets: ['terraform_data.vm'],
        rollout: {},
        verify: [probe(logged('verify', 'machines', { eachKey: true }))],
        finally: [logged('finally', 'machines')],
      },
      { name: 'dns', targets: ['terraform_data.dns'], wait_for: [probe(logged('gate', 'dns'))] },
    ],
  },
};

test('the oracle catches a run that ignores its manifest', async (t) => {
  const { problems, story } = await compare(promised, { ...promised, manifest: undefined });
  for (const expected of [
    'Checkpoint: update terraform_data.dns ahead of the gate of dns',
    'Checkpoint: update terraform_data.dns ahead of the verify of machines for 1',
    'Skipped: the finally of machines',
    'Rollout: machines: 0,1 in one batch',
    'Forbidden: delete terraform_data.vm[1], which is protected',
  ]) {
    t.true(problems.includes(expected), [expected, ...problems, story].join('\n'));
  }
});

test('the oracle catches an exit 0 that leaves a change out', async (t) => {
  const scenario = { ...promised, manifest: undefined };
  const { problems } = await compare(scenario, { ...scenario, flags: ['-target=terraform_data.vm'] });
  t.regex(problems.join('\n'), /^State: terraform_data\.dns input$/m);
});
