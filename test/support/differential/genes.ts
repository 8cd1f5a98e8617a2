// The random choices behind a scenario. Every value of these is valid, so that shrinking is free.
import fc from 'fast-check';

/** Shrinks towards the first. */
function weighted<const T extends string>(weights: Record<T, number>): fc.Arbitrary<T> {
  const entries = Object.entries(weights) as [T, number][];
  return fc.constantFrom(...entries.flatMap(([value, weight]) => Array<T>(weight).fill(value)));
}

const oneOf = (...numbers: number[]) => fc.constantFrom(...numbers);
const chance = (percent: number) => fc.nat(99).map((n) => n >= 100 - percent);
/** Taken modulo the number of things to choose from. */
const choice = fc.nat(59);
const days = weighted({ both: 8, 'day one': 1, 'day two': 1 });

const repetition = fc.record({
  by: weighted({ none: 3, count: 1, for_each: 1 }),
  sizes: fc.tuple(oneOf(2, 1, 2, 3), oneOf(2, 1, 2, 3, 2, 1, 3, 0)),
});

/** A dependency on an earlier resource. */
const link = fc.record({
  to: choice,
  kind: weighted({
    id: 3,
    output: 3,
    'one instance': 2,
    depends_on: 2,
    triggers_replace: 1,
    parent: 1,
    'trigger by resource': 2,
    'trigger by attribute': 1,
  }),
  days,
  /** Between two blocks with the same keys, each instance refers only to the one with its own key. */
  sameKey: chance(50),
});

const refusals = fc.constantFrom(0, 1, 1, 1, 2);

const resource = fc.record({
  type: weighted({ terraform_data: 1, scriptable_thing: 5 }),
  parent: fc.constantFrom(undefined, 'hub', 'hub', 'spoke'),
  /** An index into the layout's places. */
  place: oneOf(0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 5, 5),
  life: weighted({ kept: 13, added: 7, deleted: 2, imported: 1, forgotten: 1 }),
  edit: weighted({ none: 3, update: 6, replace: 2 }),
  move: weighted({ none: 22, renamed: 2, 'gains count': 1 }),
  repetition,
  links: fc.array(link, { maxLength: 2 }),
  createFirst: weighted({ never: 12, both: 3, 'day one': 1, 'day two': 1 }),
  perpetual: weighted({ none: 27, timestamp: 1, uuid: 1, 'uuid replaces': 1 }),
  damage: weighted({ none: 20, tainted: 1, deposed: 1 }),
  unknownCount: chance(8),
  /** The last value is for no stage. */
  stage: fc.nat(4),
  selector: weighted({ block: 12, pattern: 6, instance: 6, module: 3, 'all but this': 1 }),
  inFleet: chance(45),
  inLane: chance(70),
  output: weighted({ none: 3, id: 1, output: 1 }),
  failures: fc.record({ create: fc.constantFrom(0, 1, 1, 2), destroy: fc.constantFrom(0, 1, 1, 2) }),
  refusals: fc.record({
    create: refusals,
    update: refusals,
    delete: refusals,
    read: fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 1),
  }),
  /** A refused write returns the object too. */
  halfDone: chance(5),
  /** In a case with provisioners. Failing in both ways could use up a target's attempts. */
  failsIn: weighted({ provisioner: 1, provider: 2 }),
});

const call = fc.record({ repetition, dependsOn: chance(25), renamed: chance(8) });

const stage = fc.record({
  needs: weighted({ 'the one above': 10, none: 1, 'the first': 1 }),
  parallelism: fc.constantFrom(undefined, undefined, undefined, 1, 2),
  gate: weighted({ none: 6, passes: 3, 'fails at first': 1, 'reads an output': 1 }),
  verify: chance(30),
  before: chance(25),
  after: chance(20),
  finally: chance(25),
  ignoreDeleteOrder: chance(35),
});

/** Blocks with the same keys, which the manifest parts by key. */
const fleet = fc.record({
  parted: weighted({ never: 10, 'by stages': 4, 'by a rollout': 8 }),
  of: weighted({ modules: 1, resources: 1 }),
  by: weighted({ for_each: 1, count: 1 }),
  sizes: fc.tuple(fc.constantFrom(2, 3, 3, 4), fc.constantFrom(2, 3, 3, 3, 4)),
  /** Its instances may refer to those of other keys. */
  crossKeys: chance(10),
  /** The keys that go first. */
  order: fc.array(choice, { maxLength: 2 }),
  batch: fc.constantFrom<(number | string)[] | undefined>(undefined, [2], [1, 2], [1, '50%'], ['50%']),
  verify: chance(80),
  bake: chance(30),
  eachKey: chance(65),
});

/** One of the manifest's checks and hooks goes wrong, if it has any. */
const mishap = fc.record({
  conduct: weighted({ passes: 24, fails: 13, 'passes only once': 2, 'writes the state': 1 }),
  check: choice,
  key: choice,
});

export const genes = fc.record({
  resources: fc.array(resource, { minLength: 4, maxLength: 9, size: 'max' }),
  calls: fc.record({ outer: call, inner: call, other: call }),
  stages: fc.tuple(stage, stage, stage, stage),
  manifest: weighted({ stages: 12, 'stages and a lane': 13, 'a lane': 3, none: 2 }),
  /** Against the dependencies, a checkpoint mostly ends in a refusal. */
  stageOrder: weighted({ 'as the dependencies': 3, any: 2 }),
  /** Whether the stages keep their gates, `verify` and `after`. */
  checkpoints: chance(70),
  fleet,
  mishap,
  until: chance(45),
  resumes: chance(80),
  protects: chance(8),
  deferred: fc.constantFrom(undefined, undefined, undefined, undefined, 'create' as const, 'stop' as const),
  protocol: fc.constantFrom(6 as const, 5 as const),
  collisions: chance(40),
  command: weighted({
    apply: 24,
    '-target': 4,
    '-replace': 4,
    both: 1,
    '-refresh=false': 1,
    '-refresh-only': 1,
    '-destroy': 2,
  }),
  chosen: fc.array(choice, { minLength: 1, maxLength: 3 }),
  approval: weighted({ 'auto-approve': 3, 'saved plan': 2, prompt: 1 }),
  /** `outputs only` holds every resource still. */
  edit: weighted({ resources: 20, 'resources and outputs': 16, 'first apply': 3, 'outputs only': 1 }),
});

export type Genes = typeof genes extends fc.Arbitrary<infer T> ? T : never;
export type ResourceGenes = Genes['resources'][number];
export type Repetition = ResourceGenes['repetition'];

export const failsInProvisioner = ({ type, failsIn }: ResourceGenes) =>
  type === 'terraform_data' || failsIn === 'provisioner';
