// Which writes can explain a "not found".
import type { RecentWrite, Written } from '../types.js';
import { groupIn, isAzureId, isResourceId, isWithin, kindIn, nameIn } from './azure-id.js';
import { type Evidence, isMade, type Prerequisite, asExplanation } from './prerequisite.js';
import { namesOf, sameProvider, sets, textsAt } from './resource.js';

/** Resource groups that Azure fills on the resource's behalf, such as an AKS cluster's `MC_...`. */
export const managedGroupsOf = (write: Written): string[] =>
  textsAt(write, /^(?:managed|node|infrastructure)_resource_group(?:_name)?$/);

/** Whether the object at `id` is the write's own, lies inside it, or is in a resource group that it manages. */
export function ownsObject(write: RecentWrite, id: string): boolean {
  if (write.id !== undefined && (isResourceId(write.id) ? isWithin(id, write.id) : id === write.id))
    return true;
  return managedGroupsOf(write).includes(groupIn(id) ?? '');
}

const MISSING_GROUP = /resource group '([^']{1,90})' could not be found/;

function isNamed(write: RecentWrite, { said, target }: Evidence): boolean {
  const group = MISSING_GROUP.exec(said.message)?.[1];
  if (group !== undefined && ownsObject(write, `/resourcegroups/${group}`)) return true;
  // Messages name the resource group of whatever is missing, so naming a new group does not explain the error.
  const isGroup = isAzureId(write.id) && !isResourceId(write.id);
  if (isGroup || group !== undefined) return isGroup && nameIn(write.id ?? '') === group;
  const ids = said.ids.filter((id) => id.includes('microsoft.'));
  if (ids.length > 0) {
    // A create that is still in flight has no id yet.
    return ids.some((id) =>
      write.id === undefined ? namesOf(write).includes(nameIn(id)) : ownsObject(write, id),
    );
  }
  // Resources of different kinds often share a name, and the error gives the failed resource's own too.
  const own = namesOf(target);
  const names = namesOf(write).filter((name) => said.names.has(name));
  return names.some(
    (name) => !own.includes(name) || write.relation === 'dependency' || /(?:^|\.)data\./.test(target.address),
  );
}

export const NAMED: Prerequisite = {
  what: 'wrote what the error names',
  find(evidence) {
    const named = evidence.writes.filter((it) => isMade(it) && isNamed(it, evidence));
    // What is missing may only lie inside what was written, like a misspelt subnet in a new network.
    const ids = evidence.said.ids.filter((id) => id.includes('microsoft.'));
    const isItself = (it: RecentWrite) => ids.some((id) => namesOf(it).includes(nameIn(id)));
    // With no message from the service, the names are the provider's, which lists every parent.
    const hasMessage = evidence.error.faults.some(({ message }) => message);
    return asExplanation(named, ids.length > 0 ? !named.some(isItself) : !hasMessage);
  },
};

/** Whether the error is about something that the resource uses and that was there before this run. */
function isAboutOlder({ said, target, writes }: Evidence): boolean {
  if (MISSING_GROUP.test(said.message)) return true;
  const own = namesOf(target);
  if (said.ids.some((id) => id.includes('microsoft.') && !own.includes(nameIn(id)))) return true;
  // "The workspace could not be found" is about the id that has /workspaces/ in it.
  const meant = target.refs
    .filter(isResourceId)
    .filter((id) => said.names.has(nameIn(id)) || said.message.includes(` ${kindIn(id).replace(/s$/, '')} `));
  const written = new Set(writes.map(({ id }) => id));
  return meant.length > 0 && !meant.some((id) => written.has(id));
}

/** A random suffix or a `time_sleep` is in no service, and so cannot be missing from one. */
export function isRemote(write: RecentWrite, { target, error }: Evidence): boolean {
  if (isAzureId(write.id)) return isResourceId(write.id);
  return write.id?.startsWith('https://') || (!error.fromProvisioner && sameProvider(write, target));
}

export const MISSING: Prerequisite = {
  what: 'wrote what the error names, or something that the resource depends on',
  find(evidence) {
    const named = NAMED.find(evidence);
    if (named !== undefined || isAboutOlder(evidence)) return named;
    const used = (it: RecentWrite) =>
      it.relation === 'dependency' || evidence.target.refs.includes(it.id ?? '');
    return asExplanation(
      evidence.writes.filter((it) => isMade(it) && used(it) && isRemote(it, evidence)),
      true,
    );
  },
};

const IDENTIFYING = /^(?:principal_id|object_id|client_id|application_id|user_name|issuer)$/;

/** An identity or a credential, or a resource with an identity of its own. A role assignment only refers to one. */
function bringsIdentity(write: Written): boolean {
  if (sets(write, /^identity$/) || Object.keys(write.values).some((key) => /_identity$/.test(key)))
    return true;
  if ('role_definition_id' in write.values) return false;
  const isGroup = !isAzureId(write.id) && 'display_name' in write.values;
  return isGroup || Object.keys(write.values).some((key) => IDENTIFYING.test(key));
}

/** What an error may call the identity that a write made. */
export function identifiersOf(write: Written): string[] {
  if (bringsIdentity(write)) return [...namesOf(write), ...textsAt(write, IDENTIFYING)];
  // A log gives no values, but the id of a directory's object ends in its object id.
  return isAzureId(write.id) ? [] : namesOf(write);
}

export const IDENTITY: Prerequisite = {
  what: 'wrote an identity that the error names or the resource depends on',
  find({ writes, said }) {
    const named = (it: RecentWrite) =>
      identifiersOf(it).some((name) => said.names.has(name) || said.message.endsWith(` ${name}`));
    const used = (it: RecentWrite) => it.relation === 'dependency' && bringsIdentity(it);
    return asExplanation(writes.filter((it) => isMade(it) && (used(it) || named(it))));
  },
};
