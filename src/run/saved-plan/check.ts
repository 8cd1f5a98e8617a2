import { join, relative } from 'node:path';
import { UserError } from '../../terraform/diagnostic.js';
import { LOCK_FILE, parseLockFile } from '../../terraform/lock-file.js';
import type { PlanFile, PlanScope } from '../../terraform/plan-file.js';
import { memberOf, textOf } from '../../terraform/values.js';
import { configFilesIn, modulePath, readIfThere, type Workdir } from '../../terraform/workdir.js';
import type { Project } from '../project/open.js';
import { currentState } from '../project/state-watch.js';
import type { Request } from '../request.js';
import type { Saved } from './format.js';

/** The settings by which the backends say where a state is. */
const PLACE = `storage_account_name container_name key bucket prefix workspace_key_prefix path workspace_dir
  namespace secret_suffix`.split(/\s+/);
/** These can come from the environment instead, and then neither the plan nor the folder records them. */
const PLACE_IF_GIVEN = ['address', 'schema_name', 'organization'];
const NEW_PLAN = 'Nothing was changed. Make a new plan, and apply that.';

/** Later passes are planned from the working files and the current state, so both must be the plan's own. */
export async function refuseIfOutdated(
  project: Project,
  request: Request,
  zip: PlanFile,
  saved?: Saved,
): Promise<void> {
  const { workdir, binding } = project;
  const { workspace = binding.workspace, backend } = zip.scope();
  if (workspace !== binding.workspace) {
    throw new UserError(
      'Saved plan is for another workspace',
      `It was made for "${workspace}", and "${binding.workspace}" is selected. Nothing was changed.`,
    );
  }

  const moved = await otherPlace(backend, workdir);
  if (moved.length > 0) {
    throw new UserError(
      'Saved plan is for another backend',
      `This folder is initialised with another ${moved.join(', ')}. Nothing was changed.`,
    );
  }

  // A downloaded module lies in TF_DATA_DIR, which may differ from job to job.
  const installed = workdir.modules();
  const edited = zip.modules().flatMap(({ key, dir: plannedDir, files }) => {
    const dir = relative(workdir.dir, installed.get(modulePath(key)) ?? workdir.path(plannedDir));
    if (key === '' && saved?.generated?.text) files.set(saved.generated.name, saved.generated.text);
    const present = configFilesIn(workdir.path(dir), project.tool.name === 'OpenTofu');
    const differs = (name: string) => readIfThere(workdir.path(join(dir, name))) !== files.get(name);
    return [...new Set([...files.keys(), ...present])].filter(differs).map((name) => join(dir, name));
  });
  if (providersIn(zip.text(LOCK_FILE)) !== providersIn(readIfThere(workdir.path(LOCK_FILE))))
    edited.push(LOCK_FILE);
  if (edited.length > 0) {
    throw new UserError(
      'The configuration has changed since the plan was saved',
      `These files differ from the plan's: ${edited.join(', ')}. ${NEW_PLAN}`,
    );
  }

  const [planned, current] = [zip.state(), await currentState(project, request)];
  if (planned.lineage && current.lineage && planned.lineage !== current.lineage) {
    throw new UserError(
      'Saved plan does not match the given state',
      `It was made from another state. ${NEW_PLAN}`,
    );
  }
  if (!request.resume && (planned.serial ?? 0) !== (current.serial ?? 0)) {
    throw new UserError(
      'Saved plan is stale',
      `The state has changed since it was made (serial ${planned.serial ?? 0}, now ${current.serial ?? 0}), ` +
        `by another run or by an earlier apply of this plan. ${NEW_PLAN} To go on with a partly applied plan, use --resume.`,
    );
  }
}

/** Two empty states cannot be told apart by their lineage. Credentials may differ from job to job. */
async function otherPlace({ type, settings }: PlanScope['backend'], workdir: Workdir): Promise<string[]> {
  if (!settings) return [];
  const current = workdir.backend();
  if (type !== current.type) return ['type of backend'];
  const planned = (await import('@msgpack/msgpack')).decode(settings);
  return [...PLACE, ...PLACE_IF_GIVEN].filter((name) => {
    const [before, now] = [planned, current.config].map((all) =>
      withoutCredentials(textOf(memberOf(all, name))),
    );
    return before !== now && (PLACE.includes(name) || (before !== '' && now !== ''));
  });
}

function withoutCredentials(setting = ''): string {
  return setting.replace(/^(https?:\/\/)(?:[^/]*@)?([^?]*).*/, '$1$2');
}

/** Hashes differ from one platform to the next, so only versions count. */
function providersIn(lockFile?: string): string | undefined {
  return parseLockFile(lockFile)
    ?.map(({ source, version }) => `${source} ${version}`)
    .sort()
    .join();
}
