import type { Manifest } from '../../manifest/types.js';
import { inferStages } from '../../plan/stages/infer.js';
import { Membership } from '../../plan/stages/membership.js';
import type { Inferred } from '../../plan/work.js';
import type { Launch } from '../../terraform/client.js';
import type { Dependencies } from '../../terraform/graph.js';
import { Scratch } from '../../terraform/scratch.js';
import type { VariableArgument } from '../request.js';
import { checkAgainst, openProject, readManifest } from './open.js';

export type OutlineRequest = Launch & { manifestFile?: string; variables: VariableArgument[] };

/** What can be said of a configuration's stages without a plan. */
export interface Outline {
  manifest: Manifest;
  graph: Dependencies;
  membership: Membership;
  inferred: Map<string, Inferred>;
  providers: Map<string, string>;
}

export async function outline(request: OutlineRequest, signal: AbortSignal): Promise<Outline> {
  const scratch = new Scratch();
  try {
    const project = await openProject(request, scratch, signal);
    const manifest = await readManifest(project, request.manifestFile);
    const { graph, providers } = await checkAgainst(project, manifest, { readProviders: true });
    const inferred = inferStages(graph, manifest);
    return { manifest, graph, providers, inferred, membership: new Membership(manifest, providers) };
  } finally {
    scratch.remove();
  }
}
