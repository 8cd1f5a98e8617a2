import { existsSync } from 'node:fs';
import { emptyManifestWarning } from '../manifest/load.js';
import { Relay } from '../relay/client.js';
import { credentialsIn } from '../secrets/environment.js';
import { Scratch } from '../terraform/scratch.js';
import { Workdir } from '../terraform/workdir.js';
import type { Clock, Host } from './events.js';
import { tryEndingHooks } from './checks/hooks.js';
import { loop } from './loop.js';
import { LayoutReader } from './project/layout.js';
import { openProject, readManifest, type Project, type StartTerraform } from './project/open.js';
import { currentState, StateWatch } from './project/state-watch.js';
import type { Tools } from './project/tools.js';
import { AttemptsInPlace } from './relay/attempts-in-place.js';
import { refuseUnknownUntil, type Request } from './request.js';
import { resumeFrom } from './saved-plan/resume.js';
import { openPlan, readSavedPlan, savePlan } from './saved-plan/saved.js';
import { failuresOf, initialState, type RunState } from './state/run-state.js';
import { closingNotes, remaining, stageResults, whatNext, withMaskAdvice } from './summary/build.js';
import { failureOf } from './summary/failure.js';
import { Recorder } from './summary/recorder.js';
import type { Failure, Summary } from './summary/types.js';
import { appliedCounts, writesOf } from './summary/writes.js';

/** What a run had when it ended. The summary is made from whatever is there. */
interface Reached {
  project?: Project;
  state?: RunState;
  /** What ended it outside the loop. */
  failure?: Failure;
}

/** One `plan`, `apply` or `destroy`. However it ends, its last event is the summary. */
export async function run(
  request: Request,
  host: Host,
  clock: Clock,
  signal: AbortSignal,
  startTerraform?: StartTerraform,
): Promise<Summary> {
  const recorder = new Recorder(host, clock);
  recorder.secrets.add(credentialsIn(request.env));
  const reached: Reached = {};
  let scratch: Scratch | undefined;
  let relay: Relay | undefined;
  try {
    scratch = new Scratch();
    const { relay: enabled, relayProcess: started, drainMs, env } = request;
    relay = new Relay({
      enabled,
      started,
      applies: request.command === 'apply',
      drainMs,
      env,
      workdir: new Workdir(request),
      signal,
      recorder,
    });
    const project = (reached.project = await openProject(request, scratch, signal, startTerraform));
    relay.serve(project.source);
    project.terraform.attach = relay.attach();
    const { state, tools } = await runLoop({ project, relay, host, clock, signal, recorder }, request);
    reached.state = state;
    if (
      request.out !== undefined &&
      request.command === 'plan' &&
      !state.ended &&
      failuresOf(state).length === 0
    ) {
      savePlan({ project, recorder }, state, request.out);
    }
    reached.failure = await tryEndingHooks(tools, state, () =>
      summarise(request, reached, recorder, signal.aborted),
    );
  } catch (error) {
    reached.failure = failureOf(error, request.env);
  }
  await relay?.close();
  scratch?.remove();
  const summary = summarise(request, reached, recorder, signal.aborted);
  recorder.emit({ type: 'summary', summary });
  return summary;
}

async function runLoop(
  world: Omit<Tools, 'layout' | 'stateWatch' | 'retriedInPlace'>,
  given: Request,
): Promise<{ state: RunState; tools: Tools }> {
  const { project, recorder } = world;
  recorder.secrets.add(await project.variables.secrets(project.source, given.env));
  const opened = given.planFile === undefined ? undefined : await openPlan(given, project, given.planFile);
  const request = opened?.request ?? given;
  const manifest = opened?.manifest ?? (await readManifest(project, given.manifestFile));
  refuseUnknownUntil(request, manifest);
  const empty = !opened && emptyManifestWarning(manifest);
  if (empty) recorder.note('warning', empty);
  if (existsSync(project.workdir.path('errored.tfstate'))) {
    recorder.note(
      'warning',
      'An earlier run could not save its state. Unless that has been pushed since, this run creates its resources again. Push it, then delete the file:',
      'terraform state push errored.tfstate',
    );
  }

  // A destroy must not be held up by a manifest that has fallen behind the configuration. Nor must a resumed
  // plan, whose manifest may name a block that its first run has removed.
  const layout = new LayoutReader(project, manifest, request.mode !== 'destroy' && !request.resume);
  const stateWatch = new StateWatch(() => currentState(project, request));
  const tools = { ...world, layout, stateWatch, retriedInPlace: new AttemptsInPlace() };
  // Where the graph is sure to be needed, it is read beside the first plan and not after it.
  if (!opened && (manifest.source || project.workdir.hasNoState())) layout.prefetch();
  const start = { ...initialState(request, manifest), savedPlan: opened?.savedPlan };
  const state =
    opened && request.resume
      ? await loop(tools, await resumeFrom(tools, start, opened))
      : await loop(tools, start, opened && (() => readSavedPlan(tools, opened)));
  // No process may outlive the run's private folder.
  await Promise.all([layout.settle(), stateWatch.settle()]);
  return { state, tools };
}

function resultOf({ state, failure }: Reached, interrupted: boolean): Summary['result'] {
  if (state?.ended === 'declined') return 'declined';
  if (state && !failure && state.ended !== 'stopped' && failuresOf(state).length === 0) return 'succeeded';
  return interrupted ? 'interrupted' : 'failed';
}

function summarise(request: Request, reached: Reached, recorder: Recorder, interrupted: boolean): Summary {
  const { project, state, failure } = reached;
  const result = resultOf(reached, interrupted);
  const { mode } = state?.request ?? request;
  const shown = recorder.plan && state;
  recorder.enter([], () => result !== 'succeeded');
  recorder.tellWarnings();
  for (const { level, text, snippet } of shown ? closingNotes(shown) : [])
    recorder.note(level, text, snippet);
  const given = request.variables.filter(({ flag }) => flag === 'var-file').map(({ value }) => value);
  const hasOutputs = result === 'succeeded' && !(request.command === 'apply' && mode === 'destroy');
  return {
    command: request.command,
    mode,
    result,
    tool: project?.tool,
    workspace: project?.binding.workspace ?? new Workdir(request).workspace(),
    varFiles: request.planFile ? [] : [...(project?.variables.autoLoaded() ?? []), ...given],
    planFile: request.planFile,
    ...(shown && whatNext(shown, result)),
    startedAt: new Date(recorder.startedAt).toISOString(),
    durationMs: recorder.elapsed(),
    plan: recorder.plan,
    savedPlan: recorder.savedPlan,
    counts: appliedCounts(state),
    writes: writesOf(state),
    invocations: recorder.invocations || undefined,
    stages: shown ? stageResults(shown, recorder, result) : [],
    remaining: shown ? remaining(shown) : [],
    failures: [...(state ? failuresOf(state) : []), ...(failure && !interrupted ? [failure] : [])].map((it) =>
      withMaskAdvice(it, recorder.secrets),
    ),
    retries: recorder.retries,
    notes: recorder.notes,
    timeline: recorder.timeline,
    outputs: hasOutputs ? recorder.outputs : {},
  };
}
