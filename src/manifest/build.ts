import { needsOf } from './names.js';
import type { ManifestData } from './schema.js';
import { items, nearest, strings, type Tree } from './tree.js';
import {
  GATE_DEFAULTS,
  type Gate,
  type Hook,
  type Hooks,
  type Lane,
  type Manifest,
  type RetryPolicy,
  type Rollout,
  type Stage,
} from './types.js';

type StageData = NonNullable<ManifestData['stages']>[number];
type GateData = NonNullable<StageData['wait_for']>[number];
type RolloutData = NonNullable<StageData['rollout']>;
type HooksData = NonNullable<ManifestData['destroy']>;
type LaneData = NonNullable<ManifestData['lanes']>[number];

/** Joins validated data with the places in its tree, and fills in the defaults. */
export function buildManifest(data: ManifestData, root: Tree): Manifest {
  const stages = items(root, 'stages');
  return {
    stages: (data.stages ?? []).map((stage, i) =>
      buildStage(stage, nearest(root, 'stages', i), stages[i - 1]),
    ),
    retry: buildRetry(data.retry),
    lanes: (data.lanes ?? []).map((lane, i) => buildLane(lane, nearest(root, 'lanes', i, 'members'))),
    errors: (data.errors ?? []).map((rule, i) => ({
      ...rule,
      at: nearest(root, 'errors', i, 'match').at,
      targets: strings(nearest(root, 'errors', i), 'targets'),
    })),
    ...defined({
      replaceLeftovers: data.leftovers?.replace,
      protect: unlessEmpty(strings(root, 'protect')),
      destroy: data.destroy ? buildHookKinds(data.destroy, nearest(root, 'destroy')) : undefined,
      onSuccess: buildHooks(data.on_success, nearest(root, 'on_success')),
      onFailure: buildHooks(data.on_failure, nearest(root, 'on_failure')),
    }),
  };
}

function buildStage(data: StageData, tree: Tree, above: Tree | undefined): Stage {
  return {
    name: data.name,
    at: nearest(tree, 'name').at,
    needs: [...new Set(needsOf(tree, above).map(({ text }) => text))],
    targets: strings(tree, 'targets'),
    providers: strings(tree, 'providers'),
    exclude: strings(tree, 'exclude'),
    ...defined({
      parallelism: data.parallelism,
      deferred: data.deferred,
      rollout: data.rollout && buildRollout(data.rollout, nearest(tree, 'rollout')),
      verify: unlessEmpty(buildGates(data.verify, nearest(tree, 'verify'))),
      ignoreDeleteOrder: data.ignore_delete_order || undefined,
      optionalKeys: data.optional_keys || undefined,
    }),
    ...buildHookKinds(data, tree),
    gates: buildGates(data.wait_for, nearest(tree, 'wait_for')),
    retry: buildRetry(data.retry),
  };
}

function buildRollout({ batch = [{ count: 1 }], bake = 0 }: RolloutData, tree: Tree): Rollout {
  return { at: tree.keyAt ?? tree.at, order: strings(tree, 'order'), batch, bakeMs: bake };
}

function buildGates(gates: StageData['wait_for'], tree: Tree): Gate[] {
  return (gates ?? []).map((gate, i) => buildGate(gate, nearest(tree, i)));
}

function buildGate({ http, command = [], successes, timeout, interval }: GateData, { at }: Tree): Gate {
  const common = {
    ...GATE_DEFAULTS,
    ...defined({ successes, timeoutMs: timeout, intervalMs: interval }),
    at,
  };
  return http === undefined
    ? { kind: 'command', argv: command, ...common }
    : { kind: 'http', url: http, ...common };
}

function buildHookKinds(data: HooksData, tree: Tree): Hooks {
  return defined({
    before: buildHooks(data.before, nearest(tree, 'before')),
    after: buildHooks(data.after, nearest(tree, 'after')),
    finally: buildHooks(data.finally, nearest(tree, 'finally')),
  });
}

function buildHooks(commands: StageData['before'], tree: Tree): Hook[] | undefined {
  return commands?.length ? commands.map((argv, i) => ({ argv, at: nearest(tree, i).at })) : undefined;
}

function buildRetry(data: ManifestData['retry']): RetryPolicy {
  return defined({
    attempts: data?.attempts,
    delayMs: data?.delay,
    maxDelayMs: data?.max_delay,
    budgetMs: data?.budget,
  });
}

function buildLane({ name, width, members }: LaneData, tree: Tree): Lane {
  return {
    name,
    ...defined({ width }),
    members: Object.entries(members).map(([text, attributes]) => {
      const { at, keyAt = at } = nearest(tree, text);
      return { pattern: { text, at: keyAt }, attributes };
    }),
  };
}

const unlessEmpty = <Item>(list: Item[]) => (list.length > 0 ? list : undefined);

/** Leaves out what is undefined, which would override a default when spread. */
function defined<Values extends object>(values: Values): Partial<Values> {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => value !== undefined),
  ) as Partial<Values>;
}
