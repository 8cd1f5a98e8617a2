// What every view says of a finished run.
import type { Note, StageResult, Summary } from '../../run/summary/types.js';
import { oneLine } from '../text.js';
import { names, time } from './basic.js';
import { applied, applyTotal, hasTotal, planTotal } from './totals.js';

/** Such as "Apply failed". */
export function outcome({ command, mode, result }: Summary): string {
  const what = command === 'plan' ? 'Plan' : mode === 'destroy' ? 'Destroy' : 'Apply';
  return `${what} ${result}`;
}

/** Such as "apply failed after 12s". */
export function verdict(summary: Summary): string {
  return `${outcome(summary).toLowerCase()} after ${time(summary.durationMs)}`;
}

/** Whether the stages have results to show. After a "no" to the first question there is only the plan. */
export function hasRun({ command, result, stages }: Summary): boolean {
  return command === 'apply' && (result !== 'declined' || stages.some(({ passes }) => passes > 0));
}

/** The run's result in a sentence, for the top of a report. */
export function headline(summary: Summary): string {
  const { command, result, plan, counts, remaining } = summary;
  if (command === 'apply' && result === 'succeeded') return applyTotal(summary);
  if (!plan) return '';
  if (hasRun(summary)) {
    return `${applied(counts) || 'Nothing changed'}; ${remaining.length} not applied.`;
  }
  if (hasTotal(plan)) return planTotal(plan);
  return plan.hasChanges ? 'No changes to resources.' : 'No changes.';
}

/** What the run was made with, as label and value. */
export function setting({ tool, workspace, varFiles }: Summary): [string, string][] {
  const rows: [string, string][] = [
    ['Workspace', oneLine(workspace)],
    ['Var-files', names(varFiles, 20) || 'none'],
  ];
  return tool ? [...rows, [tool.name, oneLine(tool.version)]] : rows;
}

export const STAGE_COLUMNS = ['Stage', 'Result', 'Changes', 'Attempts', 'Working', 'Waiting'];

export function stageCells({ name, result, counts, attempts, workingMs, waitingMs }: StageResult): string[] {
  const spent = (ms: number) => (ms > 0 ? time(ms) : '-');
  const changes = applied(counts) || '-';
  return [
    oneLine(name),
    result.replace('-', ' '),
    changes,
    `${attempts || '-'}`,
    spent(workingMs),
    spent(waitingMs),
  ];
}

/** For a report. Once a plan has been applied, only its warnings still matter. */
export function notesOf(summary: Summary): Note[] {
  const ofPlan = summary.plan?.notes.filter((note) => note.level === 'warning' || !hasRun(summary)) ?? [];
  return [...ofPlan, ...summary.notes];
}
