import { listed, Refusal } from '../../plan/refusal.js';
import type { PassPlanMade } from '../action.js';
import { laterReview } from '../approval/decide.js';
import { dropMissing } from '../approval/missing.js';
import { countSurprise } from '../approval/surprises.js';
import { hasCheckpointLeft } from '../state/outlook.js';
import { withExpected } from '../state/pending.js';
import { replacesAgain, sortChanges } from '../state/perpetual-diffs.js';
import { at, failuresOf, withDrift, withNote, type RunState } from '../state/run-state.js';

/** Makes a targeted plan the next to apply. What it shows beyond the approved plan is reviewed first. */
export function acceptPassPlan(before: RunState, made: PassPlanMade): RunState {
  const { pass, changes, postponed, postponedRemovals, file, plan } = made;
  const state = { ...withDrift(before, plan), repeating: new Set([...before.repeating, ...made.repeating]) };
  const { expected, unexpected, repeats } = sortChanges(state, plan.changes);
  const again = repeats.filter((it) => replacesAgain(state, it)).map(({ address }) => address.text);
  if (again.length > 0 && !hasCheckpointLeft(state)) {
    const text = `Every plan replaces ${listed(again)}, and later work needs it, so the run finishes in one pass.`;
    return { ...withNote(state, 'warning', text), endsInOnePass: true };
  }
  refuseIfDeleteIsGone(made);

  const next = withExpected(dropMissing(state, changes, plan), [...expected, ...unexpected]);
  if (unexpected.some(({ address }) => !at(state, address.text).approved))
    return { ...countSurprise(next), review: laterReview({ file, plan }) };
  if (expected.length + unexpected.length === 0 || failuresOf(next).length > failuresOf(state).length)
    return next;
  const ready = { kind: 'targeted', file, plan, pass, postponed, postponedRemovals } as const;
  return { ...(unexpected.length > 0 ? countSurprise(next) : next), ready };
}

/** Going on without a delete could destroy what the object depends on while the object still exists. */
function refuseIfDeleteIsGone({ pass, changes, plan }: PassPlanMade): void {
  const kept = new Set(plan.unchanged.map(({ text }) => text));
  const gone = changes.filter(({ action, address }) => action === 'delete' && kept.has(address.text));
  if (gone.length === 0) return;
  const addresses = gone.map(({ address }) => address.text);
  throw new Refusal(
    'depends-on-later',
    addresses,
    `Pass ${pass.number} would no longer delete ${listed(addresses)}`,
    'Its count or for_each has changed since the plan, or depends on something that a later pass changes. Run again, ' +
      'and if this comes back, put both in one stage.',
  );
}
