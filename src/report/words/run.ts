// What every view says of a finished run.
import type { Note, StageResult, Summary } from '../../run/summary/types.js';
import { oneLine } from '../text.js';
import { names, time } from './basic.js';
import { hasChanged, mayHaveDoneMore, nothingChanged, remainingTitle } from './changes.js';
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
export function timedOutcome(summary: Summary): string {
  return `${outcome(summary).toLowerCase()} after ${time(summary.durationMs)}`;
}

/** Whether the stages have results to show. After a "no" to the first question there is only the plan. */
export function hasRun({ command, result, stages }: Summary): boolean {
  return command === 'apply' && (result !== 'declined' || stages.some(({ passes }) => passes > 0));
}

/** What an apply changed and what it left, in a sentence. Empty if Terraform's own total says it all. */
export function changedAndLeft(summary: Summary): string {
  const { command, result, until, counts, remaining } = summary;
  if (command === 'plan' || (result === 'succeeded' && until === undefined && remaining.length === 0))
    return '';
  const done = hasChanged(summary)
    ? `${mayHaveDoneMore(summary) ? 'At least ' : ''}${applied(counts)}`
    : nothingChanged(summary);
  const left = remaining.length > 0 && `${remaining.length} ${remainingTitle(summary).toLowerCase()}`;
  const stop =
    result === 'succeeded' &&
    until !== undefined &&
    `Stopped after stage ${oneLine(until)}, as --until asked. `;
  return `${stop || ''}${done}${left ? `; ${left}` : ''}.`;
}

/** The run's result in a sentence, for the top of a report. */
export function headline(summary: Summary): string {
  const { plan } = summary;
  if (hasRun(summary)) return changedAndLeft(summary) || applyTotal(summary);
  if (!plan) return '';
  if (hasTotal(plan)) return planTotal(plan);
  return plan.hasChanges ? 'No changes to resources.' : 'No changes.';
}

/** Nobody needs to be told that a configuration is at the root of its repository. */
export const originOf = ({ unit, folder }: Summary): string | undefined =>
  unit ?? (folder === '.' ? undefined : folder);

/** What the run was made with, as label and value. */
export function setting(summary: Summary): [string, string][] {
  const { unit, tool, workspace, varFiles, planFile } = summary;
  const rows: [string, string | undefined][] = [
    [unit === undefined ? 'Folder' : 'Unit', originOf(summary)],
    ['Workspace', workspace],
    planFile ? ['Variables', `as saved in ${planFile}`] : ['Var-files', names(varFiles, 20) || 'none'],
    [tool?.name ?? '', tool?.version],
  ];
  return rows.flatMap(([label, value]) => (value === undefined ? [] : [[label, oneLine(value)]]));
}

export const STAGE_COLUMNS = ['Stage', 'Result', 'Changes', 'Attempts', 'Working', 'Waiting'];

/** A table of `rest` alone would say nothing that the total does not. */
export function hasStageTable(summary: Summary): boolean {
  return hasRun(summary) && summary.stages.some(({ name }) => !isUnnamed(name));
}

export function stageCells(stage: StageResult, { timeline }: Summary): string[] {
  const { name, result, counts, attempts, workingMs, waitingMs } = stage;
  // `waitingMs` holds only the waits between applies.
  const anyWaitMs = covered(timeline.filter((span) => span.stage === name && isWait(span)));
  const spent = (ms: number) => (ms > 0 ? time(ms) : '-');
  const changes = applied(counts) || '-';
  return [
    oneLine(name),
    result.replace('-', ' '),
    changes,
    `${attempts || '-'}`,
    spent(workingMs),
    spent(Math.max(waitingMs, anyWaitMs)),
  ];
}

/** For a report. Once a plan has been applied, only its warnings still matter. */
export function notesOf(summary: Summary): Note[] {
  const ofPlan = summary.plan?.notes.filter((note) => note.level === 'warning' || !hasRun(summary)) ?? [];
  return [...ofPlan, ...summary.notes];
}
