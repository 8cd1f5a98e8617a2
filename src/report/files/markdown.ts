// A pull request comment, and the job summary.
import type { Failure, Note, PlanView, Summary } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { fullText } from '../diagnostic.js';
import { indent, inert, lines, paragraphs } from '../text.js';
import { bounded, time } from '../words/basic.js';
import { changeLists } from '../words/changes.js';
import { effortSentences, heldWrites } from '../words/effort.js';
import { failureKind, failureRows, sourceLine, subject } from '../words/failure.js';
import { hasOrder, passEntries, passesOf, wholeRunSentences } from '../words/passes.js';
import { diffOf, SYMBOLS } from '../words/plan.js';
import { attemptText, retried, type Retried } from '../words/retries.js';
import { BATCH_COLUMNS, batchCells, foldedBatchRows, rolloutsOf } from '../words/rollout.js';
import {
  hasRun,
  hasStageTable,
  headline,
  notesOf,
  setting,
  STAGE_COLUMNS,
  stageCells,
  timedOutcome,
} from '../words/run.js';
import { code, details, fence, list, prose, table } from './markdown-syntax.js';

/** GitHub takes 65,536 characters; the rest is for what the caller adds. */
export const SIZE_LIMIT = 64_000;
const ROWS_SHOWN = 30;
const PASSES_SHOWN = 50;
const TEXT_LIMIT = 3000;
const CUT = '_Shortened to fit a comment. The log has the rest._';

const ICONS = { succeeded: '✅', failed: '❌', interrupted: '⚠️', declined: '✋' };

function listUnder<T>(title: string, items: T[], show: (item: T) => string): string {
  return items.length > 0 ? `**${title}**\n\n${list(bounded(items, ROWS_SHOWN, show))}` : '';
}

function failureBlock(failure: Failure, summary: Summary): string {
  const where = sourceLine(failure.diagnostic);
  const rows = failureRows(failure)
    .filter(
      ([label, text]) => failure.address !== undefined || label !== 'Cause' || text !== subject(failure),
    )
    .map(([label, text]) => {
      const quoted = ['Cause', 'Key', 'Resources'].includes(label) || label.endsWith(' id');
      return `**${label}:** ${quoted ? code(text) : prose(text)}`;
    });
  return paragraphs(
    `#### ❌ ${failureKind(failure, summary)}: ${code(subject(failure))}`,
    list(where ? [`**Where:** ${code(where)}`, ...rows] : rows),
    failure.adopt && fence(failure.adopt, TEXT_LIMIT),
    failure.snippet && fence(failure.snippet, TEXT_LIMIT),
    details('Full error', fence(fullText(failure.diagnostic), TEXT_LIMIT)),
  );
}

function noteBlock({ level, text, snippet }: Note): string {
  const label = level === 'warning' ? '⚠️ **Warning:**' : '**Note:**';
  return paragraphs(`> ${label} ${prose(text)}`, snippet && fence(snippet, TEXT_LIMIT));
}

function planBlocks(plan: PlanView): string[] {
  const rows = passEntries(plan).map(({ number, title, size, opening, closing }) => {
    return [`${number}`, title, size, [...opening, ...closing].join('; ')];
  });
  const others = rows.length > PASSES_SHOWN && `and ${rows.length - PASSES_SHOWN} more`;
  const deferred = groupBy(
    passesOf(plan).flatMap((pass) => pass.deferred ?? []),
    ({ reason }) => reason,
  );
  return [
    hasOrder(plan)
      ? paragraphs(table(['Pass', 'Stage', 'Changes', 'Notes'], rows.slice(0, PASSES_SHOWN)), others)
      : '',
    list(wholeRunSentences(plan).map(prose)),
    listUnder('Deferred, so not in this plan', [...deferred], ([reason, blocks]) => {
      return `${bounded(blocks, ROWS_SHOWN, ({ block }) => code(block)).join(', ')}: ${prose(reason)}`;
    }),
    listUnder(
      'Lanes, whose changes take turns',
      [...groupBy(plan.lanes, ({ name }) => name)],
      ([name, lanes]) => {
        const addresses = lanes.flatMap((lane) => lane.addresses);
        return `${prose(name)} (${prose(lanes[0]?.reason ?? '')}): ${bounded(addresses, 4, code).join(', ')}`;
      },
    ),
    plan.commands
      ? details('The passes as commands', fence(plan.commands.join('\n'), SIZE_LIMIT / 4, 'sh'))
      : '',
  ];
}

