// Makes the targeted plan of one pass.
import { listed } from '../../plan/refusal.js';
import { awaitedByDependents, noInstanceOf, targetsFor } from '../../plan/targets.js';
import { blockOf, withoutKeys } from '../../terraform/address.js';
import { excludedMoves, isCycle, unplannedTrigger } from '../../terraform/known-diagnostics.js';
import { PlanFile } from '../../terraform/plan-file.js';
import type { Change } from '../../terraform/plan.js';
import type { Outcome, PlanPass } from '../action.js';
import { inspect, plan } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { importsAndReplaces } from '../state/imports.js';
import { needsRefresh } from '../state/pending.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { at, type PlanOnDisk, type RunState } from '../state/run-state.js';
import { knownPlan } from './known-plan.js';
import { missingCreates } from './other-keys.js';
import { planPastRemovals } from './removals.js';
import {
  beyondUserTargets,
  misfiringTriggers,
  readersOf,
  stillShows,
  targetContextOf,
  targetForTrigger,
} from './targets.js';

export function planPass(tools: Tools, state: RunState, action: PlanPass): Promise<Outcome> {
  return planPastRemovals(tools, state, action, (removals) => planWith(tools, state, action, removals));
}

/** Plans again, with other targets or with fewer changes, until the plan holds only the pass and `removals`. */
async function planWith(
  tools: Tools,
  state: RunState,
  action: PlanPass,
  removals: Change[],
  avoidsDeferred = false,
): Promise<Outcome> {
  const { pass, changes } = action;
  const addresses = changes.map(({ address }) => address.text);
  const { imports, replaces } = importsAndReplaces(state, addresses);
  const planned = [...changes, ...removals];
  const around = { ...targetContextOf(state, planned), avoidsDeferred };
  const wanted = targetsFor(planned, around);
  const targets = new Set(wanted);
  const widen = (more: string[]) => {
    const { size } = targets;
    for (const target of more) targets.add(target);
    return targets.size > size;
  };
  const isPart = (some: Change[]) => some.length > 0 && some.length < changes.length;
  const targetsOfReaders = (repeats: Change[]) => {
    const readers = readersOf(state, repeats);
    return readers.length > 0 ? targetsFor([...planned, ...readers], around) : [];
  };
  const [triggers, repeating] = [new Set<string>(), new Set<string>()];

  for (let refresh = needsRefresh(state, changes, { isRetry: state.tried.has(pass), targeted: true }); ;) {
    const call = { label: `Planning pass ${pass.number}`, refresh, replaces, imports };
    const { file, errors } = await plan(tools, state, { ...call, targets: [...targets] });
    const moves = errors.flatMap(excludedMoves);
    if (moves.some((address) => !state.moves.has(address))) return { kind: 'moves-listed', addresses: moves };
    // Terraform can ask for a move that is already recorded, if an object in a moved module also gains or loses `[0]`.
    if (widen(moves)) continue;
    // Terraform wants whatever `replace_triggered_by` refers to in the plan, even if it has no change.
    const unplanned = errors
      .flatMap(unplannedTrigger)
      .map((it) => targetForTrigger(state, it, around.later))
      .filter((it) => !targets.has(it));
    for (const trigger of unplanned) triggers.add(trigger);
    if (widen(unplanned)) continue;
    // Replacing a tainted resource adds a delete to Terraform's graph, which can close a cycle there.
    const failedCreates = changes.filter(({ address }) => at(state, address.text).failedCreate);
    if (errors.some(isCycle) && isPart(failedCreates))
      return planWith(tools, state, { ...action, changes: failedCreates }, removals);
    // A deferred block may be a target, so that a replacement inherits its `create_before_destroy`. If the plan then
    // fails, first apply what that block waits for, or else plan without it.
    if (
      errors.length > 0 &&
      !avoidsDeferred &&
      targetsFor(planned, { ...around, avoidsDeferred: true }).join() !== wanted.join()
    ) {
      const awaited = awaitedByDependents(changes, around);
      return isPart(awaited)
        ? planWith(tools, state, { ...action, changes: awaited }, removals)
        : planWith(tools, state, action, removals, true);
    }
    if (errors.length > 0 || file === undefined) {
      // A partial plan still tells which values in its errors are secret.
      if (file !== undefined) await inspect(tools, file).catch(() => undefined);
      const missing = missingCreates(state, action, errors);
      if (missing.length > 0) {
        const list = listed(missing.map(({ address }) => address.text));
        tools.recorder.note(
          'warning',
          `Pass ${pass.number} cannot be planned without ${list}, so it creates those too.`,
        );
        return planWith(tools, state, { ...action, changes: [...changes, ...missing] }, removals);
      }
      return { kind: 'plan-failed', failed: classifyErrors(tools, state, errors), endsRun: false };
    }

    const parsed = (refresh ? undefined : knownPlan(state, file)) ?? (await inspect(tools, file));
    if (widen(beyondUserTargets(state, parsed.changes).map(noInstanceOf))) continue;
    const { expected, repeats } = sortChanges(state, parsed.changes);
    // A diff that never goes away has come back. If it is kept out, the pass uses the value that was applied.
    const named = new Set([...targets].map(withoutKeys));
    const avoidable = repeats.map(blockOf).filter((block) => !named.has(block));
    if (widen(avoidable.map(noInstanceOf))) {
      for (const block of avoidable) repeating.add(block);
      // The block that needed these triggers in the plan may be one of those that are now kept out.
      for (const trigger of triggers) targets.delete(trigger);
    } else if (widen(targetsOfReaders(repeats))) continue;
    else if (!refresh && state.request.refresh && !stillShows(changes, expected)) refresh = true;
    else {
      const misfiring = misfiringTriggers(state, parsed.changes);
      if (isPart(misfiring)) return planWith(tools, state, { ...action, changes: misfiring }, removals);
      const made = withoutRemovedModules(tools, { file, plan: parsed }, around.later);
      return { ...action, ...made, kind: 'planned-pass', repeating: [...repeating] };
    }
  }
}

/**
 * A plan that targets `module.region["east"]` also deletes the removed `module.region["west"]`, because Terraform
 * does not apply targets to the instances of a module that are gone. Those deletes are taken out of the file.
 */
function withoutRemovedModules({ project }: Tools, { file, plan }: PlanOnDisk, later: Change[]): PlanOnDisk {
  const removed = later.filter(({ after, address }) => after == null && address.module.includes('['));
  const addresses = new Set(removed.map(({ address }) => address.text));
  const changes = plan.changes.filter(({ address }) => !addresses.has(address.text));
  const zip = changes.length < plan.changes.length ? PlanFile.open(file) : undefined;
  if (!zip) return { file, plan };
  return { file: project.scratch.write('plan', zip.withoutChanges(addresses)), plan: { ...plan, changes } };
}
