// What every view says of a plan.
import type { ChangeView, PlanView, StageView, StepView } from '../../run/summary/types.js';
import { REST } from '../../plan/work.js';
import { oneLine, printable } from '../text.js';
import { names, plural } from './basic.js';
import { planned } from './totals.js';

export const SYMBOLS: Record<ChangeView['action'] | 'deferred', string> = {
  create: '+',
  update: '~',
  replace: '-/+',
  delete: '-',
  import: '<-',
  move: '->',
  forget: '.',
  deferred: '?',
};

const stepsOf = ({ steps, stages }: PlanView): StepView[] =>
  steps ?? stages.map((stage) => ({ stages: [stage], reasons: [] }));

/** The stages of changes that nothing names. */
export const isUnnamed = (stage: string): boolean => stage === REST || stage === 'destroy';

/** Whether anything has to wait for something else, beyond what Terraform sees to in one apply. */
export function hasOrder(view: PlanView): boolean {
  const waits = (stage: StageView) =>
    stage.gates.length + stage.deferred.length > 0 || Boolean(stage.before ?? stage.after);
  return stepsOf(view).length > 1 || view.stages.some(waits);
}

export interface OrderEntry {
  /** Of its step, counted from 1. */
  number: number;
  /** It runs in the same apply as the entry before. */
  joins: boolean;
  stage: StageView;
  /** What it waits for, and why it is here. A reason that an earlier entry gave is left out. */
  facts: string[];
}

/** The stages in the order in which they run. One that runs in parts has an entry for each. */
export function orderOf(view: PlanView): OrderEntry[] {
  const steps = stepsOf(view);
  const said = new Set<string>();
  const once = (reason: string) => !said.has(reason) && Boolean(said.add(reason));
  return steps.flatMap(({ stages, parallelism, reasons }, index) =>
    stages.map((stage, place) => {
      const goesEarly = steps.slice(index + 1).some((step) => step.stages.some((it) => it.name !== REST));
      const early = goesEarly && stages.length === 1 ? ', and they need not wait for what follows' : '';
      const why = [
        // The reason of a deferred block says the same, and stands beside that block.
        ...(stage.inferred && stage.deferred.length === 0 ? [stage.inferred] : []),
        ...(stage.name === REST ? [`these belong to no other stage${early}`] : []),
        ...(place === 0 ? reasons : []),
      ];
      const facts = [
        ...why.filter(once).map((reason) => `why: ${oneLine(reason)}`),
        ...stageFacts(stage),
        ...(parallelism && place === 0 ? [`parallelism: ${parallelism}`] : []),
      ];
      return { number: index + 1, joins: place > 0, stage, facts };
    }),
  );
}

export function stageSize({ counts, changes, deferred }: StageView): string {
  const moves = changes.filter((change) => change.action === 'move').length;
  const parts = [
    planned(counts),
    moves > 0 && `${moves} to move`,
    deferred.length > 0 && `${deferred.length} deferred`,
  ];
  return parts.filter(Boolean).join(', ') || 'no changes';
}

/** What a stage waits for, and what runs around it. */
function stageFacts({ needs, inferred, before = [], gates, after = [] }: StageView): string[] {
  return [
    // The reason for an inferred stage already names what it waits for.
    ...(needs.length > 0 && !inferred ? [`after: ${names(needs)}`] : []),
    ...before.map((command) => `first runs its hook: ${oneLine(command)}`),
    ...gates.map((gate) => `waits for its gate: ${oneLine(gate)}`),
    ...after.map((command) => `then runs its hook: ${oneLine(command)}`),
  ];
}

/** The hooks that run when the apply ends. */
export function endingHooks({ onSuccess = [], onFailure = [] }: PlanView): string[] {
  return [
    ...onSuccess.map((command) => `If the apply succeeds, azstage runs: ${oneLine(command)}`),
    ...onFailure.map((command) => `If the apply fails, azstage runs: ${oneLine(command)}`),
  ];
}

/** Terraform's text before and after the total. It says "No changes." when all the work is deferred. */
export function diffOf({ diff, outputsDiff, hasChanges }: PlanView): [string, string] {
  const misleading = hasChanges && /^\s*No changes\./.test(printable(diff.slice(0, 200)));
  const trim = (text: string) => (printable(text).trim() ? text.replace(/^\n+/, '').trimEnd() : '');
  return [misleading ? '' : trim(diff), trim(outputsDiff)];
}

export function planShape(view: PlanView): string {
  if (!hasOrder(view)) return view.lanes.length > 0 ? 'one apply, with lanes' : 'nothing to order';
  const deferred = view.stages.reduce((sum, stage) => sum + stage.deferred.length, 0);
  const shape = plural(view.stages.length, 'stage');
  return deferred > 0 ? `${shape}, ${plural(deferred, 'block')} deferred` : shape;
}
