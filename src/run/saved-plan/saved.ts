import { readFileSync, writeFileSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { NO_MANIFEST, type Manifest } from '../../manifest/types.js';
import { UserError } from '../../terraform/diagnostic.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { readIfThere } from '../../terraform/workdir.js';
import { adopt } from '../full-plan/accept.js';
import { inspect } from '../project/commands.js';
import { flagValue, type Request } from '../request.js';
import { refuseIfOutdated } from './check.js';
import { decodeSaved, encodeSaved, ENTRY, type Saved } from './format.js';
import type { Session } from '../session.js';
import { readManifest, type Project } from '../project/open.js';
import { declarations } from '../project/variables.js';

export interface Opened {
  /** A private copy, so that what was checked is what is applied. */
  file: string;
  /** Absent if OpenTofu encrypted it. */
  zip?: PlanFile;
  /** Absent in a plan from plain Terraform. */
  saved?: Saved;
  /** With the plan's own mode and targets. */
  request: Request;
  manifest: Manifest;
}

/** Writes the survey's plan file, with what a staged apply needs added to it. */
export function savePlan(
  { request, survey, ledger, manifest, workdir, recorder }: Session,
  out: string,
): void {
  if (!survey) throw new Error('There is no plan to save');
  const zip = PlanFile.open(survey.file);
  if (!zip && ledger.deferred.size > 0) {
    throw new UserError(
      'An encrypted plan cannot carry deferred blocks',
      'Apply without a plan file, or turn plan encryption off.',
    );
  }
  if (!zip)
    recorder.note('warning', 'The plan is encrypted, so it will be applied in one pass, without stages.');
  const generated = flagValue(request, 'generate-config-out');
  const saved: Saved = {
    mode: request.mode,
    targets: request.targets,
    replaces: request.replaces,
    refresh: request.refresh ? undefined : false,
    generated:
      generated === undefined
        ? undefined
        : {
            name: relative(workdir.dir, workdir.path(generated)),
            text: readIfThere(workdir.path(generated)),
          },
    deferred: [...ledger.deferred].map(([block, reason]) => ({
      block,
      reason: recorder.secrets.mask(reason),
    })),
    deferred_policy: request.deferred,
    manifest: manifest.source && { file: basename(manifest.source.file), text: manifest.source.text },
  };
  try {
    writeFileSync(workdir.path(out), zip?.withEntry(ENTRY, encodeSaved(saved)) ?? readFileSync(survey.file));
  } catch (error) {
    throw new UserError('Failed to write plan file', (error as Error).message);
  }
  recorder.savedPlan = out;
}

export async function openPlan(request: Request, project: Project, given: string): Promise<Opened> {
  let file, zip, saved, scope;
  try {
    file = project.scratch.write('saved', readFileSync(project.workdir.path(given)));
    zip = PlanFile.open(file);
    const entry = zip?.text(ENTRY);
    saved = entry === undefined ? undefined : decodeSaved(entry);
    scope = zip?.scope();
    if (zip) await project.variables.borrow(zip);
  } catch (error) {
    throw new UserError(
      `Failed to load "${given}" as a plan file`,
      `Nothing was changed: ${(error as Error).message}`,
    );
  }
  const { mode = 'normal', targets = [] } = saved ?? scope ?? {};
  const onePass = !scope || scope.excludes;
  return {
    file,
    zip,
    saved,
    request: {
      ...request,
      mode,
      targets,
      replaces: saved?.replaces ?? [],
      deferred: saved?.deferred_policy,
      refresh: saved?.refresh ?? true,
      onePass,
    },
    manifest: await manifestFor(project, request, saved),
  };
}

/** The manifest is part of what was approved. A plan from plain Terraform has no stages, but lanes and retries. */
async function manifestFor(project: Project, request: Request, saved?: Saved): Promise<Manifest> {
  if (!saved) return { ...(await readManifest(project, request.manifestFile)), stages: [] };
  if (!saved.manifest) return NO_MANIFEST;
  const { parseManifest } = await import('../../manifest/parse.js');
  return parseManifest(saved.manifest.text, saved.manifest.file);
}

/** Takes a saved plan as the run's survey, and as its approval. */
export async function adoptPlan(
  session: Session,
  { file, zip, saved }: Opened,
  given: string,
): Promise<void> {
  const { project, recorder } = session;
  recorder.emit({ type: 'activity', text: 'Checking the saved plan' });
  const [current, graph, read] = await Promise.allSettled([
    zip && refuseIfOutdated(session, zip, saved),
    session.loadGraph(),
    inspect(session, file),
  ]);
  session.signal.throwIfAborted();
  if (current.status === 'rejected') throw current.reason;
  if (graph.status === 'rejected') throw graph.reason;
  if (read.status === 'rejected') {
    const { message, detail = '' } = read.reason as UserError;
    throw new UserError(
      `Failed to load "${given}" as a plan file`,
      `Nothing was changed: ${message}\n${detail}`,
    );
  }
  project.variables.pin(read.value.variables, await declarations(project.source));
  const deferred = new Map(saved?.deferred.map(({ block, reason }) => [block, reason]));
  session.unseen = new Set(deferred.keys());
  // Terraform, too, does not print a saved plan's diff again.
  await adopt(session, { file, plan: read.value, deferred, idle: false, diff: '' }, true);
}
