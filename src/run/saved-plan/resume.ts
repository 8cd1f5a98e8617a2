// `apply --resume FILE`: the file is the approval, and a new plan tells what is left of it.
import { isDeepStrictEqual } from 'node:util';
import type { Lifecycles } from '../../terraform/lifecycles.js';
import type { Change } from '../../terraform/plan.js';
import { instancesIn, type State } from '../../terraform/state.js';
import { entriesOf, hasUnknown, memberOf } from '../../terraform/values.js';
import { difference } from '../approval/difference.js';
import { currentState } from '../project/state-watch.js';
import type { Tools } from '../project/tools.js';
import { withWork } from '../state/resource.js';
import { updateEach, type RunState } from '../state/run-state.js';
import { readSavedPlan, type Opened } from './saved.js';

/** Checks the file as for any apply, but for the state's serial. */
export async function resumeFrom(tools: Tools, start: RunState, opened: Opened): Promise<RunState> {
  const { plan } = await readSavedPlan(tools, opened);
  const planned = opened.zip ? [opened.zip.state(), opened.zip.previousState()] : [];
  return resuming(start, plan.changes, planned, await currentState(tools.project, start.request));
}

/**
 * State does not remember `-replace`, nor a trigger of `replace_triggered_by` that has been applied. Such a
 * replacement is still to be made where state holds the very object that the plan was made for.
 */
function resuming(state: RunState, approved: Change[], planned: State[], current: State): RunState {
  const [then, now] = [planned.map(instancesIn), instancesIn(current)];
  const asked = approved.filter(
    ({ reason }) => reason === 'replace_by_triggers' || reason === 'replace_by_request',
  );
  const isOld = (address: string) => then.some((it) => isDeepStrictEqual(it.get(address), now.get(address)));
  const addresses = new Set([...asked.map(({ address }) => address.text), ...state.request.replaces]);
  const replaces = [...addresses].filter((address) => now.has(address) && isOld(address));
  return {
    ...updateEach(state, approved, (resource, change) => ({ ...resource, approved: change })),
    request: { ...state.request, replaces },
    pendingReplacements: new Set(replaces),
  };
}

/** Takes over what an earlier apply of the file has done, as far as the new plan shows it. */
export function withEarlierWork(state: RunState, changes: Change[], { perpetual }: Lifecycles): RunState {
  const repeating = new Set([...perpetual.values()].flatMap((blocks) => [...blocks]));
  return updateEach(state, changes, (resource, change) => {
    const { approved } = resource;
    if (!approved) return resource;
    const wasToBeMade = approved.action === 'create' || approved.action === 'replace';
    const isNew = !isDeepStrictEqual(change.before, approved.before) || approved.reason !== change.reason;
    if (wasToBeMade && isNew && change.reason === 'replace_because_tainted')
      return { ...resource, failedCreate: true };
    const isRepeat =
      repeating.has(change.address.block) && change.deposed.length === 0 && cameBack(change, approved);
    return isRepeat ? withWork({ ...resource, written: true }, { kind: 'done', change: approved }) : resource;
  });
}

/** The value that differs in every plan is no longer the old one, and the change is otherwise the approved one. */
function cameBack(change: Change, approved: Change): boolean {
  const { before, after } = change;
  const hasMoved = entriesOf(after).some(
    ([name, value]) =>
      hasUnknown(value) && !isDeepStrictEqual(memberOf(before, name), memberOf(approved.before, name)),
  );
  return before != null && hasMoved && !difference(change, approved, { failedCreate: false, done: true });
}
