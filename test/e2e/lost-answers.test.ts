// The service stores a create, and its answer is lost. No run may end with two objects, or delete someone else's.
import { APPLY, failures } from '../fixtures/steps.js';
import { client, subscription } from '../support/azure/ids.js';
import { armId, faults, workspaceId, type Fault } from '../support/azure/index.js';
import * as hcl from '../support/hcl.js';
import { project, type Owner, type Project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const BUSY = { code: 'AnotherOperationInProgress', message: 'Another operation is in progress.' };
const ONLY_AZUREAD = `
terraform {
  required_providers {
    azuread = { source = "registry.terraform.io/hashicorp/azuread" }
  }
}
`;

const keysOf = (service: string) => new RegExp(`/service/${service}/subscriptions/[^/]+$`);
const apiKey = (service: string) => `
resource "azurerm_api_management_subscription" "${service}" {
  api_management_name = "${service}"
  resource_group_name = "rg"
  display_name        = "Mobile app"
}
`;

const SECURITY_GROUP = `
resource "azurerm_network_security_group" "web" {
  name                = "web"
  resource_group_name = "rg"
  location            = "westeurope"
}
`;

const ALIASES = /\/Microsoft\.Subscription\/aliases\//;
const SUBSCRIPTION = `
resource "azurerm_subscription" "this" {
  subscription_name = "Production"
  billing_scope_id  = "/providers/Microsoft.Billing/billingAccounts/1/enrollmentAccounts/2"

  timeouts { create = "10s" }
}
`;

/** What Azure adds to a subscription's alias, and the answers that are no stored object. */
const services: Fault = {
  alter({ id, object }) {
    if (ALIASES.test(id)) Object.assign(object.properties ?? {}, { subscriptionId: client });
  },
  intercept({ id }) {
    if (id.endsWith('/listSecrets'))
      return { status: 200, body: { primaryKey: 'first', secondaryKey: 'second' } };
    if (id !== `/subscriptions/${client}`) return undefined;
    return { status: 200, body: { subscriptionId: client, displayName: 'Production', state: 'Enabled' } };
  },
};

const start = (t: Owner, main: string, ...more: Fault[]) =>
  project(t, { keepProviders: true, files: { 'main.tf': main }, azure: { faults: [...more, services] } });

const methods = (p: Project, on: string | RegExp) => p.azure.writes(on).map(({ method }) => method);
const idsWritten = (p: Project, on: string | RegExp) => new Set(p.azure.writes(on).map(({ id }) => id)).size;

for (const [how, ...flags] of [['with the relay'], ['without the relay [extra]', '--no-relay']]) {
  const extra = flags.length > 0 ? '' : ' [extra]';

  test(`azurerm ends with one object for each create, whether its name is fixed or made up, ${how}`, async (t) => {
    const keys = ['lost', 'dropped', 'refused'];
    const p = await start(
      t,
      hcl.providers() + SECURITY_GROUP + keys.map(apiKey).join(''),
      faults.lostAnswer('web'),
      faults.lostAnswer(keysOf('lost')),
      faults.droppedConnection(keysOf('dropped')),
      faults.refusedWrite(keysOf('refused'), 409, BUSY),
    );
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    const kinds = ['web', ...keys.map(keysOf)];
    t.deepEqual(
      kinds.map((it) => p.azure.objects(it).length),
      [1, 1, 1, 1],
      all,
    );
    t.is(exitCode, 0, all);
    t.deepEqual(
      kinds.map((it) => idsWritten(p, it)),
      [1, 1, 2, 2],
    );
    t.deepEqual(methods(p, 'web'), ['PUT']);
    t.is(p.state().addresses.length, 4);
    t.deepEqual(new Set(Object.values(p.azure.states())), new Set(['Succeeded']));
    t.like(await p.terraform('plan', '-detailed-exitcode'), { exitCode: 0 });
  });

  test(`azuread makes no second application or password, and no guest is deleted, ${how}`, async (t) => {
    const p = await start(t, ONLY_AZUREAD);
    const { graph } = p.azure;
    const [shop, guest] = [graph.addApplication(), graph.invite('ada@example.com')];
    p.write({
      'main.tf': `${ONLY_AZUREAD}
        resource "azuread_application" "this" { display_name = "Billing" }
        resource "azuread_application_password" "this" { application_id = "/applications/${shop}" }
        resource "azuread_invitation" "this" {
          user_email_address = "ada@example.com"
          redirect_url       = "https://example.com/"
        }`,
    });
    p.azure.faults.push(
      // The first try of the password is refused, and that is no reason to stop.
      faults.refusedWrite('addPassword', 400, { ...BUSY, code: 'Directory_ConcurrencyViolation' }),
      ...['applications', 'addPassword', String(guest.id)].map((it) => faults.lostAnswer(it)),
    );

    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.deepEqual([graph.applications.size, graph.passwords().length], [2, 1], all);
    t.deepEqual([...graph.users.keys()], [guest.id]);
    t.is(exitCode, 1, all);
    t.is(methods(p, 'addPassword').length, 2);
    t.like(p.state(), { addresses: ['azuread_invitation.this'], tainted: ['azuread_invitation.this'] });
    const [gaveUp, advice] = [failures(p, 'gaveUp'), failures(p, 'advice')];
    t.regex(gaveUp['azuread_application_password.this'], /a repeat would make a second object/);
    t.regex(gaveUp['azuread_invitation.this'], /may have existed before this run/);
    t.regex(advice['azuread_application.this'], /may exist in Entra ID, with the name "Billing"/);
    t.is(failures(p, 'adopt')['azuread_application.this'], "--adopt 'azuread_application.this=ID'");
  });

  test(`a vault token is not made twice, ${how}${extra}`, async (t) => {
    const p = await project(t, { azure: { seed: { [workspaceId('lake')]: {} } } });
    const provider = hcl.vaultAlone(`"${p.azure.host}/workspaces/lake"`);
    // The provider's own retries would make a second token under plain Terraform too.
    p.write({
      'main.tf': `${provider.replace('skip_child', 'max_retries = -1\nskip_child')}resource "vault_token" "this" {}`,
    });
    p.azure.faults.push(faults.lostAnswer(/\/token\/create$/));
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.is(p.azure.dataPlane.objects.size, 1, all);
    t.is(exitCode, 1, all);
    t.regex(failures(p, 'advice')['vault_token.this'], /may exist in Vault/);
  });

  // For this type the provider itself sends a lost write again after 30 seconds, so its timeout is shorter than that.
  test(`a subscription is created again only if it never reached Azure, ${how}${extra}`, async (t) => {
    const main = hcl.providers() + SUBSCRIPTION;
    const p = await start(t, main, faults.droppedConnection(ALIASES), faults.lostAnswer(ALIASES));
    const { exitCode, all } = await p.azstage(...APPLY, ...flags);
    t.deepEqual([idsWritten(p, ALIASES), p.azure.objects(ALIASES).length], [2, 1], all);
    t.is(exitCode, 0, all);
  });
}

test('a role assignment without a name, whose operation fails on a new principal, is retried to success [extra]', async (t) => {
  const account = armId('Microsoft.DocumentDB/databaseAccounts/orders');
  const assignments = /\/sqlRoleAssignments\//;
  const main = `${hcl.providers()}
    resource "azurerm_user_assigned_identity" "app" {
      name                = "app"
      resource_group_name = "rg"
      location            = "westeurope"
    }
    resource "azurerm_cosmosdb_sql_role_assignment" "app" {
      resource_group_name = "rg"
      account_name        = "orders"
      scope               = "${account}"
      role_definition_id  = "${account}/sqlRoleDefinitions/${subscription}"
      principal_id        = azurerm_user_assigned_identity.app.principal_id
    }`;
  const error = {
    code: 'BadRequest',
    message: `The provided principal ID [${client}] was not found in the AAD tenant.`,
  };
  const p = await start(t, main, faults.failedOperation(assignments, { error, times: 2 }), {
    alter: ({ id, object }) => void (id.endsWith('/app') && (object.properties = { principalId: client })),
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.deepEqual(methods(p, assignments), ['PUT', 'PUT', 'PUT']);
  t.is(p.azure.objects(assignments).length, 1);
});

test('a type that azstage does not know is created again only if the manifest says that this is safe', async (t) => {
  const p = await project(t, { scriptable: {}, files: { 'main.tf': requireScriptable + thing('a') } });
  p.scriptable.loseAnswer({ times: 2 });
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  t.like(p.scriptable.writes(), [{ landed: true }]);
  t.is(p.scriptable.writes().length, 1);
  t.regex(
    p.report().failures[0].gaveUp,
    /does not know whether a repeat would make a second scriptable_thing/,
  );

  p.write({ 'stages.yaml': 'errors: [{ match: response was nil, class: network }]' });
  t.like(await p.azstage(...APPLY), { exitCode: 0 });
  t.is(p.scriptable.writes().length, 3);
});
