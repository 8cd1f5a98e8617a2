import type { PlanFile } from './plan-file.js';
import { instancesOf } from './state.js';
import { toJson } from './values.js';

/**
 * A copy of a plan in which the deletes at `addresses` come after the updates of what depends on them.
 * Terraform reads that order from `create_before_destroy` in the state that the plan holds. The changes are not touched.
 */
export function withDeletesLast(plan: PlanFile, addresses: string[]): Uint8Array {
  const [state, wanted] = [plan.state(), new Set(addresses)];
  for (const resource of state.resources ?? []) {
    resource.instances = instancesOf({ resources: [resource] }).map(({ address, ...instance }) =>
      wanted.has(address) ? { ...instance, create_before_destroy: true } : instance,
    );
  }
  return plan.withEntry('tfstate', toJson(state));
}
