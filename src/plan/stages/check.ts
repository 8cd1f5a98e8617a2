import { didYouMean, quote } from '../../manifest/problems.js';
import { splitTemplate, withEachKey } from '../../manifest/template.js';
import {
  allHooks,
  hooksOf,
  type Stage,
  type Gate,
  type Hook,
  type Located,
  type Manifest,
  type Problem,
} from '../../manifest/types.js';
import { leadingAddress, stepsOf, withoutKeys, type Address } from '../../terraform/address.js';
import type { Dependencies } from '../../terraform/graph.js';
import { blockMatcher } from './match.js';

/** What the manifest names that the configuration does not have. */
export function checkManifest(
  manifest: Manifest,
  graph: Dependencies,
  providers: Iterable<string>,
): Problem[] {
  const blocks = [...graph.blocks.values()];
  const providerNames = new Set(providers);
  const targets = [
    ...manifest.stages.flatMap((stage) => [...stage.targets, ...stage.exclude]),
    ...manifest.lanes.flatMap((lane) => lane.members.map(({ pattern }) => pattern)),
  ];
  return [
    ...targets
      .filter(({ text }) => !graph.blocks.has(withoutKeys(text)) && !blocks.some(blockMatcher(text)))
      .map((target) =>
        problem(target, 'matches nothing in the configuration', spellingsLike(target.text, blocks)),
      ),
    ...manifest.stages
      .flatMap((stage) => stage.providers)
      .filter(({ text }) => !providerNames.has(text))
      .map((name) => problem(name, 'is no provider configuration here', providerNames)),
    ...[...manifest.stages.flatMap(templatesOf), ...allHooks({ ...manifest, stages: [] })].flatMap(
      (command) => checkReferences(command, graph),
    ),
  ];
}

export function gateTemplates(gate: Gate): string[] {
  return gate.kind === 'http' ? [gate.url] : gate.argv;
}

/** The texts of a stage's gates, checks and hooks, which may hold `${...}` references. */
export function templatesOf(stage: Stage): Hook[] {
  const checks = [...stage.gates, ...(stage.verify ?? [])];
  return [...checks.map((it) => ({ argv: gateTemplates(it), at: it.at })), ...hooksOf(stage)];
}

/** The graph node that a gate's `${...}` reads, and the rest of the reference. */
export function splitReference(reference: string): { node: string; address?: Address; path: string } {
  const output = /^output\.[^.[]+/.exec(reference)?.[0];
  const address = output ? undefined : leadingAddress(reference);
  const start = output ?? address?.text ?? reference;
  return { node: withoutKeys(start), address, path: reference.slice(start.length) };
}

function checkReferences({ argv, at }: Hook, graph: Dependencies): Problem[] {
  return argv
    .flatMap(splitTemplate)
    .flatMap((part) => (typeof part === 'string' || part.reference === 'each.key' ? [] : part.reference))
    .map((reference) => splitReference(withEachKey(reference, '[0]')).node)
    .filter((node) => !(node.startsWith('output.') ? graph.has(node) : graph.blocks.has(node)))
    .map((text) => problem({ text, at }, 'is neither a resource nor a root output', graph.nodes()));
}

/** What the configuration offers in the form that the target was written in. */
function spellingsLike(target: string, blocks: Address[]): string[] {
  const modules = blocks.flatMap((block) =>
    stepsOf(block).map((_, i, steps) => steps.slice(0, i + 1).join('.')),
  );
  if (!target.includes('*')) {
    const inModules = blocks.filter(({ block }) => block.endsWith(`.${withoutKeys(target)}`));
    return inModules.length > 0 ? inModules.map(({ block }) => block) : modules;
  }
  return [...blocks.map(({ type }) => type), ...modules].map((prefix) => `${prefix}.*`);
}

function problem({ text, at }: Located, complaint: string, candidates: Iterable<string>): Problem {
  const all = [...candidates];
  const guess =
    didYouMean(withoutKeys(text), all) ?? all.find((name) => name.endsWith(`.${withoutKeys(text)}`));
  return { at, message: `${quote(text)} ${complaint}${guess ? `; did you mean ${quote(guess)}?` : ''}` };
}
