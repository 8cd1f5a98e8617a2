import { lstatSync, rmSync } from 'node:fs';
import { classify } from '../../classify/classify.js';
import { withoutKeys } from '../../terraform/address.js';
import type { PlanOutcome } from '../../terraform/client.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { isRemoteRun, isUnknownExpansion, missingVariable } from '../../terraform/known-diagnostics.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { parsePlan, type Plan } from '../../terraform/plan.js';
import { outputsOf } from '../../terraform/state.js';
import type { Message } from '../../terraform/stream.js';
import { adopt, type Finding } from './accept.js';
import { announcer, inspect, plan } from '../project/commands.js';
import { findDeferred } from './deferred.js';
import { knownPlan } from '../pass/known-plan.js';
import { Stop, type Session } from '../session.js';
import { refuseIfUninitialised } from '../project/open.js';

export interface SurveyOptions {
  /** What the user is told is going on. */
  label: string;
  first?: boolean;
  refresh: boolean;
  /** No more can be done for deferred blocks, so their plan stands and their errors are real. */
  trust?: boolean;
}

/** Makes the untargeted plan, until its only errors are those of deferred blocks, and has it approved. */
export async function survey(session: Session, options: SurveyOptions): Promise<void> {
  const { request, ledger, retries, recorder } = session;
  const { label, first = false } = options;
  const failed = new Set<string>();
  for (let { refresh } = options; ;) {
    const planned: Message[] = [];
    const outcome = await plan(session, { label, refresh, replaces: [...ledger.owed] }, (message) => {
      if (message.type === 'planned_change') {
        planned.push(message);
        void session.loadGraph();
      } else if (first && failed.size === 0 && (message.hook || message.type === 'resource_drift')) {
        recorder.emit({ type: 'message', message });
      }
    });
    refuseIfUnusable(session, outcome.errors);
    if (await askForVariables(session, outcome.errors)) continue;
    // State knows every count and every provider's host. Only the plan that a destroy refreshes with does not.
    if (request.mode === 'destroy' && refresh && outcome.errors.some(isOfOrdering)) {
      refresh = false;
      continue;
    }

    const { finding, real } = await examine(session, outcome, { ...options, refresh });
    if (finding && real.length === 0) {
      for (const target of failed) retries.succeed(target);
      const announce = announcer(session);
      for (const message of planned) {
        if (first && !finding.deferred.has(withoutKeys(message.change?.resource.addr ?? '')))
          announce(message);
      }
      if (request.command === 'plan') recorder.outputs = outcome.outputs;
      return adopt(session, finding, first);
    }
    const failures = recorder.failures.length;
    const judged = [...retries.judge(real)];
    // One permanent error ends the survey, so no retry is announced beside it.
    const permanent = judged.filter(([, errors]) => errors.some(({ verdict }) => !verdict.retry));
    for (const [target, errors] of permanent.length > 0 ? permanent : judged) {
      failed.add(target);
      retries.fail(target, errors);
    }
    if (recorder.failures.length > failures) {
      if (outcome.file) dropOlderPlan(session);
      throw new Stop();
    }
    await retries.wait(true);
  }
}

const isOfOrdering = (error: Diagnostic) => isUnknownExpansion(error) || classify(error).class === 'ordering';

async function examine(
  session: Session,
  outcome: PlanOutcome,
  { first, refresh, trust = false }: SurveyOptions,
): Promise<{ finding?: Finding; real: Diagnostic[] }> {
  const { request, project, ledger, recorder, manifest } = session;
  const { file, errors } = outcome;
  if (file === undefined) {
    if (errors.length === 0) throw new UserError(`${project.tool.name} wrote no plan`, outcome.stderr);
    return { real: errors };
  }
  const outputsChange = Object.values(outcome.outputs).some(({ action }) => action !== 'noop');
  if (errors.length === 0 && !outcome.planned && !outputsChange && request.mode !== 'refresh-only') {
    // Reading an empty plan would only start every provider once more.
    if (manifest.source) await session.loadGraph();
    const zip = PlanFile.open(file);
    const idle = zip?.leavesStateAlone() ?? false;
    if (zip && idle) recorder.outputs = outputsOf(zip.state());
    return { finding: { file, plan: parsePlan('{}'), deferred: new Map(), idle, empty: true }, real: [] };
  }

  const graph = session.loadGraph();
  const shows = first || ledger.deferred.size > 0;
  const diff =
    shows && request.diff !== 'none' ? project.terraform.showDiff(file, request.diff === 'color') : undefined;
  const known = refresh || shows || errors.length > 0 ? undefined : knownPlan(session, file);
  const [read] = await Promise.allSettled([known ?? inspect(session, file), graph, diff]);
  let parsed: Plan;
  try {
    if (read.status === 'rejected') throw read.reason;
    parsed = read.value;
    await graph;
  } catch (error) {
    // What broke the plan is the likely cause, and the better message.
    if (error instanceof UserError && errors.length > 0) return { real: errors };
    throw error;
  }
  const defers = !trust && request.mode === 'normal' && !session.allowsOnePassOnly();
  const { deferred, real } = defers
    ? await findDeferred(session, parsed, errors)
    : { deferred: new Map<string, string>(), real: errors };
  if (real.length > 0) return { real };
  return { finding: { file, plan: parsed, deferred, diff: await diff, idle: false, empty: false }, real };
}

/** Where Terraform would overwrite `-out` with a failed plan, an older one must not be left to be applied. */
function dropOlderPlan({ request, workdir }: Session): void {
  const file = request.out === undefined ? undefined : workdir.path(request.out);
  if (file && lstatSync(file, { throwIfNoEntry: false })?.isFile()) rmSync(file);
}

function refuseIfUnusable({ project }: Session, errors: Diagnostic[]): void {
  refuseIfUninitialised(errors, project);
  if (!errors.some(isRemoteRun)) return;
  throw new UserError(
    'This workspace runs its plans remotely',
    'azstage needs plan files on this machine. Set the execution mode of the workspace to "Local", or use Terraform itself.',
  );
}

/** Under `-json` Terraform never prompts, so azstage does. True if every missing variable got an answer. */
async function askForVariables({ request, project, host, signal, recorder }: Session, errors: Diagnostic[]) {
  const missing = errors.flatMap((error) => missingVariable(error) ?? []).sort();
  const answered = (name: string) => `TF_VAR_${name}` in project.terraform.extraEnv;
  if (!request.input || missing.length === 0 || missing.some(answered)) return false;
  const declared = await project.source.variables(/\bvariable\b/);
  for (const name of missing) {
    const { description, sensitive = false, ephemeral = false } = declared.get(name) ?? {};
    const answer = await host.ask({ kind: 'variable', name, description, sensitive }, signal);
    signal.throwIfAborted();
    if (answer === undefined) return false;
    if (sensitive || ephemeral) recorder.secrets.add([answer]);
    project.terraform.extraEnv[`TF_VAR_${name}`] = answer;
  }
  return true;
}
