// What a create leaves half done is finished if this run made it, and left alone if anyone else did.
import { APPLY, failures } from '../fixtures/steps.js';
import { armId, faults, workspaceId, type AzureOptions } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Owner, type Project } from '../support/project.js';
import test from '../support/serial.js';

const vm = armId('Microsoft.Compute/virtualMachines/vm');
const network = armId('Microsoft.Network/virtualNetworks/hub');
const subnet = `${network}/subnets/app`;
const dashboardId = (name: string) => armId(`Microsoft.Portal/dashboards/${name}`);
const preempted = {
  code: 'OperationPreempted',
  message: 'Operation execution has been preempted by a more recent operation.',
};
const SHORT = 'timeouts { create = "3s" }';

const dashboard = (name: string, extra = '') => `
resource "azurerm_portal_dashboard" "${name}" {
  name                 = "${name}"
  resource_group_name  = "rg"
  location             = "westeurope"
  dashboard_properties = jsonencode({ lenses = {} })
  ${extra}
}
`;

const extension = (name: string, extra = '') => `
resource "azurerm_virtual_machine_extension" "${name}" {
  name                 = "${name}"
  virtual_machine_id   = "${vm}"
  publisher            = "Microsoft.Azure.Extensions"
  type                 = "CustomScript"
  type_handler_version = "2.0"
  ${extra}
}
`;

const start = (t: Owner, blocks: string, { seed, faults }: AzureOptions) =>
  project(t, {
    keepProviders: true,
    files: { 'main.tf': hcl.providers() + blocks },
    azure: { seed: { [vm]: {}, ...seed }, faults },
  });

const methods = (p: Project, name: string) =>
  p.azure
    .writes(name)
    .map(({ method }) => method)
    .join(' ');

for (const [how, ...flags] of [['with the relay'], ['without the relay', '--no-relay']]) {
  const tag = flags.length > 0 ? ' [extra]' : '';

  test(`a healthy leftover is kept, and a broken or late one is replaced, ${how}${tag}`, async (t) => {
    const blocks = [
      dashboard('board'),
      'resource "terraform_data" "user" { input = azurerm_portal_dashboard.board.id }',
      extension('failed'),
      extension('late', SHORT),
    ];
    const p = await start(t, blocks.join(''), {
      faults: [
        faults.staleReads('board'),
        faults.failedOperation('failed', { error: preempted, leave: true }),
        faults.slowWrite('late'),
      ],
    });
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 0, all);
    t.deepEqual(
      ['board', 'failed', 'late'].map((name) => methods(p, name)),
      ['PUT', 'PUT DELETE PUT', 'PUT DELETE PUT'],
    );
    t.like(p.azure.states(), { board: 'Succeeded', failed: 'Succeeded', late: 'Succeeded' });
    t.regex(all, /Resources: 3 imported, 4 added, 0 changed, 2 destroyed/);
    t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
  });

  test(`the same objects are left alone at once if someone else made them, ${how} [extra]`, async (t) => {
    const p = await start(t, dashboard('board') + extension('failed') + extension('late', SHORT), {});
    p.azure.seed(dashboardId('board'));
    p.azure.seed(`${vm}/extensions/failed`, {}, 'Failed');
    p.azure.seed(`${vm}/extensions/late`, {}, 'Creating');
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 1, all);
    t.deepEqual(p.azure.writes(), []);
    t.deepEqual(p.state().addresses, []);
    t.deepEqual(Object.values(failures(p, 'attempts')), [1, 1, 1]);
    t.true(all.includes(`--adopt 'azurerm_portal_dashboard.board=${dashboardId('board')}'`), all);
  });

  test(`recovery that cannot help or does not help stops, ${how} [extra]`, async (t) => {
    const blocks = [
      hcl.workspace('this', { extra: SHORT }),
      dashboard('provisioned', 'provisioner "local-exec" { command = "true" }'),
      extension('failed'),
      extension('late', SHORT),
    ];
    const p = await start(t, blocks.join(''), {
      faults: [
        faults.slowWrite('lake'),
        faults.staleReads('provisioned'),
        faults.failedOperation('failed', {
          error: preempted,
          leave: true,
          action: 'create',
          times: Infinity,
        }),
        faults.slowWrite('late', { times: Infinity }),
      ],
    });
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(exitCode, 1, all);
    t.deepEqual(
      ['lake', 'provisioned', 'failed', 'late'].map((name) => methods(p, name)),
      ['PUT', 'PUT', 'PUT DELETE PUT DELETE PUT DELETE PUT', 'PUT DELETE PUT'],
    );
    t.deepEqual(p.state().addresses, []);
    t.true(all.includes(`--adopt 'azurerm_databricks_workspace.this=${workspaceId('lake')}'`), all);
    t.regex(failures(p, 'gaveUp')['azurerm_portal_dashboard.provisioned'], /skip its provisioners/);
  });
}

test('a kept leftover is finished by an update, though reads go on missing it, under a saved plan [extra]', async (t) => {
  const p = await start(t, dashboard('board', 'tags = { team = "data" }'), {});
  let writes = 0;
  p.azure.faults.push(
    // The first write loses its tags, so there is something left to do.
    { alter: ({ object }) => void (writes++ === 0 && delete object.tags) },
    faults.staleReads('board'),
  );
  t.like(await p.azstage('plan', '-out=saved'), { exitCode: 0 });
  const { exitCode, all } = await p.azstage('apply', '-no-color', 'saved');
  t.is(exitCode, 0, all);
  t.is(methods(p, 'board'), 'PUT PUT');
  t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
});

test('a leftover that the import does not find yet is looked for again [extra]', async (t) => {
  const p = await start(t, dashboard('board'), {});
  // The reads are: the check before the create, the read back, the retry's check, and the import.
  const isImport = () => p.azure.reads('board').length === 4;
  const notFound = () => ({
    status: 404,
    body: { error: { code: 'ResourceNotFound', message: 'Not found.' } },
  });
  p.azure.faults.push(faults.staleReads('board'), faults.answer(isImport, notFound));
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(methods(p, 'board'), 'PUT');
  t.deepEqual(p.state().addresses, ['azurerm_portal_dashboard.board']);
});

test('an object that Azure called Failed is not kept, though an earlier write of it succeeded [extra]', async (t) => {
  const p = await start(t, hcl.workspace(), {});
  const second = faults.failedOperation('lake', { leave: true, action: 'update' });
  p.azure.faults.push(faults.staleReads('lake', { reads: 2, times: 1 }), second);
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.is(methods(p, 'lake'), 'PUT PUT DELETE PUT');
  t.like(p.azure.states(), { lake: 'Succeeded' });
});

test("a subnet's route table is not detached if someone else attached it after our write failed [extra]", async (t) => {
  const table = (name: string) => armId(`Microsoft.Network/routeTables/${name}`);
  const association = `
    resource "azurerm_subnet_route_table_association" "this" {
      subnet_id      = "${subnet}"
      route_table_id = "${table('ours')}"
    }
  `;
  const p = await start(t, association, {
    seed: { [network]: {}, [subnet]: {} },
    faults: [faults.failedOperation('app')],
  });
  p.azure.faults.push({
    intercept({ kind, id }) {
      if (kind !== 'read' || p.azure.writes().length === 0 || id !== subnet) return undefined;
      p.azure.seed(subnet, { properties: { routeTable: { id: table('theirs') } } });
      return undefined;
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.is(methods(p, 'app'), 'PUT');
  t.regex(p.report().failures[0].gaveUp, /route_table_id is not the one that this run wrote/);
});
