// A row for each resource, gate or wait, and a bar for each attempt.
import type { Span, Summary } from '../../../run/summary/types.js';
import { groupBy } from '../../../collections.js';
import { lines } from '../../text.js';
import { time } from '../../words/basic.js';
import { isWait } from '../../words/effort.js';
import { covered } from '../../words/intervals.js';
import { type Markup, markup } from '../markup.js';

const ROWS_SHOWN = 300;
const TICKS_MS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map(
  (s) => s * 1000,
);

const LEGEND = {
  plan: 'Planning',
  resource: 'Applying',
  errored: 'Failed',
  backoff: 'Waiting to retry',
  gate: 'Gate',
  verify: 'Verifying',
  bake: 'Baking',
  batch: 'Batch',
  lane: 'Waiting in a lane',
  order: 'Waiting for a later stage',
  throttling: 'Slowed after throttling',
};

const OF_A_STAGE = ['gate', 'verify', 'bake', 'batch'];

/** A plan with deferred blocks has errors as a matter of course, so a plan is never shown as failed. */
const kindOf = ({ kind, ok }: Span): keyof typeof LEGEND =>
  ok || !['resource', ...OF_A_STAGE].includes(kind) ? kind : 'errored';
const percent = (ms: number, total: number): string => `${((100 * ms) / total).toFixed(2)}%`;

/** All planning shares a row. Two stages can have checks or batches of the same name. */
const rowOf = ({ kind, stage, label }: Span) =>
  kind === 'plan' ? '' : OF_A_STAGE.includes(kind) ? `${kind} ${stage} ${label}` : label;

function rowsOf(timeline: Span[]): Span[][] {
  const inOrder = timeline.toSorted((a, b) => a.start - b.start);
  return [...groupBy(inOrder, rowOf).values()];
}

/** Of too many rows: those with trouble or waiting, then the slowest. */
function mostTelling(rows: Span[][]): Span[][] {
  const eventful = (row: Span[]) => Number(row.some((span) => kindOf(span) !== 'resource'));
  const ranked = rows.toSorted((a, b) => eventful(b) - eventful(a) || covered(b) - covered(a));
  const kept = new Set(ranked.slice(0, ROWS_SHOWN));
  return rows.filter((row) => kept.has(row));
}

function bar(span: Span, total: number): Markup {
  const { label, action, start, end, cause } = span;
  const what = `${LEGEND[kindOf(span)]}${action ? ` (${action})` : ''}: ${time(end - start)}, from ${time(start)}`;
  const position = `left:${percent(start, total)};width:${percent(end - start, total)}`;
  return markup`<i class="bar ${kindOf(span)}" style="${position}" title="${lines(label, what, cause)}"></i>`;
}

function row(spans: Span[], total: number): Markup {
  const label = spans[0]?.kind === 'plan' ? 'Planning' : spans[0]?.label;
  // A write waits inside its own bar, so the wait is drawn over it.
  const bars = spans.toSorted((a, b) => Number(isWait(a)) - Number(isWait(b)));
  return markup`<div class="row"><span class="label" title="${label}"><bdi>${label}</bdi></span><span class="track">${bars.map((span) => bar(span, total))}</span><span class="spent">${time(covered(spans))}</span></div>\n`;
}

export function timelineChart({ timeline, durationMs }: Summary): Markup | undefined {
  if (timeline.every((span) => span.kind === 'plan')) return undefined;
  const total = timeline.reduce((latest, span) => Math.max(latest, span.end), Math.max(1, durationMs));
  const tickMs = TICKS_MS.find((ms) => total / ms <= 8) ?? Math.ceil(total / 8 / 36e5) * 36e5;
  const ticks = Array.from({ length: Math.ceil(total / tickMs) }, (_, index) => index * tickMs);
  const all = rowsOf(timeline);
  const shown = mostTelling(all);
  const stageOf = ([first]: Span[]) => (first?.kind === 'plan' ? '' : (first?.stage ?? ''));
  const groups = [...groupBy(shown, stageOf)].map(
    ([stage, rows]) => markup`${stage && markup`<h3>${stage}</h3>`}${rows.map((spans) => row(spans, total))}`,
  );
  const used = new Set<string>(timeline.map(kindOf));
  const legend = Object.entries(LEGEND).filter(([kind]) => used.has(kind));
  return markup`<ul class="legend">${legend.map(([kind, text]) => markup`<li><i class="swatch ${kind}"></i>${text}</li>`)}</ul>
<div class="scroll"><div class="timeline" style="--tick:${percent(tickMs, total)}">
<div class="row axis"><span></span><span class="track">${ticks.map((ms) => markup`<b style="left:${percent(ms, total)}">${time(ms)}</b>`)}</span></div>
${groups}</div></div>
${all.length > shown.length && markup`<p class="quiet">${all.length - shown.length} quicker rows are left out. The JSON report has them all.</p>`}`;
}
