import test from 'ava';
import { recoveryFor, whyNotImport, type Existing, type Recovery } from '../../src/recover/leftover.js';
import { addressOf } from '../../src/terraform/address.js';
import type { Change } from '../../src/terraform/plan.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';
import { endpointId } from '../support/azure/ids.js';

const [ENDPOINT, DASHBOARD] = ['azurerm_private_endpoint.this', 'azurerm_portal_dashboard.this'];
const after = { name: 'ui', resource_group_name: 'rg' };

function outcome(address: string, write: Partial<Existing['accepted']>, more: Partial<Existing> = {}) {
  const create = change(address, 'create', { after });
  const accepted = { change: create, succeeded: false, ...write };
  const recovery = recoveryFor({ change: create, accepted, recoveries: 0, runsOnCreate: false, ...more });
  return typeof recovery === 'string' ? recovery : recovery.leave;
}

test('a healthy leftover of any type is kept, and a broken one is replaced only if it holds no data', (t) => {
  t.is(outcome(DASHBOARD, { succeeded: true }), 'keep');
  t.is(outcome(DASHBOARD, { succeeded: true }, { replaceable: ['azurerm_portal_dashboard'] }), 'keep');
  t.is(outcome(ENDPOINT, {}), 'replace');
  t.regex(outcome(DASHBOARD, {}), /could destroy data/);
});

test('an object that this run did not write is left alone', (t) => {
  t.regex(outcome(ENDPOINT, {}, { accepted: undefined }), /nothing shows/);
  const other = change(ENDPOINT, 'create', { after: { ...after, name: 'other' } });
  t.regex(outcome(ENDPOINT, { change: other, succeeded: true }), /not the one/);
  t.regex(outcome(ENDPOINT, {}, { change: change(ENDPOINT, 'replace', { after }) }), /in the way/);
});

test('a leftover is not kept if that would skip its provisioners', (t) => {
  t.is(outcome(ENDPOINT, { succeeded: true }, { runsOnCreate: true }), 'replace');
  t.regex(outcome(DASHBOARD, { succeeded: true }, { runsOnCreate: true }), /skip its provisioners/);
});

test('recovery ends when it does not help, or when the manifest turns it off', (t) => {
  t.is(outcome(ENDPOINT, {}, { recoveries: 2 }), 'replace');
  t.regex(outcome(ENDPOINT, {}, { recoveries: 3 }), /did not help/);
  t.regex(outcome(DASHBOARD, { succeeded: true }, { replaceable: [] }), /turns recovery off/);
});

test("the plan that imports a leftover deletes it only if it is the planned object, and no one else's", (t) => {
  const id = endpointId('ui');
  const why = (recovery: Recovery, planned: Partial<Change>, address = ENDPOINT, inState = address) =>
    whyNotImport(change(address, 'replace', { after, ...planned }), { id, recovery }, [
      { address: addressOf(inState), dependsOn: [], values: { id: id.toUpperCase() } },
    ]) ?? 'applied';
  t.is(why('replace', {}), 'applied');
  t.is(why('keep', { action: 'update' }, DASHBOARD), 'applied');
  t.regex(why('keep', {}, DASHBOARD), /would replace it once imported/);
  t.regex(why('replace', { action: 'no-op' }), /without replacing/);
  t.regex(why('replace', { createFirst: true }), /create_before_destroy/);
  t.regex(why('replace', { after: { name: UNKNOWN } }), /not the one/);
  t.is(
    why('keep', { action: 'no-op' }, ENDPOINT, 'azapi_resource.twin'),
    'it is in state as azapi_resource.twin',
  );
});
