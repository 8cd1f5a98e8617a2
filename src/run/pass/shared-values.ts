// An ephemeral value is gone when its apply ends. What that apply did not write can never get the same value.
import { sharings, sharingText } from '../../plan/shared-values.js';
import type { Change } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import { mayHoldPlannedValues } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';

/** Those of the changes that would get another value than a resource that this run has written. */
export function tooLateForValue(
  { layout, resources }: RunState,
  changes: Change[],
): Required<Pick<GiveUp, 'address' | 'gaveUp' | 'advice'>>[] {
  const now = new Set(changes);
  // A create that failed for the provider may have succeeded in Azure, so its object has the old value too.
  const earlier = [...resources.values()].flatMap(
    (it) => ((it.written ?? mayHoldPlannedValues(it)) && it.approved) || [],
  );
  const findsItThere = ({ action, address }: Change) =>
    action === 'create' && mayHoldPlannedValues(at({ resources }, address.text));
  const addressesOf = (some: Change[]) => new Set(some.map(({ address }) => address.text));

  return sharings(layout.oneTimeValues, [...new Set([...earlier, ...changes])]).flatMap((sharing) => {
    const late = sharing.changes.filter((it) => now.has(it));
    const renewed = addressesOf(late.filter((it) => !findsItThere(it)));
    const all = [...addressesOf(sharing.changes)];
    const written = all.filter((it) => !renewed.has(it));
    const advice =
      `${sharingText(sharing.name, all)}. Only ${written.join(', ')} got its value. So that all get the same one, ` +
      'run again with the `_wo_version` of each raised, or with -replace for each.';
    return [...addressesOf(late)]
      .filter((address) => written.some((other) => other !== address))
      .map((address) => ({ address, gaveUp: 'its value would differ', advice }));
  });
}
