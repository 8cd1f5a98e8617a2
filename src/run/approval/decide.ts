// Compares a plan with what was approved, and decides whether to go on, to ask or to stop.
import type { DeferredPolicy } from '../../manifest/types.js';
import { protectedChanges, protectionRefusal } from '../../plan/protect.js';
import { Refusal, type StopKind } from '../../plan/refusal.js';
import type { Address } from '../../terraform/address.js';
import type { Change } from '../../terraform/plan.js';
import { isInteractive } from '../request.js';
import { undoes } from '../state/perpetual-diffs.js';
import { isDone, redoesCreate } from '../state/resource.js';
import { at, type PlanOnDisk, type Resources, type Review, type RunState } from '../state/run-state.js';
import type { Note } from '../summary/types.js';
import { unshownDeletes } from './deletes.js';
import { difference } from './difference.js';
import { otherOldValue } from './old-values.js';

interface Difference {
  change: Change;
  line: string;
}

export interface ReviewResult {
  warning?: Note;
  show: boolean;
  /** If `show` is set too, the plan is shown first. */
  refusal?: Refusal;
  ask: boolean;
  /** What counts as approved if the run goes on. */
  approves: Change[];
}

export function laterReview({ file, plan }: PlanOnDisk): Review {
  const nothingElse = { notes: [], hazards: [], refusals: [], wasDeferred: new Set<string>() };
  return { file, plan, first: false, hasNewPasses: false, changes: plan.changes, ...nothingElse };
}

/** With `fromOldValues`, a change must also start from the values that it was approved with. */
export function differences(state: Resources, changes: Change[], fromOldValues = false): Difference[] {
  return changes.flatMap((change) => {
    const resource = at(state, change.address.text);
    const { approved, failedCreate = false, leftover, written = false } = resource;
    const why =
      difference(change, approved, {
        failedCreate,
        leftover: leftover?.id,
        done: written || isDone(resource),
      }) ??
      (fromOldValues && approved && !failedCreate && !written ? otherOldValue(change, approved) : undefined);
    return why === undefined ? [] : [{ change, line: `${change.address.text}: ${why}` }];
  });
}

export function decideOnReview(state: RunState, review: Review): ReviewResult {
  const { request, savedPlan, manifest } = state;
  const { first, changes, hazards } = review;
  const interactive = isInteractive(request);
  const refuse = (refusal: Refusal) => ({ refusal, show: first, ask: false, approves: [] });
  // Replacing what this run's failed create left is judged later, in pass/check.ts, where it fails only that address.
  const planned = changes.filter((it) => !redoesCreate(at(state, it.address.text), it));
  const guarded = protectedChanges(manifest, request.allowDelete, planned);
  if (guarded.length > 0) return refuse(protectionRefusal(guarded));
  if (review.refusals[0]) return refuse(together(review.refusals[0], review.refusals));
  if (hazards.length > 0 && request.command === 'apply' && !interactive)
    return refuse(new Refusal('deferred', [], 'No plan can hold these changes together', hazards.join('\n')));
  if (first && !request.resume)
    return { show: true, ask: interactive && request.command === 'apply', approves: changes };

  const differing = differences(state, changes, first);
  if (differing.length === 0 && hazards.length === 0) return { show: first, ask: false, approves: [] };
  const wasDeferred = ({ change: { address } }: Difference) =>
    (savedPlan?.deferred ?? review.wasDeferred).has(address.block) && !at(state, address.text).approved;
  const surprises = differing.filter((it) => !wasDeferred(it));
  const forbidden = differing.filter((it) => wasDeferred(it) && !mayRunUnseen(state, it.change));
  if (savedPlan && surprises.length > 0) return refuse(needsNewPlan([...surprises, ...forbidden]));
  if (forbidden.length > 0) return refuse(beyondPolicy(forbidden, savedPlan !== undefined));
  const undoing = differing.filter(({ change }) => undoes(at(state, change.address.text), change));
  if (undoing.length > 0 && !interactive) return refuse(undoesOwnWork(undoing));
  // A delete that turns up in the middle of a run has no place in the passes, so it could run out of Terraform's order.
  // A yes at the prompt allows it only if the passes were cut again for this plan.
  const unshown = unshownDeletes(
    state,
    surprises.map(({ change }) => change),
  );
  if (unshown && !(interactive && review.hasNewPasses)) return refuse(unshown);

  const result = interactive ? 'so it needs approval again' : 'and goes ahead under -auto-approve';
  const text = `The plan now differs from the one shown, ${result}:`;
  const snippet = surprises.map(({ line }) => line).join('\n');
  return {
    warning: surprises.length > 0 ? { level: 'warning', text, snippet } : undefined,
    show: first || interactive || surprises.length < differing.length,
    ask: interactive,
    approves: differing.map(({ change }) => change),
  };
}

/** One message for all the refusals of a plan. It explains the first, because mending that usually mends the others. */
function together(first: Refusal, all: Refusal[]): Refusal {
  const others = [...new Set(all.map(({ message }) => message))].slice(1);
  if (others.length === 0) return first;
  const more = others.length > 3 ? [`and ${others.length - 3} more`] : [];
  const advice = [first.detail, '', 'Likewise:', ...others.slice(0, 3), ...more].join('\n');
  return new Refusal(first.kind, first.addresses, first.message, advice);
}

/**
 * What a deferred block may change without being shown. By default that is nothing for a saved plan, and anything
 * otherwise.
 */
export function deferredPolicy(
  { request, layout: { graph, membership } }: Pick<RunState, 'request' | 'layout'>,
  address: Address,
  isSaved = request.planFile !== undefined || request.out !== undefined,
): DeferredPolicy {
  const stage = graph.blocks.has(address.text) ? membership.ofBlock(address) : membership.ofInstance(address);
  return request.deferred ?? stage?.deferred ?? (isSaved ? 'stop' : 'any');
}

function mayRunUnseen(state: RunState, { address, action, deposed }: Change): boolean {
  const policy = deferredPolicy(state, address);
  return policy === 'any' || (policy === 'create' && action === 'create' && deposed.length === 0);
}

function refusalListing(kind: StopKind, cause: string, found: Difference[], advice: string): Refusal {
  const addresses = found.map(({ change }) => change.address.text);
  return new Refusal(kind, addresses, cause, [...found.map(({ line }) => line), advice].join('\n'));
}

const NEW_PLAN = 'None of this was applied. Make a new plan, and apply that.';

export const needsNewPlan = (found: Difference[]): Refusal =>
  refusalListing('unapproved', 'The run would leave the saved plan', found, NEW_PLAN);

function beyondPolicy(found: Difference[], isSaved: boolean): Refusal {
  const cause = isSaved
    ? 'The saved plan did not show the deferred blocks'
    : 'The deferred blocks would do more than their "deferred" policy allows';
  return refusalListing('deferred', cause, found, NEW_PLAN);
}

function undoesOwnWork(found: Difference[]): Refusal {
  const advice =
    'Its count or for_each depends on what it does, and later work needs it. Mend that, or apply without stages.';
  return refusalListing('unapproved', 'The run would undo its own work', found, advice);
}
