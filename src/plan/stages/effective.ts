import type { Located, Manifest, Stage } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import type { Dependencies } from '../../terraform/graph.js';
import { groupBy } from '../../collections.js';
import type { Inferred } from '../work.js';
import type { Membership } from './membership.js';

export interface Effective {
  manifest: Manifest;
  /** Why each added stage is there. */
  reasons: Map<string, string>;
  /** The stage of each managed block that has one. */
  stageOf: Map<string, string>;
}

const NOWHERE = { file: '', line: 0, column: 0 };
const located = (text: string): Located => ({ text, at: NOWHERE });

/** The manifest with the inferred stages written out, for the blocks that it does not name itself. */
export function effectiveManifest(known: {
  manifest: Manifest;
  graph: Dependencies;
  membership: Membership;
  inferred: ReadonlyMap<string, Inferred>;
  providers: ReadonlyMap<string, string>;
}): Effective {
  const { manifest, graph, membership, inferred, providers } = known;
  const managed = [...graph.blocks.values()].filter((address) => address.managed);
  const stageOf = new Map(
    managed.flatMap((address) => {
      const name = (membership.ofBlock(address) ?? inferred.get(address.block))?.name;
      return name === undefined ? [] : [[address.block, name] as const];
    }),
  );
  const unnamed = managed.filter((address) => !membership.ofBlock(address) && inferred.has(address.block));
  const added = [...groupBy(unnamed, ({ block }) => stageOf.get(block) ?? '')]
    .map(([name, blocks]) => ({ name, blocks, above: graph.above(blocks.map(({ block }) => block)) }))
    .sort((a, b) => a.above.size - b.above.size);

  const stages = [...manifest.stages];
  const reasons = new Map<string, string>();
  for (const { name, blocks, above } of added) {
    const { reason = '', provider } = inferred.get(blocks[0]?.block ?? '') ?? {};
    const upstream = new Set([...above].map((node) => stageOf.get(node)));
    // `providers: [name]` takes every block of that provider, so it is written only if they all belong to this stage.
    const ofProvider = ({ block }: Address) =>
      provider !== undefined && providers.get(block) === provider.name;
    const byProvider =
      blocks.some(ofProvider) && unnamed.filter(ofProvider).every((it) => blocks.includes(it));
    const stage: Stage = {
      name,
      at: NOWHERE,
      needs: stages.map((it) => it.name).filter((it) => upstream.has(it)),
      providers: byProvider && provider ? [located(provider.name)] : [],
      targets: blocks.filter((it) => !(byProvider && ofProvider(it))).map(({ block }) => located(block)),
      exclude: [],
      gates: [],
      retry: {},
    };
    stages.push(stage);
    reasons.set(name, reason);
  }
  return { manifest: { ...manifest, stages }, reasons, stageOf };
}
