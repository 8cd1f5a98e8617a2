// What every view says of a failure.
import type { SupportIds } from '../../classify/types.js';
import type { Failure, Summary } from '../../run/summary/types.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { clip, oneLine, printable } from '../text.js';
import { names } from './basic.js';
import { hasChanged } from './changes.js';
import { keyNames } from './rollout.js';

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
function whyNotRetried({ class: errorClass, attempts, gaveUp = '' }: Failure): [string, string] {
  // Nobody knows whether an error without a rule is transient, and its advice says so.
  const why = errorClass === 'unknown' && gaveUp.includes('transient') ? '' : gaveUp;
  if (attempts <= 1) return ['Not retried', why];
  const tries = `${attempts} attempts`;
  return ['Gave up', why.includes(tries) ? why : why ? `${why} (${tries})` : `after ${tries}`];
}

/** What a reader needs to know of a failure, as label and value. */
export function failureRows(failure: Failure): [string, string][] {
  const { cause, advice, diagnostic, key, stop } = failure;
  const said = [cause, advice, diagnostic.summary].join(' ');
  const unnamed = stop?.addresses.some((address) => !said.includes(address));
  const rows: [string, string | undefined][] = [
    ['Cause', cause],
    ['Key', key === undefined || cause.includes(JSON.stringify(key)) ? undefined : keyNames([key])],
    ['Resources', stop && unnamed ? names(stop.addresses, 10) : undefined],
    ['What to do', advice],
    whyNotRetried(failure),
    ...supportIds(failure.ids),
  ];
  return rows.flatMap(([label, value]) => (value ? [[label, clip(printable(value).trim(), 2000)]] : []));
}

/** What failed: the address, or else the first line of the error. */
export function subject({ address, diagnostic }: Failure): string {
  return clip(oneLine(address ?? diagnostic.summary.trim().split('\n', 1).join('')), 300);
}

/** `Blocked`: a stage or batch was kept from starting. `Refused`: azstage would not begin. `Stopped`: it would not go on. */
export function failureKind({ stop, stage, rule }: Failure, summary: Summary) {
  if (stop) return hasChanged(summary) ? 'Stopped' : 'Refused';
  const isBlocked = summary.stages.some(({ name, result }) => name === stage && result === 'blocked');
  return isBlocked || rule === 'gate' ? 'Blocked' : 'Failed';
}

/** The class says whether a provider's error is worth a retry. It says nothing of a failure that azstage found. */
export const errorClassOf = ({ stop, rule, class: errorClass }: Failure): string | undefined =>
  stop || ['gate', 'verify', 'hook', 'azstage', 'manifest'].includes(rule) ? undefined : errorClass;

export function sourceLine({ range }: Diagnostic): string | undefined {
  return range?.filename ? `${oneLine(range.filename)} line ${range.start.line}` : undefined;
}
