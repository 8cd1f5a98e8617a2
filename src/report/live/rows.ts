// The board as the rows of one frame.
import { verbs } from '../progress.js';
import type { Style } from '../style.js';
import { clip, oneLine } from '../text.js';
import { seconds } from '../words/basic.js';
import type { Board, StageState, UnderWay } from './board.js';

export interface Row {
  state: StageState['state'] | 'paused';
  title: string;
  children?: Row[];
}

export interface Size {
  columns: number;
  /** Rows, children included. */
  height: number;
}

/** What the indentation and icon of a child take, and listr2's own margin. */
const MARGIN = 8;

/** The end of an address tells instances apart, so it is the middle that goes. */
function squeeze(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.max(1, Math.floor(limit / 3));
  return clip(text, head) + text.slice(text.length - Math.max(0, limit - head));
}

/** A cause such as `a.b["x"] (lane c)` loses its lane first, then the block that it shares with `address`, then its start. */
function shorten(cause: string, address: string, limit: number): string {
  if (cause.length <= limit) return cause;
  const short = cause.replace(/ \([^()]*\)$/, '');
  if (short.length <= limit) return short;
  const block = address.slice(0, address.lastIndexOf('[') + 1);
  const tail = block && short.startsWith(block) ? short.slice(block.length - 1) : short;
  return `…${tail.slice(1 - limit)}`;
}

/** Whole seconds, as a stopwatch shows them. */
const stopwatch = (ms: number): string => seconds(Math.floor(ms / 1000) * 1000);

const countdown = (due: number, now: number): string => `in ${stopwatch(due - now + 999)}`;

function status(work: UnderWay, now: number, waitedMs: number): string {
  switch (work.kind) {
    case 'resource':
      return `${verbs(work.action).doing.toLowerCase()} ${stopwatch(Math.max(0, now - work.since - waitedMs))}`;
    case 'retry':
      return `attempt ${work.attempt} ${work.due > now ? countdown(work.due, now) : 'is next'}`;
    case 'check':
    case 'batch':
      return stopwatch(now - work.since);
    case 'bake':
      return `${stopwatch(Math.max(0, work.due - now + 999))} left`;
  }
}

/** The stages nearest to the work, when not all of them fit. */
function nearest<T extends [string, StageState]>(stages: T[], limit: number): T[] {
  const current = stages.findIndex(([, { state }]) => state === 'running');
  const next = stages.findIndex(([, { state }]) => state === 'waiting');
  const from = Math.max(0, Math.min((current < 0 ? next : current) - 1, stages.length - limit));
  return stages.slice(from, from + limit);
}

export function layOut(board: Board, now: number, { columns, height }: Size, style: Style): Row[] {
  const title = (label: string, tail: string, colour: 'dim' | 'yellow' = 'dim') =>
    `${squeeze(oneLine(label), columns - MARGIN - tail.length)}  ${style.paint(colour, tail)}`;

  const waitOf = (work: UnderWay) => (work.kind === 'resource' ? board.waits.of(work.label, now) : undefined);
  const isHeld = (work: UnderWay) => (waitOf(work)?.kind ?? 'backoff') !== 'backoff';

  const workRow = (work: UnderWay): Row => {
    const wait = waitOf(work);
    if (wait?.kind === 'backoff') {
      const tail = `${wait.waitsFor} ${countdown(wait.until, now)}`;
      return { state: 'paused', title: title(work.label, tail, 'yellow') };
    }
    if (wait) {
      const room = Math.max(columns / 3, columns - MARGIN - work.label.length - 'waits for '.length);
      const cause = shorten(oneLine(wait.waitsFor), work.label, Math.floor(room));
      return { state: 'waiting', title: title(work.label, `waits for ${cause}`) };
    }
    const tail = status(work, now, board.waits.waitedMs(work.label, now));
    return work.kind === 'retry'
      ? { state: 'paused', title: title(work.label, tail, 'yellow') }
      : { state: 'running', title: title(work.label, tail) };
  };

  const stages = nearest([...board.stages], Math.max(1, Math.floor(height / 2)));
  const room = Math.max(0, height - stages.length - 2);
  // What is held comes last, so that a long queue does not hide the work that it waits for.
  const all = [...board.work.values()];
  const queue = [...all.filter((work) => !isHeld(work)), ...all.filter(isHeld)];
  const [shown, left] = [queue.slice(0, room), queue.slice(room)];
  const held = left.filter(isHeld).length;
  const open = new Set(stages.filter(([, { state }]) => state === 'running').map(([name]) => name));

  const rows = stages.map(([name, { state, since, elapsedMs, changes, finished }]): Row => {
    const count = changes.size > 0 ? `${finished.size}/${changes.size}` : '';
    const spent = state === 'waiting' ? '' : stopwatch(state === 'running' ? now - since : elapsedMs);
    const children = shown.filter((work) => open.has(name) && work.stage === name).map(workRow);
    return { state, title: title(name, `${count}  ${spent}`.trim()), children };
  });
  rows.push(...shown.filter((work) => !open.has(work.stage ?? '')).map(workRow));

  const hidden = [
    left.length > held && `${left.length - held} more under way`,
    held > 0 && `${held} more waiting`,
    board.stages.size > stages.length && `${board.stages.size - stages.length} more stages`,
  ].filter(Boolean);
  if (hidden.length > 0) rows.push({ state: 'waiting', title: style.paint('dim', hidden.join(', ')) });
  const { activity } = board;
  if (activity) rows.push({ state: 'running', title: title(activity.text, stopwatch(now - activity.since)) });
  return rows;
}
