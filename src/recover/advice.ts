// What a user is told about an object that azstage leaves alone.
import type { Verdict } from '../classify/types.js';
import { adoptFlag, importBlock, replaceFlag } from '../terraform/import-file.js';

/** The ways to take over the object behind a create's "already exists". */
export function adoptionAdvice(address: string, { existingId: id, advice }: Verdict) {
  if (id === undefined) {
    const how = 'To import it, run again with this flag and its id, which the error does not give.';
    return { advice: `${advice} ${how}`, adopt: adoptFlag({ address, id: 'ID' }) };
  }
  return {
    advice:
      'If it is yours to manage, run again with this flag or add this import block. An object in the Failed state ' +
      `imports as if it were healthy, so then also pass ${replaceFlag(address)}. Otherwise choose another name.`,
    adopt: adoptFlag({ address, id }),
    snippet: importBlock({ address, id }),
  };
}
