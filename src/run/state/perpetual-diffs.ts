// A perpetual diff is a change that comes back in every plan, as with `timestamp()`. Terraform applies it once,
// so a run with several plans must tell it from work that is really left.
import { isDeepStrictEqual } from 'node:util';
import { blockOf, withoutKeys } from '../../terraform/address.js';
import type { Change } from '../../terraform/plan.js';
import { entriesOf, hasUnknown, memberOf, UNKNOWN } from '../../terraform/values.js';
import { changeAt, isDone, redoesCreate, workAt, type Resource } from './resource.js';
import { at, type Resources, type RunState } from './run-state.js';

export interface SortedChanges {
  /** The changes that were already waiting to be applied. */
  expected: Change[];
  /** Perpetual diffs that this run has applied, and changes that only they cause. One can be expected too. */
  repeats: Change[];
  unexpected: Change[];
}

export function sortChanges(
  state: Pick<RunState, 'resources' | 'deferred' | 'layout'>,
  changes: Change[],
): SortedChanges {
  const comesBack = (change: Change) =>
    isPerpetual(at(state, change.address.text), change) && !followsLaterWrite(state, change);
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
  if (undoes(resource, change)) return true;
  if (action !== 'update' && action !== 'replace') return false;
  if (changeAt(resource)) return resource.written === true && !redoesCreate(resource, change);
  return isDone(resource) && deposed.length === 0 && (hasUnknown(after) || !resource.skippedUpdate);
}

/**
 * `app["a"]` may refer to `db["b"]`, which a later batch has changed. Then it has a new value to take, which is work
 * that is really left.
 */
function followsLaterWrite(state: Pick<RunState, 'resources' | 'layout'>, change: Change): boolean {
  const resource = at(state, change.address.text);
  const work = workAt(resource);
  if (work.kind !== 'done' || !hasNewValue(change.before, change.after, work.change.after)) return false;
  const [above, own] = [state.layout.graph.above([blockOf(change)]), resource.writes.at(-1)?.order ?? -1];
  return [...state.resources].some(
    ([address, { writes }]) => (writes.at(-1)?.order ?? -1) > own && above.has(withoutKeys(address)),
  );
}

/** Whether a plan wants a known value that is neither in state nor the one that was applied. */
function hasNewValue(before: unknown, after: unknown, applied: unknown): boolean {
  if (after === UNKNOWN || isDeepStrictEqual(after, before) || isDeepStrictEqual(after, applied))
    return false;
  const members = entriesOf(after);
  if (!hasUnknown(after) && (members.length === 0 || members.length !== entriesOf(before).length))
    return true;
  return members.some(([key, member]) => hasNewValue(memberOf(before, key), member, memberOf(applied, key)));
}

/** Whether a change replaces an object that this run has made. */
export function replacesAgain(state: Resources, change: Change): boolean {
  const resource = at(state, change.address.text);
  const isOwn = resource.writes.some(({ action }) => action === 'create');
  return change.action === 'replace' && isOwn && !redoesCreate(resource, change);
}

/** If `count` depends on whether a resource exists, the next plan wants to delete what was just created. */
export function undoes(resource: Resource, { action }: Change): boolean {
  const made = isDone(resource) && resource.approved?.action;
  return (made === 'create' && action === 'delete') || (made === 'delete' && action === 'create');
}
