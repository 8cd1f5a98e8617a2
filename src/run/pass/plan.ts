// Makes the targeted plan of one pass.
import type { Pass } from '../../plan/schedule.js';
import { excludedMoves, isCycle, unplannedTrigger } from '../../terraform/known-diagnostics.js';
import type { Change } from '../../terraform/plan.js';
import type { Outcome } from '../action.js';
import { inspect, plan } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { classifyErrors } from '../retry/classify-errors.js';
import { importsAndReplaces } from '../state/imports.js';
import { needsRefresh } from '../state/pending.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { at, type RunState } from '../state/run-state.js';
import { knownPlan } from './known-plan.js';
import { companions, followers, misfiringTriggers, stillShows, userInstances } from './targets.js';

/** Plans again, with more targets or with fewer changes, until the plan is one that Terraform would have made. */
export async function planPass(
  tools: Tools,
  state: RunState,
  pass: Pass,
  wanted: string[],
): Promise<Outcome> {
  const addresses = pass.changes.map(({ address }) => address.text);
  const { imports, replaces } = importsAndReplaces(state, addresses);
  const targets = new Set([...wanted, ...companions(state, pass.changes)]);
  const widen = (more: string[]) => {
    const { size } = targets;
    for (const target of more) targets.add(target);
    return targets.size > size;
  };
  const isPart = (some: Change[]) => some.length > 0 && some.length < pass.changes.length;
  const narrowTo = (changes: Change[]) => {
    const own = changes.map(({ address }) => address.text);
    return planPass(tools, state, { ...pass, changes }, own);
  };

  for (let refresh = needsRefresh(state, pass); ;) {
    const label = `Planning pass ${state.passes + 1}`;
    const { file, errors } = await plan(tools, state, {
      label,
      refresh,
      targets: [...targets],
      replaces,
      imports,
    });
    const moves = errors.flatMap(excludedMoves);
    if (moves.some((address) => !state.moves.has(address))) return { kind: 'moves-listed', addresses: moves };
    // Once a module's move is recorded, Terraform moves an object in it to or from `[0]`, which is then a surprise.
    if (widen(moves)) continue;
    // Targeting one instance leaves out its siblings, but replace_triggered_by looks for theirs in the plan.
    if (widen(errors.flatMap(unplannedTrigger))) continue;
    // Replacing a tainted resource adds a delete to Terraform's graph, which can close a cycle there.
    const failedCreates = pass.changes.filter(({ address }) => at(state, address.text).failedCreate);
    if (errors.some(isCycle) && isPart(failedCreates)) return narrowTo(failedCreates);
    if (errors.length > 0 || file === undefined) {
      // A partial plan still tells which values in its errors are secret.
      if (file !== undefined) await inspect(tools, file).catch(() => undefined);
      return { kind: 'plan-failed', failed: classifyErrors(tools, state, errors), endsRun: false };
    }

    const parsed = (refresh ? undefined : knownPlan(state, file)) ?? (await inspect(tools, file));
    if (widen(userInstances(state, parsed.changes))) continue;
    const { expected, repeats } = sortChanges(state, parsed.changes);
    if (!refresh && state.request.refresh && !stillShows(pass.changes, expected)) refresh = true;
    else if (!widen(followers(state, repeats, parsed.changes))) {
      const triggers = misfiringTriggers(state, parsed.changes);
      return isPart(triggers) ? narrowTo(triggers) : { kind: 'planned-pass', pass, file, plan: parsed };
    }
  }
}
