// What every view says of retries.
import type { Retry, Summary } from '../../run/summary/types.js';
import { groupBy } from '../../collections.js';
import { clip, oneLine } from '../text.js';
import { idsText } from './failure.js';

export interface Retried {
  /** The address, or "Terraform" for an error that belongs to no resource. */
  label: string;
  /** The attempts that failed and were followed by another. */
  attempts: Retry[];
  recovered: boolean;
}

export function retried({ result, retries = [], timeline, failures }: Summary): Retried[] {
  const failed = new Set(failures.map(({ address }) => address));
  const endedWell = new Map(
    timeline.flatMap(({ kind, label, ok }) => (kind === 'resource' ? [[label, ok]] : [])),
  );
  return [...groupBy(retries, ({ address }) => address)].map(([address, attempts]) => ({
    label: address ?? 'Terraform',
    attempts,
    // The retry of a plan, or of the state lock, has no bar of its own. Only a failure shows that it was in vain.
    recovered:
      result === 'succeeded' ||
      (!failed.has(address) && (endedWell.get(address ?? '') ?? result !== 'interrupted')),
  }));
}

/** The cause of a failed attempt, with the ids that Azure support asks for. */
export function causeWithIds({ cause, ids }: Retry): string {
  const text = clip(oneLine(cause), 600);
  const known = idsText(ids, text);
  return `${text}${known && ` (${known})`}`;
}

export function attemptText(retry: Retry): string {
  return `Attempt ${retry.attempt} failed (${retry.class}): ${causeWithIds(retry)}`;
}
