// Terraform's plan and apply with the run's own flags, and with all they say passed on to the recorder.
import type { Relayed } from '../../relay/job.js';
import type { Job } from '../../relay/types.js';
import { REST } from '../../plan/work.js';
import { showsAllSecrets } from '../../secrets/provisioner.js';
import type { Mode } from '../../terraform/argv.js';
import type { PlanOutcome } from '../../terraform/client.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { withImports, type Import } from '../../terraform/import-file.js';
import { isFailedCondition, isNotApplyable, isUndecidedCheck } from '../../terraform/known-diagnostics.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { makesSecret, type Change, type Plan } from '../../terraform/plan.js';
import type { Message, CommandOutcome } from '../../terraform/stream.js';
import { supports } from '../../terraform/version.js';
import type { ApplyLog } from '../pass/apply-log.js';
import { listenerFor } from '../relay/listener.js';
import { RelatedWrites } from '../relay/related-writes.js';
import { answerFailedCall } from '../relay/retries-in-place.js';
import { flagValue, type Request } from '../request.js';
import { withRefusedDeletesLast } from '../retry/refused-deletes.js';
import { limitAfterThrottling } from '../retry/throttling.js';
import { runningStage, stageOf } from '../state/pending.js';
import type { ReadyPlan, RunState } from '../state/run-state.js';
import { plannedChangeTeller, stepTeller, tellVersion } from '../summary/tell.js';
import type { Project } from './open.js';
import { rescueState } from './rescue-state.js';
import type { Tools } from './tools.js';
import { declarations } from './variables.js';

export interface PlanCall {
  /** What the user is told is going on. */
  label: string;
  refresh: boolean;
  mode?: Mode;
  /** The user's own if absent. */
  targets?: string[];
  replaces?: string[];
  imports?: Import[];
  /** It is made only to read a value, and is never applied. */
  onlyReads?: boolean;
}

// Remote runs refuse any -parallelism but the default, before they plan. Nothing else tells them from local ones.
const NOT_THE_DEFAULT = 9;
const WAITING = 'Interrupted. Waiting for Terraform to stop and save its state.';

function commonFlags({ sharedFlags, lockTimeout }: Request): string[] {
  return lockTimeout === undefined ? sharedFlags : [...sharedFlags, `-lock-timeout=${lockTimeout}`];
}

/** How a command reaches its providers through the relay. Only an apply has a job and a log. */
function attach(tools: Tools, state: RunState, job?: Job, log?: ApplyLog) {
  const related = log && new RelatedWrites(log);
  const listener = listenerFor(
    tools.recorder,
    (address) => stageOf(state, address),
    (call, signal) => answerFailedCall(tools, state, related, call, signal),
    (notice) => related?.see(notice),
  );
  return tools.relay.attach(listener, job);
}

/** Gives a file, or errors, or both. Every plan after the first is made from what the run started with. */
export async function plan(
  tools: Tools,
  state: RunState,
  call: PlanCall,
  onMessage?: (message: Message) => void,
): Promise<PlanOutcome> {
  const { project, recorder, signal, stateWatch } = tools;
  const { binding, workdir, terraform, tool } = project;
  const { request } = state;
  const parallelism = request.parallelism ?? limitAfterThrottling(state);
  const { label, mode = request.mode, targets = request.targets, replaces = [], imports = [] } = call;
  const options = {
    mode,
    targets,
    replaces: mode === 'normal' ? replaces : [],
    refresh: call.refresh || mode === 'refresh-only',
    parallelism: (parallelism ?? 10) === 10 && workdir.mayRunRemotely() ? NOT_THE_DEFAULT : parallelism,
  };
  const flags = [
    ...commonFlags(request),
    ...(request.planFile ? [] : request.otherFlags),
    ...project.variables.flags(),
  ];
  const run = (more: string[]) =>
    terraform.plan(
      { ...options, flags: [...flags, ...more] },
      (message) => {
        tellVersion(recorder, message);
        onMessage?.(message);
      },
      attach(tools, state),
    );

  if (state.fullPlan) binding.refuseIfChanged();
  const { TF_WORKSPACE: pinned } = binding.env();
  recorder.emit({ type: 'activity', text: label });
  const outcome = await recorder.timed(
    'workingMs',
    [{ kind: 'plan', label, stage: runningStage(state) }],
    () => withImports(workdir.dir, imports, supports(tool, 'importForEach'), run),
    ({ errors }) => errors.length === 0,
  );
  signal.throwIfAborted();
  if (state.fullPlan) binding.refuseIfChanged();
  // Another workspace was selected just now, perhaps before Terraform had looked.
  if (binding.env().TF_WORKSPACE !== pinned) return plan(tools, state, call, onMessage);
  if (outcome.file === undefined && outcome.errors.length === 0)
    throw new UserError(`${tool.name} wrote no plan`, outcome.stderr);
  if (outcome.file !== undefined && state.fullPlan && !state.startsAfresh && !call.onlyReads)
    await stateWatch.compareWith(outcome.file, state.fullPlan.file);

  // Two kinds of warning are dropped. A `check` block that the plan cannot decide is decided by the apply. A condition
  // that fails in a `-refresh-only` plan of azstage's own is either judged too early, or reported as an error by the
  // caller.
  const isMoot = (it: Diagnostic) =>
    (request.command === 'apply' && isUndecidedCheck(it)) || (mode !== request.mode && isFailedCondition(it));
  recorder.queueWarnings({ ...outcome, warnings: outcome.warnings.filter((it) => !isMoot(it)) });
  return outcome;
}

