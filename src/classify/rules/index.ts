import { COMMON_WORDINGS } from './common-wordings.js';
import { COMPUTE } from './compute.js';
import { DATABASES } from './databases.js';
import { DATABRICKS } from './databricks.js';
import { ENTRA } from './entra.js';
import { KEY_VAULT } from './key-vault.js';
import { KUBERNETES } from './kubernetes.js';
import { MONITOR } from './monitor.js';
import { NETWORK } from './network.js';
import { REFUSALS } from './refusals.js';
import { RESOURCE_MANAGER } from './resource-manager.js';
import type { RuleTable } from './rule.js';
import { STORAGE } from './storage.js';
import { TRANSPORT } from './transport.js';
import { WORKLOADS } from './workloads.js';

export { CONTEXTUAL } from './contextual.js';
export { FALLBACKS } from './fallbacks.js';
export { TERRAFORM } from './terraform.js';

/** From the particular to the general: between rules of one class, the earlier table wins. */
export const SERVICE_TABLES: readonly RuleTable[] = [
  NETWORK,
  DATABRICKS,
  DATABASES,
  KEY_VAULT,
  STORAGE,
  COMPUTE,
  KUBERNETES,
  MONITOR,
  WORKLOADS,
  ENTRA,
  RESOURCE_MANAGER,
  REFUSALS,
  COMMON_WORDINGS,
  TRANSPORT,
];
