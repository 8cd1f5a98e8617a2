import { join } from 'node:path';
import { readLifecycles, type Lifecycles } from '../../terraform/lifecycles.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { configFilesIn, readIfThere } from '../../terraform/workdir.js';
import type { Project } from '../project/open.js';
import { currentState } from '../project/state-watch.js';
import type { PlanOnDisk, RunState } from '../state/run-state.js';

/** Parsing the configuration takes time, so a run of one pass reads only what its retries could need. */
export async function lifecyclesOf(
  project: Project,
  { manifest, layout, deferred, request }: Pick<RunState, 'manifest' | 'layout' | 'deferred' | 'request'>,
  { file, plan: { changes } }: PlanOnDisk,
): Promise<Lifecycles> {
  const { source, workdir, tool } = project;
  const hasPasses =
    request.mode === 'normal' && (manifest.stages.length + deferred.size > 0 || request.resume);
  const mentions = (pattern: RegExp) =>
    [...new Set(workdir.modules().values())].some((dir) =>
      configFilesIn(dir, tool.name === 'OpenTofu').some((name) =>
        pattern.test(readIfThere(join(dir, name)) ?? ''),
      ),
    );
  const deletes = request.mode === 'normal' && changes.some(({ action }) => action === 'delete');
  const state = deletes ? (PlanFile.open(file)?.state() ?? (await currentState(project, request))) : {};
  return readLifecycles(source, layout.graph, changes, state, hasPasses ? mentions : undefined);
}
