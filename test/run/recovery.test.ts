// How the loop deals with what a failed create leaves in Azure, and with `--adopt`.
import test from 'ava';
import { SKIP_IMPORT_CHECK } from '../../src/recover/types-that-take-over.js';
import { endpointId } from '../support/azure/ids.js';
import { PERMANENT, scripted, TRANSIENT, type Fate, type Script } from './scripted-terraform.js';

const [ENDPOINT, DASHBOARD] = ['azurerm_private_endpoint.a', 'azurerm_portal_dashboard.a'];
const ID = endpointId('ui');

const EXISTS = {
  error: `a resource with the ID "${ID}" already exists - to be managed via Terraform this resource needs to be imported into the State.`,
};
const VANISHED = {
  error: 'Provider produced inconsistent result after apply: Root object was present, but now absent.',
};
const FAILED = {
  error:
    'creating Endpoint: polling after CreateOrUpdate: polling failed: the Azure API returned the following error: Status: "AnotherOperationInProgress"',
};

/** One resource, whose creates come to these in turn and then succeed. */
async function deploy(address: string, creates: Fate[], more: Partial<Script> = {}) {
  const { steps, summary } = await scripted({
    config: { [address]: { value: '1', more: { name: 'ui' } } },
    step: (_, action) => (action === 'create' ? creates.shift() : 'ok'),
    ...more,
  });
  return { steps: steps.map((it) => it.replace(` ${address}`, '')).join(' '), ...summary };
}

test('a healthy leftover is imported, and counts as added and imported', async (t) => {
  t.like(await deploy(DASHBOARD, [VANISHED, EXISTS]), {
    steps: 'create! create!',
    result: 'succeeded',
    counts: { add: 1, import: 1, destroy: 0 },
    writes: [
      { action: 'create', extra: undefined },
      { action: 'import', extra: 'recovery' },
    ],
  });
});

test("the summary counts and names azstage's own import and delete", async (t) => {
  const write = (action: string, more = {}) => ({ address: ENDPOINT, action, stage: 'rest', ...more });
  const own = { extra: 'recovery' };
  const leftover = await deploy(ENDPOINT, [FAILED, EXISTS]);
  t.deepEqual(leftover.writes, [write('import', own), write('delete', own), write('create')]);
  t.like(leftover.counts, { import: 1, destroy: 1, add: 1 });
  const tainted = await deploy(ENDPOINT, [{ error: TRANSIENT, taints: true }]);
  t.deepEqual(tainted.writes, [write('delete', own), write('create')]);
  t.like(tainted.stages, [{ counts: { destroy: 1, add: 1 } }]);
});

test('a healthy leftover of a replacement is not replaced once more', async (t) => {
  const more = { state: { [DASHBOARD]: { value: '1' } }, request: { replaces: [DASHBOARD] } };
  t.like(await deploy(DASHBOARD, [VANISHED, EXISTS], more), {
    steps: 'delete create! create!',
    result: 'succeeded',
  });
});

test('the latest write decides whether a leftover is healthy', async (t) => {
  t.like(await deploy(DASHBOARD, [VANISHED, FAILED, EXISTS]), { counts: { destroy: 1 } });
  t.like(await deploy(DASHBOARD, [FAILED, VANISHED, EXISTS]), { counts: { import: 1, destroy: 0 } });
});

test('a leftover whose provisioner has not run is replaced, but not for one that runs on destroy', async (t) => {
  const steps = async (when: string) => {
    const source = `resource "azurerm_private_endpoint" "a" {\nprovisioner "local-exec" {\n${when}\n}\n}`;
    return (await deploy(ENDPOINT, [VANISHED, EXISTS], { source })).steps;
  };
  t.is(await steps(''), 'create! create! delete create');
  t.is(await steps('when = destroy'), 'create! create!');
});

test('an object that turns up after a leftover was deleted is not taken for that leftover', async (t) => {
  t.like(await deploy(ENDPOINT, [FAILED, EXISTS, EXISTS]), {
    steps: 'create! create! delete create!',
    failures: [{ gaveUp: 'nothing shows that this run made it', adopt: `--adopt '${ENDPOINT}=${ID}'` }],
  });
});

test('replacing ends when it does not help, and the flag for what is left is given', async (t) => {
  const { steps, failures } = await deploy(ENDPOINT, Array(20).fill([FAILED, EXISTS]).flat());
  t.is(steps.match(/delete/g)?.length, 3);
  t.regex(failures[0].gaveUp ?? '', /did not help/);
  t.is(failures[0].adopt, `--adopt '${ENDPOINT}=${ID}'`);
});

