// Two children of one parent can need an order that no reference gives them.
import type { ResourceFacts, RecentWrite } from '../types.js';
import { groupIn, isAzureId, isResourceId, isWithin, nameIn, parentOf } from './azure-id.js';
import { type Evidence, type Prerequisite, asExplanation } from './prerequisite.js';
import { attributeText, textsAt } from './resource.js';

const PARENT_NAME = /^(?!resource_group).+_name$/;

const groupOf = (it: ResourceFacts) => attributeText(it, 'resource_group_name') ?? groupIn(it.id ?? '');

function sharesParent(write: RecentWrite, { target, said }: Evidence): boolean {
  const parents = target.refs.filter(isResourceId);
  // The provider prints the names in the resource's id, which tells a parent's name from a `sku_name`.
  const inSameGroup = groupOf(write) === groupOf(target);
  const names = inSameGroup ? textsAt(target, PARENT_NAME).filter((name) => said.around.has(name)) : [];
  if (isAzureId(write.id)) {
    const parent = parentOf(write.id ?? '');
    const isOwn = (id: string) =>
      isWithin(parent, id) || (target.id !== undefined && isWithin(target.id, parent));
    const isChild = /\/providers\/[^/]+\/[^/]+\/[^/]+/.test(parent);
    return (
      isChild &&
      ([...parents, ...(target.id ? [target.id] : [])].some(isOwn) || names.includes(nameIn(parent)))
    );
  }
  // A create has no id until it ends.
  return (
    write.relation === 'sibling' ||
    textsAt(write, /_id$/).some((id) => parents.includes(id)) ||
    textsAt(write, PARENT_NAME).some((name) => names.includes(name))
  );
}

export const SIBLING: Prerequisite = {
  what: 'was writing another child of the same parent',
  find(evidence) {
    const unordered = ({ overlapped, relation }: RecentWrite) =>
      overlapped && relation !== 'dependency' && relation !== 'dependent';
    return asExplanation(evidence.writes.filter((it) => unordered(it) && sharesParent(it, evidence)));
  },
};
