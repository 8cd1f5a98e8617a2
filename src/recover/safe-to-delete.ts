// The two reasons not to delete what a failed create left: it may hold data, or it may be older than that create.
import type { Change } from '../terraform/plan.js';
import { memberOf, textOf, toJson } from '../terraform/values.js';
import { NEVER_TAKES_OVER } from './types-by-identity.js';
import {
  AZAPI_RECOVERED_ON_CREATE,
  OVERWRITES_ON_CREATE,
  RECOVERED_ON_CREATE,
  SKIP_IMPORT_CHECK,
  TAKES_OVER_WITH,
} from './types-that-take-over.js';
import { REPLACEABLE_LEFTOVERS } from './types-without-data.js';

export interface DeletePolicy {
  /** The manifest's `leftovers.replace`. It overrides only what follows from the type alone. */
  replaceable?: readonly string[];
  /** Some configuration of azurerm may have its check for existing objects turned off. */
  skipsImportCheck?: boolean;
}

type Create = Pick<Change, 'address' | 'after'>;

export const isSet = (value: unknown): boolean => !['', 'false'].includes(textOf(value) ?? '');

export function whyMayHoldData(
  { address: { type } }: Create,
  { replaceable = REPLACEABLE_LEFTOVERS }: DeletePolicy,
): string | undefined {
  return replaceable.includes(type) ? undefined : `deleting an object of type ${type} could destroy data`;
}

/** A database that is recovered in place, a machine on an existing disk, or the same in an azapi `body`. */
const RESTORES =
  /"create_?(?:mode|option)":"(?:Recover|Restore|Attach)"|"restore":true|"os_managed_disk_id":"\//i;

/** Why the create may have taken over or restored an existing object. Undefined if it is sure to have made a new one. */
export function whyMayBeOlder(
  { address: { type }, after }: Create,
  policy: DeletePolicy,
): string | undefined {
  const older = 'it may have existed before this run';
  const argument = TAKES_OVER_WITH[type]?.find((name) => isSet(memberOf(after, name)));
  if (argument) return `${older}, as ${argument} is set`;
  if (policy.skipsImportCheck && type.startsWith('azurerm_'))
    return `${older}, as ${SKIP_IMPORT_CHECK} is set`;
  if (policy.replaceable?.includes(type)) return undefined;

  const azapiType = type === 'azapi_resource' ? textOf(memberOf(after, 'type')) : undefined;
  if (RECOVERED_ON_CREATE.includes(type) || AZAPI_RECOVERED_ON_CREATE.test(azapiType ?? ''))
    return 'it may have been recovered from soft delete, with its data';
  if (OVERWRITES_ON_CREATE.includes(type))
    return `${older}, as its provider creates it without checking for one`;
  if (/^(?:azurerm|azapi)_/.test(type))
    return RESTORES.test(toJson(after)) ? 'its create restores or attaches existing data' : undefined;
  return NEVER_TAKES_OVER.test(type)
    ? undefined
    : `azstage does not know whether a create of ${type} can take over an existing object`;
}
