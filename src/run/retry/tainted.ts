// A retry replaces what a failed create left tainted, unless that must not be deleted.
import { mayHoldRecoveredData } from './recoverable.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { protectedInstance } from '../../terraform/known-diagnostics.js';
import type { Plan } from '../../terraform/plan.js';
import type { Session } from '../session.js';

/** False if the plan would delete an object that may hold older data; that target is then given up. */
export function checkTainted(session: Session, { changes }: Plan): boolean {
  const { ledger, manifest } = session;
  const precious = changes.filter(
    (change) => ledger.redoesCreate(change) && mayHoldRecoveredData(change, manifest.replaceLeftovers),
  );
  for (const { address } of precious) {
    leaveTainted(session, address.text, 'it may have been recovered from soft delete, with its data');
  }
  return precious.length === 0;
}

/** Where `prevent_destroy` refuses a retry, the error to show is the one that called for it. Returns the others. */
export function withoutProtectedTaints(session: Session, errors: Diagnostic[]): Diagnostic[] {
  return errors.filter((error) => {
    const address = protectedInstance(error);
    if (address === undefined || !session.ledger.failedCreates.has(address)) return true;
    leaveTainted(session, address, 'it has prevent_destroy');
    return false;
  });
}

function leaveTainted({ retries }: Session, address: string, why: string): void {
  retries.giveUp(address, retries.latest(address), {
    gaveUp: `the failed create left it tainted, and ${why}`,
    advice: 'The next plan replaces it. If the object is sound, keep it with this command, and run again.',
    snippet: `azstage untaint '${address}'`,
  });
}
