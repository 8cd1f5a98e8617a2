// Puts a plan before the user.
import { UserError } from '../../terraform/diagnostic.js';
import { splitDiff } from '../../terraform/diff.js';
import type { Plan } from '../../terraform/plan.js';
import type { Outcome } from '../action.js';
import type { Tools } from '../project/tools.js';
import { pendingChanges, type Review, type RunState } from '../state/run-state.js';
import { planView } from '../summary/plan-view.js';
import type { Note } from '../summary/types.js';
import { decideOnReview, deferredPolicy } from './decide.js';

export async function approve(tools: Tools, state: RunState, review: Review): Promise<Outcome> {
  const { project, host, signal, recorder } = tools;
  const { warning, show, refusal, ask, approves } = decideOnReview(state, review);
  if (warning) recorder.note(warning.level, warning.text, warning.snippet);
  if (show) await showPlan(tools, state, review);
  if (refusal) throw refusal;
  if (ask && (!review.first || hasChanges(state, review.plan))) {
    const { mode } = state.request;
    const { workspace } = project.binding;
    const answer = await host.ask({ kind: 'approve', mode, tool: project.tool.name, workspace }, signal);
    signal.throwIfAborted();
    if (answer === undefined) throw new UserError('error asking for approval: EOF');
    if (answer.trim() !== 'yes') return { kind: 'declined' };
  }
  return { kind: 'approved', changes: approves };
}

function hasChanges(state: RunState, { outputsChange, drifted, reads, invocations }: Plan): boolean {
  const others = state.request.mode === 'refresh-only' ? drifted : [...reads, ...invocations];
  return outputsChange || pendingChanges(state).length + state.deferred.size + others.length > 0;
}

async function showPlan({ project, recorder }: Tools, state: RunState, review: Review): Promise<void> {
  const { request, deferred } = state;
  const { file, plan, first } = review;
  const text =
    review.diff ??
    (request.diff === 'none' ? '' : await project.terraform.showDiff(file, request.diff === 'color'));
  const diff = splitDiff(text, (block) => deferred.has(block));
  // A partial plan that shows nothing is not one with nothing to do.
  if (deferred.size > 0 && pendingChanges(state).length === 0 && diff.diff.includes('No changes.'))
    diff.diff = '';
  const view = {
    ...planView(state, [...review.notes, ...partialNotes(state)]),
    ...diff,
    hasChanges: hasChanges(state, plan),
    invocations: plan.invocations.length || undefined,
  };
  recorder.emit({ type: 'plan', view, first, saved: request.planFile !== undefined });
  recorder.tellWarnings();
}

function partialNotes(state: RunState): Note[] {
  const { request, deferred, layout } = state;
  if (deferred.size === 0) return [];
  if (request.command === 'apply' && request.planFile === undefined) {
    return [
      {
        level: 'info',
        text: 'This plan is partial: deferred blocks are planned, and shown, once they can be.',
      },
    ];
  }
  const partial: Note = {
    level: 'warning',
    text: 'This plan is partial. Deferred blocks are not counted, and policy tools that read the plan will not see them.',
  };
  const blocks = [...layout.graph.blocks.values()].filter(
    ({ managed, block }) => managed && deferred.has(block),
  );
  const policies = new Set(blocks.map((address) => deferredPolicy(state, address, true)));
  if (!policies.has('stop')) {
    const what = policies.has('any') ? 'make any change' : 'create resources';
    return [partial, { level: 'info', text: `Applied from a file, it lets deferred blocks ${what} unseen.` }];
  }
  const text =
    'Applied from a file, it stops with exit 1 before deferred blocks change, and a new plan is needed. To let ' +
    'them create resources unseen, plan with --deferred create, or add this to their stage:';
  return [partial, { level: 'warning', text, snippet: 'deferred: create' }];
}