test('an "already exists" that gives no id still gives the flag', async (t) => {
  const error =
    'unexpected status 409 (409 Conflict) with error: RoleAssignmentExists: The role assignment already exists.';
  const { failures } = await deploy('azurerm_role_assignment.a', [{ error }]);
  t.is(failures[0].adopt, "--adopt 'azurerm_role_assignment.a=ID'");
});

test('a tainted object is not replaced if azurerm may have written over an older one', async (t) => {
  const steps = async (skips: boolean) => {
    const source = `provider "azurerm" {\nfeatures { ${SKIP_IMPORT_CHECK} = ${skips} }\n}`;
    return (await deploy(ENDPOINT, [{ error: TRANSIENT, taints: true }], { source })).steps;
  };
  t.deepEqual([await steps(true), await steps(false)], ['create!', 'create! delete create']);
});

test('an adopted object that -replace has deleted is not imported again by a retry', async (t) => {
  const request = { adopt: [{ address: ENDPOINT, id: ID }], replaces: [ENDPOINT] };
  t.like(await deploy(ENDPOINT, [{ error: TRANSIENT }], { request }), {
    steps: 'delete create! create',
    counts: { import: 1, add: 1, destroy: 1 },
  });
});

const flagsIn = ({ notes }: { notes: { snippet?: string }[] }) =>
  notes.flatMap(({ snippet }) => snippet ?? []);

test('the next run is told of a broken leftover that this one could not replace', async (t) => {
  const creates = [FAILED, EXISTS];
  const step = () => creates.shift() ?? { error: PERMANENT };
  const run = await deploy(ENDPOINT, [], { step });
  t.is(run.steps, 'create! create! delete!');
  t.deepEqual(flagsIn(run), [`--adopt '${ENDPOINT}=${ID}'`, `-replace='${ENDPOINT}'`]);
  t.deepEqual([run.adopt, run.replace], [[`--adopt '${ENDPOINT}=${ID}'`], [ENDPOINT]]);
});

test('protect keeps a retry from deleting a leftover or a tainted object, unless the run allows that', async (t) => {
  const manifest = { protect: ['azurerm_private_endpoint.*'] };
  for (const creates of [[FAILED, EXISTS], [{ error: TRANSIENT, taints: true }]]) {
    const run = await deploy(ENDPOINT, [...creates], { manifest });
    t.notRegex(run.steps, /delete/);
    t.regex(run.failures[0].gaveUp ?? '', /the manifest protects that/);
    const allowed = await deploy(ENDPOINT, [...creates], { manifest, request: { allowDelete: [ENDPOINT] } });
    t.like(allowed, { result: 'succeeded', counts: { destroy: 1 } });
  }
  t.like(await deploy(ENDPOINT, [VANISHED, EXISTS], { manifest }), { result: 'succeeded' });
});

test('a lost answer ends with a warning to check the object that was kept', async (t) => {
  const lost = { error: 'creating Endpoint: HTTP response was nil; connection may have been reset' };
  const { result, notes, adopt } = await deploy(ENDPOINT, [lost, EXISTS]);
  t.deepEqual([result, adopt], ['succeeded', undefined]);
  t.regex(notes.at(-1)?.text ?? '', /check that it is healthy/);
});

test('the next run is not told to replace an object that proved to be another one', async (t) => {
  const config = { [ENDPOINT]: { value: '1', more: { name: 'other' } } };
  const run = await deploy(ENDPOINT, [FAILED, EXISTS], { config });
  t.is(run.failures[0].gaveUp, 'its id is not the one that this run wrote');
  t.deepEqual(flagsIn(run), []);
});

test('a value that a healthy leftover has got is too late for another resource', async (t) => {
  const block = (type: string) => `resource "${type}" "a" { value = ephemeral.random_password.p.result }\n`;
  const needs = ['ephemeral.random_password.p'];
  const creates = [VANISHED, EXISTS];
  const { steps, summary } = await scripted({
    config: { [DASHBOARD]: { value: '1', needs }, 't.a': { value: '1', needs: [...needs, DASHBOARD] } },
    source: block('azurerm_portal_dashboard') + block('t'),
    step: (address) => (address === DASHBOARD ? creates.shift() : 'ok'),
  });
  t.like(summary, { result: 'failed', failures: [{ address: 't.a', gaveUp: 'its value would differ' }] });
  t.false(steps.includes('create t.a'));
});

