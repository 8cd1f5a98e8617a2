// Terraform's graph joins blocks, so to Terraform `app["east"]` depends on every instance of `plan`. A block is
// "parted" if the manifest puts its keys in different stages or batches. azstage takes it that an instance of such a
// block uses only the instances that have its own key.
import { groupBy } from '../../collections.js';
import type { Stage } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import type { Work } from '../work.js';
import { isSubset, isSwitch, levelsOf, type Level } from './levels.js';
import { rolloutKeys, type RolloutKeys } from './rollout-keys.js';

export class Keys {
  /** Each stage's instances, with or without changes. Those in no stage are under `undefined`. */
  readonly instances: Map<Stage | undefined, Address[]>;
  readonly rollouts = new Map<Stage, RolloutKeys>();
  readonly #keysOf = new Map<string, Set<string>>();
  readonly #parted = new Set<string>();

  constructor(work: Pick<Work, 'changes' | 'unchanged' | 'membership' | 'graph'>) {
    const changed = work.changes.map(({ address }) => address);
    this.instances = groupBy([...changed, ...work.unchanged], (it) => work.membership.ofInstance(it));
    if (![...this.instances.keys()].some(Boolean)) return;
    const addresses = new Set(changed.map(({ text }) => text));
    for (const [stage, instances] of this.instances) {
      if (!stage?.rollout) continue;
      const keys = rolloutKeys(stage, instances, addresses, work.graph);
      this.rollouts.set(stage, keys);
      for (const { holder } of keys.levels.values()) this.#parted.add(holder);
    }
    this.#partFollowers(this.#partByStage());
  }

  /** The keys of an address by which its blocks are parted. */
  of(address: Address): Level[] {
    return this.#parted.size === 0 ? [] : levelsOf(address).filter(({ holder }) => this.#parted.has(holder));
  }

  /**
   * Whether an instance has nothing to do with an instance of a block that it depends on. `vm[3]` is apart from
   * `disk[2]` only if there is a `disk[3]` for it to use.
   */
  areApart(dependent: Level[], dependency: Level[]): boolean {
    return dependent.some(({ holder, key }) => {
      const same = dependency.find((it) => it.holder === holder);
      if (same) return same.key !== key;
      const others = dependency.filter((it) => !dependent.some((own) => own.holder === it.holder));
      return (
        !others.some((it) => it.key === key) && others.some((it) => this.#keysOf.get(it.holder)?.has(key))
      );
    });
  }

  /**
   * Marks each block or module call as parted whose keys go to different stages. Returns those that have an instance in
   * a stage.
   */
  #partByStage(): Set<string> {
    const staged = new Set<string>();
    const siblings = new Map<string, { holder: string; stages: Map<string, Set<Stage | undefined>> }>();
    for (const [stage, instances] of this.instances) {
      for (const address of instances) {
        let place = address.block;
        for (const { holder, key } of levelsOf(address)) {
          const group = siblings.get(place) ?? { holder, stages: new Map<string, Set<Stage | undefined>>() };
          siblings.set(place, group);
          group.stages.set(key, (group.stages.get(key) ?? new Set<Stage | undefined>()).add(stage));
          this.#keysOf.set(holder, (this.#keysOf.get(holder) ?? new Set<string>()).add(key));
          if (stage) staged.add(holder);
          place += key;
        }
      }
    }
    for (const { holder, stages } of siblings.values()) {
      const names = [...stages.values()].map((some) => [...some].map((it) => it?.name).join());
      if (new Set(names).size > 1) this.#parted.add(holder);
    }
    return staged;
  }

  /** A block in no stage, such as the extensions of a rollout's machines, is parted if it has those same keys. */
  #partFollowers(staged: ReadonlySet<string>): void {
    const parted = [...this.#parted].map((holder) => this.#keysOf.get(holder) ?? new Set<string>());
    for (const [holder, keys] of this.#keysOf) {
      if (!staged.has(holder) && !isSwitch(keys) && parted.some((all) => isSubset(keys, all)))
        this.#parted.add(holder);
    }
  }
}
