// A retry replaces what a failed create left tainted, but only if that create is sure to have made it.
import type { Change } from '../terraform/plan.js';
import { entriesOf, memberOf, textOf } from '../terraform/values.js';
import {
  OVERWRITES_ON_CREATE,
  RECOVERED_ON_CREATE,
  SKIP_IMPORT_CHECK,
  TAKES_OVER_WITH,
} from './types-that-take-over.js';

export interface TaintPolicy {
  /** The manifest's own list of types that may be deleted. It overrides only what follows from the type alone. */
  replaceable?: readonly string[];
  /** Some configuration of azurerm may have its check for existing objects turned off. */
  skipsImportCheck?: boolean;
}

/** Why a tainted object must not be replaced unasked; undefined if it may. */
export function whyKeepTainted(
  { address: { type }, after }: Change,
  policy: TaintPolicy,
): string | undefined {
  const older = 'it may have existed before this run';
  const argument = TAKES_OVER_WITH[type];
  if (argument && isSet(memberOf(after, argument))) return `${older}, as ${argument} is set`;
  if (policy.skipsImportCheck && type.startsWith('azurerm_'))
    return `${older}, as ${SKIP_IMPORT_CHECK} is set`;
  if (policy.replaceable?.includes(type)) return undefined;
  if (RECOVERED_ON_CREATE.includes(type)) return 'it may have been recovered from soft delete, with its data';
  if (OVERWRITES_ON_CREATE.includes(type))
    return `${older}, as its provider creates it without checking for one`;
  return undefined;
}

const isSet = (value: unknown) => !['', 'false'].includes(textOf(value) ?? '');

/** Whether parsed `provider` blocks set that feature, at any depth. An expression counts as true. */
export function skipsImportCheck(body: unknown): boolean {
  return entriesOf(body).some(([key, it]) => (key === SKIP_IMPORT_CHECK ? isSet(it) : skipsImportCheck(it)));
}
