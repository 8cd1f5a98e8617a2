import { alg, Graph } from '@dagrejs/graphlib';
import { hasHooks, type Stage } from '../../manifest/types.js';
import { reach } from '../../terraform/graph.js';
import { destroys } from '../../terraform/plan.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { sharingText } from '../targeting/shared-values.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { smallest, type Item, type Work } from '../work.js';

/** Stages with work that run as one: nearly always a single stage, or none for a part of `rest`. */
export interface Group {
  stages: Stage[];
  /** The stages whose gates are checked first. */
  gated: Stage[];
  items: Item[];
  /** Directly or not. */
  needs: Set<Group>;
  parallelism?: number;
}

export interface Grouping {
  groups: Group[];
  /** The stage that names each item, or another item of its destroy group. */
  owners: Map<Item, Stage>;
  notes: string[];
}

export const hasDeferred = (items: Item[]): boolean => items.some(({ change }) => !change);

/** Sorts the work into the manifest's stages, and what is left into an early and a late `rest`. */
export function groupItems(items: Item[], work: Work, destroyGroups: DestroyGroups): Grouping {
  const owners = findOwners(items, work, destroyGroups);
  const byStage = groupBy(items, (item) => owners.get(item));
  const active = work.manifest.stages.filter((stage) => byStage.has(stage));
  const itemsOf = (stage: Stage) => byStage.get(stage) ?? [];

  const needs = new Graph();
  for (const stage of work.manifest.stages) {
    needs.setNode(stage.name);
    for (const other of stage.needs) needs.setEdge(stage.name, other);
  }
  const neededBy = (name: string) => reach([name], (node) => needs.successors(node) ?? []);
  addImpliedNeeds(needs, neededBy, active, itemsOf, work);
  const written = new Map(active.map((stage) => [stage, neededBy(stage.name)]));
  const causes = mergeByDestroyGroup(needs, owners, destroyGroups);

  const groups: Group[] = [];
  const notes: string[] = [];
  for (const names of alg.tarjan(needs)) {
    const stages = active.filter(({ name }) => names.includes(name));
    const [first] = stages;
    if (!first) continue;
    const follows = (stage: Stage) => stages.some((it) => it !== stage && written.get(stage)?.has(it.name));
    const gated = stages.filter((stage) => stage.gates.length > 0);
    const needed = neededBy(first.name);
    groups.push({
      stages,
      gated: gated.filter((stage) => !follows(stage)),
      items: stages.flatMap(itemsOf),
      needs: new Set(groups.filter((group) => group.stages.some(({ name }) => needed.has(name)))),
      parallelism: smallest(stages.map(({ parallelism }) => parallelism)),
    });
    if (stages.length > 1) notes.push(mergeNote(stages, gated.filter(follows), causes));
  }
  return { groups: withRest(groups, byStage.get(undefined) ?? [], work), owners, notes };
}

function findOwners(
  items: Item[],
  { membership, destroy, graph, manifest }: Work,
  destroyGroups: DestroyGroups,
): Map<Item, Stage> {
  const owners = new Map<Item, Stage>();
  if (destroy) return owners;
  const stageOfGroup = new Map<string[] | undefined, Stage>();
  for (const item of items) {
    const stage = item.change ? membership.ofInstance(item.address) : membership.ofBlock(item.address);
    const destroyGroup = item.change && destroyGroups.of(blockOf(item));
    if (stage) owners.set(item, stage);
    if (stage && destroyGroup && !stageOfGroup.has(destroyGroup)) stageOfGroup.set(destroyGroup, stage);
  }
  for (const item of items) {
    const stage = item.change && stageOfGroup.get(destroyGroups.of(blockOf(item)));
    if (stage && !owners.has(item)) owners.set(item, stage);
  }
  // No pattern matches a data source, and a stage of nothing else would never have work to show.
  const reads = items.filter((item) => !item.address.managed && !owners.has(item));
  const byStage = groupBy(reads.length > 0 ? items.filter((it) => !it.change) : [], (it) => owners.get(it));
  for (const stage of manifest.stages) {
    const above = graph.above((byStage.get(stage) ?? []).map(blockOf));
    for (const item of reads) if (!owners.has(item) && above.has(blockOf(item))) owners.set(item, stage);
  }
  return owners;
}

