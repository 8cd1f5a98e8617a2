import type { StageResult, Summary } from '../../run/summary/types.js';
import { formatFacts } from '../diagnostic.js';
import { type Colour, hang, type Style } from '../style.js';
import { indent, lines, oneLine, paragraphs } from '../text.js';
import { bounded, plural } from '../words/basic.js';
import { effortSentences } from '../words/effort.js';
import { facts, subject } from '../words/failure.js';
import { planShape } from '../words/plan.js';
import { causeWithIds, retried } from '../words/retries.js';
import {
  hasRun,
  hasStageTable,
  remainingTitle,
  setting,
  STAGE_COLUMNS,
  stageCells,
  verdict,
} from '../words/run.js';
import { applyTotal } from '../words/totals.js';
import { formatOutputs } from './outputs.js';
import { changeLine } from './plan.js';

const ROWS_SHOWN = 20;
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

function stageTable(summary: Summary, style: Style): string {
  const { stages } = summary;
  const rows = [STAGE_COLUMNS, ...stages.map((stage) => stageCells(stage, summary))];
  const widths = STAGE_COLUMNS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const firstNumber = STAGE_COLUMNS.indexOf('Attempts');
  const [head = [], ...body] = rows.map((row) =>
    row.map((cell, column) => cell[column < firstNumber ? 'padEnd' : 'padStart'](widths[column] ?? 0)),
  );
  return lines(
    style.paint('dim', head.join('  ')),
    ...stages.map(({ result }, index) => {
      const [name, word = '', ...others] = body[index] ?? [];
      return [name, style.paint(RESULT_COLOURS[result], word), ...others].join('  ');
    }),
  );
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

function failureList({ failures }: Summary, style: Style): string {
  const entries = bounded(failures, ROWS_SHOWN, (failure) => {
    const title = subject(failure);
    const rows = facts(failure).filter(([, text]) => text !== title);
    return lines(`  ${title} ${style.paint('dim', `(${failure.class})`)}`, formatFacts(rows, style, 4));
  });
  return lines(style.paint(['bold', 'red'], 'Failed:'), ...entries);
}

function remainingList(summary: Summary, style: Style): string {
  const { remaining } = summary;
  const entries = bounded(
    remaining,
    ROWS_SHOWN,
    ({ action, address, stage }) =>
      `${changeLine(action, address, style)} ${style.paint('dim', `(${oneLine(stage)})`)}`,
  );
  return lines(
    style.paint('bold', `${remainingTitle(summary)} (${remaining.length}):`),
    indent(lines(...entries)),
  );
}

export function formatSummary(summary: Summary, style: Style): string {
  const { command, result, plan, failures, remaining, notes } = summary;
  const title = verdict(summary);
  const shape = command === 'plan' && plan?.stages.length ? ` (${planShape(plan)})` : '';
  const about = setting(summary).map(([label, value]) => `${label}: ${value}`);
  const warnings = notes.filter((note) => note.level === 'warning');
  const ran = hasRun(summary);
  return paragraphs(
    lines(
      `${style.paint('bold', 'azstage:')} ${style.paint(['bold', RESULT_COLOURS[result]], title)}${shape}`,
      style.paint('dim', hang('  ', about.join('; '), style)),
    ),
    hasStageTable(summary) && indent(stageTable(summary, style)),
    effortList(summary, style),
    failures.length > 0 && failureList(summary, style),
    ran && remaining.length > 0 && remainingList(summary, style),
    ran &&
      warnings.length > 0 &&
      lines(
        style.paint(['bold', 'yellow'], 'Take note:'),
        ...bounded(warnings, ROWS_SHOWN, (note) =>
          hang('  ', oneLine(`${note.text} ${note.snippet ?? ''}`), style, 4),
        ),
      ),
  );
}
