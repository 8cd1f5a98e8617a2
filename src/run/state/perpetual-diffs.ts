// A perpetual diff is a change that comes back in every plan, as with `timestamp()`. Terraform applies it once,
// so a run with several plans must tell it from work that is really left.
import { blockOf } from '../../terraform/address.js';
import type { Change } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import { changeAt, isDone, redoesCreate, type Resource } from './resource.js';
import { at, type RunState } from './run-state.js';

export interface SortedChanges {
  /** Pending already. */
  expected: Change[];
  /** Perpetual diffs that this run has applied, and changes that only they cause. One can be expected too. */
  repeats: Change[];
  unexpected: Change[];
}

export function sortChanges(
  state: Pick<RunState, 'resources' | 'deferred' | 'layout'>,
  changes: Change[],
): SortedChanges {
  const comesBack = (change: Change) => isPerpetual(at(state, change.address.text), change);
  const affected = state.layout.graph.below(changes.filter(comesBack).map(blockOf));
  const sorted: SortedChanges = { expected: [], repeats: [], unexpected: [] };
  for (const change of changes) {
    const { text, block } = change.address;
    const resource = at(state, text);
    const isExpected = changeAt(resource) !== undefined;
    // A move or an import leaves the object as it is, just as no change does.
    const wasToStay = !isExpected && (resource.approved?.action ?? 'no-op') === 'no-op';
    const isCaused = wasToStay && affected.has(block) && !state.deferred.has(block);
    const repeats = isCaused || comesBack(change);
    if (repeats) sorted.repeats.push(change);
    if (isExpected) sorted.expected.push(change);
    else if (!repeats) sorted.unexpected.push(change);
  }
  return sorted;
}

function isPerpetual(resource: Resource, change: Change): boolean {
  const { action, after, deposed } = change;
  if (resource.overwritten) return false;
  if (undoes(resource, change)) return true;
  if (action !== 'update' && action !== 'replace') return false;
  if (changeAt(resource)) return resource.written === true && !redoesCreate(resource, change);
  return isDone(resource) && deposed.length === 0 && (hasUnknown(after) || !resource.skippedUpdate);
}

/** If `count` depends on whether a resource exists, the next plan wants to delete what was just created. */
export function undoes(resource: Resource, { action }: Change): boolean {
  const made = isDone(resource) && !resource.overwritten && resource.approved?.action;
  return (made === 'create' && action === 'delete') || (made === 'delete' && action === 'create');
}
