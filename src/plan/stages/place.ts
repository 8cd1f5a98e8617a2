import type { Stage } from '../../manifest/types.js';
import { reach } from '../../terraform/graph.js';
import { hasDeferred, type Group, type Grouping } from './groups.js';
import { softPrerequisites } from './soft-order.js';
import type { DestroyGroups } from '../targeting/destroy-groups.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { REST, type Item, type Work } from '../work.js';

export interface Placed extends Item {
  group: Group;
  /** The stage that it is reported under. */
  stage: string;
  /** The stage that names it, which differs when an earlier one pulled it in. */
  owner?: Stage;
}

/** Orders the groups, and gives each the dependencies that are not yet applied. Each entry can share a pass. */
export function place({ groups, owners }: Grouping, work: Work, destroyGroups: DestroyGroups): Placed[][] {
  const open = new Set(groups.flatMap(({ items }) => items));
  const byBlock = groupBy(open, blockOf);
  const seen = new Set<string>();
  const unnamed = (item: Item) =>
    work.destroy ? 'destroy' : (work.inferred.get(blockOf(item))?.name ?? REST);

  return inSteps(groups).map((step) => {
    const placed: Placed[] = [];
    const take = (item: Item, group: Group, stage?: string) => {
      const owner = owners.get(item);
      if (open.delete(item))
        placed.push({ ...item, group, owner, stage: stage ?? owner?.name ?? unnamed(item) });
    };
    for (const group of step) for (const item of group.items) take(item, group);
    for (const [group, own] of groupBy(placed, (item) => item.group)) {
      const soft = softPrerequisites(own, open, owners, work.graph);
      for (const node of reach(
        [...own.map(blockOf).flatMap(destroyGroups.required), ...soft],
        destroyGroups.required,
        seen,
      )) {
        for (const item of byBlock.get(node) ?? []) if (item.change) take(item, group, group.stages[0]?.name);
      }
    }
    return placed;
  });
}

/** What can run at once goes first, then what waits at a gate, then what is deferred. */
function inSteps(groups: Group[]): Group[][] {
  const rankOf = new Map(groups.map((it) => [it, hasDeferred(it.items) ? 2 : Math.min(it.gated.length, 1)]));
  const rank = (group: Group) => rankOf.get(group) ?? 0;
  const steps: Group[][] = [];
  for (let open = groups; ;) {
    const waitsFor = new Set(open);
    const ready = open.filter(({ needs }) => ![...needs].some((group) => waitsFor.has(group)));
    const [first, ...others] = ready.sort((a, b) => rank(a) - rank(b));
    if (!first) return steps;
    const alike = (it: Group) =>
      it.gated.length + first.gated.length === 0 &&
      rank(it) === rank(first) &&
      it.parallelism === first.parallelism;
    const step = [first, ...others.filter(alike)];
    steps.push(step);
    open = open.filter((group) => !step.includes(group));
  }
}

/** One warning for each stage that takes resources from a later one. */
export function pullWarnings(placed: Placed[]): string[] {
  const pulled = placed.filter(({ owner, stage }) => owner && owner.name !== stage);
  return [...groupBy(pulled, ({ owner, stage }) => `${stage} ${owner?.name}`).values()].flatMap((items) =>
    items.slice(0, 1).map(({ address, owner, stage }) => {
      const more = items.length > 1 ? ` and ${items.length - 1} more` : '';
      const gate = owner?.gates.length ? ', ahead of its gate' : '';
      const why =
        address.text === address.block ? '' : ' To Terraform, a dependency on one instance is one on all.';
      return `Stage ${stage} depends on ${address.text}${more}, and pulls that in from the later stage ${owner?.name}${gate}.${why}`;
    }),
  );
}
