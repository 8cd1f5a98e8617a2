// The plans that write only state: recording moves, and writing outputs without repeating a perpetual diff.
import { keptByRecording } from '../../plan/moves.js';
import { Refusal } from '../../plan/refusal.js';
import { excludedMoves, isFailedCondition, isUnknownExpansion } from '../../terraform/known-diagnostics.js';
import { EMPTY_PLAN, type Change } from '../../terraform/plan.js';
import type { Outcome } from '../action.js';
import { plan } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { pendingChanges, type ReadyPlan, type RunState } from '../state/run-state.js';

export async function planStateOnly(tools: Tools, state: RunState, moves?: string[]): Promise<Outcome> {
  if (moves) refuseIfResultWouldDiffer(pendingChanges(state));
  const label = moves ? 'Recording moves' : 'Bringing outputs up to date';
  const planned = await plan(tools, state, { label, mode: 'refresh-only', refresh: true, targets: moves });
  const more = planned.errors.flatMap(excludedMoves).filter((address) => !moves?.includes(address));
  if (moves && more.length > 0) return { kind: 'moves-listed', addresses: more };
  if (moves && planned.errors.some(isUnknownExpansion)) throw cannotMove(moves);

  // In this mode Terraform only warns of a condition that would fail an apply, and no later plan will check it.
  const broken = moves ? [] : planned.warnings.filter(isFailedCondition);
  const errors = [...planned.errors, ...broken.map((it) => ({ ...it, severity: 'error' }))];
  if (errors.length > 0 || planned.file === undefined) {
    return { kind: 'plan-failed', failed: classifyErrors(tools, state, errors), endsRun: true };
  }
  const kind = moves ? 'moves' : 'outputs';
  const ready: ReadyPlan = { kind, file: planned.file, plan: EMPTY_PLAN, postponed: [] };
  return { kind: 'planned-state', ready, moves: moves ?? [] };
}

function refuseIfResultWouldDiffer(changes: Change[]): void {
  const kept = keptByRecording(changes);
  const lines = kept.map(
    ({ destroyed, created }) => `${destroyed.text} would be destroyed and made again as ${created.text}.`,
  );
  if (lines.length === 0) return;
  throw new Refusal(
    'move',
    kept.map(({ destroyed }) => destroyed.text),
    'A module cannot be moved in stages while a resource in it gains or loses count',
    [
      ...lines,
      'To keep the object, add a moved block for it in the module. To make it again, apply this edit with plain Terraform.',
    ].join('\n'),
  );
}

function cannotMove(targets: string[]): Refusal {
  return new Refusal(
    'move',
    targets,
    'A move cannot be recorded while a count or for_each is unknown',
    `Terraform targets nothing until it can plan these: ${targets.join(', ')}. Make the move with ` +
      '"azstage state mv", or apply it in a run of its own before the change that makes the count unknown.',
  );
}