/** Reads a plan file, and learns its secrets before anything about it is said. */
export async function inspect(
  { project, recorder }: Pick<Tools, 'project' | 'recorder'>,
  file: string,
): Promise<Plan> {
  const parsed = await recorder.timed('workingMs', [], () => project.terraform.showPlan(file));
  recorder.secrets.add(parsed.secrets);
  return parsed;
}

/** An error or a gate can quote a secret that these changes made or an apply read, which only state knows. */
export async function learnNewSecrets(
  { project, recorder }: Pick<Tools, 'project' | 'recorder'>,
  request: Request,
  applied: Change[],
  hasRead: boolean,
  signal?: AbortSignal,
): Promise<void> {
  if (recorder.secretive.size > 0) recorder.secrets.isComplete = await showsAllSecrets(project.source);
  if (!hasRead && !applied.some(makesSecret)) return;
  const file = flagValue(request, 'state-out') ?? flagValue(request, 'state');
  // With the state out of reach there is nothing more to learn, and errors must still be told.
  recorder.secrets.add(await project.terraform.stateSecrets(file, signal).catch(() => []));
}

export async function apply(
  tools: Tools,
  state: RunState,
  ready: ReadyPlan,
  { job, parallelism }: Relayed,
  log: ApplyLog,
): Promise<CommandOutcome> {
  const { project, recorder, clock, signal } = tools;
  const { request } = state;
  const flags = [
    ...commonFlags(request),
    ...request.applyFlags,
    // A later pass would overwrite the backup with a state from the middle of the run.
    ...(state.hasApplied && project.workdir.backend().type === 'local' ? ['-backup=-'] : []),
    ...(request.planFile ? request.otherFlags : []),
    ...((await wantsVariables(project)) ? project.variables.flags() : []),
  ];
  const tellPlanned = plannedChangeTeller(recorder);
  const tellStep = stepTeller(recorder, (address) => stageOf(state, address) ?? runningStage(state) ?? REST);
  const declined = new Set(ready.postponed);
  const onMessage = (message: Message) => {
    // Terraform tells of a delete before the relay declines it.
    if (message.hook?.action === 'delete' && declined.has(message.hook.resource?.addr ?? '')) return;
    log.see(message, clock.now());
    tellVersion(recorder, message);
    tellPlanned(message);
    tellStep(message);
  };
  const run = (file: string) =>
    recorder.timed('workingMs', [], () =>
      project.terraform.apply(file, { parallelism, flags }, onMessage, attach(tools, state, job, log)),
    );
  const acknowledge = () => recorder.emit({ type: 'note', note: { level: 'info', text: WAITING } });
  signal.addEventListener('abort', acknowledge);
  let outcome = await run(withRefusedDeletesLast(project, state, ready));
  // Recent versions overlook a move, and an output that goes or is unknown, and refuse such a plan as an empty one.
  const isOwnRefresh = ready.kind === 'moves' || ready.kind === 'outputs';
  const zip = isOwnRefresh && outcome.errors.some(isNotApplyable) && PlanFile.open(ready.file);
  if (zip) outcome = await run(project.scratch.write('plan', zip.markedApplyable()));
  signal.removeEventListener('abort', acknowledge);

  recorder.queueWarnings(outcome);
  if (outcome.stateDump) rescueState(recorder, outcome.stateDump);
  if (outcome.errors.length === 0) recorder.outputs = outcome.outputs;
  return outcome;
}

/** Terraform needs ephemeral variables again at apply, OpenTofu all of them, and old versions refuse any. */
async function wantsVariables({ tool, source }: Project): Promise<boolean> {
  if (!supports(tool, 'variablesAtApply')) return false;
  return tool.name === 'OpenTofu' || [...(await declarations(source)).values()].some((it) => it.ephemeral);
}
