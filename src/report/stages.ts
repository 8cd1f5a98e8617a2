// The output of `azstage stages`.
import { didYouMean, quote } from '../manifest/problems.js';
import { writeManifest } from '../manifest/write.js';
import { outline, type Outline, type OutlineRequest } from '../run/project/outline.js';
import { checkText } from '../checks/view.js';
import { effectiveManifest, type Effective } from '../plan/stages/effective.js';
import { BUILT_IN_LANES } from '../lanes/table.js';
import { blockMatcher } from '../plan/stages/match.js';
import { SOFT_ORDERINGS } from '../plan/soft-order.js';
import { REST } from '../plan/work.js';
import { parseAddress, type Address } from '../terraform/address.js';
import { UserError } from '../terraform/diagnostic.js';

export async function describeStages(
  request: OutlineRequest,
  { format, why }: { format: 'yaml' | 'mermaid'; why?: string },
  signal: AbortSignal,
): Promise<string> {
  const known = await outline(request, signal);
  const effective = effectiveManifest(known);
  if (why !== undefined) return explainPlace(why, known, effective);
  if (format === 'yaml' && hasNothingToOrder(known, effective)) return NOTHING_TO_ORDER;
  return format === 'yaml' ? asYaml(known, effective) : asMermaid(known, effective);
}

// A comment, because people send this output to stages.yaml.
const NOTHING_TO_ORDER = '# This configuration has no stages to order, so it needs no stages.yaml.';

function hasNothingToOrder({ manifest }: Outline, { manifest: { stages } }: Effective): boolean {
  return stages.length === 0 && !manifest.source;
}

function managedBlocks({ graph }: Outline): Address[] {
  return [...graph.blocks.values()].filter(({ managed }) => managed);
}

function builtInRules(types: string[], all: string[]): string[] {
  const lanes = BUILT_IN_LANES.filter(({ members }) => members.some(({ type }) => types.includes(type)));
  const orderings = SOFT_ORDERINGS.filter(
    ({ first, then }) => all.includes(first) && then.some((it) => types.includes(it)),
  );
  return [
    ...lanes.map(({ name, reason }) => `Built-in lane ${name}: ${reason}.`),
    ...orderings.map(({ first, reason }) => `Created after ${first}: ${reason}.`),
  ];
}

function asYaml(known: Outline, { manifest, reasons, stageOf }: Effective): string {
  const blocks = managedBlocks(known);
  const types = blocks.map(({ type }) => type);
  const rules = builtInRules(types, types);
  const header = [
    'Stages for azstage. Commit this as stages.yaml, beside the configuration.',
    `What no stage names is applied as "${REST}" (${blocks.length - stageOf.size} of ${blocks.length} resource blocks).`,
    ...(rules.length > 0
      ? ['', 'These apply too, and need no entry:', ...rules.map((rule) => `- ${rule}`)]
      : []),
  ];
  const stages = Object.fromEntries([...reasons].map(([name, reason]) => [name, `Inferred: ${reason}.`]));
  return writeManifest(manifest, { header: header.join('\n'), stages });
}

function asMermaid(known: Outline, { manifest: { stages }, stageOf }: Effective): string {
  const id = (name: string) => `s${stages.findIndex((stage) => stage.name === name)}`;
  const label = (lines: string[]) =>
    lines.map((it) => it.replace(/[^\w .:/-]/gu, (char) => `#${char.codePointAt(0)};`)).join('<br>');
  const count = (n: number) => `${n} ${n === 1 ? 'block' : 'blocks'}`;
  const sizes = [...stageOf.values()];
  // A block counts for its first stage, so one that takes only its other instances has no size.
  const size = (name: string) =>
    sizes.includes(name) ? [count(sizes.filter((it) => it === name).length)] : [];
  const rest = managedBlocks(known).length - stageOf.size;
  const lines = stages.flatMap(({ name, needs, gates }) => [
    `${id(name)}["${label([name, ...size(name), ...gates.map((it) => `gate: ${checkText(it)}`)])}"]`,
    ...needs.map((other) => `${id(other)} --> ${id(name)}`),
  ]);
  if (rest > 0)
    lines.push(`${REST}(["${label([REST, count(rest), 'last, or ahead of a gated or deferred stage'])}"])`);
  return ['flowchart LR', ...lines.map((line) => `  ${line}`), ''].join('\n');
}

function explainPlace(text: string, known: Outline, { manifest, reasons, stageOf }: Effective): string {
  const { graph, membership, inferred, providers } = known;
  const address = parseAddress(text);
  if (!address || !graph.blocks.has(address.block)) {
    const guess = didYouMean(address?.block ?? text, graph.blocks.keys());
    throw new UserError(
      `${quote(text)} is no resource in the configuration`,
      guess ? `Did you mean ${quote(guess)}?` : '',
    );
  }
  const named = text === address.block ? membership.ofBlock(address) : membership.ofInstance(address);
  const name = named?.name ?? (membership.ofBlock(address) ? undefined : stageOf.get(address.block));
  const stage = manifest.stages.find((it) => it.name === name);
  const entry =
    named?.targets.find((it) => blockMatcher(it.text)(graph.blocks.get(address.block) ?? address)) ??
    named?.providers.find((it) => it.text === providers.get(address.block));
  const because = entry
    ? `${quote(entry.text)} selects it (${entry.at.file}:${entry.at.line})`
    : (reasons.get(name ?? '') ?? 'azstage inferred it');

  const users = new Set([...graph.below([address.block])].map((node) => stageOf.get(node)));
  const earlier = manifest.stages.slice(0, stage ? manifest.stages.indexOf(stage) : undefined);
  const puller = earlier.find((it) => users.has(it.name));
  const source = inferred.get(address.block);
  const ownLanes = manifest.lanes.filter(({ members }) =>
    members.some(({ pattern }) => blockMatcher(pattern.text)(address)),
  );
  const facts = [
    stage?.needs.length ? `That stage runs after ${stage.needs.join(', ')}.` : [],
    stage?.gates.map((gate) => `That stage first waits for its gate: ${checkText(gate)}.`) ?? [],
    puller ? `Stage ${puller.name} depends on it, and pulls it in when both have changes.` : [],
    source?.provider
      ? `It is deferred while ${graph.nearestManaged(source.provider.node).join(', ')} is yet to be created.`
      : [],
    ownLanes.map((lane) => `The manifest puts it in the lane ${lane.name}.`),
    builtInRules(
      [address.type],
      managedBlocks(known).map(({ type }) => type),
    ),
  ].flat();
  const where =
    manifest.stages.length === 0
      ? `${text} is applied with everything else: this configuration has no stages to order.`
      : name === undefined
        ? `${text} is in no stage. It is applied as "${REST}": after the stages, or before one with a gate or deferred blocks if it does not depend on that one.`
        : `${text} is in stage ${name}: ${because}.`;
  return [where, ...facts.map((fact) => `  ${fact}`), ''].join('\n');
}
