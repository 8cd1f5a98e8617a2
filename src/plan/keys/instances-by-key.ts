// Finds the instances of a block that one instance of another block is tied to, without comparing it with each.
// In a rollout of 2,000 keys, that would be four million comparisons for each pair of blocks.
import { groupBy } from '../../collections.js';
import type { Keys } from './keys.js';
import type { Level } from './levels.js';

interface Keyed {
  levels: Level[];
}

const holdersOf = (levels: Level[]) => levels.map(({ holder }) => holder).join();
/** Stands for any instance of the same block that shares no key with the one that it is compared with. */
const withOtherKeys = (levels: Level[]) => levels.map((level) => ({ ...level, key: '' }));

export class InstancesByKey<Instance extends Keyed> {
  readonly #places: Map<Instance, number>;
  readonly #byKey: Map<string, { instance: Instance }[]>;
  readonly #byHolders: Instance[][];
  /** The instances that use a dependency whatever its key is, by the blocks and module calls that give it its keys. */
  readonly #usingAny = new Map<string, Instance[]>();

  constructor(
    private readonly instances: Instance[],
    private readonly keys: Pick<Keys, 'areApart'>,
  ) {
    this.#places = new Map(instances.map((instance, i) => [instance, i]));
    const keyed = instances.flatMap((instance) => instance.levels.map(({ key }) => ({ key, instance })));
    this.#byKey = groupBy(keyed, ({ key }) => key);
    this.#byHolders = [...groupBy(instances, ({ levels }) => holdersOf(levels)).values()];
  }

  usedBy(dependent: Level[]): Instance[] {
    if (dependent.length === 0) return this.instances;
    const isUsed = (levels: Level[]) => !this.keys.areApart(dependent, levels);
    const others = this.#byHolders.filter(([first]) => isUsed(withOtherKeys(first?.levels ?? []))).flat();
    return this.#candidates(dependent, others).filter(({ levels }) => isUsed(levels));
  }

  using(dependency: Level[]): Instance[] {
    if (dependency.length === 0) return this.instances;
    const uses = (used: Level[]) => (it: Instance) => !this.keys.areApart(it.levels, used);
    const holders = holdersOf(dependency);
    const others = this.#usingAny.get(holders) ?? this.instances.filter(uses(withOtherKeys(dependency)));
    this.#usingAny.set(holders, others);
    return this.#candidates(dependency, others).filter(uses(dependency));
  }

  /** The instances that share a key with `levels`, and `others`, in the order in which they were given. */
  #candidates(levels: Level[], others: Instance[]): Instance[] {
    const sharing = levels.flatMap(({ key }) => this.#byKey.get(key) ?? []).map(({ instance }) => instance);
    if (others.length === 0 && sharing.length < 2) return sharing;
    const placeOf = (instance: Instance) => this.#places.get(instance) ?? 0;
    return [...new Set([...others, ...sharing])].sort((a, b) => placeOf(a) - placeOf(b));
  }
}
