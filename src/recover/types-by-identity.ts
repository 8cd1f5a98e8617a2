// What a second create of the same resource does. The entries for azurerm 4.74, azapi 2.12 and azuread 3.8 are from
// their source. Those for other providers were not all checked against it.
import type { Change } from '../terraform/plan.js';
import { memberOf, textOf } from '../terraform/values.js';
import { OVERWRITES_ON_CREATE } from './types-that-take-over.js';

export type Identity =
  /** The configuration names the object, so a second create meets the first object or writes over it. */
  | 'fixed'
  /** The provider or the service makes up a new name or id for each create. */
  | 'made-up'
  /** It does something each time, such as a restart or a slot swap, and makes no object. */
  | 'action'
  | 'unknown';

const inGroup = (path: string) => `/subscriptions/{}/resourceGroups/{}/providers/${path}`;

/**
 * The types for which azurerm makes up a GUID as the name, unless the argument `unless` is set. The holes of `id`
 * are for the values that the provider's error quotes, in their order.
 */
export const MADE_UP_NAMES: Readonly<Record<string, { unless?: string; id?: string }>> = {
  azurerm_api_management_subscription: {
    unless: 'subscription_id',
    id: inGroup('Microsoft.ApiManagement/service/{}/subscriptions/{}'),
  },
  azurerm_automation_job_schedule: { unless: 'job_schedule_id' },
  azurerm_cosmosdb_sql_role_assignment: {
    unless: 'name',
    id: inGroup('Microsoft.DocumentDB/databaseAccounts/{}/sqlRoleAssignments/{}'),
  },
  azurerm_cosmosdb_sql_role_definition: {
    unless: 'role_definition_id',
    id: inGroup('Microsoft.DocumentDB/databaseAccounts/{}/sqlRoleDefinitions/{}'),
  },
  azurerm_lighthouse_assignment: {
    unless: 'name',
    id: '{}/providers/Microsoft.ManagedServices/registrationAssignments/{}',
  },
  azurerm_lighthouse_definition: {
    unless: 'lighthouse_definition_id',
    id: '{}/providers/Microsoft.ManagedServices/registrationDefinitions/{}',
  },
  azurerm_log_analytics_query_pack_query: {
    unless: 'name',
    id: inGroup('Microsoft.OperationalInsights/queryPacks/{}/queries/{}'),
  },
  azurerm_management_group: { unless: 'name', id: '/providers/Microsoft.Management/managementGroups/{}' },
  azurerm_pim_active_role_assignment: {},
  azurerm_pim_eligible_role_assignment: {},
  azurerm_resource_management_private_link_association: {
    unless: 'name',
    id: '/providers/Microsoft.Management/managementGroups/{}/providers/Microsoft.Authorization/privateLinkAssociations/{}',
  },
  azurerm_security_center_assessment_policy: {
    id: '/subscriptions/{}/providers/Microsoft.Security/assessmentMetadata/{}',
  },
  azurerm_sentinel_alert_rule_anomaly_duplicate: {},
  azurerm_sentinel_watchlist_item: {
    unless: 'name',
    id: inGroup(
      'Microsoft.OperationalInsights/workspaces/{}/providers/Microsoft.SecurityInsights/watchlists/{}/watchlistItems/{}',
    ),
  },
  azurerm_subscription: { unless: 'alias', id: '/providers/Microsoft.Subscription/aliases/{}' },
  azurerm_synapse_role_assignment: {},
};

/** azurerm makes up their names too, but Azure refuses a second one with the same role and principal, or name. */
const REFUSED_BY_AZURE = /^azurerm_(?:(?:marketplace_)?role_assignment|role_definition)$/;

const ACTIONS = [
  'azurerm_app_service_active_slot',
  'azurerm_container_registry_task_schedule_run_now',
  'azurerm_function_app_active_slot',
  'azurerm_web_app_active_slot',
  'azuread_synchronization_job_provision_on_demand',
];

/** An `azapi_resource_action` with one of these methods has the same effect however often it is sent. */
const IDEMPOTENT = /^(?:GET|HEAD|PUT)$/;

/** Matches the types of `provider` with these names, each of which may be a pattern. */
const typesOf = (provider: string, names: string): string =>
  `^${provider}_(?:${names.trim().split(/\s+/).join('|')})$`;

/** The service gives each create a new id. */
const NEW_EACH_TIME = [
  typesOf(
    'azuread',
    `access_package access_package_assignment_policy access_package_catalog administrative_unit application
    application_from_template application_password application_registration authentication_strength_policy
    claims_mapping_policy conditional_access_policy custom_directory_role group group_without_members named_location
    service_principal_password service_principal_token_signing_certificate`,
  ),
  typesOf('databricks', 'cluster job obo_token pipeline service_principal service_principal_secret token'),
  typesOf('vault', 'token'),
];

/** The provider or the service refuses a create if the object is there already. */
const REFUSED_IF_THERE = [
  typesOf(
    'azuread',
    `administrative_unit_member app_role_assignment application_api_access application_app_role
    application_certificate application_federated_identity_credential application_identifier_uri
    application_known_clients application_optional_claims application_owner application_permission_scope
    application_pre_authorized application_redirect_uris directory_role_member group_member service_principal
    service_principal_certificate service_principal_delegated_permission_grant user`,
  ),
  typesOf(
    'databricks',
    `catalog cluster_policy connection credential external_location group instance_pool schema secret_scope share
    sql_endpoint storage_credential user volume`,
  ),
  // The types that are left out write into an object that something else has made.
  String.raw`^kubernetes_(?!annotations$|labels$|env$|node_taint$|default_|token_request|\w+_data$)`,
  typesOf('helm', 'release'),
];

const MAKES_NEW_ID = new RegExp(NEW_EACH_TIME.join('|'));
const HAS_FIXED_NAME = new RegExp(['^(?:azurerm|azapi|kubernetes)_', ...REFUSED_IF_THERE].join('|'));

/** Outside azurerm and azapi: the types whose create is sure to make a new object, or only an entry in state. */
export const NEVER_TAKES_OVER = new RegExp(
  ['^(?:terraform_data$|null_resource$|random_|time_|tls_)', ...NEW_EACH_TIME, ...REFUSED_IF_THERE].join('|'),
);

type Planned = Pick<Change, 'address' | 'before' | 'after'>;

export function identityOf({ address: { type }, before, after }: Planned): Identity {
  const argument = (...path: string[]) => textOf(path.reduce(memberOf, after ?? before)) ?? '';
  if (type === 'azapi_resource_action') return IDEMPOTENT.test(argument('method')) ? 'fixed' : 'action';
  if (ACTIONS.includes(type)) return 'action';
  // A plan shows an argument that is left out as unknown, so a name that is unknown counts as made up.
  const naming = MADE_UP_NAMES[type];
  if (naming) return naming.unless && argument(naming.unless) ? 'fixed' : 'made-up';
  if (MAKES_NEW_ID.test(type) || argument('metadata', '0', 'generate_name')) return 'made-up';
  return HAS_FIXED_NAME.test(type) || OVERWRITES_ON_CREATE.includes(type) ? 'fixed' : 'unknown';
}

/** Whether each create first reads the very id that an earlier attempt wrote to, and stops if something is there. */
export function checksForExisting(change: Planned): boolean {
  const { type } = change.address;
  const checks = /^(?:azurerm_|azapi_(?:data_plane_)?resource$)/.test(type);
  const isException = REFUSED_BY_AZURE.test(type) || OVERWRITES_ON_CREATE.includes(type);
  return checks && !isException && identityOf(change) === 'fixed';
}
