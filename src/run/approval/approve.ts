import type { DeferredPolicy } from '../../manifest/types.js';
import { difference } from './difference.js';
import type { Address } from '../../terraform/address.js';
import { UserError } from '../../terraform/diagnostic.js';
import { splitDiff } from '../../terraform/diff.js';
import type { Change, Plan } from '../../terraform/plan.js';
import { Declined, type Session } from '../session.js';
import type { Note } from '../summary/types.js';
import { planView } from '../summary/plan-view.js';

/** A plan to put before the user. */
export interface Shown {
  file: string;
  plan: Plan;
  notes: Note[];
  /** Terraform's diff, if it has been read already. */
  diff?: string;
  /** The stream showed no change at all, so the plan was not read. */
  empty?: boolean;
}

const NO_CHANGES = 'No changes. Your infrastructure matches the configuration.';
const NOTHING_TO_DESTROY = 'No changes. No objects need to be destroyed.';

export function isInteractive({ request }: Session): boolean {
  return !request.autoApprove && request.planFile === undefined;
}

export function deferredPolicy({ request, membership, graph }: Session, address: Address): DeferredPolicy {
  const stage = graph.blocks.has(address.text) ? membership.ofBlock(address) : membership.ofInstance(address);
  return request.deferred ?? stage?.deferred ?? 'stop';
}

export async function showPlan(session: Session, shown: Shown, first: boolean): Promise<void> {
  const { request, project, recorder, ledger } = session;
  let text = shown.diff ?? '';
  if (shown.empty) text = request.mode === 'destroy' ? NOTHING_TO_DESTROY : NO_CHANGES;
  else if (shown.diff === undefined && request.diff !== 'none') {
    text = await project.terraform.showDiff(shown.file, request.diff === 'color');
  }
  const diff = splitDiff(text, (block) => ledger.deferred.has(block));
  const hasChanges =
    ledger.pending.size + ledger.deferred.size > 0 ||
    shown.plan.outputsChange ||
    (request.mode === 'refresh-only'
      ? shown.plan.drifted.length > 0
      : shown.plan.reads.length + shown.plan.invocations.length > 0);
  // A partial plan that shows nothing is not one with nothing to do.
  if (ledger.deferred.size > 0 && ledger.pending.size === 0 && diff.diff.includes('No changes.'))
    diff.diff = '';
  const invocations = shown.plan.invocations.length || undefined;
  const view = {
    ...planView(session, [...shown.notes, ...partialNotes(session)]),
    ...diff,
    hasChanges,
    invocations,
  };
  if (first) recorder.plan = view;
  recorder.emit({ type: 'plan', view, first, saved: request.planFile !== undefined });
  recorder.release();
}

function partialNotes(session: Session): Note[] {
  const { request, ledger, graph } = session;
  if (ledger.deferred.size === 0) return [];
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
  const blocks = graph.managedAmong(ledger.deferred.keys()).flatMap((block) => graph.blocks.get(block) ?? []);
  const policies = new Set(blocks.map((address) => deferredPolicy(session, address)));
  const allows = (what: string): Note => ({
    level: 'info',
    text: `Applied from a file, it lets deferred blocks ${what} unseen.`,
  });
  const stops: Note = {
    level: 'warning',
    text:
      'Applied from a file, it stops with exit 1 before deferred blocks change, and a new plan is needed. To let ' +
      'them create resources unseen, plan with --deferred create, or add this to their stage:',
    snippet: 'deferred: create',
  };
  if (policies.has('stop')) return [partial, stops];
  return [partial, allows(policies.has('any') ? 'make any change' : 'create resources')];
}

export async function askForApproval({ host, signal, request, project, workdir }: Session): Promise<void> {
  const question = {
    kind: 'approve',
    mode: request.mode,
    tool: project.tool.name,
    workspace: workdir.workspace(),
  } as const;
  const answer = await host.ask(question, signal);
  signal.throwIfAborted();
  if (answer === undefined) throw new UserError('error asking for approval: EOF');
  if (answer.trim() !== 'yes') throw new Declined();
}

/** Compares a later plan with the approval, and deals with any difference as the run's kind of approval says. */
export async function approveDifferences(
  session: Session,
  changes: Change[],
  shown: Shown,
  { wasDeferred = new Set<string>(), mustAsk = false } = {},
): Promise<void> {
  const { ledger, recorder, unseen } = session;
  const differing = changes.flatMap((change) => {
    const { text } = change.address;
    const why = difference(change, ledger.approved.get(text), ledger.history(text));
    return why === undefined ? [] : [{ change, line: `${text}: ${why}` }];
  });
  if (differing.length === 0 && !mustAsk) return;
  const isNew = ({ address }: Change, blocks: ReadonlySet<string>) =>
    blocks.has(address.block) && !ledger.approved.has(address.text);
  const surprises = differing
    .filter(({ change }) => !isNew(change, unseen ?? wasDeferred))
    .map(({ line }) => line);

  if (unseen) {
    const forbidden = differing.filter(
      ({ change }) => isNew(change, unseen) && !mayRunUnseen(session, change),
    );
    if (surprises.length + forbidden.length > 0) {
      const lines = [...surprises, ...forbidden.map(({ line }) => line)];
      throw needsNewPlan(
        lines,
        surprises.length > 0 ? undefined : 'The saved plan did not show the deferred blocks',
      );
    }
  }
  const interactive = isInteractive(session);
  const undoing = differing.filter(({ change }) => ledger.undoes(change)).map(({ line }) => line);
  if (undoing.length > 0 && !interactive) {
    throw new UserError(
      'The run would undo its own work',
      [
        ...undoing,
        'Its count or for_each depends on what it does, and later work needs it. Mend that, or apply without stages.',
      ].join('\n'),
    );
  }
  if (surprises.length > 0) {
    const outcome = interactive ? 'so it needs approval again' : 'and goes ahead under -auto-approve';
    recorder.note('warning', `The plan now differs from the one shown, ${outcome}:`, surprises.join('\n'));
  }
  if (interactive || surprises.length < differing.length) await showPlan(session, shown, false);
  if (interactive) await askForApproval(session);
  for (const { change } of differing) ledger.approved.set(change.address.text, change);
}

/** Doing less than was approved harms nothing, but it is not the result that a saved plan stands for. */
export function reportWithdrawn({ unseen, recorder }: Session, lines: string[]): void {
  if (lines.length === 0) return;
  if (unseen) throw needsNewPlan(lines);
  recorder.note('warning', 'The plan now does less than the one shown:', lines.join('\n'));
}

function needsNewPlan(lines: string[], why = 'The run would leave the saved plan'): UserError {
  return new UserError(
    why,
    [...lines, 'None of this was applied. Make a new plan, and apply that.'].join('\n'),
  );
}

function mayRunUnseen(session: Session, change: Change): boolean {
  const policy = deferredPolicy(session, change.address);
  return (
    policy === 'any' || (policy === 'create' && change.action === 'create' && change.deposed.length === 0)
  );
}
