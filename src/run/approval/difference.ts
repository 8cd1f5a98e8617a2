import { isDeepStrictEqual } from 'node:util';
import type { Change, Plan } from '../../terraform/plan.js';
import { entriesOf, hasUnknown, isRecord, memberOf, UNKNOWN } from '../../terraform/values.js';

/** What this run has done at an address. A plan may differ from the approved one only for these reasons. */
export interface History {
  /** Its create failed, and may have left the object tainted. */
  failedCreate: boolean;
  /** The id of a leftover that is being recovered. */
  leftover?: string;
  /** The approved values have been written; a further write is a perpetual diff. */
  done: boolean;
}

const VERBS = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'destroyed',
  forget: 'forgotten',
  'no-op': 'left as it is',
};

/** How a planned change goes beyond the approved one; undefined if it does not. Values are never quoted. */
export function difference(
  actual: Change,
  approved: Change | undefined,
  history: History,
): string | undefined {
  const what = actual.action === 'no-op' ? 'changed' : VERBS[actual.action];
  if (!approved) return `it would be ${what}, which the approved plan does not show`;

  const ours = replacesOurOwn(actual, approved, history);
  if (!ours && !isPartOf(actual, approved, history))
    return `it would be ${what}, not ${VERBS[approved.action]}`;
  if (actual.action === 'replace' && actual.forgetsOld !== approved.forgetsOld) {
    return `its old object would be ${actual.forgetsOld ? 'forgotten' : 'destroyed'}, which the approved plan does not show`;
  }
  if (actual.importing !== undefined && ![approved.importing, history.leftover].includes(actual.importing)) {
    return 'another object would be imported';
  }
  if (actual.movedFrom !== undefined && actual.movedFrom !== approved.movedFrom) {
    return `it would take over the object of ${actual.movedFrom}`;
  }
  const deposesItself = approved.createFirst || history.failedCreate || history.done;
  if (!deposesItself && actual.deposed.some((key) => !approved.deposed.includes(key))) {
    return 'a deposed object would be destroyed, which the approved plan does not show';
  }
  if (!ours && (actual.action === 'delete' || actual.action === 'replace')) {
    if (actual.createFirst !== approved.createFirst) return 'its old and new objects would swap their order';
    if (!isDeepStrictEqual(memberOf(actual.before, 'id'), memberOf(approved.before, 'id'))) {
      return 'another object would be destroyed (its id differs)';
    }
  }
  if (actual.action === 'no-op' || actual.after == null) return undefined;
  const kept = history.done ? undefined : keptAttribute(approved, actual.after);
  if (kept !== undefined) return `${kept} would keep its old value`;
  // An attribute that the update does not change may differ from the approved plan, as an etag that Azure sets does.
  const path = firstMismatch(
    approved.after,
    actual.after,
    actual.action === 'update' ? actual.before : UNKNOWN,
  );
  return path && `${path.join('.') || 'its value'} differs from the approved plan`;
}

/**
 * The approved changes that a later plan lacks although the object is still in its old state. A change may also be
 * missing because an unknown value turned out unchanged, or because someone else has made it. Those are fine.
 */
export function withdrawn(
  missing: Change[],
  { unchanged, state }: Pick<Plan, 'unchanged' | 'state'>,
): { change: Change; line: string }[] {
  if (missing.length === 0) return [];
  const kept = new Set(unchanged.map(({ text }) => text));
  const values = new Map(state.map((it) => [it.address.text, it.values]));
  const isLost = (change: Change, { text } = change.address) =>
    change.action === (kept.has(text) ? 'delete' : 'create') ||
    keptAttribute(change, values.get(text)) !== undefined;
  return missing
    .filter((change) => isLost(change))
    .map((change) => ({
      change,
      line: `${change.address.text}: it would no longer be ${VERBS[change.action]}`,
    }));
}

/** An attribute that was to get a known new value, and has its old one in `values`. */
function keptAttribute({ before, after }: Change, values: unknown): string | undefined {
  if (before == null || values == null) return undefined;
  const isKept = ([name, wanted]: [string, unknown]) => {
    const old = memberOf(before, name);
    return (
      !hasUnknown(wanted) &&
      firstMismatch(wanted, old, UNKNOWN) &&
      isDeepStrictEqual(old, memberOf(values, name))
    );
  };
  return entriesOf(after).find(isKept)?.[0];
}

/** A replacement of an object that this run made: tainted, left over, or forced by a value such as `uuid()`. */
function replacesOurOwn(actual: Change, approved: Change, history: History): boolean {
  if (actual.action !== 'replace' || (approved.action !== 'create' && approved.action !== 'replace'))
    return false;
  if (history.leftover !== undefined) {
    return history.leftover === actual.importing || history.leftover === memberOf(actual.before, 'id');
  }
  if (history.failedCreate && actual.reason === 'replace_because_tainted') return true;
  const wasUnknown = (path: (string | number)[]) =>
    hasUnknown(path.map(String).reduce(memberOf, approved.after));
  const perpetual = actual.replacePaths.length > 0 && actual.replacePaths.every(wasUnknown);
  return history.done && (perpetual || actual.reason === 'replace_by_triggers');
}

function isPartOf({ action }: Change, approved: Change, { done, leftover }: History): boolean {
  if (action === 'no-op') return true;
  if ((done || leftover !== undefined) && action === 'update') return approved.after != null;
  // A replacement that an unknown value forced can turn out to be a mere update.
  if (approved.action === 'replace' && (action === 'create' || action === 'update')) return true;
  return action === approved.action;
}

/** Older providers spell "not set" in several ways, and not always the same way twice. */
function isEmpty(value: unknown): boolean {
  return (
    value == null ||
    value === '' ||
    ((Array.isArray(value) || isRecord(value)) && entriesOf(value).length === 0)
  );
}

/** The path to the first value that was known at approval and is now another. */
function firstMismatch(approved: unknown, actual: unknown, before: unknown): string[] | undefined {
  if (approved === UNKNOWN || (isEmpty(approved) && isEmpty(actual))) return undefined;
  if (isDeepStrictEqual(approved, actual)) return undefined;
  if (actual === UNKNOWN) return [];
  if (before !== UNKNOWN && isDeepStrictEqual(before, actual)) return undefined;
  const lists = Array.isArray(approved) && Array.isArray(actual);
  if (lists && hasUnknown(approved) && sameMembers(approved, actual)) return undefined;
  if (lists ? approved.length !== actual.length : !isRecord(approved) || !isRecord(actual)) return [];
  for (const key of new Set([...entriesOf(approved), ...entriesOf(actual)].map(([name]) => name))) {
    const path = firstMismatch(memberOf(approved, key), memberOf(actual, key), memberOf(before, key));
    if (path) return [key, ...path];
  }
  return undefined;
}

/** A set is listed in the order of its values, so that order can change as they become known. */
function sameMembers(approved: unknown[], actual: unknown[]): boolean {
  const fits = (wanted: unknown, member: unknown) => firstMismatch(wanted, member, UNKNOWN) === undefined;
  return (
    actual.length <= approved.length &&
    approved.every((wanted) => actual.some((member) => fits(wanted, member))) &&
    actual.every((member) => approved.some((wanted) => fits(wanted, member)))
  );
}
