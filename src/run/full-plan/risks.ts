// What could go wrong if the changes of a full plan were applied in several passes.
import { findHazards, findTriggered, type Hazard, type Triggered } from '../../plan/deferral/hazards.js';
import { Refusal } from '../../plan/refusal.js';
import { sharedWithDeferred } from '../../plan/shared-values.js';
import type { Address } from '../../terraform/address.js';
import type { Plan } from '../../terraform/plan.js';
import { deferredPolicy } from '../approval/decide.js';
import { allowsOnePassOnly } from '../request.js';
import { workOf } from '../state/pending.js';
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
): Pick<Review, 'notes' | 'hazards' | 'refusals'> & Pick<RunState, 'triggers'> {
  const [work, existing] = [workOf(state), existingAmong(state.deferred, plan)];
  const hazards = findHazards(work, existing)
    .filter(({ destroyed }) => !state.request.replaces.includes(destroyed.address.text))
    .map(hazardText)
    .filter((text) => !state.hazardsShown.has(text));
  const triggered = findTriggered(work.changes, existing, triggerReferences);
  const refusals = [
    ...state.schedule.refusals,
    ...triggered.flatMap((it) => lostTrigger(state, it) ?? []),
    ...(allowsOnePassOnly(state.request) ? onePassRefusals(state) : []),
    ...sharedWithDeferred(work),
  ];
  return {
    hazards,
    refusals,
    triggers: triggered.map(({ address, trigger }) => ({
      dependent: address.text,
      trigger: trigger.address.text,
    })),
    notes: [
      ...hazards.map((text) => ({ level: 'warning' as const, text })),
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

/**
 * Refuses a run that is limited to one pass although the manifest needs several. It would skip gates or break the order
 * of stages.
 */
export function onePassRefusals({ schedule, request }: RunState): Refusal[] {
  if (schedule.passes.filter(({ items }) => items.length > 0).length < 2) return [];
  const advice =
    request.planFile === undefined && request.out === undefined
      ? 'With -state-out or -exclude a run has one pass. Use -target instead.'
      : 'A plan file allows one pass if it is encrypted or was made with -exclude, and so does -state-out. Do ' +
        'without those, or apply without a plan file.';
  return [new Refusal('one-pass', [], "One pass cannot keep the manifest's stages and gates", advice)];
}

/**
 * `replace_triggered_by` fires only in the plan that changes the trigger. If the dependent is deferred, the trigger is
 * refused unless azstage is sure that it can replace the dependent afterwards.
 */
function lostTrigger(state: RunState, { address, trigger, certain }: Triggered): Refusal | undefined {
  const refuse = (advice: string) => {
    const cause = `${trigger.address.text} may trigger the replacement of the deferred ${address.text}`;
    return new Refusal('deferred', [trigger.address.text, address.text], cause, advice);
  };
  if (!certain && !state.request.replaces.includes(address.text))
    return refuse(`azstage cannot evaluate that reference. Pass -replace='${address.text}' to replace it.`);
  if (deferredPolicy(state, address) === 'any') return undefined;
  return refuse(
    'This plan cannot show that. Plan with --deferred any, or apply without a plan file and a policy.',
  );
}
