// A destroy is one apply, in which the relay holds deletes so that the stages go in reverse.
import { reach } from '../../terraform/graph.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { edgesOf, type Work } from '../work.js';

export interface DeleteOrder {
  /** The stage that goes first, and an address for each of its deletes. */
  stage: string;
  first: string[];
  then: string[];
}

type Wish = [stage: string, first: Change[], then: Change[]];

/**
 * Which deletes should go before which, the most important first: the manifest's stages in reverse, then a provider's
 * objects before the network path to that provider, and then `rest` before the stages.
 */
function wishes(deletes: Change[], { manifest, membership, inferred, graph }: Work): Wish[] {
  const byStage = groupBy(deletes, ({ address }) => membership.ofInstance(address)?.name);
  const inStages = (names: Iterable<string | undefined>) => [...names].flatMap((it) => byStage.get(it) ?? []);
  const needsOf = new Map(manifest.stages.map(({ name, needs }) => [name, needs]));
  const needed = (names: string[]) => reach(names, (name) => needsOf.get(name) ?? []);
  const providerOf = (change: Change) => inferred.get(blockOf(change))?.provider?.node;
  const rest = inStages([undefined]);
  return [
    ...manifest.stages.map(({ name, needs }): Wish => [name, inStages([name]), inStages(needed(needs))]),
    // No reference leads from a workspace's objects to the endpoints, DNS links and roles that they need.
    ...[...groupBy(deletes, providerOf)].flatMap(([node, objects]): Wish[] => {
      const above = graph.above(node === undefined ? [] : [node]);
      const others = deletes.filter((it) => providerOf(it) === undefined || above.has(providerOf(it) ?? ''));
      return node === undefined
        ? []
        : [[inferred.get(objects[0]?.address.block ?? '')?.name ?? '', objects, others]];
    }),
    // A gate may wait for anything that is in no stage.
    ...manifest.stages
      .filter(({ gates }) => gates.length > 0)
      .map(({ name }): Wish => [name, inStages([name]), rest]),
    ['rest', rest, inStages(needsOf.keys())],
  ];
}

/**
 * Terraform's dependencies always win. If Terraform must delete `a` before `b`, `a` is never held for `b`, as that
 * would wait for ever.
 */
export function deleteOrder(work: Work, changes: Change[]): DeleteOrder[] {
  const deletes = work.destroy ? changes.filter(destroys) : [];
  type Node = string | Change | Change[];
  const later = new Map<Node, Node[]>(groupBy(deletes, blockOf));
  const earlier = new Map<Node, Node[]>();
  const link = (links: typeof later, from: Node, to: Node) =>
    links.set(from, [...(links.get(from) ?? []), to]);
  const along =
    (links: typeof later, side: 'parents' | 'children') =>
    (node: Node): Node[] => {
      const block = typeof node === 'string' ? node : Array.isArray(node) ? '' : blockOf(node);
      return [...edgesOf(work, side)(block), ...(links.get(node) ?? [])];
    };
  for (const [block, instances] of later) earlier.set(block, [...instances]);

  const orders: DeleteOrder[] = [];
  const add = (stage: string, first: Change[], then: Change[]) => {
    if (first.length === 0 || then.length === 0) return;
    for (const change of first) link(later, change, first);
    for (const change of then) link(earlier, change, first);
    later.set(first, then);
    earlier.set(first, first);
    const steps = (it: Change) =>
      [...it.deposed, ...(it.action === 'delete' ? [''] : [])].map(() => it.address.text);
    orders.push({ stage, first: first.flatMap(steps), then: then.map(({ address }) => address.text) });
  };
  for (const [stage, first, then] of wishes(deletes, work)) {
    const before = reach<Node>(first, along(earlier, 'children'));
    add(
      stage,
      first,
      then.filter((it) => !before.has(it)),
    );
    // If Terraform must delete `x` before `a` of this stage, `x` cannot wait for `a`. It can still wait for `b`.
    const bound = then.filter((it) => before.has(it));
    const after = reach<Node>(bound, along(later, 'parents'));
    add(
      stage,
      first.filter((it) => !after.has(it)),
      bound,
    );
  }
  return orders;
}
