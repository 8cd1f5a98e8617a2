// Progress on a terminal: what has happened scrolls away as lines, and what is happening is redrawn below them.
import type { Progress } from '../human/index.js';
import type { Page } from '../human/page.js';
import type { Sink } from '../sink.js';
import type { Style } from '../style.js';
import { Board } from './board.js';
import { createPainter } from './listr.js';
import { layOut } from './rows.js';
import { scrollbackLine } from './scrollback.js';

const MAX_HEIGHT = 18;
const FRAME_MS = 100;

interface LiveViewParts {
  terminal: NodeJS.WriteStream;
  sink: Sink;
  page: Page;
  style: Style;
}

export async function createLiveView({ terminal, sink, page, style }: LiveViewParts): Promise<Progress> {
  const paint = await createPainter(MAX_HEIGHT);
  const board = new Board();
  let drawn = 0;
  let ticker: NodeJS.Timeout | undefined;
  let soon: NodeJS.Immediate | undefined;

  const toTop = () => (drawn > 0 ? `\r\u001b[${drawn}A` : '');

  function draw(spin: boolean): void {
    // The cursor cannot go back to a row that has scrolled off the screen.
    const size = { columns: terminal.columns, height: Math.min(MAX_HEIGHT, terminal.rows - 3) };
    const frame = page.harmless(paint(layOut(board, performance.now(), size, style), spin));
    const rows = frame === '' ? [] : ['', ...frame.split('\n')];
    // Written over the old frame, not after erasing it, which would flicker.
    sink.write(`${toTop()}${rows.map((row) => `${row}\u001b[K\n`).join('')}\u001b[J`);
    drawn = rows.length;
  }

  /** One frame after a whole burst of events. */
  function drawSoon(): void {
    clearImmediate(soon);
    if (ticker) soon = setImmediate(draw, false);
  }

  function makeWay(): void {
    if (drawn > 0) sink.write(`${toTop()}\u001b[J`);
    drawn = 0;
    drawSoon();
  }

  return {
    expect: (plan) => board.expect(plan),
    show(event) {
      const now = performance.now();
      board.record(event, now);
      const line = scrollbackLine(event, board, now, style);
      ticker ??= setInterval(draw, FRAME_MS, true).unref();
      if (!line) return drawSoon();
      makeWay();
      page.line(line);
    },
    makeWay,
    pause() {
      clearInterval(ticker);
      ticker = undefined;
      makeWay();
    },
  };
}
