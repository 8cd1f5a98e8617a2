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

/** What a reader needs to know of a failure, as label and value. */
export function facts(failure: Failure): [string, string][] {
  const tries = failure.attempts > 1 ? `${failure.attempts} attempts` : '';
  const rows: [string, string | undefined][] = [
    ['Cause', failure.cause],
    ['What to do', failure.advice],
    [
      tries ? 'Gave up' : 'Not retried',
      failure.gaveUp ? `${failure.gaveUp}${tries && ` (${tries})`}` : tries && `after ${tries}`,
    ],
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
