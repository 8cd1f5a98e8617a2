// Puts a delete that Azure refused after the updates that let go of its object, in the retry of its pass.
import { classify } from '../../classify/classify.js';
import type { JournalEntry } from '../../classify/context/run.js';
import type { Context, RawError, Verdict } from '../../classify/types.js';
import { withDeletesLast } from '../../terraform/deletes-last.js';
import { PlanFile } from '../../terraform/plan-file.js';
import type { Project } from '../project/open.js';
import { awaitedUpdates, changeAt } from '../state/resource.js';
import { at, pendingChanges, type PlanOnDisk, type RunState } from '../state/run-state.js';
import { deletesToPutLast, whyDeleteCannotWait } from './delete-order.js';

/** Classifies the error of a delete by the run's writes, and by its pending updates. `steps` are those of this apply. */
export function classifyDelete(
  state: RunState,
  address: string,
  error: RawError,
  { steps, ...context }: Context & { steps: readonly JournalEntry[] },
): Verdict {
  const begun = new Set(steps.filter(({ ok }) => ok !== false).map(({ change }) => change.address.text));
  const plannedUpdates = pendingChanges(state).filter(
    (it) => it.action === 'update' && !begun.has(it.address.text),
  );
  const verdict = classify(error, { ...context, plannedUpdates });
  const advice = verdict.afterUpdates && obstacleTo(state, address, verdict.afterUpdates);
  if (advice === undefined) return verdict;
  // An error that names no user may still be due to one that the run has just deleted.
  const byWrites = classify(error, context);
  return byWrites.retry ? byWrites : { ...verdict, retry: false, afterUpdates: undefined, advice };
}

function obstacleTo(state: RunState, address: string, updates: string[]): string | undefined {
  const { schedule, fullPlan } = state;
  const own = schedule.passes.findIndex(({ items }) => items.some((it) => it.address.text === address));
  const changes = schedule.passes[own]?.items.flatMap((it) => changeAt(at(state, it.address.text)) ?? []);
  const later = schedule.passes.slice(own + 1).flatMap(({ items }) => items);
  const wanted = new Set(updates);
  return whyDeleteCannotWait(address, {
    updates,
    later: later.find((it) => !it.old && wanted.has(it.address.text)),
    plan: { changes: changes ?? [], state: fullPlan?.plan.state ?? [] },
    encrypted: fullPlan !== undefined && PlanFile.open(fullPlan.file) === undefined,
  });
}

/** The file to apply: the plan's own, or a copy in which the deletes that Azure has refused come last. */
export function withRefusedDeletesLast(
  { scratch }: Project,
  state: RunState,
  { file, plan }: PlanOnDisk,
): string {
  const addresses = plan.changes.map(({ address }) => address.text);
  const refused = addresses.filter((it) => awaitedUpdates(at(state, it)).length > 0);
  const last = deletesToPutLast(refused, plan);
  const zip = last.length > 0 ? PlanFile.open(file) : undefined;
  return zip ? scratch.write('plan', withDeletesLast(zip, last)) : file;
}
