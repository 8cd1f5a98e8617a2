// An ephemeral value is gone when its apply ends. What that apply did not write can never get the same value.
import { sharings, sharingText } from '../../schedule/targeting/shared-values.js';
import type { Change } from '../../terraform/plan.js';
import type { GiveUp } from '../action.js';
import type { RunState } from '../state/run-state.js';

/** Those of the changes that would get another value than a resource that this run has written. */
export function tooLateForValue(
  { layout, resources }: RunState,
  changes: Change[],
): Required<Pick<GiveUp, 'address' | 'gaveUp' | 'advice'>>[] {
  const now = new Set(changes.map(({ address }) => address.text));
  const earlier = [...resources].flatMap(
    ([address, it]) => (it.written && !now.has(address) && it.approved) || [],
  );
  return sharings(layout.oneTimeValues, [...earlier, ...changes]).flatMap((sharing) => {
    const all = sharing.changes.map(({ address }) => address.text);
    const [written, late] = [all.filter((it) => !now.has(it)), all.filter((it) => now.has(it))];
    const advice =
      `${sharingText(sharing.name, all)}. Only ${written.join(', ')} got its value. So that all get the same one, ` +
      'run again with the `_wo_version` of each raised, or with -replace for each.';
    return written.length === 0
      ? []
      : late.map((address) => ({ address, gaveUp: 'its value would differ', advice }));
  });
}
