import { alg, Graph } from '@dagrejs/graphlib';
import { reach } from '../../terraform/graph.js';
import { destroys, writes, type Change } from '../../terraform/plan.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { edgesOf, type Work } from '../work.js';
import { sharings, type Sharing } from './shared-values.js';

/**
 * Sets of graph nodes whose changes must share a pass. Terraform orders a delete or replacement against
 * its changing ancestors and descendants only when one plan holds them all. Resources that use the same
 * ephemeral value are grouped too.
 */
export class DestroyGroups {
  readonly #groupOf = new Map<string, string[]>();

  readonly shared: Sharing[];

  constructor(private readonly work: Work) {
    this.shared = sharings(work.oneTimeValues, work.changes);
    const destructive = work.changes.filter(destroys).map(blockOf);
    if (destructive.length + this.shared.length === 0) return;
    const [parents, children] = [edgesOf(work, 'parents'), edgesOf(work, 'children')];
    const changing = [...work.changes.filter(writes).map(blockOf), ...companionBlocks(work, work.changes)];
    const [belowDestructive, aboveDestructive] = [reach(destructive, children), reach(destructive, parents)];
    const belowChanging = reach(changing, children);

    // Two nodes are in one group if their edge lies on a path between a destroyed block and a changing one.
    const links: [string, string][] = [];
    for (const node of reach(changing, parents)) {
      for (const parent of parents(node)) {
        if (belowDestructive.has(parent) || (aboveDestructive.has(node) && belowChanging.has(parent))) {
          links.push([node, parent], [parent, node]);
        }
      }
    }
    for (const blocks of this.shared.map(({ changes }) => changes.map(blockOf))) {
      for (const [i, block] of blocks.entries()) links.push([block, blocks.at(i - 1) ?? block]);
    }
    const byNode = groupBy(links, ([node]) => node);
    const seen = new Set<string>();
    for (const start of byNode.keys()) {
      const group = [...reach([start], (node) => (byNode.get(node) ?? []).map(([, other]) => other), seen)];
      for (const node of group) this.#groupOf.set(node, group);
    }
  }

  /** Edges that reach a node's whole group. They all go by way of its first node, so that a walk stays linear. */
  readonly withinGroup = (node: string): string[] => {
    const group = this.#groupOf.get(node) ?? [];
    return group[0] === node ? group : group.slice(0, 1);
  };

  /** What a pass must also hold if it holds this node. */
  readonly required = (node: string): string[] => [
    ...this.work.graph.parents(node),
    ...this.withinGroup(node),
  ];

  of(node: string): string[] | undefined {
    return this.#groupOf.get(node);
  }

  /** The blocks and all they require, dependencies first. The nodes of one entry cannot be parted. */
  inOrder(blocks: Iterable<string>): string[][] {
    const nodes = reach(blocks, this.required);
    const head = (node: string) => this.of(node)?.[0] ?? node;
    const contracted = new Graph();
    for (const node of nodes) {
      contracted.setNode(head(node));
      for (const parent of this.work.graph.parents(node)) contracted.setEdge(head(node), head(parent));
    }
    return alg.tarjan(contracted).map((heads) => heads.flatMap((node) => this.of(node) ?? [node]));
  }
}

/**
 * What depends on a replacement that creates first. It may be where `create_before_destroy` is written,
 * and that spreads to the parent only if the block is in the plan.
 */
export function companionBlocks({ graph, deferred }: Work, changes: Change[]): string[] {
  const below = graph.below(changes.filter(({ createFirst }) => createFirst).map(blockOf));
  return graph.managedAmong(below).filter((block) => !deferred.has(block));
}
