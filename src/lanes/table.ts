// Parents that take one write at a time and that the azurerm provider does not fully lock itself.
// docs/lanes.md says which were left out, and why.
import { PARENT_ID } from './azapi.js';

interface Member {
  type: string;
  /** Dotted attribute paths whose values, joined, name the parent. */
  attributes: string[];
  /**
   * It is a member only if the Azure id in its first attribute matches `id`. While that id is unknown, it is one
   * if its block depends on a resource of one of `parentTypes`, or on no managed resource at all.
   */
  only?: { id: RegExp; parentTypes: string[] };
  /** What the `type` of an azapi resource has to be. */
  azapiType?: RegExp;
  /** Gives the same key whether a member names its parent by id or by name. The default joins the values in lower case. */
  key?: (values: string[]) => string;
}

export interface BuiltInLane {
  name: string;
  /** Why the parent takes one write at a time; printed in the plan view. */
  reason: string;
  /** True where a collision leaves something broken, or where taking turns costs no time. Others wait for a collision. */
  strict: boolean;
  /** A type is listed twice if it writes to two parents. */
  members: Member[];
  azapi: Member[];
}

function members(types: string[], parent: Omit<Member, 'type'>): Member[] {
  return types.map((type) => ({ type, ...parent }));
}

// A subnet does not say which subscription it is in, so a network's key is its group and name alone.
const byName = (names: string[]) => names.join('/').toLowerCase();
const GROUP_AND_NAME = /\/resourceGroups\/([^/]+)\/providers\/[^/]+\/[^/]+\/([^/]+)/i;
export const groupAndName = ([id = '']: string[]): string =>
  byName(GROUP_AND_NAME.exec(id)?.slice(1) ?? [id]);

const networkByName = { attributes: ['resource_group_name', 'virtual_network_name'], key: byName };
const networkById = (attribute: string) => ({ attributes: [attribute], key: groupAndName });

function azapi(type: string, parent: Omit<Member, 'type'>): Member[] {
  return members(['azapi_resource', 'azapi_update_resource', 'azapi_resource_action'], {
    azapiType: new RegExp(`^Microsoft\\.${type}`, 'i'),
    ...parent,
  });
}

/** The azapi resources that write to an object of this Azure type, or to one of its children. */
const writersTo = (type: string, key = groupAndName) =>
  azapi(`${type}[/@]`, { attributes: [PARENT_ID], key });

const WORKSPACE = {
  id: /\/providers\/Microsoft\.Databricks\/workspaces\/[^/]+$/i,
  parentTypes: ['azurerm_databricks_workspace', 'azapi_resource'],
};
const LINK = 'body.properties.privateLinkServiceConnections.properties.privateLinkServiceId';
const topId = ([id = '']: string[]) => id.split('/').slice(0, 9).join('/').toLowerCase();

export const BUILT_IN_LANES: readonly BuiltInLane[] = [
  {
    name: 'databricks-workspace',
    reason: 'a Databricks workspace takes one update at a time',
    strict: true,
    azapi: [
      ...writersTo('Databricks/workspaces', topId),
      ...azapi('Network/privateEndpoints@', { attributes: [LINK], only: WORKSPACE }),
    ],
    members: [
      {
        type: 'azurerm_private_endpoint',
        attributes: ['private_service_connection.private_connection_resource_id'],
        only: WORKSPACE,
      },
      ...members(
        [
          'azurerm_databricks_workspace_root_dbfs_customer_managed_key',
          'azurerm_databricks_workspace_customer_managed_key',
        ],
        { attributes: ['workspace_id'] },
      ),
    ],
  },
  {
    name: 'virtual-network',
    reason: 'a virtual network takes one write at a time',
    strict: true,
    azapi: [
      ...writersTo('Network/virtualNetworks'),
      ...azapi('Network/virtualNetworks/', networkById('body.properties.remoteVirtualNetwork.id')),
    ],
    members: [
      ...members(['azurerm_subnet', 'azurerm_virtual_network_peering'], networkByName),
      { type: 'azurerm_virtual_network_peering', ...networkById('remote_virtual_network_id') },
      { type: 'azurerm_virtual_network_dns_servers', ...networkById('virtual_network_id') },
      ...members(
        [
          'azurerm_subnet_network_security_group_association',
          'azurerm_subnet_route_table_association',
          'azurerm_subnet_nat_gateway_association',
        ],
        networkById('subnet_id'),
      ),
    ],
  },
  {
    name: 'network-security-group',
    reason: 'each rule is a write to its whole security group',
    strict: false,
    azapi: writersTo('Network/networkSecurityGroups'),
    members: [
      {
        type: 'azurerm_network_security_rule',
        attributes: ['resource_group_name', 'network_security_group_name'],
      },
    ],
  },
  {
    name: 'service-plan',
    reason: 'writing an app locks its App Service plan',
    strict: false,
    azapi: azapi('Web/sites@', { attributes: ['body.properties.serverFarmId'] }),
    members: members(
      [
        'azurerm_linux_web_app',
        'azurerm_windows_web_app',
        'azurerm_linux_function_app',
        'azurerm_windows_function_app',
      ],
      { attributes: ['service_plan_id'] },
    ),
  },
  {
    name: 'kubernetes-cluster',
    reason: 'an AKS cluster refuses overlapping operations',
    strict: false,
    azapi: writersTo('ContainerService/managedClusters', topId),
    members: [{ type: 'azurerm_kubernetes_cluster_node_pool', attributes: ['kubernetes_cluster_id'] }],
  },
  {
    name: 'mysql-server',
    reason: 'a flexible server runs one management operation at a time',
    strict: false,
    azapi: writersTo('DBforMySQL/flexibleServers'),
    members: members(
      [
        'azurerm_mysql_flexible_database',
        'azurerm_mysql_flexible_server_firewall_rule',
        'azurerm_mysql_flexible_server_configuration',
      ],
      { attributes: ['resource_group_name', 'server_name'] },
    ),
  },
  {
    name: 'cosmosdb-account',
    reason: 'a Cosmos DB account is locked during a write',
    strict: false,
    azapi: writersTo('DocumentDB/databaseAccounts'),
    members: members(
      [
        'azurerm_cosmosdb_sql_database',
        'azurerm_cosmosdb_sql_role_definition',
        'azurerm_cosmosdb_sql_role_assignment',
      ],
      { attributes: ['resource_group_name', 'account_name'] },
    ),
  },
  {
    name: 'api-management',
    reason: 'an API Management service refuses concurrent writes',
    strict: false,
    azapi: writersTo('ApiManagement/service'),
    members: members(
      [
        'azurerm_api_management_api',
        'azurerm_api_management_api_operation',
        'azurerm_api_management_subscription',
      ],
      { attributes: ['resource_group_name', 'api_management_name'] },
    ),
  },
];
