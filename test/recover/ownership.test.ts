import test from 'ava';
import { differingName, ownObjectWith, spellsId, whyForeign } from '../../src/recover/ownership.js';
import { addressOf } from '../../src/terraform/address.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { armId } from '../support/azure/ids.js';
import { change } from '../plan/build.js';

const vm = armId('Microsoft.Compute/virtualMachines/vm');
const subnet = armId('Microsoft.Network/virtualNetworks/hub/subnets/app');
const spells = (type: string, after: object, id: string) =>
  spellsId(change(`azurerm_${type}.this`, 'create', { after }), id);

test('an id must be the one that the planned arguments spell, whatever its letter case', (t) => {
  const extension = { name: 'Boot', virtual_machine_id: vm };
  t.true(spells('virtual_machine_extension', extension, `${vm.toUpperCase()}/extensions/boot`));
  t.false(spells('virtual_machine_extension', extension, `${vm}2/extensions/boot`));
  t.false(spells('virtual_machine_extension', { ...extension, name: UNKNOWN }, `${vm}/extensions/boot`));
  t.true(spells('monitor_diagnostic_setting', { name: 'logs', target_resource_id: vm }, `${vm}|logs`));
  t.true(spells('subnet_route_table_association', { subnet_id: subnet }, subnet));
  t.false(spells('private_endpoint', { name: 'vm', resource_group_name: 'other' }, vm));
});

test('two attempts name the same object unless a known name or id differs', (t) => {
  t.is(
    differingName({ name: 'a', server_id: UNKNOWN, size: 1 }, { name: 'A', server_id: 'x', size: 2 }),
    undefined,
  );
  t.is(differingName({ name: 'a', server_id: 'x' }, { name: 'a', server_id: 'y' }), 'server_id');
});

test("a subnet's association is told from the subnet, and from an association with something else", (t) => {
  const why = (found: string, ...inState: string[]) =>
    whyForeign(
      change('azurerm_subnet_route_table_association.this', 'replace', {
        before: { route_table_id: found },
        after: { route_table_id: 'ours' },
      }),
      subnet,
      inState.map((it) => ({ address: addressOf(it), dependsOn: [], values: { id: subnet } })),
    );
  t.is(why('ours', 'azurerm_subnet.app', 'azurerm_subnet_nat_gateway_association.app'), undefined);
  t.is(why('theirs'), 'its route_table_id is not the one that this run wrote');
  t.regex(why('ours', 'azurerm_subnet_route_table_association.twin') ?? '', /in state as .*twin/);
});

test('an object is foreign if Azure returns another value than the planned one', (t) => {
  const why = (before: object, after: object, action: 'replace' | 'update' = 'replace') =>
    whyForeign(change('azurerm_private_endpoint.this', action, { before, after }), vm, []) ?? 'ours';
  t.regex(why({ subnet_id: 'theirs' }, { subnet_id: 'ours' }), /its subnet_id is not/);
  t.regex(why({ link: [{ target: 'theirs' }] }, { link: [{ target: 'ours' }] }), /its link is not/);
  t.regex(why({ link: [{ to: 'a' }, { to: 'b' }] }, { link: [{ to: 'a' }] }), /its link is not/);
  t.regex(why({ settings: '{"a":1}' }, { settings: null }), /its settings is not/);
  t.regex(why({ enabled: false }, { enabled: true }), /its enabled is not/);
  t.regex(why({ tags: { team: 'web' } }, { tags: { team: 'data' } }, 'update'), /its tags is not/);
  t.regex(why({ tags: {} }, { tags: { team: 'data' } }), /its tags is not/);

  t.is(why({ tags: {} }, { tags: { team: 'data' } }, 'update'), 'ours');
  t.is(why({ tags: { team: 'data', policy: 'x' } }, { tags: { team: 'data' } }), 'ours');
  t.is(why({ password: '', ip: '10.0.0.4', off: false }, { password: 'x', ip: UNKNOWN, off: null }), 'ours');
  t.is(
    why({ location: 'westeurope', zones: ['1', '2'] }, { location: 'West Europe', zones: ['2', '1'] }),
    'ours',
  );
  t.is(why({ settings: '{"a":1,"b":2}' }, { settings: '{ "b": 2, "a": 1 }' }), 'ours');
});

test("an object that is in a create's way can be that address's own current or deposed one", (t) => {
  const address = 'azurerm_public_ip.this';
  const state = ['green', 'blue'].map((id) => ({
    address: addressOf(address),
    dependsOn: [],
    values: { id },
  }));
  const own = (id: string, more: object) =>
    ownObjectWith(id, change(address, 'replace', { before: { id: 'green' }, ...more }), state);
  t.is(own('GREEN', { createFirst: true }), 'current');
  t.is(own('blue', { createFirst: true, deposed: ['0a'] }), 'deposed');
  t.is(own('green', {}), undefined);
  t.is(own('red', { createFirst: true, deposed: ['0a'] }), undefined);
});
