import test from 'ava';
import { UNKNOWN } from '../../src/terraform/values.js';
import { change } from '../plan/build.js';
import { armId, client, resourceGroup, subscription } from '../support/azure/ids.js';
import { ERRORS, errorsAbout, fate } from './errors.js';

const create = (type: string, after = {}) => change(`${type}.this`, 'create', { after });
const mapValues = (errors: object, of: (error: string) => unknown) =>
  Object.fromEntries(Object.entries(errors).map(([name, error]) => [name, of(error)]));

test('an error shows what became of the write', (t) => {
  t.deepEqual(
    mapValues(ERRORS, (error) => fate(create('azurerm_redis_cache'), error).result),
    {
      lostCheck: 'refused',
      lostRead: 'unknown',
      unreachable: 'refused',
      refused: 'refused',
      lost: 'unanswered',
      gatewayTimeout: 'unanswered',
      serverError: 'unfinished',
      lostWhilePolling: 'unanswered',
      timedOut: 'unfinished',
      failed: 'failed',
      preempted: 'unfinished',
      throttledLater: 'unknown',
      vanished: 'succeeded',
    },
  );
});

test('a create is repeated after any error only if the configuration fixes its identity', (t) => {
  const repeatedAfter = (type: string, after = {}) =>
    Object.entries(ERRORS).flatMap(([name, it]) =>
      fate(create(type, after), it).next === 'repeat' ? name : [],
    );
  const fixed = ['azurerm_subnet', 'azurerm_role_assignment', 'azapi_resource', 'azuread_group_member'];
  for (const type of [...fixed, 'databricks_catalog', 'kubernetes_secret_v1'])
    t.deepEqual(repeatedAfter(type), Object.keys(ERRORS), type);
  t.deepEqual(repeatedAfter('azurerm_subscription', { alias: 'prod' }), Object.keys(ERRORS));

  const refusals = ['lostCheck', 'unreachable', 'refused'];
  const madeUp = ['azurerm_subscription', 'azuread_application_password', 'databricks_job', 'vault_token'];
  for (const type of [...madeUp, 'github_issue', 'azapi_resource_action', 'azurerm_web_app_active_slot'])
    t.deepEqual(repeatedAfter(type, { alias: UNKNOWN }), refusals, type);
  t.deepEqual(repeatedAfter('kubernetes_job_v1', { metadata: [{ generate_name: 'migrate-' }] }), refusals);
});

test('a refusal needs no status if a built-in rule knows it, but it must be of the first write', (t) => {
  const next = (type: string, error: string) => fate(create(type), error).next;
  const warmUp = 'cannot create cluster: Worker environment overlay workerenv-1 not found temporarily';
  t.is(next('databricks_cluster', warmUp), 'repeat');
  t.is(next('databricks_cluster', warmUp.replace('create', 'read')), 'stop');
  t.is(
    next('databricks_job', 'cannot create job: The service is taking too long to process your request.'),
    'stop',
  );
  const throttled = 'unexpected status 429 (429 Too Many Requests) received with no body';
  for (const [words, expected] of [
    ['Retrieving Application (Application: "a")', 'repeat'],
    ['Adding password for Application (Application: "a")', 'repeat'],
    ['Waiting for password credential for Application (Application: "a")', 'stop'],
  ])
    t.is(next('azuread_application_password', `${words}\n\n${throttled}`), expected, words);
});

test("an entry in the manifest is the user's word that a repeat is safe", (t) => {
  t.is(fate(create('github_issue'), ERRORS.lost, { match: /was nil/ }).next, 'repeat');
  t.is(fate(create('github_issue'), ERRORS.lost, { match: /other/ }).next, 'stop');
});

test('an object with a made-up name is looked for under the id in the error of its own write', (t) => {
  const id = armId(`Microsoft.ApiManagement/service/shop/subscriptions/${client}`);
  const object = `Subscriptions 2 (Subscription: "${subscription}"\nResource Group Name: "${resourceGroup}"\nService Name: "shop"\nSubscription Name: "${client}")`;
  const { lost, failed, throttledLater } = errorsAbout(object, id);
  const key = create('azurerm_api_management_subscription');
  for (const error of [lost, failed]) t.like(fate(key, error), { next: 'look', id });
  t.like(fate(key, throttledLater), { next: 'stop', id: undefined, mayRemain: true });
  // A name that was unknown in the plan need not be a GUID.
  const group = 'unable to create Management Group "mg-7f": polling after CreateOrUpdate: polling failed';
  t.is(
    fate(create('azurerm_management_group'), group).id,
    '/providers/Microsoft.Management/managementGroups/mg-7f',
  );
  // Here the first GUID is the subscription's own, and not its alias.
  const waiting = `failed waiting for Subscription "${subscription}" (Alias "${client}") to enter "Active" state: EOF`;
  t.like(fate(create('azurerm_subscription'), waiting), { next: 'stop', id: undefined });
});

test('an update or a delete is repeated, unless it is an action', (t) => {
  for (const step of ['update', 'delete'] as const) {
    t.is(fate(create('github_issue'), ERRORS.lost, { step }).next, 'repeat');
    t.is(fate(create('azapi_resource_action', { method: 'POST' }), ERRORS.lost, { step }).next, 'stop');
    t.is(fate(create('azapi_resource_action', { method: 'PUT' }), ERRORS.lost, { step }).next, 'repeat');
  }
});

test('a tainted object is not deleted if someone else may have made it at that id', (t) => {
  const why = (type: string, error: string, before = {}) =>
    fate(change(`${type}.this`, 'replace', { before, after: { subnet_id: 'ours' } }), error)
      .whyNotDeleteTainted;
  t.regex(why('azapi_resource', ERRORS.refused) ?? '', /someone else/);
  t.is(why('azapi_resource', ERRORS.failed), undefined);
  t.regex(why('azurerm_private_endpoint', ERRORS.failed, { subnet_id: 'theirs' }) ?? '', /subnet_id/);
  t.is(why('azurerm_private_endpoint', ERRORS.failed, { subnet_id: '' }), undefined);
});

test("a provider's crash may leave an object, and its complaint about an argument does not", (t) => {
  const remains = (error: string) => fate(create('azurerm_redis_cache'), error).mayRemain;
  t.true(remains('Plugin did not respond: The plugin encountered an error, and failed to respond.'));
  t.false(remains('`shard_count` is only for the Premium tier'));
});
