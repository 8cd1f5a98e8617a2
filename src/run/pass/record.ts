// Takes the result of an apply into the run's state.
import { isLockRefused, isStateTrouble } from '../../terraform/known-diagnostics.js';
import { writes, type Change } from '../../terraform/plan.js';
import { hasUnknown } from '../../terraform/values.js';
import type { Applied, Moment } from '../action.js';
import { allowsOnePassOnly, type Request } from '../request.js';
import { giveUp } from '../retry/attempts.js';
import { recordFailedPlan, recordFailedSteps } from '../retry/failures.js';
import { recordCreatesInFlight } from '../retry/unsaved-create.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { afterReplacing } from '../state/replacements.js';
import { changeAt, isDone, NO_ADDRESS, withWork, type Resource } from '../state/resource.js';
import {
  at,
  pendingChanges,
  updateAll,
  updateEach,
  withNote,
  type ReadyPlan,
  type RunState,
} from '../state/run-state.js';
import { failLostInvocations } from './invocations.js';
import { recordMoves } from './moves.js';
import { recordWrites } from './record-writes.js';
import { tooLateForValue } from './shared-values.js';

const MOST_TIMES_LEFT_OUT = 3;

export function recordApply(before: RunState, applied: Applied, moment: Moment): RunState {
  const { ready, failed, began, clean, log } = applied;
  const errors = failed.flatMap((attempt) => attempt.errors.map(({ diagnostic }) => diagnostic));
  const isOnly = (test: typeof isLockRefused) => errors.length > 0 && errors.every(test);
  const state: RunState = {
    ...(began ? recordCreatesInFlight(recordSteps(before, applied), applied) : before),
    ready: undefined,
    // Without the lock nothing was written, so the same plan can be applied later.
    fullPlan: before.fullPlan && {
      ...before.fullPlan,
      stale: before.fullPlan.stale || !isOnly(isLockRefused),
    },
    hasApplied: before.hasApplied || clean || log.steps.some(({ ok }) => ok),
    journal: [...before.journal, ...log.steps],
    skipsImportCheck: applied.skipsImportCheck ?? before.skipsImportCheck,
    hasRead: before.hasRead || ready.plan.reads.length > 0,
  };
  if (clean) return afterCleanApply(before, state, applied);

  const lost = began ? failLostInvocations(state, applied) : { state, others: failed };
  const onePass = allowsOnePassOnly(state.request);
  if (applied.interrupted || onePass || errors.some(isStateTrouble)) {
    const gaveUp = onePass ? 'these flags or this plan file allow one pass only' : undefined;
    const reasons = lost.others.map((attempt) => ({ address: attempt.address, attempt, gaveUp }));
    return { ...giveUp(lost.state, reasons), ended: 'stopped' };
  }
  if (ready.kind === 'moves' || ready.kind === 'outputs')
    return recordFailedPlan(state, failed, true, moment);
  const recorded = recordFailedSteps(lost.state, lost.others, applied, moment);
  return failed.length + ready.postponed.length > 0
    ? recorded
    : countLeftOut(before, recorded, ready.plan.changes);
}

function afterCleanApply(before: RunState, after: RunState, { ready }: Applied): RunState {
  const drifted = new Map(after.drifted);
  for (const { text } of ready.plan.drifted) drifted.delete(text);
  const state = updateAll({ ...after, drifted }, [NO_ADDRESS], (it) => ({ ...it, attempts: [] }));
  if (ready.kind === 'moves') return recordMoves(state);
  if (ready.kind !== 'targeted' && pendingChanges(state).length === 0) return { ...state, ended: 'complete' };
  return countLeftOut(before, state, ready.plan.changes);
}

/** Under `-target`, an apply can exit 0 and skip a change. After three such applies, that change fails. */
function countLeftOut(before: RunState, state: RunState, changes: Change[]): RunState {
  const wanted = changes.filter(({ address }) => changeAt(at(before, address.text)));
  if (wanted.some(({ address }) => isDone(at(state, address.text)))) return state;
  const left = wanted.length > 0 ? wanted : pendingChanges(state);
  const counted = updateEach(state, left, (it) => ({ ...it, timesLeftOut: it.timesLeftOut + 1 }));
  const gaveUp = 'Terraform keeps planning this change without applying it';
  const stuck = left.filter(({ address }) => at(counted, address.text).timesLeftOut >= MOST_TIMES_LEFT_OUT);
  return giveUp(
    counted,
    stuck.map(({ address }) => ({ address: address.text, gaveUp })),
  );
}

/** Whether an apply without errors does all that its plan showed. Under any -target it can drop a part. */
export function isWhole(request: Request, { kind }: ReadyPlan): boolean {
  return kind === 'full' && (request.targets.length === 0 || allowsOnePassOnly(request));
}

function recordSteps(state: RunState, applied: Applied): RunState {
  const { ready, log } = applied;
  const { changes } = ready.plan;
  const whole = isWhole(state.request, ready);
  const stepped = updateEach(afterReplacing(state, changes, log), changes, (resource, change) =>
    afterSteps(resource, change, applied, whole),
  );
  let recorded = recordWrites(state, stepped, applied);
  for (const { advice } of tooLateForValue(recorded, pendingChanges(recorded)))
    recorded = withNote(recorded, 'warning', advice);
  // When a perpetual diff is applied again, so are the changes that follow from it. The warning names those too.
  const { repeats, unexpected: caused } = sortChanges(state, changes);
  if (repeats.length === 0) return recorded;
  const list = [...repeats, ...caused].map(({ address }) => address.text).join(', ');
  const text = `Applied again, as later work depends on a diff that never goes away: ${list}`;
  return withNote(recorded, 'warning', text);
}

function afterSteps(resource: Resource, change: Change, { log, clean }: Applied, whole: boolean): Resource {
  const { text } = change.address;
  const steps = log.completed(text);
  const left = log.remainder(change);
  const skippedUpdate = clean && left?.action === 'update' && hasUnknown(left.after);
  const next: Resource = {
    ...resource,
    ...(steps.add + steps.change > 0 && { written: true }),
    ...(steps.destroy > 0 && { leftover: undefined }),
    ...(log.unfinished.get(text)?.action === 'create' && { failedCreate: true }),
    ...(skippedUpdate && { skippedUpdate }),
  };
  // At apply, Terraform may find that a planned replacement needs only an update. The change is then finished,
  // unless a deposed object is still to be deleted.
  const turnedOutSmaller = left?.deposed.length === 0 && log.isTouched(text);
  const isFinished = !left || (clean && (whole || skippedUpdate || !writes(left) || turnedOutSmaller));
  return isFinished
    ? withWork(next, { kind: 'done', change })
    : withWork(next, { kind: 'unfinished', change: { ...left, movedFrom: undefined, reason: undefined } });
}
