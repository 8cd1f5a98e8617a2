// A delete has no block in the configuration, so a provider's error in one names no address. Nor do a
// few of Terraform's own errors.
import { classify } from '../../classify/classify.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { isInterruptNoise, isStateTrouble } from '../../terraform/known-diagnostics.js';
import type { Change } from '../../terraform/plan.js';
import { memberOf, textOf } from '../../terraform/values.js';

interface Candidate {
  change: Change;
  /** The names in its id, which an error about it is expected to quote. */
  names: string[];
}

/** Gives each such error the address of the failed step that it is about, where that is plain. */
export function withAddresses(errors: Diagnostic[], failedSteps: Change[]): Diagnostic[] {
  if (failedSteps.length === 0) return errors;
  const addresses = errors.map((error) => error.address ?? classify(error).address);
  const explained = new Set(addresses);
  const unexplained = failedSteps.filter(({ address }) => !explained.has(address.text));
  const candidates = byRarestName(unexplained.map((change) => ({ change, names: namesOf(change) })));
  const mayBeOfStep = (error: Diagnostic, i: number) =>
    addresses[i] === undefined && !error.range && !isStateTrouble(error) && !isInterruptNoise(error);
  const owners = new Map(errors.filter(mayBeOfStep).map((error) => [error, bestNamed(error, candidates)]));
  // If only one step is left without an error, the errors that name none are its own.
  const matched = new Set(owners.values());
  const [last, ...others] = unexplained.filter((change) => !matched.has(change));
  return errors.map((error) => {
    const owner = owners.has(error) && (owners.get(error) ?? (others.length === 0 && last));
    return owner ? { ...error, address: owner.address.text } : error;
  });
}

/** Thousands of objects share the name of their resource group, so each is looked up by its rarest name. */
function byRarestName(candidates: Candidate[]): Map<string, Candidate[]> {
  const uses = new Map<string, number>();
  for (const name of candidates.flatMap(({ names }) => names)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const index = new Map<string, Candidate[]>();
  for (const candidate of candidates) {
    const [rarest] = candidate.names.toSorted((a, b) => (uses.get(a) ?? 0) - (uses.get(b) ?? 0));
    if (rarest === undefined) continue;
    if (!index.has(rarest)) index.set(rarest, []);
    index.get(rarest)?.push(candidate);
  }
  return index;
}

/** The one object whose names the error has most of. A subnet's error also has all those of its network. */
function bestNamed(
  { summary, detail }: Diagnostic,
  candidates: Map<string, Candidate[]>,
): Change | undefined {
  const words = new Set(`${summary} ${detail}`.toLowerCase().split(/["'/\\\n]/));
  const [best, second] = [...words]
    .flatMap((word) => candidates.get(word) ?? [])
    .filter(({ names }) => names.every((name) => words.has(name)))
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
