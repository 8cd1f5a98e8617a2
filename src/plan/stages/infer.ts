import type { Manifest } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import { reach, type Dependencies } from '../../terraform/graph.js';
import { REST, type Inferred } from '../work.js';

const GENERIC_TYPE = /^(terraform_data|null_resource|azapi_\w+|time_\w+|random_\w+)$/;
const GENERIC_NAME = /^(this|main|default|example)$/;

/** `azurerm_databricks_workspace.this` is the `databricks-workspace`; a `terraform_data` goes by its own name. */
function nameFor({ type, name, block }: Address, taken: ReadonlySet<string>): string {
  const module = /.*module\.([^.]+)\./.exec(block)?.[1];
  const own = GENERIC_NAME.test(name) ? (module ?? name) : name;
  return unused(GENERIC_TYPE.test(type) ? own : type.replace(/^[^_]+_/, ''), taken);
}

function unused(words: string, taken: ReadonlySet<string>): string {
  const name = words.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  let candidate = name;
  for (let n = 2; taken.has(candidate); n++) candidate = `${name}-${n}`;
  return candidate;
}

const namesIn = ({ stages }: Manifest) => new Set([REST, ...stages.map(({ name }) => name)]);

/** Names the resources that providers are configured from, and what those providers manage. */
export function inferStages(graph: Dependencies, manifest: Manifest): Map<string, Inferred> {
  const taken = namesIn(manifest);
  const inferred = new Map<string, Inferred>();
  const configured = graph.providers
    .map((provider) => ({ provider, sources: graph.nearestManaged(provider.node) }))
    .filter(({ sources }) => sources.length > 0)
    // If provider B is configured from an object of provider A, B comes later here, so its objects get B's name.
    .map((it) => ({ ...it, depth: graph.above([it.provider.node]).size }))
    .sort((a, b) => a.depth - b.depth);

  for (const { provider, sources } of configured) {
    for (const address of sources.flatMap((block) => graph.blocks.get(block) ?? [])) {
      const reason = `the provider ${provider.name} is configured from it`;
      inferred.set(address.block, { name: nameFor(address, taken), reason });
    }
    const objects = {
      name: unused(`${provider.name}-objects`, taken),
      reason: `the provider ${provider.name} is configured from ${sources.join(', ')}`,
      provider,
    };
    for (const node of graph.below([provider.node])) if (graph.blocks.has(node)) inferred.set(node, objects);
  }
  return inferred;
}

/** Names deferred blocks that no provider accounts for, each with what depends on it. */
export function inferFromDeferred(
  deferred: ReadonlyMap<string, string>,
  graph: Dependencies,
  known: ReadonlyMap<string, Inferred>,
  manifest: Manifest,
): Map<string, Inferred> {
  const taken = namesIn(manifest);
  const inferred = new Map(known);
  const dependents = graph.below(deferred.keys());
  const seen = new Set<string>();
  for (const [block, reason] of deferred) {
    const address = graph.blocks.get(block);
    if (!address || dependents.has(block) || known.get(block)?.provider) continue;
    const stage = { name: nameFor(address, taken), reason: `${block} is deferred: ${reason}` };
    for (const node of reach([block], graph.children, seen))
      if (!known.get(node)?.provider) inferred.set(node, stage);
  }
  return inferred;
}
