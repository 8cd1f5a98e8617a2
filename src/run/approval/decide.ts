// Compares a plan with what was approved, and decides whether to go on, to ask or to stop.
import type { DeferredPolicy } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Change } from '../../terraform/plan.js';
import { isInteractive } from '../request.js';
import { undoes } from '../state/perpetual-diffs.js';
import { isDone } from '../state/resource.js';
import { at, type PlanOnDisk, type Resources, type Review, type RunState } from '../state/run-state.js';
import type { Note } from '../summary/types.js';
import { difference } from './difference.js';

interface Difference {
  change: Change;
  line: string;
}

export interface Decision {
  warning?: Note;
  show: boolean;
  /** Comes after the plan is shown. */
  refusal?: UserError;
  ask: boolean;
  /** What counts as approved if the run goes on. */
  approves: Change[];
}

export function laterReview({ file, plan }: PlanOnDisk): Review {
  const nothingElse = { notes: [], hazards: [], obstacles: [], wasDeferred: new Set<string>() };
  return { file, plan, first: false, changes: plan.changes, ...nothingElse };
}

export function differences(state: Resources, changes: Change[]): Difference[] {
  return changes.flatMap((change) => {
    const resource = at(state, change.address.text);
    const { approved, overwritten, failedCreate = false, leftover, written = false } = resource;
    const why = overwritten
      ? 'another run has changed it since this one applied it'
      : difference(change, approved, {
          failedCreate,
          leftover: leftover?.id,
          done: written || isDone(resource),
        });
    return why === undefined ? [] : [{ change, line: `${change.address.text}: ${why}` }];
  });
}

export function decide(state: RunState, review: Review): Decision {
  const { request, savedPlan } = state;
  const { first, changes, hazards, obstacles } = review;
  const interactive = isInteractive(request);
  const refuse = (refusal: UserError) => ({ refusal, show: first, ask: false, approves: [] });
  const unsafe = request.command === 'plan' ? [] : [...obstacles, ...(interactive ? [] : hazards)];
  if (unsafe.length > 0)
    return refuse(new UserError('No plan can hold these changes together', unsafe.join('\n')));
  if (first) return { show: true, ask: interactive && request.command === 'apply', approves: changes };

  const differing = differences(state, changes);
  if (differing.length === 0 && hazards.length === 0) return { show: false, ask: false, approves: [] };
  const wasDeferred = ({ change: { address } }: Difference) =>
    (savedPlan?.deferred ?? review.wasDeferred).has(address.block) && !at(state, address.text).approved;
  const surprises = differing.filter((it) => !wasDeferred(it)).map(({ line }) => line);
  const forbidden = differing.filter((it) => wasDeferred(it) && !mayRunUnseen(state, it.change));
  if (savedPlan && surprises.length + forbidden.length > 0) {
    const why = surprises.length > 0 ? undefined : 'The saved plan did not show the deferred blocks';
    return refuse(needsNewPlan([...surprises, ...forbidden.map(({ line }) => line)], why));
  }
  const undoing = differing.filter(({ change }) => undoes(at(state, change.address.text), change));
  if (undoing.length > 0 && !interactive) return refuse(undoesOwnWork(undoing.map(({ line }) => line)));

  const result = interactive ? 'so it needs approval again' : 'and goes ahead under -auto-approve';
  const text = `The plan now differs from the one shown, ${result}:`;
  return {
    warning: surprises.length > 0 ? { level: 'warning', text, snippet: surprises.join('\n') } : undefined,
    show: interactive || surprises.length < differing.length,
    ask: interactive,
    approves: differing.map(({ change }) => change),
  };
}

export function deferredPolicy(
  { request, layout: { graph, membership } }: Pick<RunState, 'request' | 'layout'>,
  address: Address,
): DeferredPolicy {
  const stage = graph.blocks.has(address.text) ? membership.ofBlock(address) : membership.ofInstance(address);
  return request.deferred ?? stage?.deferred ?? 'stop';
}

function mayRunUnseen(state: RunState, { address, action, deposed }: Change): boolean {
  const policy = deferredPolicy(state, address);
  return policy === 'any' || (policy === 'create' && action === 'create' && deposed.length === 0);
}

export function needsNewPlan(lines: string[], why = 'The run would leave the saved plan'): UserError {
  return new UserError(
    why,
    [...lines, 'None of this was applied. Make a new plan, and apply that.'].join('\n'),
  );
}

function undoesOwnWork(lines: string[]): UserError {
  const advice =
    'Its count or for_each depends on what it does, and later work needs it. Mend that, or apply without stages.';
  return new UserError('The run would undo its own work', [...lines, advice].join('\n'));
}
