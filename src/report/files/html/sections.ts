// The parts of the page that are text and tables.
import type { Failure, Note, PlanView, StageResult, Summary } from '../../../run/summary/types.js';
import { groupBy } from '../../../collections.js';
import { fullText } from '../../diagnostic.js';
import { clip, paragraphs, printable } from '../../text.js';
import { bounded, names, time } from '../../words/basic.js';
import type { ChangeRow } from '../../words/changes.js';
import { effortSentences, heldWrites } from '../../words/effort.js';
import { errorClassOf, failureKind, failureRows, sourceLine, subject } from '../../words/failure.js';
import { passEntries, wholeRunSentences } from '../../words/passes.js';
import { diffOf, SYMBOLS } from '../../words/plan.js';
import { attemptText, retried } from '../../words/retries.js';
import { BATCH_COLUMNS, batchCells, batchRows } from '../../words/rollout.js';
import { STAGE_COLUMNS, stageCells } from '../../words/run.js';
import { type Content, type Markup, markup } from '../markup.js';

const ROWS_SHOWN = 200;
const TEXT_LIMIT = 2_000_000;

export function section(title: string, ...content: Content[]): Markup | undefined {
  const body = markup`${content}`;
  return body.source ? markup`<section><h2>${title}</h2>\n${body}</section>\n` : undefined;
}

export function terms(rows: [string, Content][]): Markup {
  return markup`<dl>${rows.map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function list<T>(items: T[], show: (item: T) => Content): Content {
  const entries = bounded(items, ROWS_SHOWN, show).map((entry) => markup`<li>${entry}</li>\n`);
  return items.length > 0 && markup`<ul class="plain">${entries}</ul>`;
}

function change(action: keyof typeof SYMBOLS, address: string, aside?: string): Markup {
  const more = aside && markup` <span class="quiet">${aside}</span>`;
  return markup`<code><b class="${action}" title="${action}">${SYMBOLS[action]}</b> ${address}</code>${more}`;
}

export function failureCard(failure: Failure, summary: Summary): Markup {
  const where = sourceLine(failure.diagnostic);
  return markup`<article class="failure"><h3><code>${subject(failure)}</code> <span class="pill failed">${errorClassOf(failure) ?? failureKind(failure, summary).toLowerCase()}</span></h3>
${terms(where ? [...failureRows(failure), ['Where', where]] : failureRows(failure))}
${failure.adopt && markup`<pre>${failure.adopt}</pre>`}${failure.snippet && markup`<pre>${failure.snippet}</pre>`}
<details><summary>Full error</summary><pre class="wrapped">${clip(fullText(failure.diagnostic), TEXT_LIMIT)}</pre></details></article>\n`;
}

export function noteCard({ level, text, snippet }: Note): Markup {
  return markup`<div class="note ${level}"><p>${text}</p>${snippet && markup`<pre>${snippet}</pre>`}</div>\n`;
}

/** The second cell of each row is its result. */
function table(columns: string[], rows: { result: string; cells: string[] }[], kind = ''): Content {
  const body = rows.map(({ result, cells: [name, word, ...others] }) => {
    const pill = markup`<span class="pill ${result}">${word}</span>`;
    return markup`<tr>${[name, pill, ...others].map((cell) => markup`<td>${cell}</td>`)}</tr>\n`;
  });
  const head = columns.map((title) => markup`<th>${title}</th>`);
  return (
    rows.length > 0 &&
    markup`<div class="scroll"><table class="${kind}"><tr>${head}</tr>\n${body}</table></div>`
  );
}

export function stageTable(summary: Summary): Content {
  return table(
    STAGE_COLUMNS,
    summary.stages.map((stage) => ({ ...stage, cells: stageCells(stage, summary) })),
  );
}

export function batchTable(stage: StageResult): Content {
  return table(
    BATCH_COLUMNS,
    batchRows(stage).map((row) => ({ ...row, cells: batchCells(row, ROWS_SHOWN) })),
    'batches',
  );
}

export function nextList({ next = [] }: Summary): Content {
  return list(next, ({ text, command }) => markup`<p>${text}</p><pre>${command}</pre>`);
}

export function effortList(summary: Summary): Content {
  return list(effortSentences(summary), String);
}

export function retryList(summary: Summary): Content {
  return list(retried(summary), ({ label, attempts, recovered }) => [
    markup`<code>${label}</code> <span class="pill ${recovered ? 'applied' : 'failed'}">${recovered ? 'recovered' : 'not recovered'}</span>`,
    attempts.map((attempt) => markup`<p class="cause">${attemptText(attempt)}</p>`),
  ]);
}

export function heldList(summary: Summary): Content {
  return list(
    heldWrites(summary),
    ({ address, ms, causes }) =>
      markup`<code>${address}</code> <span class="quiet">waited ${time(ms)} for ${names(causes, 3)}</span>`,
  );
}

export function changeList(rows: ChangeRow[]): Content {
  return list(rows, ({ action, address, aside }) => change(action, address, aside));
}

export function passDetails(plan: PlanView, open: boolean): Content {
  const asides = (texts: string[]) => texts.map((text) => markup`<p class="quiet">${text}</p>`);
  const passes = passEntries(plan).map(
    (
      pass,
    ) => markup`<details${open && ' open'}><summary><b>${pass.number}. ${pass.title}</b> <span class="quiet">${pass.size}</span></summary>
${asides(pass.opening)}
${list(pass.changes, ({ action, address }) => change(action, address))}
${list(pass.deferred, ({ block, reason }) => change('deferred', block, `deferred: ${reason}`))}
${asides(pass.closing)}</details>\n`,
  );
  return [
    passes,
    list(wholeRunSentences(plan), String),
    plan.commands &&
      markup`<details><summary><b>The passes as commands</b></summary><pre>${plan.commands.join('\n')}</pre></details>`,
  ];
}

export function laneList({ lanes }: PlanView): Content {
  return list([...groupBy(lanes, ({ name }) => name)], ([name, parents]) => [
    markup`<b>${name}</b> <span class="quiet">${parents[0]?.reason}</span>`,
    list(parents, ({ addresses }) => markup`<code>${bounded(addresses, 10, String).join(', ')}</code>`),
  ]);
}

const LINE_CLASSES: Record<string, string> = { '+': 'create', '-': 'delete', '~': 'update', '#': 'comment' };

export function diffView(plan: PlanView, open: boolean): Content {
  const text = clip(printable(paragraphs(...diffOf(plan))), TEXT_LIMIT);
  const rows = text.split('\n').map((line) => {
    const [, margin, sign, rest] = /^( *)(# .*|[-+~](?:\/[-+])?(?= ))(.*)$/.exec(line) ?? [];
    return sign
      ? markup`${margin}<b class="${LINE_CLASSES[sign.charAt(0)]}">${sign}</b>${rest}\n`
      : `${line}\n`;
  });
  return (
    text &&
    markup`<details${open && ' open'}><summary><b>Terraform’s diff</b></summary><pre>${rows}</pre></details>`
  );
}
