// Which items of the passes are still to be applied, and which of those can be applied now.
import { hasChecks } from '../../plan/cut/batch.js';
import { stoppedBy, waitingOn, type Stopped } from '../../plan/stopped.js';
import type { Placed } from '../../plan/schedule.js';
import type { Item } from '../../plan/work.js';
import type { Change } from '../../terraform/plan.js';
import { hasDone, hasPassed } from './batches.js';
import { workOf } from './pending.js';
import { awaitedUpdates, changeAt, NO_ADDRESS, workAt } from './resource.js';
import { addressesWhere, at, failuresOf, pendingChanges, type RunState } from './run-state.js';

export interface Outlook {
  left: ReadonlySet<Item>;
  /** What a failure keeps from being applied in this run. */
  stopped: Stopped;
  /** What waits for a retry: its own, or that of a change which it needs. */
  delayed: ReadonlySet<Item>;
  /** Pending changes that no pass has, because only a later plan has shown them. */
  unforeseen: Change[];
}

// A `RunState` is immutable, so the result can be cached for each one.
const outlooks = new WeakMap<RunState, Outlook>();

export function outlookOf(state: RunState): Outlook {
  const known = outlooks.get(state) ?? lookAhead(state);
  outlooks.set(state, known);
  return known;
}

function lookAhead(state: RunState): Outlook {
  const { schedule, tried } = state;
  const left = new Set(schedule.passes.flatMap(({ items }) => items.filter((it) => isLeft(state, it))));
  const isUnfinished = ({ address }: Item) => workAt(at(state, address.text)).kind === 'unfinished';
  const begun = new Set([...tried].flatMap(({ items }) => items.filter(isUnfinished)));
  const placed = new Set([...left].map(({ address }) => address.text));
  const having = (kind: string) =>
    addressesWhere(state, ({ status }) => status.kind === kind).filter((it) => it !== NO_ADDRESS);
  const [failures, waiting] = [failuresOf(state), having('waiting')];
  const behind = (addresses: string[]) => waitingOn(addresses, schedule, workOf(state), { left, begun });
  const failed = {
    addresses: withRefusedDeletes(state, having('failed'), behind),
    stages: failures.flatMap(({ stage }) => stage ?? []),
  };
  return {
    left,
    stopped:
      failures.length > 0
        ? stoppedBy(failed, schedule, workOf(state), { left, begun })
        : { items: new Set(), stages: new Set() },
    delayed: waiting.length > 0 ? behind(withRefusedDeletes(state, waiting, behind)) : new Set(),
    unforeseen: pendingChanges(state).filter(({ address }) => !placed.has(address.text)),
  };
}

/**
 * Adds each delete that must follow an update which in turn waits for these addresses. Azure would refuse that delete
 * again.
 */
function withRefusedDeletes(
  state: RunState,
  addresses: string[],
  behind: (addresses: string[]) => Set<Item>,
): string[] {
  const own = new Set(addresses);
  const refused = addressesWhere(state, (it) => changeAt(it) && awaitedUpdates(it).length > 0);
  if (own.size === 0 || refused.length === 0) return addresses;
  const stuck = new Set([...behind(addresses)].map(({ address }) => address.text));
  const more = refused.filter(
    (it) => !own.has(it) && awaitedUpdates(at(state, it)).some((update) => stuck.has(update)),
  );
  return more.length === 0 ? addresses : withRefusedDeletes(state, [...addresses, ...more], behind);
}

function isLeft(state: RunState, item: Placed): boolean {
  if (!item.change) return state.deferred.has(item.address.block);
  const resource = at(state, item.address.text);
  const change = changeAt(resource);
  if (!change || !state.schedule.ties.twinOf(item)) return change !== undefined;
  return item.old
    ? change.createFirst || change.deposed.length > 0
    : change.action !== 'no-op' && !resource.written;
}

/** Whether the run could start afresh: it has applied nothing, and no gate, check or hook has run. */
export function isUntouched({ hasApplied, journal, batches }: RunState): boolean {
  return (
    !hasApplied && journal.length === 0 && ![...batches.values()].some(({ batch }) => hasChecks(batch.stage))
  );
}

/**
 * Whether a single apply of all that is left would skip a gate, a check, a batch or `--until`. It is also true while a
 * block is deferred or after a failure.
 */
export function hasCheckpointLeft(state: RunState): boolean {
  const { schedule, batches, request, deferred } = state;
  const ahead = schedule.passes.flatMap(({ closes }) => closes).filter((it) => !hasPassed(batches, it));
  return (
    request.until !== undefined ||
    deferred.size + failuresOf(state).length > 0 ||
    ahead.some((it) => it.count ?? (hasChecks(it.stage) && !hasDone(batches, it, 'gates'))) ||
    ahead.slice(0, -1).some(({ verifies, runsAfter }) => verifies || runsAfter)
  );
}
