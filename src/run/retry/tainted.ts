// A retry replaces what a failed create left tainted, unless that must not be deleted.
import type { Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { redoesCreate } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';
import { mayHoldRecoveredData } from './recoverable.js';

/** The tainted objects that a plan would delete although they may be older than this run. */
export function unsafeReplacements(state: Pick<RunState, 'resources' | 'manifest'>, plan: Plan): GiveUp[] {
  return plan.changes
    .filter((change) => redoesCreate(at(state, change.address.text), change))
    .filter((change) => mayHoldRecoveredData(change, state.manifest.replaceLeftovers))
    .map(({ address }) =>
      leaveTainted(address.text, 'it may have been recovered from soft delete, with its data'),
    );
}

export function leaveTainted(address: string, why: string): GiveUp {
  return {
    address,
    gaveUp: `the failed create left it tainted, and ${why}`,
    advice: 'The next plan replaces it. If the object is sound, keep it with this command, and run again.',
    snippet: `azstage untaint '${address}'`,
  };
}
