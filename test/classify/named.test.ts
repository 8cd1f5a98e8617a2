// Errors of any class and wording that name something which the run has just written.
import test from 'ava';
import { classify } from '../../src/classify/classify.js';
import type { Verdict } from '../../src/classify/types.js';
import { azureId, groupId, IN_FLIGHT, NOW, run, type Made } from './runs.js';
import { raw } from './samples.js';

const refused = (code: string, message: string, status = 400) =>
  `creating It: unexpected status ${status} with error: ${code}: ${message}`;
const verdictOf = (text: string, target: Made, ...others: Made[]) =>
  classify(raw(text, target.address), run(target, ...others));
const retried = (text: string, target: Made, ...others: Made[]) => verdictOf(text, target, ...others).retry;

const NETWORK = azureId('Network/virtualNetworks/hub');
const SUBNET = `${NETWORK}/subnets/app`;
const subnet: Made = { address: 'azurerm_subnet.s', id: SUBNET, values: { name: 'app' } };
const site: Made = { address: 'azurerm_linux_web_app.a', values: { name: 'shop', subnet_id: SUBNET } };
const as = (action: Made['action'], made: Made): Made => ({ ...made, action });

test('an error of any wording is retried if it names what the run made, changed or removed', (t) => {
  for (const code of ['BadRequest', 'SubnetMissingDelegation', 'NobodyKnowsThis']) {
    for (const naming of [SUBNET, "'app'", 'subnet app']) {
      const error = refused(code, `It will not do with ${naming} as it is.`);
      t.false(retried(error, site), error);
      for (const action of ['create', 'update', 'delete'] as const) {
        t.like(verdictOf(error, site, as(action, subnet)), { class: 'propagation', retry: true }, error);
      }
    }
  }
});

test('a write that failed, is old or is not named explains nothing', (t) => {
  const error = refused('BadRequest', `It will not do with ${SUBNET}.`);
  t.false(retried(error, site, { ...subnet, ok: false }));
  t.false(retried(error, site, { ...subnet, endedAt: NOW - 31 * 60_000 }));
  t.false(retried(refused('BadRequest', `It will not do with ${SUBNET}2.`), site, subnet));
  t.false(retried(refused('BadRequest', 'The app has no such tier.'), site, subnet));
});

test('the name of the failed resource, of its group or of a random suffix explains nothing', (t) => {
  const rule: Made = { address: 'azurerm_route.r', values: { name: 'out' } };
  const table: Made = { address: 'azurerm_route_table.t', id: azureId('Network/routeTables/out') };
  const group: Made = { address: 'azurerm_resource_group.g', id: groupId(), values: { name: 'rg' } };
  const pet: Made = { address: 'random_pet.p', id: 'calm-owl' };
  const message = `Route 'out' (${table.id}/routes/out) in group 'rg' has the bad prefix 'calm-owl'.`;
  t.false(retried(refused('InvalidAddressPrefix', message), rule, table, group, pet));
});

test('the wait is bounded, and the error then has its own class and advice again', (t) => {
  const error = raw(refused('SubnetMissingDelegation', `Subnet ${SUBNET} has no delegation.`), site.address);
  const earlier: Verdict[] = [];
  while (earlier.at(-1)?.retry !== false && earlier.length < 50)
    earlier.push(classify(error, { ...run(site, subnet), earlier }));
  t.deepEqual(
    earlier.map((it) => it.class),
    [...Array(5).fill('propagation'), 'permanent'],
  );
  t.is(earlier.at(-1)?.advice, classify(error).advice);
});

test('quotas, policy denials and taken names stop at once, whatever they name', (t) => {
  for (const [code, message] of [
    ['OperationNotAllowed', 'It would exceed the approved Cores quota'],
    ['QuotaExceeded', 'No room'],
    ['PublicIPCountLimitReached', 'No room'],
    ['RequestDisallowedByPolicy', 'No'],
    ['InvalidTemplateDeployment', 'It was disallowed by policy'],
    ['StorageAccountAlreadyTaken', 'No'],
    ['OrchardNameNotAvailable', 'No'],
    ['Conflict', 'The name is already taken'],
    ['Conflict', 'It already exists'],
  ]) {
    for (const action of ['create', 'update'] as const)
      t.false(
        retried(refused(code, `${message} in ${SUBNET}.`), site, as(action, subnet)),
        `${code} ${action}`,
      );
  }
  t.false(retried(refused('QuotaExceeded', `No room in ${SUBNET}.`), site, as('delete', subnet)));
});

test("Terraform's own errors, a provider's checks of its arguments and a script's output are not judged by names", (t) => {
  for (const error of [
    'Resource postcondition failed\n\nSubnet "app" is too small.',
    `parsing "${SUBNET}": the ID has too many segments`,
    `local-exec provisioner error\n\nError running command 'x': exit status 1. Output: subnet "app" is wrong`,
  ])
    t.false(retried(error, site, subnet), error);
});

