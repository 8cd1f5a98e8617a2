// A refused delete, and the updates that the plan has yet to apply.
import test from 'ava';
import { classify } from '../../src/classify/classify.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { azureId, run, stepOf, type Made } from './runs.js';
import { raw } from './samples.js';

const SUBNET = azureId('Network/virtualNetworks/hub/subnets/app');
const nicId = (name: string) => azureId(`Network/networkInterfaces/${name}`);
const subnet: Made = { address: 'azurerm_subnet.s', action: 'delete', id: SUBNET, values: { name: 'app' } };
const nic = (name: string, to: unknown = null): Made => ({
  address: `azurerm_network_interface.${name}`,
  id: nicId(name),
  old: { name, subnet_id: SUBNET },
  values: { name, subnet_id: to },
});
const usedBy = (...users: string[]) => `InUseSubnetCannotBeDeleted: It is in use by ${users.join(', ')}.`;

function follows(error: string, planned: Made[], done: Made[] = [], target = subnet) {
  const plannedUpdates = planned.map((it) => stepOf({ ...it, action: 'update' }).change);
  const text = raw(`deleting It: unexpected status 400 with error: ${error}`, target.address);
  const { afterUpdates } = classify(text, { ...run(target, ...done), plannedUpdates });
  return afterUpdates?.map((address) => address.split('.')[1]);
}

test('a delete follows every update that lets go of the object, if the error names one', (t) => {
  const error = usedBy(`${nicId('a')}/ipConfigurations/main`);
  t.deepEqual(follows(error, [nic('a'), nic('b', UNKNOWN), nic('c', SUBNET)]), ['a', 'b']);
  t.is(follows(error, [nic('a', SUBNET)]), undefined);
  t.is(follows(error, [nic('a')], [], { ...subnet, action: 'create' }), undefined);
});

test('one user that the run does not touch stops it', (t) => {
  const error = usedBy(nicId('a'), nicId('other'));
  t.is(follows(error, [nic('a')]), undefined);
  t.deepEqual(follows(error, [nic('a')], [{ ...nic('other'), action: 'delete' }]), ['a']);
});

test('the error may name the user in any words, name only its link, or name nothing', (t) => {
  t.deepEqual(follows(`NobodyKnowsThis: ${nicId('a')} will not have it.`, [nic('a')]), ['a']);
  t.deepEqual(follows('Conflict: The subnet is in use.', [nic('a')]), ['a']);
  const site = { ...nic('site'), id: azureId('Web/sites/site') };
  t.deepEqual(follows(usedBy(`${SUBNET}/serviceAssociationLinks/AppServiceLink`), [site]), ['site']);
  t.is(follows('NobodyKnowsThis: No.', [nic('a')]), undefined);
});

test('an update that drops the name of the object counts only if the error names it', (t) => {
  const user = { ...nic('a'), old: { name: 'a', subnet: 'app' }, values: { name: 'a', subnet: 'web' } };
  t.deepEqual(follows("BadRequest: It cannot be deleted since it is referenced by 'a'.", [user]), ['a']);
  t.is(follows('Conflict: The subnet is in use.', [user]), undefined);
});

test('a policy or a lock stops the delete, whatever it names', (t) => {
  for (const code of ['RequestDisallowedByPolicy', 'ScopeLocked'])
    t.is(follows(`${code}: It is in use by ${nicId('a')}.`, [nic('a')]), undefined, code);
});
