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
  t.like(await deploy(DASHBOARD, [VANISHED, FAILED, EXISTS]), { result: 'failed' });
  t.like(await deploy(DASHBOARD, [FAILED, VANISHED, EXISTS]), { result: 'succeeded' });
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
