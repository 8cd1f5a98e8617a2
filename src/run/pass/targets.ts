// Adjusts the `-target` addresses of a pass by what earlier plans and applies of the run have shown.
import { isDeepStrictEqual } from 'node:util';
import type { TargetContext } from '../../plan/targets.js';
import { blockOf, contains, withoutKeys } from '../../terraform/address.js';
import { perpetualBlocks } from '../../terraform/lifecycles.js';
import { EMPTY_PLAN, type Change } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import { workOf } from '../state/pending.js';
import { changeAt, redoesCreate, workAt } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';

export function targetContextOf(state: RunState, changes: Change[]): TargetContext {
  const [work, { plan = EMPTY_PLAN } = {}] = [workOf(state), state.fullPlan];
  const own = new Set(changes.map(({ address }) => address.text));
  const done = new Set(
    [...state.resources.values()].map(workAt).flatMap((it) => (it.kind === 'done' ? blockOf(it.change) : [])),
  );
  const perpetual = [...perpetualBlocks(work.lifecycles)];
  return {
    ...work,
    later: work.changes.filter(({ address }) => !own.has(address.text)),
    done,
    repeating: new Set([...state.repeating, ...perpetual.filter((block) => done.has(block))]),
    dataSources: plan.state.map(({ address }) => address).filter(({ managed }) => !managed),
    reads: plan.reads,
  };
}

/**
 * The user's `-target=a.b[0]` leaves out `a.b[1]`, even if another target depends on it. A pass that only depends on
 * `a.b` gets every instance. These are the blocks where that has happened.
 */
export function beyondUserTargets({ request, fullPlan }: RunState, planned: Change[]): string[] {
  if (request.targets.length === 0) return [];
  const { changes, unchanged } = fullPlan?.plan ?? EMPTY_PLAN;
  const isShown = new Set([...unchanged, ...changes.map(({ address }) => address)].map(({ text }) => text));
  const leftOut = planned.filter(
    ({ address }) => !isShown.has(address.text) && !request.targets.some((it) => contains(it, address)),
  );
  return [...new Set(leftOut.map(blockOf))].filter((block) =>
    request.targets.some((target) => `${block}.`.startsWith(`${withoutKeys(target)}.`)),
  );
}

/**
 * For `replace_triggered_by = [a.b]`, Terraform wants only some instance of `a.b` in the plan. The whole resource
 * could bring in one that a later pass changes, or that the user's `-target` leaves out.
 */
export function targetForTrigger({ fullPlan }: RunState, trigger: string, later: Change[]): string {
  const { changes, unchanged } = fullPlan?.plan ?? EMPTY_PLAN;
  const isLater = new Set(later.map(({ address }) => address.text));
  const staying = changes.filter(({ after }) => after != null).map(({ address }) => address);
  return (
    [...unchanged, ...staying].find((it) => contains(trigger, it) && !isLater.has(it.text))?.text ?? trigger
  );
}

/**
 * Retrying a tainted resource replaces it, which would fire `replace_triggered_by` on its dependents where the
 * approved create does not. These are the resources to retry before the others.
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

/**
 * `replace_triggered_by` can bring a resource with `timestamp()` back into a later plan. These are the resources that
 * took its earlier value, and so must be applied again with the new one.
 */
export function readersOf(state: RunState, repeats: Change[]): Change[] {
  if (!state.fullPlan || repeats.length === 0) return [];
  const [{ plan, lifecycles }, below] = [state.fullPlan, state.layout.graph.below(repeats.map(blockOf))];
  const affected = [...lifecycles.perpetual.values()].filter((blocks) =>
    repeats.some((it) => blocks.has(blockOf(it))),
  );
  return plan.changes.filter(({ address: { block, text }, action, reason }) => {
    const hasOtherCause = reason === 'replace_by_triggers' || lifecycles.perpetual.has(block);
    const reads = action === 'create' || action === 'update' || (action === 'replace' && !hasOtherCause);
    const { status } = at(state, text);
    const isApplied = status.kind === 'done' || status.kind === 'unchanged';
    return reads && isApplied && below.has(block) && affected.some((blocks) => blocks.has(block));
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
