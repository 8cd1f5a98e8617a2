// The parts of the page that are text and tables.
import type { Failure, Note, PlanView, Summary } from '../../../run/summary/types.js';
import { groupBy } from '../../../collections.js';
import { fullText } from '../../diagnostic.js';
import { clip, paragraphs, printable } from '../../text.js';
import { bounded, names, time } from '../../words/basic.js';
import { effortSentences, heldWrites } from '../../words/effort.js';
import { facts, place, subject } from '../../words/failure.js';
import { diffOf, orderOf, stageSize, SYMBOLS } from '../../words/plan.js';
import { attemptText, retried } from '../../words/retries.js';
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

export function failureCard(failure: Failure): Markup {
  const where = place(failure.diagnostic);
  return markup`<article class="failure"><h3><code>${subject(failure)}</code> <span class="pill failed">${failure.class}</span></h3>
${terms(where ? [...facts(failure), ['Where', where]] : facts(failure))}
${failure.adopt && markup`<pre>${failure.adopt}</pre>`}${failure.snippet && markup`<pre>${failure.snippet}</pre>`}
<details><summary>Full error</summary><pre class="wrapped">${clip(fullText(failure.diagnostic), TEXT_LIMIT)}</pre></details></article>\n`;
}

export function noteCard({ level, text, snippet }: Note): Markup {
  return markup`<div class="note ${level}"><p>${text}</p>${snippet && markup`<pre>${snippet}</pre>`}</div>\n`;
}

export function stageTable(summary: Summary): Content {
  const { stages } = summary;
  const rows = stages.map((stage) => {
    const [name, result, ...others] = stageCells(stage, summary);
    const pill = markup`<span class="pill ${stage.result}">${result}</span>`;
    return markup`<tr>${[name, pill, ...others].map((cell) => markup`<td>${cell}</td>`)}</tr>\n`;
  });
  const head = STAGE_COLUMNS.map((title) => markup`<th>${title}</th>`);
  return stages.length > 0 && markup`<div class="scroll"><table><tr>${head}</tr>\n${rows}</table></div>`;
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

export function remainingList({ remaining }: Summary): Content {
  return list(remaining, ({ action, address, stage }) => change(action, address, stage));
}

export function stageDetails(plan: PlanView, open: boolean): Content {
  return orderOf(plan).map(
    ({
      number,
      stage,
      facts,
    }) => markup`<details${open && ' open'}><summary><b>${number}. ${stage.name}</b> <span class="quiet">${stageSize(stage)}</span></summary>
${facts.map((fact) => markup`<p class="quiet">${fact}</p>`)}
${list(stage.changes, ({ action, address }) => change(action, address))}
${list(stage.deferred, ({ block, reason }) => change('deferred', block, `deferred: ${reason}`))}</details>\n`,
  );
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
