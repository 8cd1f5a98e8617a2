import type { NextStep } from '../../run/summary/context.js';
import type { StageResult, Summary } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { formatRows } from '../diagnostic.js';
import { type Colour, hang, type Style } from '../style.js';
import { indent, lines, oneLine, paragraphs, printable } from '../text.js';
import { bounded, plural } from '../words/basic.js';
import { type ChangeList, changeLists } from '../words/changes.js';
import { effortSentences } from '../words/effort.js';
import { errorClassOf, failureKind, failureRows, subject } from '../words/failure.js';
import { planShape } from '../words/passes.js';
import { causeWithIds, retried } from '../words/retries.js';
import { BATCH_COLUMNS, batchCells, foldedBatchRows, rolloutsOf } from '../words/rollout.js';
import {
  hasRun,
  hasStageTable,
  setting,
  STAGE_COLUMNS,
  stageCells,
  changedAndLeft,
  timedOutcome,
} from '../words/run.js';
import { applied, applyTotal } from '../words/totals.js';
import { formatOutputs } from './outputs.js';
import { changeLine } from './plan.js';

const ROWS_SHOWN = 20;
const CHANGES_SHOWN = 10;
const RETRIED_SHOWN = 5;

const RESULT_COLOURS: Record<StageResult['result'] | Summary['result'], Colour> = {
  applied: 'green',
  succeeded: 'green',
  unchanged: 'dim',
  failed: 'red',
  blocked: 'yellow',
  skipped: 'yellow',
  interrupted: 'yellow',
  declined: 'yellow',
  'not-started': 'dim',
};

/** What Terraform itself would say last. */
export function formatEnding(summary: Summary, style: Style): string {
  const { command, mode, result, savedPlan } = summary;
  if (result === 'declined') return mode === 'destroy' ? 'Destroy cancelled.' : 'Apply cancelled.';
  if (result !== 'succeeded') return '';
  if (command === 'plan') return savedPlan ? `Saved the plan to: ${oneLine(savedPlan)}` : '';
  const outputs = formatOutputs(summary.outputs);
  return paragraphs(
    style.paint(['bold', 'green'], applyTotal(summary)),
    outputs && style.paint(['bold', 'green'], 'Outputs:'),
    outputs,
  );
}

/** The second cell of each row is its result. The columns from `firstNumber` on are set to the right. */
function table(
  columns: string[],
  rows: { result: StageResult['result']; cells: string[] }[],
  style: Style,
  firstNumber = columns.length,
): string {
  const all = [columns, ...rows.map(({ cells }) => cells)];
  const widths = columns.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
  const [head = [], ...body] = all.map((row) =>
    row.map((cell, column) => cell[column < firstNumber ? 'padEnd' : 'padStart'](widths[column] ?? 0)),
  );
  const text = lines(
    style.paint('dim', head.join('  ').trimEnd()),
    ...rows.map(({ result }, index) => {
      const [name, word = '', ...others] = body[index] ?? [];
      return [name, style.paint(RESULT_COLOURS[result], word), ...others].join('  ').trimEnd();
    }),
  );
  return indent(text);
}

function stageTable(summary: Summary, style: Style): string {
  const rows = summary.stages.map((stage) => ({ result: stage.result, cells: stageCells(stage, summary) }));
  return table(STAGE_COLUMNS, rows, style, STAGE_COLUMNS.indexOf('Attempts'));
}

function batchTable(stage: StageResult, style: Style): string {
  const rows = foldedBatchRows(stage, CHANGES_SHOWN).map((row) => ({
    ...row,
    cells: batchCells(row, CHANGES_SHOWN),
  }));
  return lines(style.paint('bold', `Rollout of ${oneLine(stage.name)}:`), table(BATCH_COLUMNS, rows, style));
}

