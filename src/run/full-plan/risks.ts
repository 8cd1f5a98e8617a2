// What could go wrong if the changes of a full plan were applied in several passes.
import { findHazards, findTriggered, type Hazard, type Triggered } from '../../plan/deferral/hazards.js';
import { sharedValueObstacles } from '../../plan/stages/shared-value-obstacles.js';
import type { Address } from '../../terraform/address.js';
import type { Plan } from '../../terraform/plan.js';
import { deferredPolicy } from '../approval/decide.js';
import { allowsOnePassOnly } from '../request.js';
import { scheduleOf, workOf } from '../state/pending.js';
import type { Review, RunState } from '../state/run-state.js';

/** The instances of deferred blocks that are in state. */
export function existingAmong(deferred: ReadonlyMap<string, string>, plan: Plan): Address[] {
  // A refresh against the wrong server finds everything gone, and then lists it only as drift.
  const known = new Map(
    [...plan.state.map(({ address }) => address), ...plan.drifted].map((it) => [it.text, it]),
  );
  // What is to be forgotten needs neither its provider nor its parent.
  for (const { action, address } of plan.changes) if (action === 'forget') known.delete(address.text);
  return [...known.values()].filter(({ managed, block }) => managed && deferred.has(block));
}

export function assessRisks(
  state: RunState,
  plan: Plan,
  triggerReferences: ReadonlyMap<string, string[]>,
): Pick<Review, 'notes' | 'hazards' | 'obstacles'> & Pick<RunState, 'triggers'> {
  const [work, existing] = [workOf(state), existingAmong(state.deferred, plan)];
  const hazards = findHazards(work, existing)
    .filter(({ destroyed }) => !state.request.replaces.includes(destroyed.address.text))
    .map(hazardText)
    .filter((text) => !state.hazardsShown.has(text));
  const triggered = findTriggered(work.changes, existing, triggerReferences);
  const obstacles = [
    ...triggered.flatMap((it) => lostTrigger(state, it) ?? []),
    ...onePassObstacles(state),
    ...sharedValueObstacles(work),
  ];
  return {
    hazards,
    obstacles,
    triggers: triggered.map(({ address, trigger }) => ({
      dependent: address.text,
      trigger: trigger.address.text,
    })),
    notes: [
      ...[...hazards, ...obstacles].map((text) => ({ level: 'warning' as const, text })),
      ...triggered.map(({ address, trigger }) => ({
        level: 'info' as const,
        text: `${address.text} is deferred, and will be replaced because ${trigger.address.text} changes (replace_triggered_by).`,
      })),
    ],
  };
}

function hazardText({ destroyed: { address, action }, dependents }: Hazard): string {
  const advice = action === 'replace' ? `pass -replace='${address.text}'` : 'remove those first';
  return (
    `${address.text} would be ${action === 'replace' ? 'replaced' : 'destroyed'} under deferred resources that depend ` +
    `on it: ${dependents.map(({ text }) => text).join(', ')}. To go on regardless, answer yes at the prompt, or ${advice}.`
  );
}

/** Going past a gate, or out of the manifest's order, is not for azstage to decide. */
function onePassObstacles(state: RunState): string[] {
  if (!allowsOnePassOnly(state.request)) return [];
  const { steps } = scheduleOf(state);
  if (steps.length < 2 && steps.every(({ gated }) => gated.length === 0)) return [];
  return [
    "With -state-out or -exclude a run has one pass, which cannot keep the manifest's stages and gates. Use -target.",
  ];
}

/** A trigger is forgotten once it is applied, so it is not applied unless its replacement is sure to follow. */
function lostTrigger(state: RunState, { address, trigger, certain }: Triggered): string | undefined {
  const { request } = state;
  const start = `${trigger.address.text} may trigger the replacement of the deferred ${address.text}`;
  if (!certain && !request.replaces.includes(address.text)) {
    return `${start}, by a reference that azstage cannot evaluate. Pass -replace='${address.text}' to replace it.`;
  }
  const saved = request.planFile !== undefined || request.out !== undefined;
  if (!saved || deferredPolicy(state, address) === 'any') return undefined;
  return `${start}, which a saved plan cannot show. Plan with --deferred any, or apply without a plan file.`;
}
