// What every view says of a failure.
import type { SupportIds } from '../../classify/types.js';
import type { Failure } from '../../run/summary/types.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { clip, oneLine, printable } from '../text.js';

function supportIds({ request, correlation, operation }: SupportIds): [string, string | undefined][] {
  return [
    ['Request id', request],
    ['Correlation id', correlation],
    ['Operation id', operation],
  ];
}

/** Such as "request id 1f0c, correlation id 9a2e". Leaves out those that `said` already holds. */
export function idsText(ids: SupportIds, said: string): string {
  return supportIds(ids)
    .flatMap(([label, id]) =>
      id && !said.includes(id) ? `${label.toLowerCase()} ${clip(oneLine(id), 200)}` : [],
    )
    .join(', ');
}

/** Why it was not tried again, and after how many attempts, each said once. */
function ending({ class: errorClass, attempts, gaveUp = '' }: Failure): [string, string] {
  // Nobody knows whether an error without a rule is transient, and its advice says so.
  const why = errorClass === 'unknown' && gaveUp.includes('transient') ? '' : gaveUp;
  if (attempts <= 1) return ['Not retried', why];
  const tries = `${attempts} attempts`;
  return ['Gave up', why.includes(tries) ? why : why ? `${why} (${tries})` : `after ${tries}`];
}

/** What a reader needs to know of a failure, as label and value. */
export function facts(failure: Failure): [string, string][] {
  const rows: [string, string | undefined][] = [
    ['Cause', failure.cause],
    ['What to do', failure.advice],
    ending(failure),
    ...supportIds(failure.ids),
  ];
  return rows.flatMap(([label, value]) => (value ? [[label, clip(printable(value).trim(), 2000)]] : []));
}

/** What failed: the address, or else the first line of the error. */
export function subject({ address, diagnostic }: Failure): string {
  return clip(oneLine(address ?? diagnostic.summary.trim().split('\n', 1).join('')), 300);
}

export function place({ range }: Diagnostic): string | undefined {
  return range?.filename ? `${oneLine(range.filename)} line ${range.start.line}` : undefined;
}
