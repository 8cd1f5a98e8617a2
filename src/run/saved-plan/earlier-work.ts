// Under `--resume`, the new plan shows traces of an earlier apply of the file. This tells them from new work.
import { isDeepStrictEqual } from 'node:util';
import { perpetualBlocks, type Lifecycles } from '../../terraform/lifecycles.js';
import type { Change } from '../../terraform/plan.js';
import { entriesOf, hasUnknown, memberOf } from '../../terraform/values.js';
import { difference } from '../approval/difference.js';
import { withWork } from '../state/resource.js';
import { updateEach, type RunState } from '../state/run-state.js';

/** Marks the objects that the earlier apply left tainted, and the diffs that it applied and that never go away. */
export function withEarlierWork(state: RunState, changes: Change[], lifecycles: Lifecycles): RunState {
  const repeating = perpetualBlocks(lifecycles);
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

/**
 * Whether the earlier apply made this change: the value that differs in every plan, such as `timestamp()`, has moved on
 * from the saved plan's old one, and the rest of the change is as approved.
 */
function cameBack(change: Change, approved: Change): boolean {
  const { before, after } = change;
  const hasMoved = entriesOf(after).some(
    ([name, value]) =>
      hasUnknown(value) && !isDeepStrictEqual(memberOf(before, name), memberOf(approved.before, name)),
  );
  return before != null && hasMoved && !difference(change, approved, { failedCreate: false, done: true });
}
