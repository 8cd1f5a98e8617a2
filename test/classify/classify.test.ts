import test from 'ava';
import fc from 'fast-check';
import { parse as parseYaml } from 'yaml';
import { classify } from '../../src/classify/classify.js';
import { suggestErrorsEntry } from '../../src/classify/suggest.js';
import type { Context, Verdict } from '../../src/classify/types.js';
import { id, pollingFailed, raw } from './samples.js';

const GUID = ['1', '2', '3'].map((digit) => `${digit.repeat(8)}-aaaa-4bbb-8ccc-${digit.repeat(12)}`);
const RESET = 'Get "https://management.azure.com/x": read: connection reset by peer';
const NOT_FOUND = 'unexpected status 404 (404 Not Found) with error: ResourceNotFound: It is not found.';
const FAULT = pollingFailed('InternalServerError', 'An error occurred.');
const ENDPOINT = id('Private Endpoint');

const PE = 'azurerm_private_endpoint.e';
const WRITES: [accepted: boolean, address: string | undefined, text: string, action?: Context['action']][] = [
  [true, PE, `waiting for the creation of ${ENDPOINT}: ${pollingFailed('ConcurrentUpdateError', 'Lost.')}`],
  [true, PE, `waiting for the creation of ${ENDPOINT}: ${RESET}`],
  [true, PE, `reading ${ENDPOINT}: ${RESET}`],
  [true, 'azurerm_subnet.s', `creating ${id('Subnet')}: polling after CreateOrUpdate: ${FAULT}`],
  [true, 'azurerm_subnet.s', `updating ${id('Subnet')}: polling after CreateOrUpdate: ${RESET}`, 'update'],
  [true, 'azurerm_subnet.s', `waiting for provisioning state of ${id('Subnet')}: polling for it: ${RESET}`],
  [true, 'azurerm_virtual_network_peering.p', `waiting for ${id('Peering')} to be created: ${FAULT}`],
  [
    true,
    'azurerm_kusto_database_principal_assignment.a',
    `retrieving ${id('Database Principal Assignment')}: ${RESET}`,
  ],
  [
    true,
    'azurerm_kusto_cluster_principal_assignment.a',
    `retrieving ${id('Principal Assignment')}: ${RESET}`,
  ],
  [true, 'module.m["a"].azurerm_databricks_workspace.w', `retrieving ${id('Workspace')}: ${RESET}`],
  [
    true,
    'azapi_resource.r',
    `Failed to create/update resource\n\ncreating/updating Resource: (ResourceId "/x" / Api Version "1"): GET https://m.example/operations/${GUID[0]}\nERROR CODE: InternalServerError`,
  ],
  [false, PE, `checking for presence of existing ${ENDPOINT}: ${RESET}`],
  [false, PE, `checking for the presence of an existing ${ENDPOINT}: polling after Create: ${FAULT}`],
  [
    false,
    PE,
    `creating ${ENDPOINT}: unexpected status 409 (409 Conflict) with error: AnotherOperationInProgress: No.`,
  ],
  [
    false,
    PE,
    `creating ${ENDPOINT}: Put "https://m.example/x": HTTP response was nil; connection may have been reset`,
  ],
  [
    false,
    PE,
    `creating ${ENDPOINT}: unexpected status 400 with error: X: inner: polling after Create: polling failed`,
  ],
  [false, PE, `creating ${id('Private Endpoint', 'a: polling after Create: b')}: ${RESET}`],
  [false, PE, `retrieving existing ${ENDPOINT}: ${RESET}`],
  [false, PE, `deleting ${ENDPOINT}: polling after Delete: ${FAULT}`],
  [false, PE, `waiting for the creation of ${ENDPOINT}: ${FAULT}`, 'delete'],
  [
    false,
    PE,
    `local-exec provisioner error\n\nError running command 'x': exit status 1. Output: polling after Create: ${FAULT}`,
  ],
  [
    false,
    'azurerm_virtual_network_peering.p',
    `waiting for ${id('Peering')} to be created: unexpected status 400`,
  ],
  [false, 'azurerm_databricks_workspace.w', `retrieving Access Connector crates: ${RESET}`],
  [false, 'azurerm_subnet_route_table_association.a', `retrieving ${id('Subnet')}: ${RESET}`],
  [false, 'azurerm_subnet.s', `retrieving ${id('Subnet')}: ${RESET}`, 'update'],
  [false, 'data.azurerm_subnet.s', `retrieving ${id('Subnet')}: ${RESET}`],
  [false, 'azurerm_key_vault.v', `retrieving ${id('Key Vault')}: ${RESET}`],
  [false, undefined, `retrieving ${id('Subnet')}: ${RESET}`],
];

for (const [index, [accepted, address, text, action]] of WRITES.entries()) {
  test(`write ${index} ${accepted ? 'is' : 'is not'} proved accepted: ${text.split(/[(\n]/)[0]}`, (t) => {
    t.is(classify(raw(text, address), { action }).writeAccepted, accepted);
  });
}

test('a 404 on reading the resource itself is retried; on a data source it is not', (t) => {
  const text = `retrieving ${id('Storage Account')}: ${NOT_FOUND}`;
  t.true(classify(raw(text, 'azurerm_storage_account.a')).retry);
  t.false(classify(raw(text, 'data.azurerm_storage_account.a')).retry);
});

