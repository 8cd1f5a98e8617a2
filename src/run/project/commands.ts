// Terraform's plan and apply with the run's own flags, and with all they say passed on to the recorder.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Job } from '../../relay/types.js';
import { REST } from '../../schedule/work.js';
import type { Mode } from '../../terraform/argv.js';
import type { PlanOutcome } from '../../terraform/client.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { withImports, type Import } from '../../terraform/import-file.js';
import { isFailedCondition, isUndecidedCheck } from '../../terraform/known-diagnostics.js';
import { makesSecret, type Change, type Plan } from '../../terraform/plan.js';
import type { Message, Outcome } from '../../terraform/stream.js';
import { supports } from '../../terraform/version.js';
import { listenerFor } from '../relay/listener.js';
import { flagValue } from '../request.js';
import type { Session } from '../session.js';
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
}

// Remote runs refuse any but the default, and do so before they plan. Nothing else tells them from local ones.
const NOT_THE_DEFAULT = 9;
const WAITING = 'Interrupted. Waiting for Terraform to stop and save its state.';

function commonFlags({ request: { sharedFlags, lockTimeout } }: Session): string[] {
  return lockTimeout === undefined ? sharedFlags : [...sharedFlags, `-lock-timeout=${lockTimeout}`];
}

function attach(session: Session, job?: Job) {
  const { recorder, relay, retries } = session;
  const stageOf = (address: string) => session.stageOf(address);
  return relay.attach(
    listenerFor(recorder, stageOf, (call, signal) => retries.inPlace(call, !job, signal)),
    job,
  );
}

export async function plan(
  session: Session,
  { label, refresh, mode = session.request.mode, targets, replaces = [], imports = [] }: PlanCall,
  onMessage: (message: Message) => void = () => undefined,
): Promise<PlanOutcome> {
  const { request, project, recorder, workdir, parallelism } = session;
  const needsProbe = (parallelism ?? 10) === 10 && workdir.mayRunRemotely();
  const options = {
    mode,
    targets: targets ?? request.targets,
    replaces: mode === 'normal' ? replaces : [],
    refresh: refresh || mode === 'refresh-only',
    parallelism: needsProbe ? NOT_THE_DEFAULT : parallelism,
  };
  const flags = [
    ...commonFlags(session),
    ...(request.planFile ? [] : request.otherFlags),
    ...project.variables.flags(),
  ];
  const run = (more: string[]) =>
    project.terraform.plan(
      { ...options, flags: [...flags, ...more] },
      (message) => {
        tellVersion(session, message);
        onMessage(message);
      },
      attach(session),
    );
  recorder.emit({ type: 'activity', text: label });
  const outcome = await recorder.timed(
    'workingMs',
    [{ kind: 'plan', label, stage: recorder.active[0] }],
    () => withImports(workdir.dir, imports, supports(project.tool, 'importForEach'), run),
    ({ errors }) => errors.length === 0,
  );
  session.signal.throwIfAborted();
  // An apply decides its checks. In a refresh of azstage's own, a failed condition is premature or an error.
  const isMoot = (it: Diagnostic) =>
    (request.command === 'apply' && isUndecidedCheck(it)) || (mode !== request.mode && isFailedCondition(it));
  recorder.hold({ ...outcome, warnings: outcome.warnings.filter((it) => !isMoot(it)) });
  return outcome;
}

/** Reads a plan file, and learns its secrets before anything about it is said. */
export async function inspect({ project, recorder, ledger }: Session, file: string): Promise<Plan> {
  const parsed = await recorder.timed('workingMs', [], () => project.terraform.showPlan(file));
  recorder.secrets.add(parsed.secrets);
  for (const address of parsed.drifted) ledger.drifted.set(address.text, address);
  return parsed;
}

/** An error or a gate can quote a secret that these changes made or an apply read, which only state knows. */
export async function learnNewSecrets(
  { project, recorder, ledger, request }: Session,
  applied: Change[],
): Promise<void> {
  if (!ledger.hasRead && !applied.some(makesSecret)) return;
  const file = flagValue(request, 'state-out') ?? flagValue(request, 'state');
  // With the state out of reach there is nothing more to learn, and errors must still be told.
  recorder.secrets.add(await project.terraform.stateSecrets(file).catch(() => []));
}

export async function apply(
  session: Session,
  file: string,
  parallelism: number | undefined,
  onMessage: (message: Message) => void = () => undefined,
  job?: Job,
): Promise<Outcome> {
  const { request, project, recorder, ledger, workdir } = session;
  const flags = [
    ...commonFlags(session),
    ...request.applyFlags,
    // A later pass would overwrite the backup with a state from the middle of the run.
    ...(ledger.hasApplied && workdir.backend().type === 'local' ? ['-backup=-'] : []),
    ...(request.planFile ? request.otherFlags : []),
    ...((await wantsVariables(session)) ? project.variables.flags() : []),
  ];
  const announce = announcer(session);
  const acknowledge = () => recorder.emit({ type: 'note', note: { level: 'info', text: WAITING } });
  session.signal.addEventListener('abort', acknowledge);
  const outcome = await recorder.timed('workingMs', [], () =>
    project.terraform.apply(
      file,
      { parallelism, flags },
      (message) => {
        tellVersion(session, message);
        announce(message);
        ledger.hasApplied ||= message.type === 'apply_complete';
        recorder.hook(message, (address) => session.stageOf(address) ?? REST);
        onMessage(message);
      },
      attach(session, job),
    ),
  );
  session.signal.removeEventListener('abort', acknowledge);
  recorder.hold(outcome);
  if (outcome.stateDump) rescueState(session, outcome.stateDump);
  ledger.hasApplied ||= outcome.errors.length === 0;
  if (outcome.errors.length === 0) recorder.outputs = outcome.outputs;
  return outcome;
}

/** Passes on one stream's `planned_change` messages, but none for an address that an earlier stream told of. */
export function announcer({ recorder }: Session): (message: Message) => void {
  const own = new Set<string>();
  return (message) => {
    const address = message.type === 'planned_change' ? message.change?.resource.addr : undefined;
    if (address === undefined || !(own.has(address) || recorder.once('planned', address))) return;
    own.add(address);
    recorder.emit({ type: 'message', message });
  };
}

function tellVersion({ recorder }: Session, message: Message): void {
  if (message.type === 'version' && recorder.once('version')) recorder.emit({ type: 'message', message });
}

/** Terraform needs ephemeral variables again at apply, OpenTofu all of them, and old versions refuse any. */
async function wantsVariables({ project: { tool, source } }: Session): Promise<boolean> {
  if (!supports(tool, 'variablesAtApply')) return false;
  return (
    tool.name === 'OpenTofu' || [...(await declarations(source)).values()].some(({ ephemeral }) => ephemeral)
  );
}

/** The dump is the only copy of the state, and full of secrets: it must be neither dropped nor logged. */
function rescueState({ recorder }: Session, state: unknown): void {
  const file = join(mkdtempSync(join(tmpdir(), 'azstage-state-')), 'errored.tfstate');
  writeFileSync(file, JSON.stringify(state), { mode: 0o600 });
  recorder.note(
    'warning',
    'Terraform could save the state nowhere, so azstage kept it. Before anything else runs, push it:',
    `terraform state push ${file}`,
  );
}
