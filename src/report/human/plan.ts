import type { ChangeView, LaneView, PassView, PlanView, StageView } from '../../run/summary/types.js';
import { formatNote } from '../diagnostic.js';
import type { EventOf } from '../progress.js';
import { groupBy } from '../../schedule/work.js';
import { type Colour, hang, type Style } from '../style.js';
import { indent, lines, oneLine, paragraphs } from '../text.js';
import { bounded, names, plural } from '../words/basic.js';
import { diffOf, isStaged, passText, stageFacts, stageSize, SYMBOLS } from '../words/plan.js';
import { hasTotal, planTotal } from '../words/totals.js';

// Terraform's diff below lists every change, so these lists only have to show the shape.
const CHANGES_SHOWN = 8;
const ROWS_SHOWN = 20;
const STAGES_SHOWN = 50;

const COLOURS: Partial<Record<ChangeView['action'], Colour>> = {
  create: 'green',
  update: 'yellow',
  replace: 'red',
  delete: 'red',
};

export function changeLine(action: keyof typeof SYMBOLS, address: string, style: Style): string {
  const colour = (action !== 'deferred' && COLOURS[action]) || 'cyan';
  return `${style.paint(colour, SYMBOLS[action])} ${oneLine(address)}`;
}

/** Blocks that wait for the same thing say so once. */
function deferredLines({ deferred }: StageView, style: Style): string[] {
  const byReason = groupBy(deferred, ({ reason }) => reason);
  return bounded([...byReason], ROWS_SHOWN, ([reason, blocks]) =>
    lines(
      ...bounded(blocks, ROWS_SHOWN, ({ block }) => changeLine('deferred', block, style)),
      style.paint('dim', hang('  deferred: ', oneLine(reason), narrower(style), 4)),
    ),
  );
}

const MARGIN = 5;
const narrower = (style: Style): Style => ({ ...style, width: style.width && style.width - MARGIN });

function stageBlock(stage: StageView, number: number, style: Style): string {
  const body = lines(
    ...stageFacts(stage).map((fact) => style.paint('dim', hang('', fact, narrower(style), 2))),
    ...bounded(stage.changes, CHANGES_SHOWN, ({ action, address }) => changeLine(action, address, style)),
    ...deferredLines(stage, style),
  );
  const title = `${`${number}.`.padStart(MARGIN - 1)} ${style.paint('bold', oneLine(stage.name))}`;
  return lines(`${title}: ${stageSize(stage)}`, indent(body, MARGIN));
}

function passBlock(pass: PassView, number: number, style: Style): string {
  const margin = ' '.repeat(MARGIN);
  return lines(
    hang(`${`${number}.`.padStart(MARGIN - 1)} `, passText(pass), style),
    ...bounded(pass.reasons, 3, oneLine).map((reason) => style.paint('dim', hang(margin, reason, style))),
  );
}

function laneBlock({ name, parent, addresses, reason }: LaneView, style: Style): string {
  // An Azure id is long, and its last part is the name that people know.
  const on = parent ? ` on ${oneLine(parent.slice(parent.lastIndexOf('/') + 1))}` : '';
  return lines(
    hang('  ', `${oneLine(name)}${on}: ${names(addresses, 4)}`, style, MARGIN),
    style.paint('dim', hang(' '.repeat(MARGIN), oneLine(reason), style)),
  );
}

function numbered<T>(items: T[], limit: number, show: (item: T, number: number) => string): string[] {
  return bounded([...items.entries()], limit, ([index, item]) => show(item, index + 1));
}

function schedule({ stages, passes, lanes }: PlanView, first: boolean, style: Style): string {
  const heading = (text: string) => style.paint('bold', text);
  // A pass for each stage, in order, is what the list of stages already says.
  const passesAreNews = passes.some(
    (pass, index) =>
      pass.reasons.length > 0 || pass.parallelism !== undefined || pass.stages.join() !== stages[index]?.name,
  );
  return paragraphs(
    heading(`azstage ${first ? '' : 'has planned again, and '}will apply ${plural(stages.length, 'stage')}:`),
    lines(...numbered(stages, STAGES_SHOWN, (stage, number) => stageBlock(stage, number, style))),
    lanes.length > 0 &&
      lines(
        heading('Lanes (one change at a time in each):'),
        ...bounded(lanes, ROWS_SHOWN, (lane) => laneBlock(lane, style)),
      ),
    passesAreNews &&
      lines(heading('Passes:'), ...numbered(passes, ROWS_SHOWN, (pass, n) => passBlock(pass, n, style))),
  );
}

/** A total is printed once, when the plan is first made: Atlantis adds up every one that it finds. */
export function formatPlan({ view, first, saved }: EventOf<'plan'>, style: Style): string {
  const notes = (level: string) =>
    view.notes.filter((note) => note.level === level).map((note) => formatNote(note, style));
  const [diff, outputsDiff] = diffOf(view);
  return paragraphs(
    view.stages.length > 0 && isStaged(view) && schedule(view, first, style),
    ...notes('info'),
    diff,
    first && !saved && hasTotal(view) && style.paint('bold', planTotal(view)),
    outputsDiff,
    // Last, as Terraform's are: a long diff must not push them out of sight of the prompt.
    ...notes('warning'),
  );
}
