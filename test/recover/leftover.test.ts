import test from 'ava';
import { recoveryFor, whyNotImport, type Existing, type Recovery } from '../../src/recover/leftover.js';
import { addressOf } from '../../src/terraform/address.js';
import type { Change } from '../../src/terraform/plan.js';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';
import { endpointId } from '../support/azure/ids.js';
import { ERRORS, fate } from './errors.js';

const [ENDPOINT, DASHBOARD] = ['azurerm_private_endpoint.this', 'azurerm_portal_dashboard.this'];
const after = { name: 'ui', resource_group_name: 'rg' };

const id = endpointId('ui');

function outcome(address: string, error: string, more: Partial<Existing> = {}, wrote: object = after) {
  const [create, { replaceable }] = [change(address, 'create', { after }), more];
  const failed = change(address, 'create', { after: wrote });
  const unsaved = { change: failed, fate: fate(failed, error, { replaceable }) };
  const recovery = recoveryFor({ change: create, id, unsaved, recoveries: 0, runsOnCreate: false, ...more });
  return typeof recovery === 'string' ? recovery : recovery.leave;
}

test('a healthy leftover of any type is kept, and so is one whose answer was lost', (t) => {
  for (const address of [DASHBOARD, ENDPOINT])
    for (const error of [ERRORS.vanished, ERRORS.lost, ERRORS.lostWhilePolling, ERRORS.gatewayTimeout])
      t.is(outcome(address, error), 'keep', error);
});

test('a leftover is replaced if it holds no data, or if Azure failed its create', (t) => {
  t.is(outcome(ENDPOINT, ERRORS.timedOut), 'replace');
  t.regex(outcome(DASHBOARD, ERRORS.timedOut), /could destroy data/);
  t.regex(outcome(DASHBOARD, ERRORS.preempted), /could destroy data/);
  t.is(outcome(DASHBOARD, ERRORS.failed), 'replace');
  t.regex(outcome('azurerm_key_vault.this', ERRORS.failed), /soft delete/);
  t.regex(outcome(DASHBOARD, ERRORS.failed, { replaceable: ['azurerm_route'] }), /could destroy data/);
});

test('an object that this run did not write is left alone', (t) => {
  t.regex(outcome(ENDPOINT, ERRORS.failed, { unsaved: undefined }), /nothing shows/);
  t.regex(outcome(ENDPOINT, ERRORS.lostRead), /nothing shows/);
  t.regex(outcome(ENDPOINT, ERRORS.vanished, {}, { ...after, name: 'other' }), /not the one/);
  t.regex(outcome(ENDPOINT, ERRORS.failed, { change: change(ENDPOINT, 'replace', { after }) }), /in the way/);
});

test('a leftover is not kept if that would skip its provisioners', (t) => {
  t.is(outcome(ENDPOINT, ERRORS.vanished, { runsOnCreate: true }), 'replace');
  t.regex(outcome(DASHBOARD, ERRORS.vanished, { runsOnCreate: true }), /skip its provisioners/);
  t.regex(outcome(ENDPOINT, ERRORS.lost, { runsOnCreate: true }), /never deleted after a lost answer/);
});

test('recovery ends when it does not help, or when the manifest turns it off', (t) => {
  t.is(outcome(ENDPOINT, ERRORS.failed, { recoveries: 2 }), 'replace');
  t.regex(outcome(ENDPOINT, ERRORS.failed, { recoveries: 3 }), /did not help/);
  t.regex(outcome(DASHBOARD, ERRORS.vanished, { replaceable: [] }), /turns recovery off/);
});

test("the plan that imports a leftover deletes it only if it is the planned object, and no one else's", (t) => {
  const why = (recovery: Recovery, planned: Partial<Change>, address = ENDPOINT, inState = address) => {
    const importing = change(address, 'replace', { after, ...planned });
    const state = [{ address: addressOf(inState), dependsOn: [], values: { id: id.toUpperCase() } }];
    return (
      whyNotImport(importing, { id, recovery, fate: fate(importing, ERRORS.vanished) }, state) ?? 'applied'
    );
  };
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

test('a leftover is not replaced if only the plan that imports it shows that its create restores data', (t) => {
  const planned = (mode: unknown) =>
    change('azurerm_mssql_database.this', 'replace', { after: { ...after, create_mode: mode } });
  const leftover = { id, recovery: 'replace', fate: fate(planned(UNKNOWN), ERRORS.failed) } as const;
  t.is(whyNotImport(planned('Default'), leftover, []), undefined);
  t.regex(whyNotImport(planned('Restore'), leftover, []) ?? '', /restores/);
});
