// The relay can decline a write: it answers with this error, and the provider never gets the call. Terraform then
// keeps the resource as it is in state.
import type { Diagnostic } from '../terraform/diagnostic.js';

const START = 'azstage did not send the change of ';

export const unsentSummary = (address: string): string => START + address;

/** The address of the write that such an error is about. Terraform itself gives none for a delete. */
export function unsentAddress({ summary, address }: Diagnostic): string | undefined {
  return summary.startsWith(START) ? (address ?? summary.slice(START.length)) : undefined;
}
