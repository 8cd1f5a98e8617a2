// What a pass must target beyond its own changes, or leave out, to give the result of one whole apply.
import { isDeepStrictEqual } from 'node:util';
import { companionBlocks } from '../../plan/targeting/destroy-groups.js';
import { groupBy } from '../../collections.js';
import { blockOf, contains, withoutKeys, type Address } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import { EMPTY_PLAN, type Change, type Plan } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import { doneAddresses, workOf } from '../state/pending.js';
import { changeAt, redoesCreate } from '../state/resource.js';
import { at, pendingChanges, type RunState } from '../state/run-state.js';

/** The unchanged dependents from which `create_before_destroy` may spread to these changes. */
export function companions(state: RunState, changes: Change[]): string[] {
  const work = workOf(state);
  // Where only a deposed object is left to delete, a perpetual diff can still call for another replacement.
  const replacing = changes
    .filter((it) => it.after != null && !redoesCreate(at(state, it.address.text), it))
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
 * The user's `-target=a.b[0]` leaves out `a.b[1]`, even if another target depends on it. A pass that only depends on
 * `a.b` gets every instance, until it names the user's instances too.
 */
export function userInstances({ request, fullPlan }: RunState, planned: Change[]): string[] {
  if (request.targets.length === 0) return [];
  const shown = instancesIn(fullPlan?.plan);
  const isShown = new Set(shown.map(({ text }) => text));
  const leftOut = planned.filter(
    ({ address }) => !isShown.has(address.text) && !request.targets.some((it) => contains(it, address)),
  );
  return [...new Set(leftOut.map(blockOf))].flatMap((block) =>
    request.targets
      .filter((target) => `${block}.`.startsWith(`${withoutKeys(target)}.`))
      // The user's target may hold no instance of the block, so it is named too, cut down to that block.
      .flatMap((target) => [
        target + block.slice(withoutKeys(target).length),
        ...shown.filter((it) => it.block === block).map(({ text }) => text),
      ]),
  );
}

function instancesIn({ changes, unchanged }: Plan = EMPTY_PLAN): Address[] {
  return [...unchanged, ...changes.map(({ address }) => address)];
}

/**
 * When a perpetual diff is applied again, what was built on its old value must follow it to the new one. The diff
 * is targeted too, because a targeted apply can drop a change that its targets only depend on.
 */
export function followers(state: RunState, repeats: Change[], planned: Change[]): string[] {
  if (repeats.length === 0) return [];
  const { graph } = state.layout;
  const below = graph.below(repeats.map(blockOf));
  const inPass = new Set(planned.map(({ address }) => address.text));
  const later = pendingChanges(state).filter(({ address }) => !inPass.has(address.text));
  // A reference sees a removed instance until its delete is planned. That pass repeats the diff too.
  const removed = later.filter((it) => it.action === 'delete' && below.has(blockOf(it)));
  const waiting = graph.below(removed.map(blockOf));
  const built = doneAddresses(state).filter(({ block }) => below.has(block) && !waiting.has(block));
  const triggered = planned.filter((it) => it.reason === 'replace_by_triggers' && below.has(blockOf(it)));
  const users = triggered.length > 0 ? unchangedUsers(state, triggered, later) : [];
  return [...repeats.map(({ address }) => address), ...built, ...users].map(({ text }) => text);
}

/**
 * What uses a resource that the repeated diff replaces through `replace_triggered_by`. The approved plan may have
 * left it alone. It is not targeted if that would pull in the work of a later pass.
 */
function unchangedUsers(state: RunState, replaced: Change[], later: Change[]): Address[] {
  const { graph } = state.layout;
  const notYet = reach([...later.map(blockOf), ...state.deferred.keys()], graph.children);
  const users = graph.below(replaced.map(blockOf));
  return instancesIn(state.fullPlan?.plan).filter(({ block }) => users.has(block) && !notYet.has(block));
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
