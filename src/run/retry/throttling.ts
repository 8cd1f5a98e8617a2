// Terraform's -parallelism for a plan or an apply that retries what was throttled. Later passes get the default again.
import type { Change } from '../../terraform/plan.js';
import { NO_ADDRESS, type Attempt } from '../state/resource.js';
import { at, type Resources } from '../state/run-state.js';
import { hasClass } from './attempts.js';

const TERRAFORM_DEFAULT = 10;

/** How many of the latest attempts in a row were throttled. */
const timesThrottled = (attempts: readonly Attempt[]) =>
  attempts.length - 1 - attempts.findLastIndex((it) => !hasClass(it, 'throttling'));

/** Five after one throttled attempt, then three, two and one. It is for the apply of `changes`, or else for a plan. */
export function limitAfterThrottling(state: Resources, changes?: Change[]): number | undefined {
  const retried = changes
    ? [NO_ADDRESS, ...changes.map(({ address }) => address.text)].map((address) => at(state, address))
    : [...state.resources.values()];
  const times = retried
    .filter(({ status }) => status.kind !== 'done' && status.kind !== 'failed')
    .map(({ attempts }) => timesThrottled(attempts.filter(({ step }) => (step === 'read') === !changes)))
    .reduce((most, it) => Math.max(most, it), 0);
  return times > 0 ? Math.ceil(TERRAFORM_DEFAULT / 2 ** times) : undefined;
}
