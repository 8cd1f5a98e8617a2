// What a user is told about an object that azstage leaves alone.
import type { Verdict } from '../classify/types.js';
import { adoptFlag, importBlock, replaceFlag, UNKNOWN_ID } from '../terraform/import-file.js';
import type { Change, StateResource } from '../terraform/plan.js';
import { memberOf, textOf } from '../terraform/values.js';
import type { UnsavedCreate } from './leftover.js';
import { idOfExisting } from './object-id.js';
import { ownObjectWith } from './ownership.js';

interface Advice {
  advice: string;
  adopt?: string;
  snippet?: string;
}

const OWN_OBJECT = {
  current:
    'With create_before_destroy the old object still exists when the new one is made, so give the new one another name.',
  deposed:
    'That is the deposed object which an earlier replacement left at this address. It may still be in use, so do not ' +
    'import or delete it. To go back to its settings, give the resource a new name; Terraform then deletes both older objects.',
};

/** What to do about a create's "already exists". `state` is that of the plan. */
export function adviceOnExisting(
  address: string,
  verdict: Verdict,
  change: Change | undefined,
  state: StateResource[],
): Advice {
  const { advice } = verdict;
  const id = change && idOfExisting(change, verdict);
  const own = change && id !== undefined && ownObjectWith(id, change, state);
  if (own) return { advice: OWN_OBJECT[own], adopt: undefined };
  if (id === undefined) {
    const how = 'To import it, run again with this flag and its id, which the error does not give.';
    return { advice: `${advice} ${how}`, adopt: adoptFlag({ address, id: UNKNOWN_ID }) };
  }
  return {
    advice:
      'If it is yours to manage, run again with this flag or add this import block. An object in the Failed state ' +
      `imports as if it were healthy, so then also pass ${replaceFlag(address)}. Otherwise choose another name.`,
    adopt: adoptFlag({ address, id }),
    snippet: importBlock({ address, id }),
  };
}

/** Why a write whose result is unclear is not sent again. It completes "Not retried: ". */
export function whyNotRepeat({ change, fate }: UnsavedCreate): string {
  if (fate.identity === 'action') return 'it may have been carried out, and a repeat would do it again';
  const risk =
    fate.identity === 'made-up'
      ? 'a repeat would make a second object'
      : `azstage does not know whether a repeat would make a second ${change.address.type}`;
  return `the create may have gone through, and ${risk}`;
}

const PLACES: Readonly<Record<string, string>> = {
  azurerm: 'in Azure',
  azapi: 'in Azure',
  azuread: 'in Entra ID',
  databricks: 'in Databricks',
  kubernetes: 'in the cluster',
  vault: 'in Vault',
};

/** What such a create may have left, where to look for it, and how to adopt it. `earlierId` is an earlier leftover's. */
export function leftBehindAdvice({ change, fate }: UnsavedCreate, earlierId?: string): Advice {
  const { text: address, type } = change.address;
  const place = PLACES[type.split('_')[0] ?? ''] ?? "in its provider's service";
  if (fate.identity === 'action')
    return { advice: `Check ${place} whether ${address} took effect, because the next run sends it again.` };

  const name = textOf(memberOf(change.after, 'display_name')) ?? textOf(memberOf(change.after, 'name'));
  const id = fate.id ?? (fate.foundNothing ? earlierId : undefined);
  const named = name ? `, with the name ${JSON.stringify(name)}` : '';
  const sentences = [
    `${address} may exist ${place}${named}, but it is not in state.`,
    fate.identity !== 'fixed' && 'Look for it before you run again, or you may get a second one.',
    `If it is there, delete it or run again with this flag${id ? '' : ' and its id'}.`,
    fate.result === 'failed' &&
      fate.whyNotDeleteTainted === undefined &&
      `Azure failed its create, so also pass ${replaceFlag(address)}.`,
    fate.foundNothing && !id && 'A run without the flag stops at "already exists", and prints the id.',
  ];
  return {
    advice: sentences.filter(Boolean).join(' '),
    adopt: adoptFlag({ address, id: id ?? UNKNOWN_ID }),
  };
}
