// An expression such as `azurerm_public_ip.this[*].id` still sees a removed instance until its delete is in the plan.
// If that delete belongs to a later pass, an earlier pass would apply other values than the approved ones. So its
// plan gets the delete too, which Terraform is made to try last, and which the relay then declines.
import { isDeepStrictEqual } from 'node:util';
import { NOT_RELAYED } from '../../plan/cut/old-objects.js';
import { listed, Refusal } from '../../plan/refusal.js';
import { blockOf } from '../../terraform/address.js';
import { withDeletesLast } from '../../terraform/deletes-last.js';
import { PlanFile } from '../../terraform/plan-file.js';
import { EMPTY_PLAN, type Change } from '../../terraform/plan.js';
import type { Outcome, PassPlanMade, PlanPass } from '../action.js';
import type { Tools } from '../project/tools.js';
import { deletesToPutLast } from '../retry/delete-order.js';
import { pendingChanges, type RunState } from '../state/run-state.js';

const addressText = ({ address }: Change) => address.text;

/** `planWith` plans the pass together with these removals of later passes. */
export async function planPastRemovals(
  tools: Tools,
  state: RunState,
  { changes }: PlanPass,
  planWith: (removals: Change[]) => Promise<Outcome>,
): Promise<Outcome> {
  const plain = await planWith([]);
  const removals = laterRemovals(state, changes);
  if (removals.length === 0) return plain;
  const altered = (outcome: Outcome, wanted: Change[]) =>
    outcome.kind === 'planned-pass' ? differing(outcome.changes, outcome.plan.changes, wanted) : changes;
  // `one()` fails where it sees a removed instance beside its successor.
  const mayMatter = plain.kind === 'planned-pass' || failedInExpression(plain);
  if (!mayMatter || altered(plain, changes).length === 0) return plain;

  const withAll = await planWith(removals);
  if (withAll.kind !== 'planned-pass') return failedInExpression(withAll) ? plain : withAll;
  const affected = altered(plain, withAll.plan.changes);
  if (affected.length === 0) return plain;

  const possible = removals.filter((it) => whyNotWait(tools, state, withAll, it) === undefined);
  const blocked = removals.find((it) => !possible.includes(it));
  if (!blocked) return postponing(tools, state, withAll, removals);
  const withSome = possible.length > 0 ? await planWith(possible) : plain;
  if (withSome.kind === 'planned-pass' && altered(withSome, withAll.plan.changes).length === 0)
    return postponing(tools, state, withSome, possible);
  const users = affected.map(addressText);
  throw new Refusal(
    'depends-on-later',
    [...users, addressText(blocked)],
    `${listed(users)} can be applied as approved only together with the delete of ${addressText(blocked)}, which is in a later pass`,
    `That delete cannot wait, because ${whyNotWait(tools, state, withAll, blocked)}. Put both in one stage or batch.`,
  );
}

/** The pending deletes, outside these changes, of instances of the blocks that the changes refer to. */
function laterRemovals(state: RunState, changes: Change[]): Change[] {
  if (state.request.mode !== 'normal') return [];
  const own = new Set(changes.map(addressText));
  const above = state.layout.graph.above(changes.filter(({ after }) => after != null).map(blockOf));
  return pendingChanges(state).filter(
    (it) => it.action === 'delete' && !own.has(addressText(it)) && above.has(blockOf(it)),
  );
}

function failedInExpression(outcome: Outcome): boolean {
  if (outcome.kind !== 'plan-failed') return false;
  return outcome.failed.every(({ errors }) => errors.every((it) => it.diagnostic.range && !it.verdict.retry));
}

/** Those of a pass's changes that two plans do not show alike. */
function differing(changes: Change[], one: Change[], other: Change[]): Change[] {
  const [first, second] = [one, other].map(
    (all) => new Map(all.map((it) => [addressText(it), [it.action, it.after]])),
  );
  return changes.filter(
    (it) => !isDeepStrictEqual(first?.get(addressText(it)), second?.get(addressText(it))),
  );
}

/**
 * The deletes that must go last, so that these can. State remembers that order, so it is worked out for all the passes
 * that are left.
 */
function deletedWith(state: RunState, removals: Change[]): string[] {
  const { plan = EMPTY_PLAN } = state.fullPlan ?? {};
  return deletesToPutLast(removals.map(addressText), { changes: pendingChanges(state), state: plan.state });
}

function whyNotWait(
  { relay }: Tools,
  state: RunState,
  made: PassPlanMade,
  removal: Change,
): string | undefined {
  if (!relay.covers(removal)) return NOT_RELAYED;
  if (state.fullPlan?.plan.provisioned?.includes(blockOf(removal)))
    return 'Terraform would run its destroy-time provisioners first';
  const last = new Set(deletedWith(state, [removal]));
  if (last.size === 0 || made.changes.some((it) => last.has(addressText(it))))
    return 'something that it depends on is replaced, or is deleted in this pass';
  return undefined;
}

function postponing(
  { project }: Tools,
  state: RunState,
  made: PassPlanMade,
  removals: Change[],
): PassPlanMade {
  const addresses = new Set(removals.map(addressText));
  const isRemoval = (it: Change) => it.action === 'delete' && addresses.has(addressText(it));
  const zip = PlanFile.open(made.file);
  if (!zip) {
    const cause = `The delete of ${listed([...addresses])} is in a later pass, and cannot wait in an encrypted plan`;
    const advice = `Pass ${made.pass.number} refers to its whole block. Put both in one stage or batch.`;
    throw new Refusal('depends-on-later', [...addresses], cause, advice);
  }
  const postponedRemovals = made.plan.changes.filter(isRemoval);
  return {
    ...made,
    file: project.scratch.write('plan', withDeletesLast(zip, deletedWith(state, removals))),
    plan: { ...made.plan, changes: made.plan.changes.filter((it) => !isRemoval(it)) },
    postponed: [...made.postponed, ...postponedRemovals.map(addressText)],
    postponedRemovals,
  };
}
