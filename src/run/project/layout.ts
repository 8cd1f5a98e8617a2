import type { Manifest } from '../../manifest/types.js';
import { inferStages } from '../../plan/stages/infer.js';
import { Membership } from '../../plan/stages/membership.js';
import { findOneTimeValues } from '../../terraform/one-time-values.js';
import type { Layout } from '../state/run-state.js';
import { checkAgainst, type Project } from './open.js';

/** Reads the dependency graph at most once. A run with nothing to do never needs it. */
export class LayoutReader {
  #reading?: Promise<Layout>;

  /** With `strict`, a manifest that names what the configuration lacks is refused. */
  constructor(
    private readonly project: Project,
    private readonly manifest: Manifest,
    private readonly strict: boolean,
  ) {}

  load(): Promise<Layout> {
    const { project, manifest, strict } = this;
    return (this.#reading ??= checkAgainst(project, manifest, { strict }).then(
      async ({ graph, providers }) => ({
        graph,
        membership: new Membership(manifest, providers),
        inferred: inferStages(graph, manifest),
        oneTimeValues: await findOneTimeValues(project.source, graph),
      }),
    ));
  }

  /** Starts to read in the background. An error waits for whoever needs the graph. */
  prefetch(): void {
    this.load().catch(() => undefined);
  }

  async settle(): Promise<void> {
    await this.#reading?.catch(() => undefined);
  }
}
