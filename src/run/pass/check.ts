// The one check before every apply. It judges the very plan that is about to be applied, whichever code made it.
import { protectedChanges, protectionRefusal } from '../../plan/protect.js';
import { listed, Refusal } from '../../plan/refusal.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Change } from '../../terraform/plan.js';
import type { Action, GiveUp } from '../action.js';
import { differences, laterReview } from '../approval/decide.js';
import { refuseUnshownDeletes } from '../approval/deletes.js';
import { nextBackoff } from '../retry/attempts.js';
import { unsafeRecoveries } from '../retry/leftovers.js';
import { unsafeReplacements } from '../retry/tainted.js';
import { replacesAgain } from '../state/perpetual-diffs.js';
import { redoesCreate } from '../state/resource.js';
import { at, type ReadyPlan, type RunState } from '../state/run-state.js';
import { refuseOutOfTurn } from './checkpoints.js';
import { tooLateForValue } from './shared-values.js';

/** Nothing else gives the action `apply`. It throws a Refusal where the whole run must stop. */
export function checkBeforeApply(state: RunState, ready: ReadyPlan): Action {
  const { plan } = ready;
  const having = (kind: string) => plan.changes.find((it) => at(state, it.address.text).status.kind === kind);

  const failed = having('failed');
  if (failed) {
    const summary = `Terraform would apply ${failed.address.text} again`;
    throw new UserError(summary, 'It has failed, and other targets need it.');
  }
  const backoff = having('waiting') && nextBackoff(state);
  if (backoff) return backoff;

  const guarded = protectedChanges(state.manifest, state.request.allowDelete, plan.changes);
  // Only an address's first reason is told, so `--allow-delete` is never advised for what may not be this run's.
  const reasons = [
    ...unsafeRecoveries(state, plan),
    ...unsafeReplacements(state, plan),
    ...guarded.filter((it) => redoesCreate(at(state, it.address.text), it)).map(leaveProtected),
    ...tooLateForValue(state, plan.changes),
  ];
  if (reasons.length > 0) return { kind: 'give-up', reasons };

  if (guarded.length > 0) throw protectionRefusal(guarded);
  refuseUnshownDeletes(state, plan.changes);
  refuseOutOfTurn(state, ready);
  const isOnePass = state.endsInOnePass && ready.kind === 'full';
  const again = isOnePass ? [] : plan.changes.filter((it) => replacesAgain(state, it));
  if (again.length > 0) throw secondReplacement(again.map(({ address }) => address.text));

  if (differences(state, plan.changes).length > 0) return { kind: 'approve', review: laterReview(ready) };
  return { kind: 'apply', ready };
}

function leaveProtected(change: Change): GiveUp {
  return {
    address: change.address.text,
    gaveUp: 'a retry would delete what its failed create left, and the manifest protects that',
    advice: protectionRefusal([change]).detail,
  };
}

function secondReplacement(addresses: string[]): Refusal {
  return new Refusal(
    'perpetual-diff',
    addresses,
    `The next pass would replace ${listed(addresses)} a second time`,
    'Something that it depends on differs in every plan, as timestamp() does, or has changed in a later pass. ' +
      'Give that a value which stays, or put both in one stage, and run again.',
  );
}
