// One page that needs no script and no other file.
import type { Summary } from '../../../run/summary/types.js';
import { time } from '../../words/basic.js';
import { changeLists } from '../../words/changes.js';
import { rolloutsOf } from '../../words/rollout.js';
import { hasRun, headline, notesOf, originOf, outcome, setting } from '../../words/run.js';
import { markup } from '../markup.js';
import { stageGraph } from './graph.js';
import {
  batchTable,
  changeList,
  diffView,
  effortList,
  failureCard,
  heldList,
  laneList,
  nextList,
  noteCard,
  passDetails,
  retryList,
  section,
  stageTable,
  terms,
} from './sections.js';
import { STYLESHEET } from './stylesheet.js';
import { timelineChart } from './timeline.js';

export function render(summary: Summary): string {
  const { result, plan, failures, startedAt, durationMs } = summary;
  const ran = hasRun(summary);
  const origin = originOf(summary);
  const about: [string, string][] = [
    ['Started', `${startedAt.slice(0, 19).replace('T', ' ')} UTC`],
    ['Took', time(durationMs)],
    ...setting(summary),
  ];
  const sections = [
    section(
      'Failures',
      failures.map((failure) => failureCard(failure, summary)),
    ),
    section('Next', nextList(summary)),
    section('Notes', notesOf(summary).map(noteCard)),
    section('What azstage did', effortList(summary)),
    section('Stages', stageGraph(summary), ran && stageTable(summary)),
    ran && rolloutsOf(summary).map((stage) => section(`Rollout of ${stage.name}`, batchTable(stage))),
    section('Timeline', timelineChart(summary)),
    section('Retries', retryList(summary)),
    section('Changes that waited', heldList(summary)),
    ran && changeLists(summary).map(({ title, rows }) => section(title, changeList(rows))),
    plan && section('Plan', passDetails(plan, !ran), diffView(plan, !ran)),
    plan && section('Lanes', laneList(plan)),
  ];
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>azstage: ${outcome(summary).toLowerCase()}${origin && ` in ${origin}`}</title>
<style>${STYLESHEET}</style>
<main>
<header class="${result}"><p class="brand">azstage</p><h1>${outcome(summary)}</h1><p class="total">${headline(summary)}</p>${terms(about)}</header>
${sections}</main>
</html>
`.source;
}
