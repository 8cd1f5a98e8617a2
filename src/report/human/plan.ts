import type { ChangeView, LaneView, DeferredView, PlanView } from '../../run/summary/types.js';
import { formatNote } from '../diagnostic.js';
import type { EventOf } from '../progress.js';
import { groupBy } from '../../collections.js';
import { withoutKeys } from '../../terraform/address.js';
import { type Colour, hang, type Style } from '../style.js';
import { indent, lines, oneLine, paragraphs, printable } from '../text.js';
import { bounded, names } from '../words/basic.js';
import { hasOrder, passCount, passEntries, type PassEntry, wholeRunSentences } from '../words/passes.js';
import { diffOf, isUnnamed, SYMBOLS } from '../words/plan.js';
import { hasTotal, planTotal } from '../words/totals.js';

// Terraform's diff below lists every change, so these lists only have to show the shape.
const CHANGES_SHOWN = 8;
const ROWS_SHOWN = 20;
const PASSES_SHOWN = 50;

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
function changeLines(changes: ChangeView[], style: Style): string[] {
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
function deferredLines(deferred: DeferredView[], style: Style): string[] {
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

function passBlock(entry: PassEntry, style: Style): string {
  const { number, title, size, opening, changes, deferred, closing } = entry;
  const aside = (text: string) => style.paint('dim', hang('', text, narrower(style), 2));
  const body = lines(
    ...opening.map(aside),
    ...changeLines(changes, style),
    ...deferredLines(deferred, style),
    ...closing.map(aside),
  );
  return lines(
    `${`${number}. `.padStart(MARGIN)}${style.paint('bold', title)}: ${size}`,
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

function passList(view: PlanView, first: boolean, style: Style): string {
  const entries = passEntries(view);
  const heading = `azstage ${first ? '' : 'has planned again, and '}will apply this in ${passCount(view)}:`;
  return paragraphs(
    style.paint('bold', heading),
    lines(...bounded(entries, PASSES_SHOWN, (entry) => passBlock(entry, style))),
  );
}

/** Not indented or wrapped, so that the lines can be pasted into a script. */
function commandList(commands: string[], style: Style): string {
  return paragraphs(
    style.paint('bold', 'The passes amount to these commands:'),
    printable(commands.join('\n')),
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
      passList(view, first, style),
    first && lines(...wholeRunSentences(view)),
    view.lanes.length > 0 && laneList(view, style),
    ...notes('info'),
    diff,
    first && !saved && hasTotal(view) && style.paint('bold', planTotal(view)),
    outputsDiff,
    view.commands && view.commands.length > 0 && commandList(view.commands, style),
    // Last, as Terraform's are: a long diff must not push them out of sight of the prompt.
    ...notes('warning'),
  );
}
