import type { Change, StateResource } from '../../terraform/plan.js';
import { memberOf, textOf } from '../../terraform/values.js';

/** Types that hold no data, so that nothing is lost when a broken one is deleted and made again. */
export const REPLACEABLE_LEFTOVERS = [
  'azurerm_private_endpoint',
  'azurerm_virtual_network_peering',
  'azurerm_databricks_virtual_network_peering',
  'azurerm_private_dns_zone_virtual_network_link',
  'azurerm_kusto_cluster_principal_assignment',
  'azurerm_kusto_database_principal_assignment',
  'azurerm_federated_identity_credential',
  'azurerm_network_security_rule',
  'azurerm_route',
];

/** Types whose create can bring back a soft-deleted object, and whose delete can purge it. */
export const RECOVERED_ON_CREATE = [
  'azurerm_api_management',
  'azurerm_app_configuration',
  'azurerm_backup_protected_vm',
  'azurerm_key_vault',
  'azurerm_key_vault_certificate',
  'azurerm_key_vault_key',
  'azurerm_key_vault_managed_hardware_security_module_key',
  'azurerm_key_vault_secret',
  'azurerm_log_analytics_workspace',
];

/** `replaceable` is the manifest's own list of types that may be deleted. */
export function mayHoldRecoveredData({ address: { type } }: Change, replaceable: string[] = []): boolean {
  return RECOVERED_ON_CREATE.includes(type) && !replaceable.includes(type);
}

export interface Existing {
  /** The create that was refused because the object exists. */
  change: Change;
  id: string;
  /** The same address's earlier create, if Azure accepted it and it then failed. */
  accepted?: Change;

  replaceable: readonly string[];
}

/** Why an object that already exists must be left alone; undefined if it may be imported and replaced. */
export function whyNotRecoverable({ change, id, accepted, replaceable }: Existing): string | undefined {
  if (!accepted) return 'nothing shows that this run made it';
  if (!namesIt(change, id, true) || !namesIt(accepted, id, false))
    return 'its id is not the one that this run wrote';

  if (!replaceable.includes(change.address.type)) {
    return `this run left it behind, but deleting a ${change.address.type} could destroy data`;
  }
  return undefined;
}

/** Why the plan that imports and replaces a leftover must not be applied. Its state includes what it imports. */
export function whyNotReplaceable(change: Change, id: string, state: StateResource[]): string | undefined {
  const sameId = (it: StateResource) => textOf(memberOf(it.values, 'id'))?.toLowerCase() === id.toLowerCase();
  const owner = state.find((it) => it.address.text !== change.address.text && sameId(it));
  if (owner) return `it is in state as ${owner.address.text}`;
  if (change.action !== 'replace') return 'Terraform would import it without replacing it';
  return change.createFirst ? 'create_before_destroy keeps it from being deleted first' : undefined;
}

/** Whether an Azure id agrees with a create's planned name and resource group. */
function namesIt({ after }: Change, id: string, mustBeKnown: boolean): boolean {
  const [name, group] = ['name', 'resource_group_name'].map((it) =>
    textOf(memberOf(after, it))?.toLowerCase(),
  );
  const path = id.toLowerCase();
  if (group !== undefined && !path.includes(`/resourcegroups/${group}/`)) return false;
  return name === undefined ? !mustBeKnown : path.endsWith(`/${name}`);
}
