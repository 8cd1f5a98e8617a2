// Checks across stages and lanes. They read the tree as written, so a stage with a mistake of its own still counts.
import { alg, Graph } from '@dagrejs/graphlib';
import { didYouMean, quote, shorten } from './problems.js';
import { child, items, strings, type Tree } from './tree.js';
import type { Located, Problem } from './types.js';

export function checkNames(root: Tree): Problem[] {
  const stages = namesOf(root, 'stages');
  const reserved = stages
    .filter(({ text }) => text === 'rest')
    .map(({ at }) => ({ at, message: 'the name "rest" is reserved for the changes that no stage names' }));
  return [
    ...reserved,
    ...duplicates(stages, 'stage'),
    ...duplicates(namesOf(root, 'lanes'), 'lane'),
    ...checkNeeds(items(root, 'stages'), new Set(stages.map(({ text }) => text))),
  ];
}

/** What a stage needs: as written, or else the stage above. */
export function needsOf(stage: Tree, above: Tree | undefined): Located[] {
  if (child(stage, 'needs')) return strings(stage, 'needs');
  return above ? strings(above, 'name') : [];
}

function namesOf(root: Tree, key: string): Located[] {
  return items(root, key).flatMap((item) => strings(item, 'name'));
}

function duplicates(names: Located[], kind: string): Problem[] {
  const firstLines = new Map<string, number>();
  return names.flatMap(({ text, at }) => {
    const line = firstLines.get(text);
    if (line !== undefined)
      return { at, message: `duplicate ${kind} ${quote(text)}; it is already on line ${line}` };
    firstLines.set(text, at.line);
    return [];
  });
}

function checkNeeds(stages: Tree[], names: Set<string>): Problem[] {
  const problems: Problem[] = [];
  const graph: NeedsGraph = new Graph();
  const seen = new Set<string>();
  for (const [index, stage] of stages.entries()) {
    const [name] = strings(stage, 'name');
    // Two stages of one name would show a cycle that is not there.
    const first = name !== undefined && !seen.has(name.text);
    if (first) seen.add(name.text);
    for (const need of needsOf(stage, stages[index - 1])) {
      if (!names.has(need.text)) problems.push(unknownStage(need, names));
      else if (first)
        graph.setEdge(name.text, need.text, { ...need, written: Boolean(child(stage, 'needs')) });
    }
  }
  return [...problems, ...alg.findCycles(graph).flatMap((members) => describeCycle(graph, new Set(members)))];
}

type NeedsGraph = Graph<object, object, Need>;

interface Need extends Located {
  written: boolean;
}

function unknownStage({ text, at }: Located, names: Set<string>): Problem {
  if (text === 'rest') return { at, message: 'no stage can need "rest", which takes what the stages leave' };
  const meant = didYouMean(text, names);
  const advice = meant ? `did you mean ${quote(meant)}?` : `the stages are ${shorten([...names].join(', '))}`;
  return { at, message: `unknown stage ${quote(text)}; ${advice}` };
}

/** graphlib gives the stages of a cycle in no order. Following their `needs` gives one such as a, b, a. */
function describeCycle(graph: NeedsGraph, members: Set<string>): Problem[] {
  const steps = new Map<string, Need>();
  let stage = graph.nodes().find((name) => members.has(name));
  while (stage !== undefined && !steps.has(stage)) {
    const next = graph.successors(stage)?.find((name) => members.has(name));
    if (next !== undefined) steps.set(stage, graph.edge(stage, next));
    stage = next;
  }
  const cycle = [...steps].slice([...steps.keys()].indexOf(stage ?? ''));
  const words = cycle.map(
    ([name, need]) =>
      `${quote(name)} needs ${quote(need.text)}${need.written ? '' : ' (the stage above, by default)'}`,
  );
  // A stage without `needs` waits only for the one above it, so every cycle has a `needs` to point at.
  const written = cycle.find(([, need]) => need.written);
  return written ? [{ at: written[1].at, message: `cycle among the stages: ${words.join(', ')}` }] : [];
}