const AZAPI_OBJECT = `Resource: (ResourceId "${ID}" / Api Version "2024-05-01")`;
const azapiAnswer = (request: string, status: string, code: string) =>
  `${request}\n-----\nRESPONSE ${status.slice(0, 3)}: ${status}\nERROR CODE: ${code}\n-----`;

test('an azapi_resource whose write was good and whose read failed is imported', async (t) => {
  const answer = azapiAnswer(
    `GET https://management.azure.com${ID}`,
    '503 Service Unavailable',
    'ServiceUnavailable',
  );
  const unread = { error: `Failed to retrieve resource\n\nreading ${AZAPI_OBJECT}: ${answer}` };
  t.like(await deploy('azapi_resource.a', [unread, EXISTS]), {
    steps: 'create! create!',
    result: 'succeeded',
    counts: { add: 1, import: 1, destroy: 0 },
  });
  const unchecked = { error: unread.error.replace('reading', 'checking for presence of existing') };
  t.like(await deploy('azapi_resource.a', [unchecked, EXISTS]), { result: 'failed', counts: { import: 0 } });
});

test('an azapi_resource_action is sent again only if Azure refused it', async (t) => {
  const failing = (request: string, status: string) => ({
    error: `Failed to perform action\n\nperforming action restart of ${JSON.stringify(AZAPI_OBJECT)}: ${azapiAnswer(request, status, 'AnotherOperationInProgress')}`,
  });
  const refused = failing(`POST https://management.azure.com${ID}/restart`, '409 Conflict');
  t.like(await deploy('azapi_resource_action.a', [refused]), {
    steps: 'create! create',
    result: 'succeeded',
  });
  for (const status of ['200 OK', '409 Conflict']) {
    const accepted = failing('GET https://management.azure.com/subscriptions/0/progress/1', status);
    t.like(await deploy('azapi_resource_action.a', [accepted]), {
      steps: 'create!',
      failures: [
        { gaveUp: 'it may have been carried out, and a repeat would do it again', adopt: undefined },
      ],
    });
  }
});

test('the flag for a role assignment that exists has its whole id', async (t) => {
  const [address, scope] = ['azurerm_role_assignment.a', '/subscriptions/0/resourceGroups/rg'];
  const id = `${scope}/providers/Microsoft.Authorization/roleAssignments/716c4d15-9bc8-476d-a3c1-6ccb70082517`;
  const exists = {
    error:
      'unexpected status 409 (409 Conflict) with error: RoleAssignmentExists: The role assignment already exists. ' +
      'The ID of the existing role assignment is 716c4d159bc8476da3c16ccb70082517.',
  };
  const lost = (at: string) => ({
    error: `Put "https://management.azure.com${at}?api-version=2022-04-01": HTTP response was nil; connection may have been reset`,
  });
  const run = (creates: Fate[]) =>
    deploy(address, creates, { config: { [address]: { value: '1', more: { scope } } } });
  const foreign = { result: 'failed', failures: [{ adopt: `--adopt '${address}=${id}'` }] };
  t.like(await run([exists]), foreign);
  // The answer that was lost may have been this same refusal, so only the name shows whose assignment it is.
  t.like(await run([lost(id.replace('716c', '0000')), exists]), foreign);
  t.like(await run([lost(id), exists]), { result: 'succeeded', counts: { import: 1 } });
});

test('a create that Azure accepted and that failed for good is named with the flags to adopt it', async (t) => {
  const error = FAILED.error.replace('AnotherOperationInProgress', 'InvalidParameter');
  const [failure] = (await deploy(DASHBOARD, [{ error }])).failures;
  t.is(failure.adopt, `--adopt '${DASHBOARD}=ID'`);
  t.regex(failure.advice, /may exist in Azure, with the name "ui".*also pass -replace=/);
  t.is((await deploy(DASHBOARD, [{ error: PERMANENT }])).failures[0].adopt, undefined);
  t.is((await deploy(DASHBOARD, [{ error, taints: true }])).failures[0].adopt, undefined);
});

test('a create that could make a second object is not repeated after an error without an address', async (t) => {
  const config = { 'vault_token.a': { value: '1' }, 'vault_token.b': { value: '1' } };
  const step = () => ({ error: 'Post "https://vault.example/v1/auth/token/create": EOF', noAddress: true });
  const { steps, summary } = await scripted({ config, step });
  t.deepEqual(steps, ['create vault_token.a!', 'create vault_token.b!']);
  t.is(summary.result, 'failed');
});
