import type { ChangeView, LaneView, PlanView, StageView } from '../../run/summary/types.js';
import { formatNote } from '../diagnostic.js';
import type { EventOf } from '../progress.js';
import { groupBy } from '../../collections.js';
import { withoutKeys } from '../../terraform/address.js';
import { type Colour, hang, type Style } from '../style.js';
import { indent, lines, oneLine, paragraphs } from '../text.js';
import { bounded, names, plural } from '../words/basic.js';
import {
  diffOf,
  endingHooks,
  hasOrder,
  isUnnamed,
  orderOf,
  type OrderEntry,
  stageSize,
  SYMBOLS,
} from '../words/plan.js';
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

/** In a long list, the instances of one block share a line. */
function changeLines({ changes }: StageView, style: Style): string[] {
  const key = ({ action, address }: ChangeView) =>
    `${action} ${changes.length > CHANGES_SHOWN ? withoutKeys(address) : address}`;
  const blocks = [...groupBy(changes, key).values()];
  const shown = blocks.length > CHANGES_SHOWN + 1 ? blocks.slice(0, CHANGES_SHOWN) : blocks;
  const others = changes.length - shown.flat().length;
  const rows = shown.flatMap(({ 0: first, length }) => {
    if (!first) return [];
    const what = length > 1 ? `${withoutKeys(first.address)} (${length} instances)` : first.address;
    return changeLine(first.action, what, style);
  });
  return others > 0 ? [...rows, `and ${others} more`] : rows;
}

/** Blocks that wait for the same thing say so once. */
function deferredLines({ deferred }: StageView, style: Style): string[] {
  const byReason = groupBy(deferred, ({ reason }) => reason);
  return bounded([...byReason], ROWS_SHOWN, ([reason, blocks]) =>
    lines(
      ...bounded(blocks, ROWS_SHOWN, ({ block }) => changeLine('deferred', block, style)),
      style.paint('dim', hang('  ', `deferred (planned later): ${oneLine(reason)}`, narrower(style), 4)),
    ),
  );
}

const MARGIN = 5;
const narrower = (style: Style): Style => ({ ...style, width: style.width && style.width - MARGIN });

function stageBlock({ number, joins, stage, facts }: OrderEntry, style: Style): string {
  const body = lines(
    ...facts.map((fact) => style.paint('dim', hang('', fact, narrower(style), 2))),
    ...changeLines(stage, style),
    ...deferredLines(stage, style),
  );
  const lead = joins ? `${' '.repeat(MARGIN)}together with ` : `${number}. `.padStart(MARGIN);
  return lines(
    `${lead}${style.paint('bold', oneLine(stage.name))}: ${stageSize(stage)}`,
    indent(body, MARGIN),
  );
}

/** One lane can have many parents, but has one reason. */
function laneBlock(name: string, lanes: LaneView[], style: Style): string {
  const parentLine = ({ parent, addresses }: LaneView) => {
    // An Azure id is long, and its last part is the name that people know.
    const on = parent ? `${oneLine(parent.slice(parent.lastIndexOf('/') + 1))}: ` : '';
    return hang('', on + names(addresses, 3), narrower(style), 2);
  };
  return lines(
    hang('  ', `${oneLine(name)}: ${oneLine(lanes[0]?.reason ?? '')}`, style, MARGIN),
    style.paint('dim', indent(lines(...bounded(lanes, 4, parentLine)), MARGIN)),
  );
}

function order(view: PlanView, first: boolean, style: Style): string {
  const { length } = view.stages;
  const heading = `azstage ${first ? '' : 'has planned again, and '}will apply ${plural(length, 'stage')}`;
  return paragraphs(
    style.paint('bold', `${heading}${length > 1 ? ' in this order' : ''}:`),
    lines(...bounded(orderOf(view), STAGES_SHOWN, (entry) => stageBlock(entry, style))),
  );
}

function laneList({ lanes }: PlanView, style: Style): string {
  const byName = [...groupBy(lanes, ({ name }) => name)];
  return lines(
    style.paint('bold', 'These changes share a lane, so they take turns:'),
    ...bounded(byName, ROWS_SHOWN, ([name, parents]) => laneBlock(name, parents, style)),
  );
}

/** A total is printed once, when the plan is first made: Atlantis adds up every one that it finds. */
export function formatPlan({ view, first, saved }: EventOf<'plan'>, style: Style): string {
  const notes = (level: string) =>
    view.notes.filter((note) => note.level === level).map((note) => formatNote(note, style));
  const [diff, outputsDiff] = diffOf(view);
  return paragraphs(
    (hasOrder(view) || (!first && view.stages.some(({ name }) => !isUnnamed(name)))) &&
      order(view, first, style),
    view.lanes.length > 0 && laneList(view, style),
    first && lines(...endingHooks(view)),
    ...notes('info'),
    diff,
    first && !saved && hasTotal(view) && style.paint('bold', planTotal(view)),
    outputsDiff,
    // Last, as Terraform's are: a long diff must not push them out of sight of the prompt.
    ...notes('warning'),
  );
}
