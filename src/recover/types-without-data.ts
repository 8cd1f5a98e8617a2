const extension = (parent: string) => `{${parent}}/extensions/{name}`;
const policy = (scope: string) => `{${scope}}/providers/Microsoft.Authorization/policyAssignments/{name}`;
const ipConfiguration = (other: string) =>
  `{network_interface_id}/ipConfigurations/{ip_configuration_name}|{${other}}`;
const firewallRule = (server: string) => `{${server}}/firewallRules/{name}`;

/** An association with a subnet has the subnet's id, and none of its own. */
export const SUBNET_ID = '{subnet_id}';

/**
 * Types that hold no data, so that nothing is lost when a broken one is deleted and made again. With each is
 * how its import id ends, in terms of its arguments.
 *
 * Checked in the source of azurerm 4.74: the create refuses an object that exists, and the delete removes only
 * that object, or only that entry of its parent.
 */
export const TYPES_WITHOUT_DATA: Readonly<Record<string, string>> = {
  // Links
  azurerm_private_endpoint: '/{name}',
  azurerm_virtual_network_peering: '/{virtual_network_name}/virtualNetworkPeerings/{name}',
  azurerm_databricks_virtual_network_peering: '{workspace_id}/virtualNetworkPeerings/{name}',
  // The argument that names the parent of these two is not the same in every version.
  azurerm_private_dns_zone_virtual_network_link: '/{name}',
  azurerm_federated_identity_credential: '/{name}',
  azurerm_private_dns_resolver_virtual_network_link: '{dns_forwarding_ruleset_id}/virtualNetworkLinks/{name}',
  azurerm_virtual_hub_connection: '{virtual_hub_id}/hubVirtualNetworkConnections/{name}',

  // Extensions. A Kubernetes cluster's are left out: they install workloads, which can have volumes.
  azurerm_virtual_machine_extension: extension('virtual_machine_id'),
  azurerm_virtual_machine_scale_set_extension: extension('virtual_machine_scale_set_id'),
  azurerm_arc_machine_extension: extension('arc_machine_id'),

  // Assignments
  azurerm_role_assignment: '{scope}/providers/Microsoft.Authorization/roleAssignments/{name}',
  azurerm_cosmosdb_sql_role_assignment: '/{account_name}/sqlRoleAssignments/{name}',
  azurerm_kusto_cluster_principal_assignment: '/{cluster_name}/principalAssignments/{name}',
  azurerm_kusto_database_principal_assignment: '/{database_name}/principalAssignments/{name}',
  azurerm_redis_cache_access_policy_assignment: '{redis_cache_id}/accessPolicyAssignments/{name}',
  azurerm_management_group_policy_assignment: policy('management_group_id'),
  azurerm_subscription_policy_assignment: policy('subscription_id'),
  azurerm_resource_group_policy_assignment: policy('resource_group_id'),
  azurerm_resource_policy_assignment: policy('resource_id'),

  // Associations
  azurerm_subnet_nat_gateway_association: SUBNET_ID,
  azurerm_subnet_network_security_group_association: SUBNET_ID,
  azurerm_subnet_route_table_association: SUBNET_ID,
  azurerm_nat_gateway_public_ip_association: '{nat_gateway_id}|{public_ip_address_id}',
  azurerm_nat_gateway_public_ip_prefix_association: '{nat_gateway_id}|{public_ip_prefix_id}',
  azurerm_network_interface_application_security_group_association:
    '{network_interface_id}|{application_security_group_id}',
  azurerm_network_interface_security_group_association: '{network_interface_id}|{network_security_group_id}',
  azurerm_network_interface_application_gateway_backend_address_pool_association:
    ipConfiguration('backend_address_pool_id'),
  azurerm_network_interface_backend_address_pool_association: ipConfiguration('backend_address_pool_id'),
  azurerm_network_interface_nat_rule_association: ipConfiguration('nat_rule_id'),
  azurerm_monitor_data_collection_rule_association:
    '{target_resource_id}/providers/Microsoft.Insights/dataCollectionRuleAssociations/{name}',
  azurerm_virtual_desktop_workspace_application_group_association: '{workspace_id}|{application_group_id}',

  // Rules. Authorization rules are left out: they hold keys.
  azurerm_network_security_rule: '/{network_security_group_name}/securityRules/{name}',
  azurerm_route: '/{route_table_name}/routes/{name}',
  azurerm_lb_rule: '{loadbalancer_id}/loadBalancingRules/{name}',
  azurerm_lb_nat_rule: '{loadbalancer_id}/inboundNatRules/{name}',
  azurerm_lb_outbound_rule: '{loadbalancer_id}/outboundRules/{name}',
  azurerm_firewall_application_rule_collection: '/{azure_firewall_name}/applicationRuleCollections/{name}',
  azurerm_firewall_nat_rule_collection: '/{azure_firewall_name}/natRuleCollections/{name}',
  azurerm_firewall_network_rule_collection: '/{azure_firewall_name}/networkRuleCollections/{name}',
  azurerm_firewall_policy_rule_collection_group: '{firewall_policy_id}/ruleCollectionGroups/{name}',
  azurerm_private_dns_resolver_forwarding_rule: '{dns_forwarding_ruleset_id}/forwardingRules/{name}',
  azurerm_virtual_network_gateway_nat_rule: '{virtual_network_gateway_id}/natRules/{name}',
  azurerm_vpn_gateway_nat_rule: '{vpn_gateway_id}/natRules/{name}',
  azurerm_mssql_firewall_rule: firewallRule('server_id'),
  azurerm_mssql_virtual_network_rule: '{server_id}/virtualNetworkRules/{name}',
  azurerm_mysql_flexible_server_firewall_rule: firewallRule('server_name'),
  azurerm_postgresql_flexible_server_firewall_rule: firewallRule('server_id'),
  azurerm_redis_firewall_rule: firewallRule('redis_cache_name'),
  azurerm_synapse_firewall_rule: firewallRule('synapse_workspace_id'),

  // Diagnostic settings. The logs themselves are in a workspace or a storage account.
  azurerm_monitor_diagnostic_setting: '{target_resource_id}|{name}',
  azurerm_monitor_aad_diagnostic_setting: '/diagnosticSettings/{name}',
  azurerm_network_watcher_flow_log: '/{network_watcher_name}/flowLogs/{name}',
};

export const REPLACEABLE_LEFTOVERS = Object.keys(TYPES_WITHOUT_DATA);
