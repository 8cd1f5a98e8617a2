// A pull request comment, and the job summary.
import type { Failure, Note, PlanView, Summary } from '../../run/summary/types.js';
import { fullText } from '../diagnostic.js';
import { inert, paragraphs } from '../text.js';
import { bounded, plural } from '../words/basic.js';
import { facts, place, subject } from '../words/failure.js';
import { diffOf, isStaged, passText, stageFacts, stageSize, SYMBOLS } from '../words/plan.js';
import { hasRun, headline, notesOf, setting, STAGE_COLUMNS, stageCells, verdict } from '../words/run.js';
import { recoveries } from './history.js';
import { code, details, fence, list, prose, table } from './markdown-syntax.js';

/** GitHub takes 65,536 characters; the rest is for what the caller adds. */
export const SIZE_LIMIT = 64_000;
const ROWS_SHOWN = 30;
const TEXT_LIMIT = 3000;
const CUT = '_Shortened to fit a comment. The log has the rest._';

const ICONS = { succeeded: '✅', failed: '❌', interrupted: '⚠️', declined: '✋' };

function listUnder<T>(title: string, items: T[], show: (item: T) => string): string {
  return items.length > 0 ? `**${title}**\n\n${list(bounded(items, ROWS_SHOWN, show))}` : '';
}

function failureBlock(failure: Failure): string {
  const where = place(failure.diagnostic);
  const rows = facts(failure).map(([label, text]) => {
    const quoted = label === 'Cause' || label.endsWith(' id');
    return `**${label}:** ${quoted ? code(text) : prose(text)}`;
  });
  return paragraphs(
    `#### ❌ ${code(subject(failure))}`,
    list(where ? [`**Where:** ${code(where)}`, ...rows] : rows),
    failure.snippet && fence(failure.snippet, TEXT_LIMIT),
    details('Full error', fence(fullText(failure.diagnostic), TEXT_LIMIT)),
  );
}

function noteBlock({ level, text, snippet }: Note): string {
  const label = level === 'warning' ? '⚠️ **Warning:**' : '**Note:**';
  return paragraphs(`> ${label} ${prose(text)}`, snippet && fence(snippet, TEXT_LIMIT));
}

function scheduleBlocks({ stages, passes, lanes }: PlanView): string[] {
  const rows = stages.map((stage) => [stage.name, stageSize(stage), stageFacts(stage).join('; ')]);
  const deferred = stages.flatMap((stage) => stage.deferred);
  return [
    table(['Stage', 'Changes', 'Notes'], rows),
    listUnder(
      'Deferred, so not in this plan',
      deferred,
      ({ block, reason }) => `${code(block)}: ${prose(reason)}`,
    ),
    details(
      lanes.length > 0 ? 'Passes and lanes' : 'Passes',
      paragraphs(
        listUnder('Passes', passes, (pass) => prose([passText(pass), ...pass.reasons].join('; '))),
        listUnder('Lanes', lanes, ({ name, reason, addresses }) => {
          return `${prose(name)} (${prose(reason)}): ${bounded(addresses, 4, code).join(', ')}`;
        }),
      ),
    ),
  ];
}

function runBlocks(summary: Summary): string[] {
  return [
    listUnder('Recovered by retrying', recoveries(summary), ({ label, setbacks, causes }) => {
      return `${code(label)}, after ${plural(setbacks, 'failed attempt')}: ${bounded(causes, 2, code).join(', ')}`;
    }),
    listUnder('Not applied', summary.remaining, ({ action, address, stage }) => {
      return `${code(`${SYMBOLS[action]} ${address}`)} (${prose(stage)})`;
    }),
  ];
}

/** In order of importance: what does not fit is left out. */
function blocksOf(summary: Summary): string[] {
  const { result, plan, stages, failures } = summary;
  const ran = hasRun(summary);
  const about = setting(summary).map(([label, value]) => `${label}: ${code(value)}`);
  return [
    `### ${ICONS[result]} azstage: ${verdict(summary)}`,
    headline(summary) && `**${headline(summary)}**`,
    about.join(' · '),
    ran && stages.length > 0 ? table(STAGE_COLUMNS, stages.map(stageCells)) : '',
    ...bounded(failures, 10, failureBlock),
    ...bounded(notesOf(summary), ROWS_SHOWN, noteBlock),
    ...(ran ? runBlocks(summary) : plan?.stages.length && isStaged(plan) ? scheduleBlocks(plan) : []),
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
