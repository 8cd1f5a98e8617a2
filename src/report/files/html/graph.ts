// The stages as a graph that runs from left to right.
import type { Summary } from '../../../run/summary/types.js';
import { clip, oneLine } from '../../text.js';
import { workSize } from '../../words/passes.js';
import { hasRun } from '../../words/run.js';
import { applied } from '../../words/totals.js';
import { type Markup, markup } from '../markup.js';

const WIDTH = 212;
const HEIGHT = 78;
const GAP = { x: 48, y: 18 };
const PAD = 2;

interface Node {
  name: string;
  needs: string[];
  /** A stage's result, or `planned`. */
  state: string;
  size: string;
  gated: boolean;
}

type Box = Node & { x: number; y: number };

function nodesOf(summary: Summary): Node[] {
  const nodes = new Map<string, Node>();
  for (const stage of summary.plan?.stages ?? []) {
    const { name, needs, gates, changes, deferred } = stage;
    nodes.set(name, {
      name,
      needs,
      state: 'planned',
      size: workSize(changes, deferred),
      gated: gates.length > 0,
    });
  }
  for (const { name, result: state, counts } of hasRun(summary) ? summary.stages : []) {
    const node = nodes.get(name);
    if (node) nodes.set(name, { ...node, state, size: applied(counts) || node.size });
    else if (state !== 'unchanged')
      nodes.set(name, { name, needs: [], state, size: applied(counts), gated: false });
  }
  return [...nodes.values()];
}

/** Each stage goes one column after the last that it needs; those always come earlier in the list. */
function arrange(nodes: Node[]): Map<string, Box> {
  const placed = new Map<string, Box>();
  const filled = new Map<number, number>();
  for (const node of nodes) {
    const after = node.needs.flatMap((name) => placed.get(name) ?? []);
    const x = Math.max(PAD, ...after.map((need) => need.x + WIDTH + GAP.x));
    const y = filled.get(x) ?? PAD;
    filled.set(x, y + HEIGHT + GAP.y);
    placed.set(node.name, { ...node, x, y });
  }
  return placed;
}

/** What a stage needs directly. An edge that a longer path implies would only run behind the boxes between. */
function edgesOf(placed: Map<string, Box>): [Box, Box][] {
  const ancestors = new Map<string, Set<string>>();
  return [...placed.values()].flatMap((to) => {
    const implied = new Set(to.needs.flatMap((name) => [...(ancestors.get(name) ?? [])]));
    ancestors.set(to.name, new Set([...implied, ...to.needs]));
    const direct = to.needs.flatMap((name) => (implied.has(name) ? [] : (placed.get(name) ?? [])));
    return direct.map((from): [Box, Box] => [from, to]);
  });
}

function edge([from, to]: [Box, Box]): Markup {
  const [y1, y2, end] = [from.y + HEIGHT / 2, to.y + HEIGHT / 2, to.x - 7];
  const bend = to.x - GAP.x / 2;
  const path = `M${from.x + WIDTH} ${y1}H${to.x - GAP.x}C${bend} ${y1} ${bend - 7} ${y2} ${end} ${y2}`;
  return markup`<path class="edge" d="${path}" marker-end="url(#arrow)"/>`;
}

function box({ name, state, size, gated, x, y }: Box): Markup {
  return markup`<g class="node ${state}" transform="translate(${x} ${y})"><title>${name}: ${size}</title>
<rect width="${WIDTH}" height="${HEIGHT}" rx="8"/>
<text class="name" x="14" y="25">${clip(oneLine(name), 23)}</text>
<text class="size" x="14" y="45">${clip(size, 31)}</text>
<circle cx="18" cy="61" r="4"/><text class="state" x="28" y="65">${state.replace('-', ' ')}${gated && ' · gated'}</text></g>`;
}

export function stageGraph(summary: Summary): Markup | undefined {
  const placed = arrange(nodesOf(summary));
  const nodes = [...placed.values()];
  if (nodes.length === 0) return undefined;
  const width = Math.max(...nodes.map((node) => node.x)) + WIDTH + PAD;
  const height = Math.max(...nodes.map((node) => node.y)) + HEIGHT + PAD;
  return markup`<div class="scroll"><svg class="graph" role="img" aria-label="The stages, and which waits for which" viewBox="0 0 ${width} ${height}" style="max-width:${width}px;min-width:${Math.round(width * 0.75)}px">
<marker id="arrow" viewBox="0 0 8 8" refX="1" refY="4" markerWidth="5" markerHeight="5"><path d="M0 0L8 4L0 8z"/></marker>
${edgesOf(placed).map(edge)}${nodes.map(box)}</svg></div>`;
}
