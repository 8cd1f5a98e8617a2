// One page that needs no script and no other file.
import type { Summary } from '../../../run/summary/types.js';
import { time } from '../../words/basic.js';
import { hasRun, headline, notesOf, outcome, remainingTitle, setting } from '../../words/run.js';
import { markup } from '../markup.js';
import { stageGraph } from './graph.js';
import {
  diffView,
  effortList,
  failureCard,
  heldList,
  laneList,
  noteCard,
  remainingList,
  retryList,
  section,
  stageDetails,
  stageTable,
  terms,
} from './sections.js';
import { STYLESHEET } from './stylesheet.js';
import { timelineChart } from './timeline.js';

export function render(summary: Summary): string {
  const { result, plan, failures, startedAt, durationMs } = summary;
  const ran = hasRun(summary);
  const about: [string, string][] = [
    ['Started', `${startedAt.slice(0, 19).replace('T', ' ')} UTC`],
    ['Took', time(durationMs)],
    ...setting(summary),
  ];
  const sections = [
    section('Failures', failures.map(failureCard)),
    section('Notes', notesOf(summary).map(noteCard)),
    section('What azstage did', effortList(summary)),
    section('Stages', stageGraph(summary), ran && stageTable(summary)),
    section('Timeline', timelineChart(summary)),
    section('Retries', retryList(summary)),
    section('Changes that waited', heldList(summary)),
    ran && section(remainingTitle(summary), remainingList(summary)),
    plan && section('Plan', stageDetails(plan, !ran), diffView(plan, !ran)),
    plan && section('Lanes', laneList(plan)),
  ];
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>azstage: ${outcome(summary).toLowerCase()}</title>
<style>${STYLESHEET}</style>
<main>
<header class="${result}"><p class="brand">azstage</p><h1>${outcome(summary)}</h1><p class="total">${headline(summary)}</p>${terms(about)}</header>
${sections}</main>
</html>
`.source;
}
