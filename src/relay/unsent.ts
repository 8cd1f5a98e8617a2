// The error with which the relay answers a held write that it will not send. Terraform then leaves its state alone.
import type { Diagnostic } from '../terraform/diagnostic.js';

const START = 'azstage did not send the change of ';

export const unsentSummary = (address: string): string => START + address;

/** The address of the write that such an error is about. Terraform itself gives none for a delete. */
export function unsentAddress({ summary, address }: Diagnostic): string | undefined {
  return summary.startsWith(START) ? (address ?? summary.slice(START.length)) : undefined;
}
