import test from 'ava';
import { withAddresses } from '../../src/run/pass/error-addresses.js';
import { errorDiagnostic } from '../../src/terraform/diagnostic.js';
import { change } from '../plan/build.js';

const NETWORKS = '/subscriptions/1/resourceGroups/RG/providers/Microsoft.Network/virtualNetworks';
const deleted = (name: string, id: string) => change(`t.${name}`, 'delete', { before: { id } });
const [hub, apps] = [deleted('hub', `${NETWORKS}/hub`), deleted('apps', `${NETWORKS}/hub/subnets/apps`)];
const blamed = (texts: string[], deletes: (typeof hub)[]) =>
  withAddresses(
    texts.map((text) => errorDiagnostic(text)),
    deletes,
  ).map(({ address }) => address);

test('the error of a delete goes to the object that it names most fully', (t) => {
  const ofHub = 'deleting Network (Resource Group Name: "rg"\nName: "hub")';
  const ofApps = 'deleting Subnet (Resource Group Name: "rg"\nNetwork Name: "hub"\nSubnet Name: "apps")';
  t.deepEqual(blamed([ofApps, ofHub], [hub, apps]), ['t.apps', 't.hub']);
  t.deepEqual(blamed([ofApps, 'it is busy'], [hub, apps]), ['t.apps', 't.hub']);
});

test('an error that could be of either delete, or is of neither, gets no address', (t) => {
  t.deepEqual(blamed(['it is busy', 'it is in use'], [hub, apps]), [undefined, undefined]);
  t.deepEqual(blamed(['it is busy', 'Failed to save state'], [hub]), ['t.hub', undefined]);
});
