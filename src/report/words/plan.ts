// What every view says of a plan.
import type { ChangeView, PassView, PlanView, StageView } from '../../run/summary/types.js';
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

/** Whether azstage does anything to this plan that Terraform would not. */
export function isStaged({ stages, passes, lanes }: PlanView): boolean {
  return (
    passes.length > 1 ||
    lanes.length > 0 ||
    passes.some((pass) => pass.reasons.length > 0) ||
    stages.some((stage) => stage.name !== 'rest' || stage.gates.length + stage.deferred.length > 0)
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

/** What a stage waits for, and why it exists. */
export function stageFacts({ needs, inferred, gates }: StageView): string[] {
  return [
    ...(needs.length > 0 ? [`after: ${names(needs)}`] : []),
    ...(inferred ? [`inferred: ${oneLine(inferred)}`] : []),
    ...gates.map((gate) => `gate: ${oneLine(gate)}`),
  ];
}

export function passText({ stages, size, parallelism }: PassView): string {
  return `${names(stages)}: ${plural(size, 'change')}${parallelism ? `, ${parallelism} at a time` : ''}`;
}

/** Terraform's text before and after the total. It says "No changes." when all the work is deferred. */
export function diffOf({ diff, outputsDiff, hasChanges }: PlanView): [string, string] {
  const misleading = hasChanges && /^\s*No changes\./.test(printable(diff.slice(0, 200)));
  const trim = (text: string) => (printable(text).trim() ? text.replace(/^\n+/, '').trimEnd() : '');
  return [misleading ? '' : trim(diff), trim(outputsDiff)];
}

export function planShape({ stages, passes }: PlanView): string {
  const deferred = stages.reduce((sum, stage) => sum + stage.deferred.length, 0);
  const shape = `${plural(stages.length, 'stage')}, ${plural(passes.length, 'pass', 'passes')}`;
  return deferred > 0 ? `${shape}, ${plural(deferred, 'block')} deferred` : shape;
}
