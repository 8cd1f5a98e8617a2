// Beyond Terraform's own steps a run may only clean up after a failed create and repeat a never-ending diff,
// and its summary counts every write.
import type { Facts, Run } from './facts.js';
import { hasCheckpoint } from './scenario.js';
import type { Step } from './steps.js';

const isDone = ({ end }: Step) => end !== undefined;

/** An object can go only once, but its failed delete looks done if another at its address overlaps it. */
const doneIn = (steps: Step[]) => [
  ...new Map(steps.filter(isDone).map((it) => [it.deletes ?? it, it])).values(),
];

/** The steps that plain Terraform has no match for. */
export function extraSteps({ plain, steps }: Facts): Step[] {
  const unmatched = plain.steps.map(({ name }) => name);
  const failedCreates = steps.filter((it) => it.action === 'create' && !isDone(it));
  unmatched.push(...failedCreates.map(({ address }) => `delete ${address} (new)`));
  return doneIn(steps).filter(
    ({ name }) => !unmatched.includes(name) || !unmatched.splice(unmatched.indexOf(name), 1),
  );
}

/** Where a checkpoint or a key keeps back a change that this instance reads, it is updated once more. */
function followsLaterChange({ steps, stages, scenario, dependsOn }: Facts, step: Step): boolean {
  const earlier = steps.findLast((it) => it.address === step.address && it.start < step.start);
  if (step.action !== 'update' || !earlier) return false;
  return steps
    .filter((it) => earlier.start < it.start && it.start < step.start && dependsOn(step.address, it.address))
    .some(({ address }) => hasCheckpoint(scenario) || stages.partingKeys(address).length > 0);
}

/** `perpetual` is what plain Terraform would change again right after its own apply. */
export function needlessSteps(facts: Facts, perpetual: string[]): string[] {
  const extra = extraSteps(facts);
  return facts.runs.flatMap(({ applies, steps: own, summary }) =>
    applies.flatMap(({ steps, lines }, i) => {
      const isRetry = applies[i - 1]?.faulted;
      const hasOtherWork =
        steps.some((it) => !extra.includes(it)) ||
        lines.some(
          ({ change }) =>
            change && (change.importing ?? change.previous_resource ?? change.action === 'remove'),
        );
      return steps
        .filter((step) => extra.includes(step))
        .flatMap((step) => {
          const { name, action, address, start } = step;
          const isTold = summary.writes?.some((it) => it.address === address && it.extra);
          if (followsLaterChange(facts, step) && isTold) return [];
          if (!perpetual.includes(address)) return name;
          // A run that resumes is another `terraform apply`, and so is a retry.
          const isResumed = facts.steps.some((it) => it.address === address && !own.includes(it));
          if (isResumed && !own.some((it) => it.name === name && it.start < start)) return [];
          if (action !== 'update' && !isRetry) return `${name}, which replaces it once more`;
          if (!hasOtherWork && !isRetry) return `${name}, for its own sake`;
          return isTold ? [] : `${name}, and the summary does not say so`;
        });
    }),
  );
}

export function miscounted({ steps, summary: { writes = [], counts } }: Run): string[] {
  const nameOf = ({ action, address }: { action: string; address: string }) => `${action} ${address}`;
  const done = doneIn(steps).map(nameOf);
  const told = writes.filter(({ action }) => action !== 'import').map(nameOf);
  const totals = { create: counts.add, update: counts.change, delete: counts.destroy };
  const times = (names: string[], name: string) =>
    names.filter((it) => it === name || it.startsWith(`${name} `)).length;
  return [
    ...[...done, ...told]
      .filter((name) => times(done, name) !== times(told, name))
      .map((name) => `${name} happened ${times(done, name)} times, and is listed ${times(told, name)} times`),
    ...Object.entries(totals)
      .filter(([action, total]) => times(done, action) !== total)
      .map(([action, total]) => `${times(done, action)} ${action}s happened, and ${total} are counted`),
  ];
}
