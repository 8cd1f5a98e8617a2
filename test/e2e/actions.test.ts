// Provider actions, which only Terraform 1.14 and later have.
import type { ExecutionContext } from 'ava';
import { APPLY, failsOnce, journal, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { armId } from '../support/azure/ids.js';
import { errors, faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const MACHINE = armId('Microsoft.Compute/virtualMachines/runner');
const RESTART = 'action.azurerm_virtual_machine_power.restart';
const busy = () => faults.refusedWrite('restart', 409, errors.anotherOperation());

/** `first` restarts a machine once it is created. */
async function restarting(t: ExecutionContext, machine = `"${MACHINE}"`) {
  const main = `${hcl.providers()}
    action "azurerm_virtual_machine_power" "restart" {
      config {
        virtual_machine_id = ${machine}
        power_action       = "restart"
      }
    }
    ${step('first', `lifecycle {\naction_trigger {\nevents = [after_create]\nactions = [${RESTART}]\n}\n}`)}
    ${step('second', `input = "${MACHINE}"`)}`;
  const p = await project(t, { tool: 'terraform-1.15.5', keepProviders: true, files: { 'main.tf': main } });
  p.azure.seed(MACHINE, {});
  const accepted = () => ({ status: 200, body: {} });
  p.azure.faults.push(faults.answer(({ id }) => id.endsWith('/restart'), accepted, { times: Infinity }));
  return p;
}

test('an action runs once in a staged run with a retry, and is in the totals [extra]', async (t) => {
  const p = await restarting(t);
  p.write({ ...stagesFor(['first', 'second']), ...failsOnce('second') });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(p.azure.writes('restart').length, 1);
  t.regex(all, /^Plan: 2 to add, 0 to change, 0 to destroy\. Actions: 1 to invoke\.$/m);
  t.regex(all, /restart \(action\): Invocation complete$/m);
  t.regex(all, /^Apply complete! Resources: 2 added, 0 changed, 1 destroyed\. Actions: 1 invoked\.$/m);
});

test('an action that fails after its trigger fails the run, however transient the error [extra]', async (t) => {
  const p = await restarting(t);
  p.azure.faults.unshift(busy());
  const { exitCode, stderr, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(unwrapped(stderr), /AnotherOperationInProgress.*apply -invoke='action\.\w+\.restart'/);

  // No later plan has the -invoke of a saved one.
  await p.azstage('plan', '-out=plan', `-invoke=${RESTART}`);
  p.azure.faults.unshift(busy());
  t.like(await p.azstage('apply', 'plan'), { exitCode: 1 });
  t.like(await p.azstage(...APPLY, `-invoke=${RESTART}`), { exitCode: 0 });
});

test('an action that Terraform skipped for a retried resource fails the run [extra]', async (t) => {
  const p = await restarting(t, 'terraform_data.second.output');
  p.write(failsOnce('second'));
  const { exitCode, stderr, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.deepEqual(journal(p).sort(), ['first', 'second', 'second']);
  t.regex(stderr, /Planned actions did not complete: action\.\w+\.restart/);
});
