// What the soak has found around gates, rollouts and `--resume`, each beside plain Terraform.
import { data, sameResult } from '../fixtures/same-result.js';
import test from '../support/serial.js';

test('--resume goes on after its first run has removed a block that the manifest names', sameResult, {
  blocks: (day) => [day === 1 && data('gone')],
  approval: 'saved plan',
  until: 's0',
  stages: ['gone'],
});