/** The log has every attempt, so this names only the last error of what got through. */
function effortList(summary: Summary, style: Style): string {
  const [first, ...others] = effortSentences(summary).map((sentence) => hang('  ', sentence, style, 4));
  if (!first) return '';
  const narrower = { ...style, width: style.width && style.width - 4 };
  const recovered = retried(summary).filter((it) => it.recovered);
  const entries = bounded(recovered, RETRIED_SHOWN, ({ label, attempts }) =>
    lines(
      `${oneLine(label)} ${style.paint('dim', `(${plural(attempts.length, 'failed attempt')})`)}`,
      ...attempts.slice(-1).map((last) => style.paint('dim', hang('  ', causeWithIds(last), narrower))),
    ),
  );
  // When there were retries, the first sentence is about them.
  return lines(style.paint('bold', 'What azstage did:'), first, indent(lines(...entries), 4), ...others);
}

function failureLists(summary: Summary, style: Style): string[] {
  return [...groupBy(summary.failures, (it) => failureKind(it, summary))].map(([kind, failures]) => {
    const entries = bounded(failures, ROWS_SHOWN, (failure) => {
      const [title, errorClass] = [subject(failure), errorClassOf(failure)];
      const rows = failureRows(failure).filter(([, text]) => text !== title);
      const tag = errorClass ? ` ${style.paint('dim', `(${errorClass})`)}` : '';
      return lines(hang('  ', title, style) + tag, formatRows(rows, style, 4));
    });
    return lines(style.paint(['bold', 'red'], `${kind}:`), ...entries);
  });
}

function changeList({ title, rows }: ChangeList, style: Style): string {
  const entries = bounded(
    rows,
    CHANGES_SHOWN,
    ({ action, address, aside }) =>
      `${changeLine(action, address, style)}${aside && style.paint('dim', ` (${aside})`)}`,
  );
  return lines(style.paint('bold', `${title} (${rows.length}):`), indent(lines(...entries)));
}

function warningList({ notes }: Summary, style: Style): string {
  const entries = bounded(
    notes.filter((note) => note.level === 'warning'),
    ROWS_SHOWN,
    ({ text, snippet }) =>
      lines(hang('  ', oneLine(text), style, 4), snippet && indent(printable(snippet), 4)),
  );
  return entries.length > 0 ? lines(style.paint(['bold', 'yellow'], 'Take note:'), ...entries) : '';
}

/** The command is never wrapped, so that it can be pasted. */
const nextStep = ({ text, command }: NextStep, style: Style) =>
  lines(hang('', text, style), `  ${style.paint('bold', oneLine(command))}`);

/** Below a table of stages, Terraform's own total has often left the screen. */
function closingSentence(summary: Summary): string {
  const whole = `${applied(summary.counts) || 'No resource was changed'}; nothing of the plan is left to apply.`;
  return changedAndLeft(summary) || (hasStageTable(summary) ? whole : '');
}

/** What matters most comes last, because that is what stays on the screen. */
export function formatSummary(summary: Summary, style: Style): string {
  const { command, result, plan, next = [] } = summary;
  const title = timedOutcome(summary);
  const shape =
    command === 'plan' && result === 'succeeded' && plan?.passes.length ? ` (${planShape(plan)})` : '';
  const about = setting(summary).map(([label, value]) => `${label}: ${value}`);
  const ran = hasRun(summary);
  return paragraphs(
    lines(
      `${style.paint('bold', 'azstage:')} ${style.paint(['bold', RESULT_COLOURS[result]], title)}${shape}`,
      style.paint('dim', hang('  ', about.join('; '), style)),
    ),
    hasStageTable(summary) && stageTable(summary, style),
    ...(ran ? rolloutsOf(summary) : []).map((stage) => batchTable(stage, style)),
    effortList(summary, style),
    ...(ran ? changeLists(summary) : []).map((list) => changeList(list, style)),
    ...failureLists(summary, style),
    ran && warningList(summary, style),
    lines(
      ran && style.paint('bold', hang('', closingSentence(summary), style)),
      ...next.map((it) => nextStep(it, style)),
    ),
  );
}
