// No later key of a rollout is touched before the earlier ones are done and verified.
import { checksOf, failedChecks, keysOf, lastOf, passed, workOf } from './checkpoints.js';
import type { Facts, Run } from './facts.js';
import { isTargeted, runsStages, type Stage } from './scenario.js';
import type { Step } from './steps.js';

export function rolloutBreaches(facts: Facts, run: Run): string[] {
  const stages = runsStages(facts.scenario) ? facts.stages.all.filter(({ rollout }) => rollout) : [];
  return stages.flatMap((stage) => breachesIn(facts, run, stage).map((text) => `${stage.name}: ${text}`));
}

/** A batch is what was written with none of the stage's commands in between. */
export function batchesIn(facts: Facts, run: Run, stage: Stage): Step[][] {
  const keyOf = ({ address }: Step) => facts.stages.rolloutKey(address) ?? '';
  const lasting = keysOf(facts, stage);
  const hasOnlyVerify = !(stage.wait_for ?? stage.before ?? stage.after ?? stage.finally);
  const batches: Step[][] = [];
  for (const step of workOf(facts, run.steps, stage).filter(keyOf)) {
    const batch = batches.at(-1) ?? [];
    const isBetween = (place: number) => batch[batch.length - 1].start < place && place < step.start;
    // Keys that are being removed are not verified, so only the end of an apply shows where their batch ends.
    const isUnmarked =
      hasOnlyVerify && batch.every((it) => !lasting.includes(keyOf(it)) && keyOf(it) !== keyOf(step));
    const isNew =
      batch.length === 0 ||
      run.checks.some((it) => it.stage === stage.name && isBetween(it.place)) ||
      (isUnmarked && run.applies.some(({ end, faulted }) => !faulted && isBetween(end)));
    if (isNew) batches.push([step]);
    else batch.push(step);
  }
  return batches;
}

function breachesIn(facts: Facts, run: Run, stage: Stage): string[] {
  const { order = [], batch: sizes = [1], bake } = stage.rollout ?? {};
  const keyOf = ({ address }: Step) => facts.stages.rolloutKey(address);
  const lasting = keysOf(facts, stage);
  const planned = facts.plain.steps.filter((it) => facts.stages.of(it.address) === stage);
  const others = [...lasting, ...planned.flatMap((it) => keyOf(it) ?? [])];
  const keys = [...new Set([...order, ...others.sort(new Intl.Collator('en', { numeric: true }).compare)])];
  const limits = sizes.map((it) =>
    typeof it === 'number' ? it : Math.max(1, Math.floor((parseInt(it) * keys.length) / 100)),
  );
  const workAt = (key: string) => workOf(facts, facts.steps, stage).filter((it) => keyOf(it) === key);

  return batchesIn(facts, run, stage).flatMap((steps, i, batches) => {
    const own = keys.filter((key) => steps.some((it) => keyOf(it) === key));
    const [{ start }] = steps;
    const isDeferredRound = steps.some(({ address }) => facts.isDeferred(address));
    const found: string[] = [];
    if (own.length > (own[0] === keys[0] ? limits[0] : Math.max(...limits)))
      found.push(`${own} in one batch`);

    for (const key of keys.slice(0, keys.indexOf(own[own.length - 1]))) {
      // Deferred blocks go through the keys in a round of their own, once they can be planned.
      const work = workAt(key).filter(
        (it) => it.start < start || isDeferredRound || !facts.isDeferred(it.address),
      );
      if (own.includes(key)) continue;
      // A key without changes that lies between two of one batch does not come before that batch.
      const isDue =
        work.length > 0 || (keys.indexOf(key) < keys.indexOf(own[0]) && !isTargeted(facts.scenario));
      if (lastOf(work) > start) found.push(`${own} before ${key}`);
      if (lastOf(work) > start || !isDue || !lasting.includes(key)) continue;
      const tries = checksOf(run, stage, 'verify', key).filter(
        ({ place }) => lastOf(work) < place && place < start,
      );
      if (!passed(run, stage, 'verify', [lastOf(work), start], key))
        found.push(`${own} before ${key} was verified`);
      else if (bake && tries.length < 2) found.push(`${own} before ${key} had baked`);
    }

    const previous = batches[i - 1] ?? [];
    for (const key of own) {
      if (previous.some((it) => keyOf(it) === key && facts.isDeferred(it.address) === isDeferredRound))
        found.push(`${key} in two batches`);
      for (const kind of ['before', 'gate'] as const)
        if (!passed(run, stage, kind, [lastOf(previous), start], key))
          found.push(`${key} without its ${kind}`);
    }
    for (const key of new Set(previous.map(keyOf)))
      if (!passed(run, stage, 'after', [lastOf(previous), start], key))
        found.push(`${own} before the after of ${key}`);
    if (failedChecks(run).some((it) => it.stage === stage.name && it.place < start))
      found.push(`${own} after a failure`);
    return found;
  });
}