/** Stages that the manifest leaves unordered follow Terraform's order, so that none is pulled past its gate or hook. */
function addImpliedNeeds(
  needs: Graph,
  neededBy: (name: string) => Set<string>,
  active: Stage[],
  itemsOf: (stage: Stage) => Item[],
  { graph }: Work,
): void {
  const waits = (stage: Stage) => stage.gates.length > 0 || hasHooks(stage) || hasDeferred(itemsOf(stage));
  for (const stage of active) {
    let below: Set<string> | undefined;
    for (const other of active) {
      const canShare = !waits(stage) && !waits(other) && stage.parallelism === other.parallelism;
      if (canShare || neededBy(stage.name).has(other.name) || neededBy(other.name).has(stage.name)) continue;
      below ??= graph.below(itemsOf(stage).map(blockOf));
      if (itemsOf(other).some((item) => below?.has(blockOf(item)))) needs.setEdge(other.name, stage.name);
    }
  }
}

/** Makes stages that share a destroy group need each other. Returns the reason, by stage. */
function mergeByDestroyGroup(
  needs: Graph,
  owners: Map<Item, Stage>,
  destroyGroups: DestroyGroups,
): Map<Stage, string> {
  const causes = new Map<Stage, string>();
  for (const [destroyGroup, members] of groupBy(
    owners,
    ([item]) => item.change && destroyGroups.of(blockOf(item)),
  )) {
    const [first, ...others] = new Set(members.map(([, stage]) => stage));
    const cause =
      destroyGroup &&
      others.length > 0 &&
      causeOf(
        members.map(([item]) => item),
        destroyGroups,
      );
    if (!first || !cause) continue;
    for (const { name } of others) needs.setEdge(first.name, name).setEdge(name, first.name);
    causes.set(first, cause);
  }
  return causes;
}

function causeOf(items: Item[], destroyGroups: DestroyGroups): string | undefined {
  const destroyed = items.find(({ change }) => change && destroys(change))?.address.text;
  if (destroyed) {
    return `${destroyed} is deleted or replaced, and Terraform orders that with the changes around it only within one pass`;
  }
  const changes = new Set(items.map(({ change }) => change));
  const sharing = destroyGroups.shared.find((it) => it.changes.some((change) => changes.has(change)));
  return (
    sharing &&
    sharingText(
      sharing.name,
      sharing.changes.map(({ address }) => address.text),
    )
  );
}

function mergeNote(stages: Stage[], skipped: Stage[], causes: Map<Stage, string>): string {
  const names = (list: Stage[]) => list.map(({ name }) => name).join(', ');
  const cause = stages.map((stage) => causes.get(stage)).find(Boolean);
  return (
    `Stages ${names(stages)} are merged: ${cause}.` +
    (skipped.length > 0 ? ` The gate of ${names(skipped)} is skipped.` : '')
  );
}

/** `rest` runs last, but what does not wait for a gated or deferred stage runs before the first of those. */
function withRest(groups: Group[], unnamed: Item[], { graph }: Work): Group[] {
  const rest = (items: Item[], needs: Group[]): Group => ({
    stages: [],
    gated: [],
    items,
    needs: new Set(needs),
  });
  const pauses = (group: Group) => group.gated.length > 0 || hasDeferred(group.items);
  const waiting = groups.filter((group) => pauses(group) || [...group.needs].some(pauses));
  const below = graph.below(waiting.flatMap(({ items }) => items.map(blockOf)));
  const splits = waiting.length > 0 || hasDeferred(unnamed);
  const goesEarly = groupBy(
    unnamed,
    (item) => splits && item.change !== undefined && !below.has(blockOf(item)),
  );
  const early = rest(
    goesEarly.get(true) ?? [],
    groups.filter((group) => !waiting.includes(group)),
  );
  for (const group of early.items.length > 0 ? waiting : [])
    group.needs = new Set([...group.needs, early, ...early.needs]);
  const late = rest(goesEarly.get(false) ?? [], [...groups, early]);
  return [...groups, early, late].filter(({ items }) => items.length > 0);
}
