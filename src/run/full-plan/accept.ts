// Takes the changes of a full plan as the work that is left, and cuts them into passes where that is due.
import { ManifestError } from '../../manifest/problems.js';
import { checkKeys } from '../../plan/keys/check-keys.js';
import { inferFromDeferred } from '../../plan/stages/infer.js';
import { blockOf, withoutKeys } from '../../terraform/address.js';
import { Dependencies } from '../../terraform/graph.js';
import { NO_LIFECYCLES } from '../../terraform/lifecycles.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { FullPlanMade } from '../action.js';
import { dropMissing } from '../approval/missing.js';
import { countSurprise } from '../approval/surprises.js';
import { timesOpened } from '../pass/next.js';
import { withEarlierWork } from '../saved-plan/earlier-work.js';
import { withExpected, withPasses, workOf } from '../state/pending.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { withWork, workAt } from '../state/resource.js';
import {
  addressesWhere,
  pendingChanges,
  updateAll,
  updateEach,
  withDrift,
  type RunState,
} from '../state/run-state.js';
import { assessRisks } from './risks.js';

/** The passes are cut for the first plan, and again only for deferred blocks or when the run starts afresh. */
export const getsNewPasses = ({ fullPlan, deferred, startsAfresh }: RunState): boolean =>
  !fullPlan || deferred.size > 0 || startsAfresh === true;

export function acceptFullPlan(given: RunState, made: FullPlanMade): RunState {
  const { file, plan, deferred, idle, diff, layout, relayed } = made;
  const [first, hasNewPasses] = [given.fullPlan === undefined, getsNewPasses(given)];
  const lifecycles = made.lifecycles ?? given.fullPlan?.lifecycles ?? NO_LIFECYCLES;
  const before =
    first && given.request.resume ? withEarlierWork({ ...given, layout }, plan.changes, lifecycles) : given;
  const isShown = (change: Change) => !deferred.has(blockOf(change));
  const { expected, unexpected, repeats } = sortChanges(before, plan.changes);
  const changes = [...expected, ...unexpected].filter(isShown);

  const pending = pendingChanges(before);
  const settled = updateEach(
    dropMissing(before, pending.filter(isShown), { ...plan, changes }),
    pending.filter((change) => !isShown(change)),
    (resource) => withWork(resource, { kind: 'unchanged' }),
  );
  const inferred = first ? layout.inferred : before.layout.inferred;
  const graph = layout.graph.including(changes.map(({ address }) => address));
  const uncut: RunState = {
    ...withDrift(withoutFailedReads(withExpected(settled, changes)), plan),
    layout: { ...layout, graph, inferred: inferFromDeferred(deferred, graph, inferred, before.manifest) },
    deferred,
    fullPlan: {
      file,
      plan,
      first,
      idle,
      opened: timesOpened(before),
      lifecycles,
      relayed,
      stale: false,
      repeats: repeats.length > 0,
      stateGraph: stateGraphOf(plan, before),
    },
    ...(before.startsAfresh && { startsAfresh: undefined, batches: new Map() }),
  };
  // A saved plan's manifest was checked when it was made.
  const problems =
    first && !before.savedPlan && before.request.mode === 'normal' ? checkKeys(workOf(uncut)) : [];
  if (problems.length > 0) throw new ManifestError(problems);
  const state = hasNewPasses ? withPasses(uncut) : uncut;

  const { triggers, ...risks } = assessRisks(state, plan, made.triggerReferences);
  const wasDeferred = new Set(before.deferred.keys());
  const review = { file, plan, diff, first, hasNewPasses, changes, wasDeferred, ...risks };
  const next = {
    ...state,
    triggers,
    review,
    hazardsShown: new Set([...state.hazardsShown, ...risks.hazards]),
  };
  return !first && unexpected.filter(isShown).some(isSurpriseAfter(before)) ? countSurprise(next) : next;
}

/** Whether a change counts against the limit in approval/surprises.ts. The first changes of a deferred block do not. */
function isSurpriseAfter(state: RunState): (change: Change) => boolean {
  const seen = new Set(addressesWhere(state, ({ approved }) => approved).map(withoutKeys));
  return ({ address: { block } }) => !state.deferred.has(block) || seen.has(block);
}

/** This plan has succeeded, so the errors of earlier plans no longer count against any address's attempts. */
function withoutFailedReads(state: RunState): RunState {
  const tried = addressesWhere(state, ({ attempts }) => attempts.length > 0);
  return updateAll(state, tried, (it) => ({
    ...it,
    attempts: it.attempts.filter(({ step }) => step !== 'read'),
  }));
}

function stateGraphOf({ state, changes }: Plan, before: RunState): Dependencies {
  const edges = state.flatMap(({ address, dependsOn }) =>
    dependsOn.map((it) => [address.block, it] as const),
  );
  // State goes on naming a moved dependency by its old address.
  const moves = changes.flatMap(({ address, movedFrom }) =>
    movedFrom === undefined ? [] : [[withoutKeys(movedFrom), address.block] as const],
  );
  // A failed update saves the configuration's dependencies to state, although the real object still has the old ones.
  // So those of the earlier plan are kept.
  const unfinished = addressesWhere(before, (it) => workAt(it).kind === 'unfinished').map(withoutKeys);
  const overwritten = [...new Set(unfinished)].flatMap(
    (block) => before.fullPlan?.stateGraph.parents(block).map((it) => [block, it] as const) ?? [],
  );
  const all = [...edges, ...moves, ...overwritten];
  return new Dependencies([], new Map(all.map((edge) => [edge.join(' '), edge])).values());
}
