import { existsSync } from 'node:fs';
import { ManifestError } from '../manifest/problems.js';
import { Relay } from '../relay/client.js';
import { UserError } from '../terraform/diagnostic.js';
import { Scratch } from '../terraform/scratch.js';
import { Workdir } from '../terraform/workdir.js';
import { failureOf, standing } from './summary/build.js';
import type { Clock, Host } from './events.js';
import { applyAll } from './loop.js';
import { Recorder } from './summary/recorder.js';
import type { Request } from './request.js';
import { adoptPlan, openPlan, savePlan } from './saved-plan/saved.js';
import { Declined, Session, Stop, type Surroundings } from './session.js';
import { openProject, readManifest, type Project } from './project/open.js';
import type { Summary } from './summary/types.js';
import { survey } from './full-plan/make.js';

/** As far as a run has come; the summary makes do with that. */
interface Reached {
  scratch?: Scratch;
  relay?: Relay;
  project?: Project;
  session?: Session;
}

/** One `plan`, `apply` or `destroy`. However it ends, its last event is the summary. */
export async function run(request: Request, host: Host, clock: Clock, signal: AbortSignal): Promise<Summary> {
  const recorder = new Recorder(host, clock);
  const reached: Reached = {};
  let result: Summary['result'];
  try {
    await perform(request, { host, clock, signal, recorder }, reached);
    result = recorder.failures.length > 0 ? 'failed' : 'succeeded';
  } catch (error) {
    result = signal.aborted ? 'interrupted' : error instanceof Declined ? 'declined' : 'failed';
    if (result === 'failed' && !(error instanceof Stop)) {
      recorder.failures.push({ ...failureOf(explained(error, request)), stage: recorder.active[0] });
    }
  }
  const { scratch, project, session } = reached;
  await session?.settle();
  await reached.relay?.close();
  scratch?.remove();

  recorder.enter([], () => result !== 'succeeded');
  recorder.release();
  const given = request.variables.filter(({ flag }) => flag === 'var-file').map(({ value }) => value);
  const { mode } = session?.request ?? request;
  const summary: Summary = {
    command: request.command,
    mode,
    result,
    tool: project?.tool,
    workspace: new Workdir(request).workspace(),
    varFiles: request.planFile ? [] : [...(project?.variables.autoLoaded() ?? []), ...given],
    startedAt: new Date(recorder.startedAt).toISOString(),
    durationMs: recorder.elapsed(),
    plan: recorder.plan,
    savedPlan: recorder.savedPlan,
    counts: recorder.tally.counts(),
    invocations: recorder.invocations || undefined,
    ...standing(session, recorder, result),
    failures: recorder.failures,
    retries: recorder.retries,
    notes: recorder.notes,
    timeline: recorder.timeline,
    outputs:
      result === 'succeeded' && !(request.command === 'apply' && mode === 'destroy') ? recorder.outputs : {},
  };
  recorder.emit({ type: 'summary', summary });
  return summary;
}

async function perform(given: Request, surroundings: Surroundings, reached: Reached): Promise<void> {
  const { signal, recorder } = surroundings;
  reached.scratch = new Scratch();
  const { relay: enabled, drainMs, env } = given;
  const relay = (reached.relay = new Relay({ enabled, drainMs, env, workdir: new Workdir(given), signal }));
  const project = (reached.project = await openProject(given, reached.scratch, signal));
  project.terraform.attach = relay.attach();
  recorder.secrets.add(await project.variables.secrets(project.source, given.env));
  const opened = given.planFile === undefined ? undefined : await openPlan(given, project, given.planFile);
  const { request, manifest } = opened ?? {
    request: given,
    manifest: await readManifest(project, given.manifestFile),
  };
  const session = (reached.session = new Session(request, project, manifest, surroundings, relay));
  if (existsSync(project.workdir.path('errored.tfstate'))) {
    recorder.note(
      'warning',
      'An earlier run could not save its state. Unless that has been pushed since, this run creates its resources again. Push it, then delete the file:',
      'terraform state push errored.tfstate',
    );
  }

  if (opened) await adoptPlan(session, opened, given.planFile ?? '');
  else {
    // Where the graph is sure to be needed, it is read beside the survey and not after it.
    if (manifest.source || project.workdir.hasNoState()) void session.loadGraph();
    await survey(session, { label: 'Planning', first: true, refresh: request.refresh });
  }
  if (request.command === 'apply')
    await applyAll(session, session.allowsOnePassOnly() || (opened !== undefined && !opened.saved));
  else if (request.out !== undefined) savePlan(session, request.out);
}

/** Even a fault in azstage itself must not cost the user the summary of what was applied. */
function explained(error: unknown, { env }: Request): UserError | ManifestError {
  if (error instanceof UserError || error instanceof ManifestError) return error;
  const { message, stack = '', syscall } = error as NodeJS.ErrnoException;
  if (syscall) return new UserError(message);
  return new UserError(
    `azstage failed unexpectedly: ${message}`,
    env.AZSTAGE_DEBUG ? stack : 'Set AZSTAGE_DEBUG=1 to see where.',
  );
}
