import { readFileSync, writeFileSync } from 'node:fs';
import { basename, relative } from 'node:path';
import { NO_MANIFEST, type Manifest } from '../../manifest/types.js';
import { hasChecks } from '../../plan/cut/batch.js';
import { Refusal } from '../../plan/refusal.js';
import { UserError } from '../../terraform/diagnostic.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { readIfThere } from '../../terraform/workdir.js';
import type { FullPlanMade } from '../action.js';
import { triggerReferences } from '../full-plan/deferred.js';
import { lifecyclesOf } from '../full-plan/lifecycles.js';
import { onePassRefusals } from '../full-plan/risks.js';
import { inspect } from '../project/commands.js';
import { flagValue, type Request } from '../request.js';
import { refuseIfOutdated } from './check.js';
import { decodeSaved, encodeSaved, ENTRY, type Saved } from './format.js';
import type { Tools } from '../project/tools.js';
import type { RunState } from '../state/run-state.js';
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
  savedPlan: RunState['savedPlan'];
}

/** Writes the full plan's file, with what a staged apply needs added to it. */
export function savePlan(
  { project: { workdir }, recorder }: Pick<Tools, 'project' | 'recorder'>,
  state: RunState,
  out: string,
): void {
  const { request, fullPlan, deferred, manifest } = state;
  if (!fullPlan) throw new Error('There is no plan to save');
  const zip = PlanFile.open(fullPlan.file);
  if (!zip && deferred.size > 0) {
    throw new UserError(
      'An encrypted plan cannot carry deferred blocks',
      'Apply without a plan file, or turn plan encryption off.',
    );
  }
  const [refusal] = zip || !manifest.stages.some(hasChecks) ? [] : onePassRefusals(state);
  if (refusal) throw refusal;
  if (!zip)
    recorder.note('warning', 'The plan is encrypted, so it will be applied in one pass, without stages.');
  const generated = flagValue(request, 'generate-config-out');
  const saved: Saved = {
    mode: request.mode,
    targets: request.targets,
    replaces: request.replaces,
    adopt: request.adopt?.length ? request.adopt : undefined,
    refresh: request.refresh ? undefined : false,
    generated:
      generated === undefined
        ? undefined
        : {
            name: relative(workdir.dir, workdir.path(generated)),
            text: readIfThere(workdir.path(generated)),
          },
    deferred: [...deferred].map(([block, reason]) => ({
      block,
      reason: recorder.secrets.mask(reason),
    })),
    deferred_policy: request.deferred,
    allow_delete: request.allowDelete,
    until: request.until,
    manifest: manifest.source && { file: basename(manifest.source.file), text: manifest.source.text },
    types: fullPlan.plan.types,
  };
  try {
    writeFileSync(
      workdir.path(out),
      zip?.withEntry(ENTRY, encodeSaved(saved)) ?? readFileSync(fullPlan.file),
    );
  } catch (error) {
    throw new UserError('Failed to write plan file', (error as Error).message);
  }
  recorder.savedPlan = out;
}

export async function openPlan(request: Request, project: Project, given: string): Promise<Opened> {
  let file, zip, saved, scope;
  try {
    const bytes = readFileSync(project.workdir.path(given));
    file = project.terraform.savedPlan = project.scratch.write('saved', bytes);
    zip = PlanFile.from(bytes);
    const entry = zip?.text(ENTRY);
    saved = entry === undefined ? undefined : decodeSaved(entry);
    scope = zip?.scope();
    if (zip) await project.variables.borrow(zip);
  } catch (error) {
    const { message, detail = '' } = error as UserError;
    throw new UserError(
      `Failed to load "${given}" as a plan file`,
      `Nothing was changed: ${message}\n${detail}`.trim(),
    );
  }
  const { mode = 'normal', targets = [] } = saved ?? scope ?? {};
  const onePass = !scope || scope.excludes;
  if (onePass && request.resume) {
    const advice =
      'It is encrypted, or was made with -exclude. Nothing was changed. Make a new plan, and apply that.';
    throw new Refusal('one-pass', [], `"${given}" cannot be resumed`, advice);
  }
  return {
    file,
    zip,
    saved,
    request: {
      ...request,
      mode,
      targets,
      replaces: saved?.replaces ?? [],
      adopt: saved?.adopt,
      deferred: saved?.deferred_policy,
      allowDelete: saved?.allow_delete,
      until: request.until ?? (request.resume ? undefined : saved?.until),
      refresh: saved?.refresh ?? true,
      onePass,
    },
    savedPlan: {
      deferred: new Set(saved?.deferred.map(({ block }) => block)),
      fromAzstage: saved !== undefined,
    },
    manifest: await manifestFor(project, request, saved),
  };
}

/**
 * The manifest is part of what was approved. A plan from plain Terraform goes by the folder's. It is applied as it is,
 * unless that would skip a gate, a check or a hook.
 */
async function manifestFor(project: Project, request: Request, saved?: Saved): Promise<Manifest> {
  if (!saved) {
    const manifest = await readManifest(project, request.manifestFile);
    return manifest.stages.some(hasChecks) || request.until !== undefined
      ? manifest
      : { ...manifest, stages: [] };
  }
  if (!saved.manifest) return NO_MANIFEST;
  const { parseManifest } = await import('../../manifest/parse.js');
  return parseManifest(saved.manifest.text, saved.manifest.file);
}

/** Takes a saved plan as the run's first plan, and as its approval. */
export async function readSavedPlan(tools: Tools, opened: Opened): Promise<FullPlanMade> {
  const { file, zip, saved, request, manifest } = opened;
  const { project, recorder, relay, signal } = tools;
  recorder.emit({ type: 'activity', text: 'Checking the saved plan' });
  // After an earlier apply of this plan, state may have other types.
  if (saved?.types && !request.resume) relay.limitSchemasTo(saved.types);
  const [current, graph, read] = await Promise.allSettled([
    zip && refuseIfOutdated(project, request, zip, saved),
    tools.layout.load(),
    inspect(tools, file),
  ]);
  signal.throwIfAborted();
  if (current.status === 'rejected') throw current.reason;
  if (graph.status === 'rejected') throw graph.reason;
  if (read.status === 'rejected') {
    const { message, detail = '' } = read.reason as UserError;
    throw new UserError(
      `Failed to load "${request.planFile}" as a plan file`,
      `Nothing was changed: ${message}\n${detail}`,
    );
  }
  project.variables.pin(read.value.variables, await declarations(project.source));
  const deferred = new Map(saved?.deferred.map(({ block, reason }) => [block, reason]));
  const [plan, layout] = [read.value, graph.value];
  const references = await triggerReferences(project.source, deferred, plan);
  const relayed = new Set(plan.changes.filter(relay.covers).map(({ provider }) => provider));
  const lifecycles = await lifecyclesOf(project, { manifest, layout, deferred, request }, { file, plan });
  // Terraform, too, does not print a saved plan's diff again.
  return {
    kind: 'planned-all',
    file,
    plan,
    layout,
    deferred,
    triggerReferences: references,
    relayed,
    lifecycles,
    idle: false,
    diff: '',
  };
}
