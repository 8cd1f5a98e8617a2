// The id under which an object can be imported, as far as an error and the planned arguments tell it.
import type { RawError, Verdict } from '../classify/types.js';
import type { Change } from '../terraform/plan.js';
import { memberOf, textOf } from '../terraform/values.js';
import { MADE_UP_NAMES } from './types-by-identity.js';

type Create = Pick<Change, 'address' | 'after'>;

const AZAPI_ID = /\bResourceId\s+\\?"(\/[^"\\]{1,2000})/;
const PUT = /\bPut "https:\/\/[^/"]{1,260}\/+([^?"]{1,2000})\?/;
/** What a create's error says before the service's answer, as in `creating Query (Query Name: "x"): `. */
const CREATING =
  /^(?:creating|unable to create)[^"]{1,200}(?:"[^"]{1,500}"\n[^"]{1,60}){0,5}"[^"]{1,500}"\)?: /;
const ROLE_ASSIGNMENTS = '/providers/Microsoft.Authorization/roleAssignments/';

/** The id that a failed create wrote to. A wrong one would make a duplicate look safe, so any doubt gives none. */
export function idOfCreate({ address: { type }, after }: Create, error: RawError): string | undefined {
  const text = `${error.summary}\n${error.detail}`;
  if (type === 'azapi_resource') return AZAPI_ID.exec(text)?.[1];
  if (!type.startsWith('azurerm_')) return undefined;

  const template = MADE_UP_NAMES[type]?.id;
  if (template) return filled(template, CREATING.exec(text)?.[0] ?? '');
  // Other types can write to a parent, or have an import id of their own making.
  const path = PUT.exec(text)?.[1];
  const name = textOf(memberOf(after, 'name'));
  const isOwn = type === 'azurerm_role_assignment' || (name !== undefined && path?.endsWith(`/${name}`));
  return path !== undefined && isOwn ? `/${path}` : undefined;
}

function filled(template: string, words: string): string | undefined {
  const values = [...words.matchAll(/"([^"]+)"/g)].map(([, value = '']) => value);
  const parts = template.split('{}');
  if (values.length !== parts.length - 1) return undefined;
  return parts.map((part, i) => part + (values[i] ?? '')).join('');
}

/** The id behind an "already exists". Of a role assignment, Azure gives only the name. */
export function idOfExisting(
  { address: { type }, after }: Create,
  { existingId, existingRoleAssignment }: Verdict,
): string | undefined {
  if (existingId !== undefined || existingRoleAssignment === undefined) return existingId;
  const scope = type === 'azurerm_role_assignment' ? textOf(memberOf(after, 'scope')) : undefined;
  return scope && scope.replace(/\/$/, '') + ROLE_ASSIGNMENTS + existingRoleAssignment;
}
