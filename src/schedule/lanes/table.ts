// Parents that take one write at a time and that the azurerm provider does not fully lock itself.
// docs/lanes.md says which were left out, and why.

export interface BuiltInLane {
  name: string;
  /** Why the parent takes one write at a time; printed in the plan view. */
  reason: string;
  /** A type is listed twice if it writes to two parents. */
  members: {
    type: string;
    /** Dotted attribute paths whose values, joined, name the parent. */
    attributes: string[];
    /**
     * Member only if the first attribute's value (an Azure id) matches; while it is unknown, only if the
     * block depends on a resource of one of `parentTypes` or on none that the configuration manages.
     */
    only?: { id: RegExp; parentTypes: string[] };
    /**
     * Turns the attribute values into the parent's key, where members spell the parent differently (an id
     * here, group and name there; a subnet id for its network). Default: joined, lower-cased.
     */
    key?: (values: string[]) => string;
  }[];
}

type Member = BuiltInLane['members'][number];

function members(types: string[], parent: Omit<Member, 'type'>): Member[] {
  return types.map((type) => ({ type, ...parent }));
}

// A subnet does not say which subscription it is in, so a network's key is its group and name alone.
const networkKey = (groupAndName: string[]) => groupAndName.join('/').toLowerCase();
const NETWORK_ID = /\/resourceGroups\/([^/]+)\/providers\/Microsoft\.Network\/virtualNetworks\/([^/]+)/i;

const networkByName = { attributes: ['resource_group_name', 'virtual_network_name'], key: networkKey };
const networkById = (attribute: string) => ({
  attributes: [attribute],
  key: ([id = '']: string[]) => networkKey(NETWORK_ID.exec(id)?.slice(1) ?? [id]),
});

export const BUILT_IN_LANES: readonly BuiltInLane[] = [
  {
    name: 'databricks-workspace',
    reason: 'a Databricks workspace takes one update at a time (ConcurrentUpdateError)',
    members: [
      {
        type: 'azurerm_private_endpoint',
        attributes: ['private_service_connection.private_connection_resource_id'],
        only: {
          id: /\/providers\/Microsoft\.Databricks\/workspaces\/[^/]+$/i,
          parentTypes: ['azurerm_databricks_workspace', 'azapi_resource'],
        },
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
    reason: 'a virtual network takes one write at a time (AnotherOperationInProgress)',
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
    reason: 'each rule is a write to its whole security group (RetryableError)',
    members: [
      {
        type: 'azurerm_network_security_rule',
        attributes: ['resource_group_name', 'network_security_group_name'],
      },
    ],
  },
  {
    name: 'service-plan',
    reason: 'writing an app locks its App Service plan (Cannot acquire exclusive lock)',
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
    reason: 'an AKS cluster refuses overlapping operations (OperationNotAllowed, EtagMismatch)',
    members: [{ type: 'azurerm_kubernetes_cluster_node_pool', attributes: ['kubernetes_cluster_id'] }],
  },
  {
    name: 'mysql-server',
    reason: 'a flexible server runs one management operation at a time',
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
    reason: 'a Cosmos DB account is locked during a write (PreconditionFailed)',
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
    reason: 'an API Management service refuses concurrent writes (PessimisticConcurrencyConflict)',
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
