// A retry replaces what a failed create left tainted, unless that must not be deleted.
import { quoted } from '../../terraform/import-file.js';
import type { Plan } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { redoesCreate } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';
import { fateIn } from './unsaved-create.js';

/** The tainted objects that a plan would delete although they may be older than this run. */
export function unsafeReplacements(state: RunState, plan: Plan): GiveUp[] {
  return plan.changes.flatMap((change) => {
    const resource = at(state, change.address.text);
    if (!redoesCreate(resource, change) || resource.leftover) return [];
    const errors = resource.attempts.findLast(({ step }) => step === 'create')?.errors ?? [];
    const why = fateIn(state, { change, step: 'create', errors }).whyNotDeleteTainted;
    return why ? leaveTainted(change.address.text, why) : [];
  });
}

export function leaveTainted(address: string, why: string): GiveUp {
  return {
    address,
    gaveUp: `the failed create left it tainted, and ${why}`,
    advice: 'The next plan replaces it. If the object is sound, keep it with this command, and run again.',
    snippet: `azstage untaint ${quoted(address)}`,
  };
}