test('ranges that overlap are retried only if the run changes or removes the other subnet', (t) => {
  const next: Made = { address: 'azurerm_subnet.next', values: { name: 'web' } };
  const error = refused('NetcfgSubnetRangesOverlap', "Subnet 'web' overlaps with subnet 'app'.");
  t.false(retried(error, next, subnet));
  t.true(retried(error, next, as('update', subnet)));
  const deleting = { ...as('delete', subnet), ...IN_FLIGHT, id: SUBNET };
  t.like(verdictOf(error, next, deleting), { retry: true, waitFor: [subnet.address] });
});

test('a name is not taken for good if the run has just deleted what held it', (t) => {
  const exists = `a resource with the ID "${SUBNET}" already exists - to be managed via Terraform this resource needs to be imported into the State`;
  const again = { ...subnet, id: undefined };
  t.like(verdictOf(exists, again, as('delete', subnet)), { retry: true, rule: 'name-not-freed-yet' });
  t.true(retried(exists, { ...again, address: 'azurerm_subnet.renamed' }, as('delete', subnet)));
  t.is(verdictOf(exists, again, { ...as('delete', subnet), id: `${SUBNET}2` }).class, 'exists');

  const account = (name: string): Made => ({ address: 'azurerm_storage_account.a', values: { name } });
  const old = { ...as('delete', account('crates')), id: azureId('Storage/storageAccounts/crates') };
  const taken = refused('StorageAccountAlreadyTaken', 'The storage account is already taken.', 409);
  t.true(retried(taken, account('crates'), old));
  t.false(retried(taken, account('barrels'), old));

  // What exists after a create that Azure failed is a leftover.
  const earlier = [classify(raw('Code="InternalServerError"'))];
  t.is(classify(raw(exists), { ...run(again, as('delete', subnet)), earlier }).class, 'exists');
});

test('something in use is waited for only if the run has ended each use', (t) => {
  const [ip, nic] = [azureId('Network/publicIPAddresses/ip'), azureId('Network/networkInterfaces/old')];
  const next: Made = { address: 'azurerm_network_interface.next', values: { name: 'next', ip } };
  const old: Made = { address: 'azurerm_network_interface.old', action: 'update', id: nic, old: { ip } };
  const error = refused('PublicIPAddressInUse', `${ip} is in use by ${nic}/ipConfigurations/a.`);
  t.true(retried(error, next, old));
  t.false(retried(error, next, { ...old, values: { ip } }));
  t.false(retried(error, next, { address: 'azurerm_public_ip.i', id: ip }));
});

test('a locked scope is retried only if the run has just removed its lock', (t) => {
  const lock = (scope: string): Made => ({
    address: 'azurerm_management_lock.l',
    action: 'delete',
    id: `${scope}/providers/Microsoft.Authorization/locks/keep`,
  });
  const message = `The scope '${SUBNET}' cannot perform delete operation because following scope(s) are locked: '${groupId()}'.`;
  const error = refused('ScopeLocked', message, 409);
  t.true(retried(error, as('delete', subnet), lock(groupId())));
  t.false(retried(error, as('delete', subnet), lock(groupId('far'))));
  t.false(retried(error, as('delete', subnet), as('create', lock(groupId()))));
});

test('a missing permission under any code is retried after a grant that the resource depends on', (t) => {
  const role = { address: 'azurerm_role_assignment.r', values: { role_definition_name: 'Reader' }, id: 'r' };
  const error = refused('UserErrorMissingRights', 'The identity does not have the required permissions.');
  t.like(verdictOf(error, { ...site, needs: [role.address] }, role), {
    retry: true,
    rule: 'not-granted-yet',
  });
  t.false(retried(error, site, role));
});

test('a refusal that gives no reason is retried only after the run created something that the resource uses', (t) => {
  for (const message of ['Linux web app is invalid', 'The request is invalid.']) {
    const error = refused('InvalidPayload', message);
    t.like(verdictOf(error, site, subnet), { rule: 'invalid-without-reason', retry: true, attempts: 5 });
    t.false(retried(error, site, as('update', subnet)));
    t.false(retried(error, site, { ...subnet, id: `${SUBNET}2` }));
  }
  t.false(retried(refused('InvalidPayload', 'The sku is invalid.'), site, subnet));
  t.false(retried(refused('InvalidPayload', 'The request is invalid. The tier has no slots.'), site, subnet));
});

test('among thousands of writes an error looks at a few dozen, and finds the one that it names', (t) => {
  const crowd = Array.from({ length: 3000 }, (_, i) => ({
    address: `azurerm_subnet.many[${i}]`,
    id: `${NETWORK}/subnets/s${i}`,
    values: { name: `s${i}`, virtual_network_name: 'hub' },
  }));
  const context = run({ ...site, needs: ['azurerm_subnet.many'] }, subnet, ...crowd);
  const seen: number[] = [];
  const counting = (said) => {
    const view = context.run!(said);
    seen.push(view.writes.length);
    return view;
  };
  const verdict = classify(raw(refused('Odd', `Not in ${SUBNET}.`)), { ...context, run: counting });
  t.regex(verdict.advice, /^This run created azurerm_subnet\.s,/);
  t.is(seen.length, 1);
  t.true(seen[0] < 50, `${seen[0]} writes`);
});