function attempts(...texts: string[]): string[] {
  const earlier: Verdict[] = [];
  for (const text of texts) earlier.push(classify(raw(text), { earlier }));
  return earlier.map((verdict) => (verdict.retry ? 'retry' : verdict.rule));
}

const blockedSite = (operation?: string) =>
  `unexpected status 409 (409 Conflict) with response: {"Code":"Conflict","Message":"Cannot modify this site because another operation is in progress. Details: Id: ${operation}, OperationName: Create"}`;

const times = (count: number, text: string) => Array<string>(count).fill(text);

test('the same operation in the way of six attempts is stuck, and on a web app of four', (t) => {
  const other = `Code="Conflict" Message="Another operation is in progress. Details: Id: ${GUID[0]}"`;
  t.deepEqual(attempts(...times(6, other)), [...times(5, 'retry'), 'stuck-operation']);
  t.deepEqual(attempts(...times(4, blockedSite(GUID[0]))), [...times(3, 'retry'), 'stuck-operation']);
});

test('different operations, or the id of our own, are not stuck', (t) => {
  t.deepEqual(attempts(...[...GUID, ...GUID].map(blockedSite)), times(6, 'retry'));
  const own = pollingFailed('AnotherOperationInProgress', 'Another operation is in progress.', {
    id: `/operations/${GUID[0]}`,
  });
  t.deepEqual(attempts(...times(6, own)), times(6, 'retry'));
});

test("the manifest's entries go first, and also match a wrapped text", (t) => {
  const userRules = [{ match: /Code="ServerBusy" Message/g, class: 'permanent' as const }];
  for (const text of ['Code="ServerBusy" Message="x"', 'Code="ServerBusy"\nMessage="x"']) {
    t.like(classify(raw(text), { userRules }), { class: 'permanent', retry: false, rule: 'manifest' });
  }
});

test('the manifest cannot make a failed state save or an expired OIDC token transient', (t) => {
  const userRules = [{ match: /./, class: 'network' as const }];
  for (const text of [`Failed to persist state to backend\n\n${RESET}`, 'AADSTS700024: Too late.']) {
    t.like(classify(raw(text), { userRules }), { class: 'permanent', retry: false });
  }
});

test('the suggested entry names the code or the steady words, and the type', (t) => {
  const coded = classify(raw(pollingFailed('OrchardFlooded', 'Wet.'), 'module.m.azurerm_subnet.s[0]'));
  t.deepEqual(parseYaml(suggestErrorsEntry(coded)), {
    errors: [{ match: 'OrchardFlooded', class: 'server', targets: ['azurerm_subnet.*'] }],
  });
  const worded = classify(raw(`job 4711 "crates": the picker's ladder (tall) fell over`, 'data.http.h'));
  t.deepEqual(parseYaml(suggestErrorsEntry(worded)), {
    errors: [{ match: "the picker's ladder \\(tall\\) fell over", class: 'server' }],
  });
});

test('the suggested entry parses and retries the error that it was made for', (t) => {
  const word = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 8 }),
    fc.string({ maxLength: 12 }),
    fc.constantFrom(
      '\n',
      '\n\n',
      ': ',
      '#',
      'Code="Conflict" Message="',
      'https://a.example/b?c=d',
      '\\"',
      '"): ',
    ),
  );
  const property = fc.property(fc.array(word, { maxLength: 60 }), (words) => {
    const error = raw(`odd ${words.join(' ')}`);
    const [entry] = parseYaml(suggestErrorsEntry(classify(error))).errors;
    const userRules = [{ match: new RegExp(entry.match), class: entry.class }];
    return entry.match !== '' && classify(error, { userRules }).retry;
  });
  t.notThrows(() => fc.assert(property, { seed: 20260302, numRuns: 1000 }));
});

test('a write succeeded only if nothing but reading it back failed', (t) => {
  const vanished = `Provider produced inconsistent result after apply\n\nRoot object was present, but now absent.`;
  const succeeded = (text: string, address = PE) => classify(raw(text, address)).writeSucceeded;
  t.true(succeeded(vanished, 'azurerm_portal_dashboard.d'));
  t.true(succeeded(`reading ${ENDPOINT}: ${RESET}`));
  t.false(succeeded(`reading ${ENDPOINT}: ${NOT_FOUND}: Code="Failed" Message="Internal Server Error"`));
  t.false(succeeded(`waiting for the creation of ${ENDPOINT}: ${RESET}`));
  t.false(succeeded(`retrieving ${id('Key Vault')}: ${RESET}`, 'azurerm_key_vault.v'));
});

test('a create that outlasts its timeouts while polling is accepted, and has not failed', (t) => {
  const late = 'context deadline exceeded';
  for (const text of [
    `creating ${id('Route')}: polling after CreateOrUpdate: ${late}`,
    `creating ${id('Route')}: polling after CreateOrUpdate: executing request: Get "https://m.example/o": ${late}`,
    `waiting for creation of ${id('Route')}: Future#WaitForCompletion: context has been cancelled: StatusCode=200 -- Original Error: ${late}`,
  ]) {
    t.like(classify(raw(text)), { writeAccepted: true, operationFailed: false, writeSucceeded: false }, text);
  }
  for (const text of [`creating ${id('Route')}: performing CreateOrUpdate: ${late}`, late]) {
    t.like(classify(raw(text)), { writeAccepted: false, answerLost: text !== late }, text);
  }
});
