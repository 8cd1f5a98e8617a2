// How many attempts the real azurerm provider's errors get, by what they say and what the run has written.
import { APPLY, failures } from '../fixtures/steps.js';
import { armId, errors, faults } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project } from '../support/project.js';
import test from '../support/serial.js';

const NETWORK = armId('Microsoft.Network/virtualNetworks/vnet');

const group = (name: string) => `
  resource "azurerm_network_security_group" "${name}" {
    name                = "${name}"
    resource_group_name = "rg"
    location            = "westeurope"
    depends_on          = [azurerm_virtual_network.this]
  }`;

/** Each error but `unrelated` names the network that the run has just created. */
const CASES = {
  passing: { code: 'NobodyKnowsThis', says: `It will not do with ${NETWORK}.`, times: 2, writes: 3 },
  lasting: { code: 'NobodyKnowsThis', says: `It will not do with ${NETWORK}.`, writes: 6 },
  unrelated: { code: 'NobodyKnowsThis', says: `It will not do with ${NETWORK}2.`, writes: 1 },
  quota: { code: 'QuotaExceeded', says: `The quota of ${NETWORK} is used up.`, writes: 1 },
  policy: { code: 'RequestDisallowedByPolicy', says: `${NETWORK} was disallowed by policy.`, writes: 1 },
  taken: { code: 'NameNotAvailable', says: `The name is already taken in ${NETWORK}.`, writes: 1 },
};

for (const [flags, title] of [
  [[], ''],
  [['--no-relay'], ', also without the relay [extra]'],
] as const) {
  test(`an error that names a new write gets five retries, and a quota, a policy or a taken name none${title}`, async (t) => {
    const names = Object.keys(CASES);
    const refusals = Object.entries(CASES).map(([name, it]) =>
      faults.refusedWrite(
        name,
        400,
        { code: it.code, message: it.says },
        { times: 'times' in it ? it.times : Infinity },
      ),
    );
    const main = hcl.providers() + hcl.network + names.map(group).join('');
    const p = await project(t, { files: { 'main.tf': main }, azure: { faults: refusals } });
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 1, all);
    for (const [name, { writes }] of Object.entries(CASES)) t.is(p.azure.writes(name).length, writes, name);
    t.deepEqual(p.azure.states(), { vnet: 'Succeeded', passing: 'Succeeded' });
    t.is(failures(p, 'class')['azurerm_network_security_group.lasting'], 'unknown');
  });
}

test('throttling leaves contention all its attempts', async (t) => {
  const throttled = { code: 'SubscriptionRequestsThrottled', message: 'Too many writes.' };
  const refusals = [
    faults.failedOperation('vnet', { error: throttled, times: 5 }),
    faults.failedOperation('vnet', { error: errors.anotherOperation(), times: 5 }),
  ];
  const p = await project(t, {
    files: { 'main.tf': hcl.providers() + hcl.network },
    azure: { faults: refusals },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(p.azure.writes('vnet').length, 11);
});
