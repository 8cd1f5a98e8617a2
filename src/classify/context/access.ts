// Which writes can explain a refusal: a new permission, or a new way through the network.
import { isDeepStrictEqual } from 'node:util';
import type { RecentWrite, Written } from '../types.js';
import { groupIn, isAzureId, isResourceId, isWithin, nameIn, parentOf } from './azure-id.js';
import { type Evidence, isMade, type Prerequisite, asExplanation } from './prerequisite.js';
import { namesOf, sameProvider, sets, attributeText, textsAt } from './resource.js';

/** What follows the scope in the id of a role or an access policy. */
const GRANT_ID =
  /\/(?:providers\/microsoft\.authorization\/role(?:assignments|definitions)|(?:sqlrole|principal)assignments|objectid)\/.*/;
/** Whoever creates one of these is given a role on it. */
const SELF_GRANTING =
  /^\/providers\/microsoft\.(?:management|subscription)\/\w+\/[^/]+(?:\/subscriptions\/[^/]+)?$|\/microsoft\.databricks\/workspaces\/[^/]+$/;
const GRANTING =
  /^(?:role_definition_(?:id|name)|(?:app_)?role(?:_id)?|access_policy|access_control|grant|privileges|(?:\w+_)?permissions|members)$/;

export function grants(write: Written): boolean {
  const { id = '', values } = write;
  if (GRANT_ID.test(id) || SELF_GRANTING.test(id) || sets(write, GRANTING)) return true;
  return 'member_object_id' in values || 'member_id' in values || assignsMetastore(write);
}

const assignsMetastore = ({ values }: Written) => 'metastore_id' in values && 'workspace_id' in values;

/** The user, group or application that a grant is for. */
export const principalOf = (write: Written): string | undefined =>
  textsAt(write, /^(?:principal_id|(?:member_|principal_)?object_id)$/)[0];

export function scopeOf(write: Written): string | undefined {
  const scope = write.id?.replace(GRANT_ID, '') ?? textsAt(write, /^(?:scope|key_vault_id)$/)[0];
  return isAzureId(scope) ? scope : undefined;
}

/** Whether the refused request went to `scope` or to something inside it. Undefined if nothing tells. */
function reaches({ said, target }: Evidence, scope: string): boolean | undefined {
  const named = said.ids.filter(isAzureId);
  const places = named.length > 0 ? named : [...target.refs, ...(target.id ? [target.id] : [])];
  if (places.some((id) => isWithin(id, scope))) return true;
  // An id does not show which management group it lies in.
  if (scope.startsWith('/providers/')) return undefined;
  if (named.length > 0) return false;
  const name = nameIn(scope);
  if (said.around.has(name) || textsAt(target, /_name$/).includes(name)) return true;
  if (places.some(isAzureId)) return false;
  return groupIn(scope) === undefined ? true : undefined;
}

/** Whether a grant can be the one that the refused request lacks. */
function mayAdmit(write: RecentWrite, evidence: Evidence): boolean {
  const { said, target } = evidence;
  if (write.relation === 'dependency') return true;
  const principal = principalOf(write);
  const isCaller = principal !== undefined && said.callers.includes(principal);
  // A role for another user or application cannot help. A role for a group can, as the caller may be a member.
  const isSingle = /^(?:user|serviceprincipal)$/.test(attributeText(write, 'principal_type') ?? '');
  if (isSingle && principal !== undefined && said.callers.length > 0 && !isCaller) return false;
  const scope = scopeOf(write);
  if (scope !== undefined) return reaches(evidence, scope) ?? isCaller;
  if (assignsMetastore(write)) return sameProvider(write, target);
  return isCaller || write.relation === 'sibling' || namesOf(write).some((name) => said.names.has(name));
}

export const ACCESS: Prerequisite = {
  what: 'granted access that the resource depends on, or on its scope, or to its caller',
  find: (evidence) =>
    asExplanation(evidence.writes.filter((it) => isMade(it) && grants(it) && mayAdmit(it, evidence))),
};

const ROUTE_ID = /\/(?:privateendpoints|(?:private)?dnszones|firewallrules|virtualnetworkrules)\//;
const ROUTING = /^(?:private_service_connection|ip_rules|ip_addresses|virtual_network_subnet_ids)$/;
const FIREWALL = /network|firewall|^ip_/;

export function opensRoute(write: Written): boolean {
  const { id = '', action, values, old } = write;
  if (ROUTE_ID.test(id) || sets(write, ROUTING)) return true;
  const changed = (key: string) => FIREWALL.test(key) && !isDeepStrictEqual(values[key], old.values[key]);
  return action === 'update' && Object.keys(values).some(changed);
}

function leadsThere(write: RecentWrite, evidence: Evidence): boolean {
  const { id = '', refs, relation } = write;
  if (relation === 'dependency' || relation === 'sibling') return true;
  // A firewall rule lies inside its server, and a DNS record inside its zone.
  const parent = parentOf(id);
  if (ROUTE_ID.test(parent) && evidence.said.message.includes(nameIn(parent))) return true;
  return [id, parent, ...refs].some((it) => isResourceId(it) && reaches(evidence, it));
}

export const ROUTE: Prerequisite = {
  what: 'wrote a private endpoint, DNS record or firewall rule for the same resource',
  find: (evidence) =>
    asExplanation(evidence.writes.filter((it) => isMade(it) && opensRoute(it) && leadsThere(it, evidence))),
};
