import type { Change } from '../../terraform/plan.js';
import type { ApplyLog } from '../pass/apply-log.js';
import { pendingChanges, type RunState } from './run-state.js';

/**
 * `replace_triggered_by` fires on a planned change, which state does not remember. So from the first apply
 * on, azstage passes `-replace` for each such replacement, until the new object exists.
 */
export function afterReplacing(state: RunState, changes: Change[], log: ApplyLog): RunState {
  const applied = new Set(changes.map(({ address }) => address.text));
  const fired = state.triggers.filter(({ trigger }) => applied.has(trigger));
  const triggered = [...changes, ...pendingChanges(state)].filter(
    ({ reason }) => reason === 'replace_by_triggers',
  );
  const replacements = [
    ...state.pendingReplacements,
    ...fired.map(({ dependent }) => dependent),
    ...triggered.map(({ address }) => address.text),
  ];
  return {
    ...state,
    triggers: state.triggers.filter(({ trigger }) => !applied.has(trigger)),
    pendingReplacements: new Set(replacements.filter((address) => log.completed(address).add === 0)),
  };
}
