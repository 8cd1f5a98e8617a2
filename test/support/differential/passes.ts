// The passes are those that the plan showed, a retry stays in its pass, and nothing is destroyed unshown.
import type { Facts, Run } from './facts.js';
import { runsStages } from './scenario.js';
import { isProtected } from './stages.js';

export function offThePlan(facts: Facts, { summary, applies, approvedLater }: Run): string[] {
  // A destroy is one pass, which the relay can make Terraform repeat. Deferred blocks add passes.
  if (!runsStages(facts.scenario) || facts.plain.workaround || approvedLater.length > 0) return [];
  const passes = (summary.plan?.passes ?? []).map(({ changes = [] }) => changes.map((it) => it.address));
  let next = 0;
  for (const { steps } of applies) {
    const fresh = steps.filter((it) => !facts.isRepeat(it));
    // Where a replacement comes back, the run may finish in one pass.
    if (steps.some((it) => it.action === 'create' && facts.isRepeat(it))) return [];
    if (fresh.length === 0) continue;
    const at = passes.findIndex(
      (pass, i) => i >= next && fresh.every((it) => pass.includes(facts.plannedAt(it))),
    );
    if (at < 0) return [`no pass that was left shows just ${fresh.map(({ name }) => name).join(', ')}`];
    next = at;
  }
  return [];
}

/** `protect` and a policy for deferred blocks hold whatever was approved. */
export function forbiddenSteps(facts: Facts, { summary, steps }: Run): string[] {
  const { manifest, deferred } = facts.scenario;
  const shown = summary.plan?.stages.flatMap(({ changes }) => changes.map(({ address }) => address));
  return steps.flatMap((step) => {
    const { name, action, address } = step;
    if (action === 'delete' && isProtected(manifest, address)) return `${name}, which is protected`;
    const isUnseen = facts.isDeferred(address) && !shown?.includes(address) && !facts.isRepeat(step);
    const isAllowed = !deferred || (deferred === 'create' && action === 'create');
    return isUnseen && !isAllowed ? `${name}, under --deferred=${deferred}` : [];
  });
}

export function unshownDeletes(facts: Facts, { summary, steps, approvedLater }: Run): string[] {
  const changes = (summary.plan?.stages ?? []).flatMap((stage) => stage.changes);
  return steps
    .filter((step) => {
      const { action, address, name, start } = step;
      const isLeftover =
        name.endsWith('(new)') &&
        facts.steps.some((it) => it.name === `create ${address}` && it.end === undefined && it.start < start);
      // The report has one line for an address, so that of an update stands for its deposed objects too.
      const isShown = changes.some(
        (it) =>
          it.address === facts.plannedAt(step) &&
          (/delete|replace/.test(it.action) || name.includes('deposed')),
      );
      const isApproved = isShown || approvedLater.includes(address) || facts.isDeferred(address);
      return action === 'delete' && !isLeftover && !isApproved;
    })
    .map(({ name }) => name);
}
