// The keys under which the journal files a write, and those under which an error looks for it.
// A shared key only makes the write a candidate. The rules' prerequisites decide whether it explains the error.
import type { Mentions, ResourceFacts, Written } from '../types.js';
import { grants, opensRoute, principalOf, scopeOf } from './access.js';
import { isAzureId, namesIn, nameIn, parentOf } from './azure-id.js';
import { identifiersOf, managedGroupsOf } from './missing.js';
import { lockedBy } from './named.js';
import { namesOf, textsAt } from './resource.js';

const [GRANT, ROUTE] = ['any grant', 'any route'];

const parentNames = (resource: ResourceFacts) => textsAt(resource, /^(?!resource_group).+_name$/);

export function writeKeys(write: Written): string[] {
  const { id = '', refs, old, action } = write;
  const scope = grants(write) ? scopeOf(write) : lockedBy(write);
  const names = [
    ...namesOf(write),
    ...identifiersOf(write),
    ...managedGroupsOf(write),
    ...(grants(write) ? [principalOf(write) ?? []].flat() : []),
  ];
  // A network holds many subnets, so "is the network" and "is in the network" need different keys.
  const neighbours = [
    ...(isAzureId(id) ? [nameIn(parentOf(id))] : []),
    ...[...refs, ...old.refs].map(nameIn),
    ...parentNames(write),
  ];
  return [
    ...names.map((name) => `is ${name}`),
    ...(scope === undefined ? [] : [`on ${nameIn(scope)}`]),
    ...neighbours.map((name) => `near ${name}`),
    ...(action !== 'delete' && grants(write) ? [GRANT] : []),
    ...(action !== 'delete' && opensRoute(write) ? [ROUTE, ...neighbours.map((it) => `on ${it}`)] : []),
  ];
}

export function errorKeys(said: Mentions, target: ResourceFacts): string[] {
  const ids = [...said.ids, ...target.refs, ...(target.id ? [target.id] : [])];
  const names = new Set([
    ...ids.flatMap(namesIn),
    ...said.names,
    ...said.around,
    ...said.words.keys(),
    ...said.callers,
    ...textsAt(target, /_name$/),
    ...namesOf(target),
  ]);
  return [GRANT, ROUTE, ...[...names].flatMap((name) => [`is ${name}`, `on ${name}`, `near ${name}`])];
}
