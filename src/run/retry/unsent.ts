import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../terraform/plan.js';
import { entriesOf, memberOf } from '../../terraform/values.js';

/** A write-only argument is never in state. It is sent when the version beside it changes. */
const WRITE_ONLY_VERSION = /_wo_version$/;

/** The secret attributes that a failed update wrote to state, so that its retry no longer sends them. */
export function unsentSecrets(failed: Change, retry: Change): string[] {
  return secretPaths(retry.after, retry.afterSensitive)
    .filter((path) => {
      const [original, stored, wanted] = [failed.before, retry.before, retry.after].map((it) =>
        path.reduce(memberOf, it),
      );
      return isDeepStrictEqual(stored, wanted) && !isDeepStrictEqual(original, stored);
    })
    .map((path) => path.join('.'));
}

function secretPaths(value: unknown, marks: unknown, path: string[] = []): string[][] {
  if (marks === true || WRITE_ONLY_VERSION.test(path.at(-1) ?? '')) return [path];
  return entriesOf(value).flatMap(([key, it]) => secretPaths(it, memberOf(marks, key), [...path, key]));
}
