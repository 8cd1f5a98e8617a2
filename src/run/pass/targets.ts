// What a pass must target beyond its own changes, or leave out, to give the result of one whole apply.
import { isDeepStrictEqual } from 'node:util';
import { companionBlocks } from '../../schedule/targeting/destroy-groups.js';
import { blockOf, groupBy } from '../../schedule/work.js';
import type { Change } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import { doneAddresses, workOf } from '../state/pending.js';
import { changeAt, redoesCreate } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';

/** The unchanged dependents from which `create_before_destroy` may spread to these changes. */
export function companions(state: RunState, changes: Change[]): string[] {
  const work = workOf(state);
  // Where only a deposed object is left to delete, a perpetual diff can still call for another replacement.
  const replacing = changes
    .filter((it) => !redoesCreate(at(state, it.address.text), it))
    .map((it) =>
      work.retrying.has(it.address.text) && it.deposed.length > 0 ? { ...it, createFirst: true } : it,
    );
  const busy = new Set(work.changes.map(blockOf));
  const unchanged = groupBy(state.fullPlan?.plan.unchanged ?? [], ({ block }) => block);
  const wholeBlock = (block: string) => (state.request.targets.length > 0 ? [] : [block]);
  return companionBlocks(work, replacing)
    .filter((block) => !busy.has(block))
    .flatMap((block) => unchanged.get(block)?.map(({ text }) => text) ?? wholeBlock(block));
}

/**
 * When a perpetual diff is applied again, what was built on its old value must follow it to the new one. The diff
 * is targeted too, because a targeted apply can drop a change that its targets only depend on.
 */
export function followers(state: RunState, repeats: Change[]): string[] {
  const below = state.layout.graph.below(repeats.map(blockOf));
  const built = doneAddresses(state).filter(({ block }) => below.has(block));
  return [...repeats.map(({ address }) => address), ...built].map(({ text }) => text);
}

/**
 * Retrying a tainted resource replaces it, which would fire `replace_triggered_by` on its dependents where the
 * approved create does not. These are the resources to retry in a pass of their own.
 */
export function misfiringTriggers(state: RunState, changes: Change[]): Change[] {
  const misfired = changes.filter(
    ({ address, reason }) =>
      reason === 'replace_by_triggers' && changeAt(at(state, address.text))?.action !== 'replace',
  );
  const triggers = state.layout.graph.above(misfired.map(blockOf));
  return changes.filter((it) => {
    const resource = at(state, it.address.text);
    return (resource.leftover ?? redoesCreate(resource, it)) && triggers.has(blockOf(it));
  });
}

/** Whether a plan has all the wanted changes. An update that only an unknown value called for may rightly go. */
export function stillShows(wanted: Change[], actual: Change[]): boolean {
  const planned = new Map(actual.map(({ address, action, deposed }) => [address.text, { action, deposed }]));
  return wanted.every(({ address, action, deposed, after }) => {
    const now = planned.get(address.text);
    return now ? isDeepStrictEqual(now, { action, deposed }) : action === 'update' && hasUnknown(after);
  });
}
