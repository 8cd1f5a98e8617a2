// Draws docs/run.svg, and the README's picture of a rollout, from a real run of the demo.
// Needs a build, and util-linux's `script` for the terminal.
// Run: npx tsx scripts/capture-run.ts
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import xterm, { type IBufferLine } from '@xterm/headless';
import { execa } from 'execa';
import { type Markup, markup } from '../src/report/files/markup.js';
import { root } from '../test/support/toolchain.js';

const [COLUMNS, ROWS] = [96, 60];
const CELL = { width: 8.4, height: 19 };
const [PADDING, TITLE_HEIGHT, GAP] = [16, 32, 14];
const WIDTH = Math.ceil(COLUMNS * CELL.width + 2 * PADDING);
const PALETTE = ['#8b96a5', '#ff7f7a', '#56c878', '#e5b143', '#62a6ff', '#b595f7', '#56c8d8'];

const terminal = new xterm.Terminal({
  cols: COLUMNS,
  rows: ROWS,
  scrollback: 10_000,
  allowProposedApi: true,
});

/** A row's cells, as runs that look alike. */
function drawRow(line: IBufferLine, y: number): Markup {
  const runs: { from: number; text: string; look: Markup }[] = [];
  for (let x = 0; x < line.translateToString(true).length; x++) {
    const cell = line.getCell(x);
    if (!cell) break;
    const fill = cell.isDim() ? PALETTE[0] : cell.isFgPalette() && PALETTE[cell.getFgColor() % 8];
    const look = markup`${fill && markup` fill="${fill}"`}${cell.isBold() > 0 && markup` font-weight="bold"`}`;
    const [text, last] = [cell.getChars() || ' ', runs.at(-1)];
    // A symbol may come from a font of another width, so what follows it is placed anew.
    if (last?.look.source === look.source && /[ -~]$/.test(last.text)) last.text += text;
    else runs.push({ from: x, text, look });
  }
  const spans = runs.map(({ from, text, look }) => {
    return markup`<tspan x="${(PADDING + from * CELL.width).toFixed(1)}"${look}>${text}</tspan>`;
  });
  return markup`<text y="${y}" xml:space="preserve">${spans}</text>\n`;
}

/** The rows on the screen from the first that matches `from` to the last that matches `to`. */
function drawWindow(
  title: string,
  from: RegExp,
  to: RegExp,
): { height: number; picture: Markup } | undefined {
  const { active } = terminal.buffer;
  const lines = Array.from({ length: ROWS }, (_, y) => active.getLine(active.baseY + y) ?? []).flat();
  const texts = lines.map((line) => line.translateToString(true));
  const [first, last] = [
    texts.findIndex((text) => from.test(text)),
    texts.findLastIndex((text) => to.test(text)),
  ];
  if (first < 0 || last < first) return undefined;
  const rows = lines.slice(first, last + 1);
  const height = TITLE_HEIGHT + rows.length * CELL.height + PADDING + 6;
  const picture = markup`<rect x=".5" y=".5" width="${WIDTH - 1}" height="${height}" rx="8" fill="#12171f" stroke="#2c3542"/>
<path d="M1 ${TITLE_HEIGHT}H${WIDTH - 1}" stroke="#2c3542"/>
<text x="${PADDING}" y="21" fill="${PALETTE[0]}" font-size="12">${title}</text>
${rows.map((line, index) => drawRow(line, TITLE_HEIGHT + 4 + (index + 1) * CELL.height))}`;
  return { height, picture };
}

const command = `stty cols ${COLUMNS} rows ${ROWS} && node --import tsx scripts/demo.ts`;
const demo = execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], {
  cwd: root,
  env: { TERM: 'xterm-256color', NO_COLOR: undefined },
  buffer: false,
});

let during, after;
for await (const chunk of demo.iterable({ binary: true })) {
  await new Promise<void>((resolve) => terminal.write(chunk, resolve));
  const waiting = drawWindow('', /^ {2}↻ .* in \ds/, /^◼/) && drawWindow('', /^ {2}◼ .* waits for/, /^◼/);
  if (waiting)
    during ??= drawWindow('azstage apply: one subnet is retried, and others take turns', /^✔/, /^◼/);
  after ??= drawWindow('azstage apply: the end of the same run', /^azstage: apply/, /is left to apply\.$/);
}
if (!during || !after) throw new Error('The demo showed no retry, or no summary.');

const height = during.height + GAP + after.height + 2;
const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" fill="#e4e9f0" font-size="14" font-family="'DejaVu Sans Mono', Menlo, 'Courier New', monospace">
<title>azstage deploys a Databricks workspace to a simulated Azure in stages, and retries two errors</title>
${during.picture}<g transform="translate(0 ${during.height + GAP})">${after.picture}</g>
</svg>
`;
writeFileSync(join(root, 'docs/run.svg'), svg.source);

/** Of the demo's bad release: what the live view left behind, and the parts of the summary that name no path. */
function rolloutExcerpt(screen: string): string {
  const run = /^4\. azstage apply[^]*?^Exit /m.exec(screen)?.[0] ?? '';
  const parts = [/^[✔✖] .*/gm, /^azstage: .*/gm, /^(Rollout of|Changed|Not applied) .*(\n.+)*/gm];
  const [progress, outcome, lists] = parts.map((pattern) => run.match(pattern));
  if (!progress || !outcome || !lists) throw new Error('The demo showed no rollout that failed.');
  return [progress.join('\n'), ...outcome, ...lists].join('\n\n');
}

const { active } = terminal.buffer;
const rows = Array.from({ length: active.length }, (_, y) => active.getLine(y)?.translateToString(true));
const excerpt = rolloutExcerpt(rows.join('\n'));
const readme = join(root, 'README.md');
writeFileSync(
  readme,
  readFileSync(readme, 'utf8').replace(/(?<=^```text\n)[^]*?(?=\n```)/m, () => excerpt),
);
