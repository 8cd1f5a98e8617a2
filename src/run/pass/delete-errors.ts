// A delete has no block in the configuration, so a provider's error in one names no address.
import { classify } from '../../classify/classify.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { isInterruptNoise, isStateTrouble } from '../../terraform/known-diagnostics.js';
import type { Change } from '../../terraform/plan.js';
import { memberOf, textOf } from '../../terraform/values.js';

/** Gives each such error the address of the failed delete that it is about, where that is plain. */
export function withDeleteAddresses(errors: Diagnostic[], failedDeletes: Change[]): Diagnostic[] {
  if (failedDeletes.length === 0) return errors;
  const named = errors.map((error) => error.address ?? classify(error).address);
  const suspects = failedDeletes.filter(({ address }) => !named.includes(address.text));
  const isStray = (error: Diagnostic, i: number) =>
    named[i] === undefined && !error.range && !isStateTrouble(error) && !isInterruptNoise(error);
  const owners = new Map(errors.filter(isStray).map((error) => [error, bestNamed(error, suspects)]));
  const [last, ...others] = suspects.filter((change) => ![...owners.values()].includes(change));
  return errors.map((error) => {
    const owner = owners.has(error) && (owners.get(error) ?? (others.length === 0 && last));
    return owner ? { ...error, address: owner.address.text } : error;
  });
}

/** The one object whose names the error has most of. A subnet's error also has all those of its network. */
function bestNamed({ summary, detail }: Diagnostic, suspects: Change[]): Change | undefined {
  const words = new Set(`${summary} ${detail}`.toLowerCase().split(/["'/\\\n]/));
  const [best, second] = suspects
    .map((change) => ({ change, names: namesOf(change) }))
    .filter(({ names }) => names.length > 0 && names.every((name) => words.has(name)))
    .sort((a, b) => b.names.length - a.names.length);
  return best?.names.length === second?.names.length ? undefined : best?.change;
}

/** An Azure id alternates between kinds and names. Any other id is one name. */
function namesOf({ before }: Change): string[] {
  const id = textOf(memberOf(before, 'id'))?.toLowerCase() ?? '';
  const steps = id.replaceAll(/\/providers\/[^/]+/g, '').split('/');
  return id.startsWith('/subscriptions/')
    ? steps.slice(3).filter((_, i) => i % 2 === 1)
    : steps.filter(Boolean);
}
