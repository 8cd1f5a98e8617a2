// Under `--resume`, state has changed since the plan was saved. This tells an earlier apply of that plan from someone
// else's work.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../terraform/plan.js';
import { entriesOf, hasUnknown, memberOf } from '../../terraform/values.js';

/** How a change starts from other values than the approved one did. Undefined if it does not. */
export function otherOldValue({ action, before, after }: Change, approved: Change): string | undefined {
  if (action === 'no-op') return undefined;
  const other = entriesOf(before).find(([name, now]) => {
    const [old, wanted, next] = [approved.before, approved.after, after].map((it) => memberOf(it, name));
    if (isDeepStrictEqual(now, old)) return false;
    if (action !== 'update') return true;
    // A changed value is harmless if the update does not touch it, or if an update that failed has written it already.
    const wasWritten = isDeepStrictEqual(now, wanted) || (hasUnknown(wanted) && hasUnknown(next));
    return !isDeepStrictEqual(now, next) && !wasWritten;
  });
  return other && `its ${other[0]} has changed since the plan was saved`;
}
