// What the provider's own log shows of azstage's run, which Terraform's stream cannot: a held or repeated call.
import type { Call } from '../scriptable/index.js';
import type { Scenario } from './scenario.js';
import type { Step } from './steps.js';

const pairsOf = <T>(items: T[]) => items.flatMap((a, i) => items.slice(i + 1).map((b) => [a, b] as const));

/** Pairs of writes that the lane must keep apart, the earlier first. */
export function rivalsIn({ lane }: Scenario, writes: Call[]) {
  const members = writes.filter(({ name }) => lane?.names.includes(name));
  return pairsOf(members).filter(([a, b]) => !lane?.byParent || (a.parent && a.parent === b.parent));
}

export function overlaps(scenario: Scenario, writes: Call[], steps: Step[]): string[] {
  const { lane } = scenario;
  // No provider sees a `terraform_data`, but nothing holds one either, so the stream has its true times.
  const builtIn = steps.filter(({ address }) =>
    lane?.names.some((name) => !lane.byParent && address.includes(`terraform_data.${name}`)),
  );
  return [
    ...rivalsIn(scenario, writes)
      .filter(([a, b]) => b.start < (a.end ?? Infinity))
      .map(([a, b]) => `${b.action} ${b.name} during ${a.action} ${a.name}`),
    ...pairsOf(builtIn)
      .filter(([a, b]) => b.start < (a.end ?? -1))
      .map(([a, b]) => `${b.name} during ${a.name}`),
  ];
}

/** A write that succeeded is never sent again, and none is made up. */
export function surplusWrites(writes: Call[], steps: Step[]): string[] {
  return ['create', 'update', 'delete'].flatMap((action) => {
    const done = writes.filter((it) => it.action === action && !it.error).length;
    const asked = steps.filter(
      (it) => it.action === action && it.address.includes('scriptable_thing.'),
    ).length;
    return done > asked ? [`${done} ${action}s, where Terraform asked for ${asked}`] : [];
  });
}

/** Through the relay, Terraform never hears of a refusal that left nothing behind. */
export function notRetriedInPlace(
  { relay = true, faults = [], refusals = [] }: Scenario,
  writes: Call[],
  steps: Step[],
): string[] {
  if (!relay || faults.length > 0 || refusals.some(({ state }) => state)) return [];
  // Another apply would have another provider process.
  const keyOf = ({ pid, action, name, values }: Call) =>
    JSON.stringify([pid, action, name, action === 'create' ? values.input : values.id]);
  const givenUp = writes.filter(
    (call, i) => call.error && !writes.slice(i + 1).some((later) => keyOf(later) === keyOf(call)),
  );
  const failed = steps.filter(({ end }) => end === undefined);
  return [...givenUp.map(({ action, name }) => `${action} ${name}`), ...failed.map(({ name }) => name)];
}