function retryBlocks(summary: Summary): string[] {
  const all = retried(summary);
  const entry = ({ label, attempts }: Retried) =>
    lines(code(label), indent(list(bounded(attempts, 4, (attempt) => code(attemptText(attempt))))));
  return [
    listUnder(
      'Recovered by retrying',
      all.filter((it) => it.recovered),
      entry,
    ),
    listUnder(
      'Retried without success',
      all.filter((it) => !it.recovered),
      entry,
    ),
  ];
}

function runBlocks(summary: Summary): string[] {
  const held = listUnder('Longest first', heldWrites(summary), ({ address, ms, causes }) => {
    return `${code(address)} waited ${time(ms)} for ${bounded(causes, 2, code).join(', ')}`;
  });
  return [
    ...changeLists(summary).map(({ title, rows }) =>
      listUnder(
        title,
        rows,
        ({ action, address, aside }) =>
          `${code(`${SYMBOLS[action]} ${address}`)}${aside && ` (${prose(aside)})`}`,
      ),
    ),
    held && details('Changes that waited', held),
  ];
}

function rolloutBlocks(summary: Summary): string[] {
  return rolloutsOf(summary).map((stage) => {
    const rows = foldedBatchRows(stage, ROWS_SHOWN).map((row) => batchCells(row, ROWS_SHOWN));
    return paragraphs(`**Rollout of** ${code(stage.name)}`, table(BATCH_COLUMNS, rows));
  });
}

/** In order of importance: what does not fit is left out. */
function blocksOf(summary: Summary): string[] {
  const { result, plan, stages, failures, next = [] } = summary;
  const ran = hasRun(summary);
  const about = setting(summary).map(([label, value]) => `${label}: ${code(value)}`);
  return [
    `### ${ICONS[result]} azstage: ${timedOutcome(summary)}`,
    headline(summary) && `**${headline(summary)}**`,
    about.join(' · '),
    hasStageTable(summary)
      ? table(
          STAGE_COLUMNS,
          stages.map((stage) => stageCells(stage, summary)),
        )
      : '',
    ...(ran ? rolloutBlocks(summary) : []),
    ...bounded(failures, 10, (failure) => failureBlock(failure, summary)),
    ...next.map(({ text, command }) => paragraphs(prose(text), fence(command, SIZE_LIMIT, 'sh'))),
    ...bounded(notesOf(summary), ROWS_SHOWN, noteBlock),
    listUnder('What azstage did', effortSentences(summary), prose),
    ...retryBlocks(summary),
    ...(ran ? runBlocks(summary) : plan ? planBlocks(plan) : []),
  ];
}

/** Terraform's diff takes the room that is left. */
function diffBlock(diff: string, room: number): { block: string; whole: boolean } {
  for (let limit = room - 200; limit > 200; limit = Math.floor(limit / 2)) {
    const block = inert(details('Terraform’s plan', fence(diff, limit, 'hcl')));
    if (block.length <= room) return { block, whole: diff.length <= limit };
  }
  return { block: '', whole: false };
}

export function render(summary: Summary): string {
  const kept: string[] = [];
  let room = SIZE_LIMIT - CUT.length - 4;
  let cut = false;
  // Inert too, because a pipeline may print the file.
  for (const block of blocksOf(summary).map(inert)) {
    if (block.length < room) {
      kept.push(block);
      room -= block.length + 2;
    } else {
      cut = true;
    }
  }
  const diff = summary.plan?.hasChanges && inert(paragraphs(...diffOf(summary.plan)));
  const { block, whole } = diff ? diffBlock(diff, room) : { block: '', whole: true };
  return `${paragraphs(...kept, block, (cut || !whole) && CUT)}\n`;
}
