// What every view says of a finished run.
import type { Note, StageResult, Summary } from '../../run/summary/types.js';
import { oneLine } from '../text.js';
import { names, time } from './basic.js';
import { isWait } from './effort.js';
import { covered } from './intervals.js';
import { isUnnamed } from './plan.js';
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

/** After these failures Terraform may have applied more than its output showed. */
const mayHaveDoneMore = ({ failures }: Summary) =>
  failures.some(({ rule }) => rule === 'terraform-output-lost' || rule === 'terraform-killed');

export const remainingTitle = (summary: Summary): string =>
  mayHaveDoneMore(summary) ? 'Not known to be applied' : 'Not applied';

/** The run's result in a sentence, for the top of a report. */
export function headline(summary: Summary): string {
  const { command, result, plan, counts, remaining } = summary;
  if (command === 'apply' && result === 'succeeded') return applyTotal(summary);
  if (!plan) return '';
  if (hasRun(summary)) {
    const left = `${remaining.length} ${remainingTitle(summary).toLowerCase()}.`;
    if (mayHaveDoneMore(summary)) return applied(counts) ? `At least ${applied(counts)}; ${left}` : left;
    return `${applied(counts) || 'Nothing changed'}; ${left}`;
  }
  if (hasTotal(plan)) return planTotal(plan);
  return plan.hasChanges ? 'No changes to resources.' : 'No changes.';
}

/** What the run was made with, as label and value. */
export function setting({ tool, workspace, varFiles, planFile }: Summary): [string, string][] {
  const rows: [string, string][] = [
    ['Workspace', oneLine(workspace)],
    planFile
      ? ['Variables', `as saved in ${oneLine(planFile)}`]
      : ['Var-files', names(varFiles, 20) || 'none'],
  ];
  return tool ? [...rows, [tool.name, oneLine(tool.version)]] : rows;
}

export const STAGE_COLUMNS = ['Stage', 'Result', 'Changes', 'Attempts', 'Working', 'Waiting'];

/** A table of `rest` alone would say nothing that the total does not. */
export function hasStageTable(summary: Summary): boolean {
  return hasRun(summary) && summary.stages.some(({ name }) => !isUnnamed(name));
}

export function stageCells(stage: StageResult, { timeline }: Summary): string[] {
  const { name, result, counts, attempts, workingMs, waitingMs } = stage;
  // `waitingMs` holds only the waits between applies.
  const heldMs = covered(timeline.filter((span) => span.stage === name && isWait(span)));
  const spent = (ms: number) => (ms > 0 ? time(ms) : '-');
  const changes = applied(counts) || '-';
  return [
    oneLine(name),
    result.replace('-', ' '),
    changes,
    `${attempts || '-'}`,
    spent(workingMs),
    spent(Math.max(waitingMs, heldMs)),
  ];
}

/** For a report. Once a plan has been applied, only its warnings still matter. */
export function notesOf(summary: Summary): Note[] {
  const ofPlan = summary.plan?.notes.filter((note) => note.level === 'warning' || !hasRun(summary)) ?? [];
  return [...ofPlan, ...summary.notes];
}
