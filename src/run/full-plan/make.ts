// Makes a full plan, which has no `-target` but the user's. It fails on any error that deferring a block does not
// explain.
import { lstatSync, rmSync } from 'node:fs';
import { checkAdoptions, refuseUnknownAdoptions } from '../../recover/adopt.js';
import { addressOf, withoutKeys } from '../../terraform/address.js';
import type { PlanOutcome } from '../../terraform/client.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { isRemoteRun } from '../../terraform/known-diagnostics.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { EMPTY_PLAN } from '../../terraform/plan.js';
import { instancesOf, outputsOf } from '../../terraform/state.js';
import type { Message } from '../../terraform/stream.js';
import type { FullPlanMade, Outcome, PlanAll } from '../action.js';
import { knownPlan } from '../pass/known-plan.js';
import { inspect, plan } from '../project/commands.js';
import { refuseIfUninitialised } from '../project/open.js';
import type { Tools } from '../project/tools.js';
import { allowsOnePassOnly } from '../request.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { importsAndReplaces } from '../state/imports.js';
import type { RunState } from '../state/run-state.js';
import { plannedChangeTeller } from '../summary/tell.js';
import { getsNewPasses } from './accept.js';
import { askForVariables } from './ask-variables.js';
import { findDeferred, triggerReferences } from './deferred.js';
import { lifecyclesOf } from './lifecycles.js';
import { isOfOrdering } from './locate-errors.js';

const NO_CHANGES = 'No changes. Your infrastructure matches the configuration.';
const NOTHING_TO_DESTROY = 'No changes. No objects need to be destroyed.';

export async function makeFullPlan(tools: Tools, state: RunState, action: PlanAll): Promise<Outcome> {
  const { project, recorder, layout } = tools;
  const { request } = state;
  const first = state.fullPlan === undefined;
  const planned: Message[] = [];
  if (first && request.adopt?.length)
    refuseUnknownAdoptions(request.adopt, (await layout.load()).graph.blocks);
  const result = await plan(tools, state, { ...action, ...importsAndReplaces(state) }, (message) => {
    if (message.type === 'planned_change') {
      planned.push(message);
    } else if (first && state.resources.size === 0 && (message.hook || message.type === 'resource_drift')) {
      recorder.emit({ type: 'message', message });
    }
  });
  refuseIfUninitialised(result.errors, project);
  if (result.errors.some(isRemoteRun)) throw runsRemotely();
  if (request.input && (await askForVariables(tools, result.errors)))
    return makeFullPlan(tools, state, action);
  // A destroy first refreshes with a normal plan, which fails on an unknown count or provider host. Without the
  // refresh it goes by state alone, where both are known.
  if (request.mode === 'destroy' && action.refresh && result.errors.some(isOfOrdering)) {
    return makeFullPlan(tools, state, { ...action, refresh: false });
  }

  const made = await examine(tools, state, result, action);
  if (Array.isArray(made)) {
    // Where Terraform would overwrite `-out` with a failed plan, an older one must not be left to be applied.
    const out = result.file && request.out && project.workdir.path(request.out);
    if (out && lstatSync(out, { throwIfNoEntry: false })?.isFile()) rmSync(out);
    return { kind: 'plan-failed', failed: classifyErrors(tools, state, made), endsRun: true };
  }
  for (const text of first ? checkAdoptions(request.adopt ?? [], made.plan, made.deferred) : [])
    recorder.note('warning', text);
  const isShown = ({ change }: Message) => !made.deferred.has(withoutKeys(change?.resource.addr ?? ''));
  if (first) planned.filter(isShown).forEach(plannedChangeTeller(recorder));
  if (request.command === 'plan') recorder.outputs = result.outputs;
  return made;
}

/** Reads the plan. Gives its errors instead, if deferral does not explain them all. */
async function examine(
  tools: Tools,
  state: RunState,
  { file, errors, outputs, planned }: PlanOutcome,
  { refresh, lastChance }: PlanAll,
): Promise<FullPlanMade | Diagnostic[]> {
  const { request } = state;
  if (file === undefined) return errors;
  const outputsChange = Object.values(outputs).some(({ action }) => action !== 'noop');
  if (
    errors.length === 0 &&
    !planned &&
    !outputsChange &&
    !request.adopt?.length &&
    (state.manifest.stages.length === 0 || PlanFile.open(file)) &&
    request.mode !== 'refresh-only'
  ) {
    return emptyPlan(tools, state, file);
  }

  const willShow = (!state.fullPlan || state.deferred.size > 0) && request.diff !== 'none';
  const known =
    refresh || !state.fullPlan || state.deferred.size + errors.length > 0
      ? undefined
      : knownPlan(state, file);
  const reads = [
    Promise.resolve(known ?? inspect(tools, file)),
    tools.layout.load(),
    willShow ? tools.project.terraform.showDiff(file, request.diff === 'color') : Promise.resolve(undefined),
  ] as const;
  const settled = await Promise.allSettled(reads);
  // If the plan had errors and `show` fails too, the plan's errors are the ones that explain it.
  const unreadable = settled
    .slice(0, 2)
    .some((it) => it.status === 'rejected' && it.reason instanceof UserError);
  if (unreadable && errors.length > 0) return errors;
  const [parsed, layout] = [await reads[0], await reads[1]];

  const mayDefer = !lastChance && request.mode === 'normal' && !allowsOnePassOnly(request);
  const { deferred, real } = mayDefer
    ? await findDeferred(tools, { ...state, layout }, parsed, errors)
    : { deferred: new Map<string, string>(), real: errors };
  if (real.length > 0) return real;
  const references = await triggerReferences(tools.project.source, deferred, parsed);
  const relayed = new Set(parsed.changes.filter(tools.relay.covers).map(({ provider }) => provider));
  const lifecycles = getsNewPasses(state)
    ? await lifecyclesOf(tools.project, { ...state, layout, deferred }, { file, plan: parsed })
    : undefined;
  const diff = await reads[2];
  return {
    kind: 'planned-all',
    file,
    plan: parsed,
    layout,
    deferred,
    triggerReferences: references,
    relayed,
    lifecycles,
    idle: false,
    diff,
  };
}

/** Terraform reported no change at all, so `show` is skipped. So is `graph`, unless there is a manifest to check. */
async function emptyPlan({ recorder, layout }: Tools, state: RunState, file: string): Promise<FullPlanMade> {
  const zip = PlanFile.open(file);
  const idle = zip?.leavesStateAlone() ?? false;
  if (zip && idle) recorder.outputs = outputsOf(zip.state());
  // The manifest's keys and checks still need the instances.
  const instances = zip && state.manifest.stages.length > 0 ? instancesOf(zip.state()) : [];
  const unchanged = instances.map(({ address }) => addressOf(address)).filter(({ managed }) => managed);
  return {
    kind: 'planned-all',
    file,
    plan: { ...EMPTY_PLAN, unchanged },
    layout: state.manifest.source ? await layout.load() : state.layout,
    deferred: new Map(),
    triggerReferences: new Map(),
    relayed: new Set(),
    idle,
    diff: state.request.mode === 'destroy' ? NOTHING_TO_DESTROY : NO_CHANGES,
  };
}

function runsRemotely(): UserError {
  return new UserError(
    'This workspace runs its plans remotely',
    'azstage needs plan files on this machine. Set the execution mode of the workspace to "Local", or use Terraform itself.',
  );
}
