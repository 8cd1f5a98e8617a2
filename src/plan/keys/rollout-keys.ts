// Which key each instance of a rollout's stage has.
import { groupBy } from '../../collections.js';
import { splitTemplate, usesEachKey } from '../../manifest/template.js';
import type { Stage } from '../../manifest/types.js';
import type { Address } from '../../terraform/address.js';
import type { Dependencies } from '../../terraform/graph.js';
import { templatesOf } from '../stages/check.js';
import { matcher } from '../stages/match.js';
import { isSubset, isSwitch, keyText, levelsOf, type Level } from './levels.js';

export interface RolloutKeys {
  /** By address. An instance that is missing has no key. */
  levels: Map<string, Level>;
  /** Two blocks or modules with different keys, where nothing tells which of them the batches are meant for. */
  ambiguous?: [string, string];
}

interface Holder {
  name: string;
  keys: Set<string>;
  instances: { address: Address; level: Level }[];
  changedKeys: number;
}

/**
 * Gives the first key of an address that the stage's targets do not name. With the target `module.env["prod"]`, that of
 * `module.env["prod"].vm.this["east"]` is `["east"]`.
 */
export function openLevelIn({ targets }: Stage): (address: Address) => Level | undefined {
  const keyed = targets
    .filter(({ text }) => text.includes('['))
    .map(({ text }) => [text, matcher(text)] as const);
  return (address) => {
    const naming = keyed.filter(([, matches]) => matches(address));
    return levelsOf(address).find(({ step }) => !naming.some(([text]) => text.includes(step)));
  };
}

/**
 * A block with keys of another kind is left out. If `app["canary"]` uses `plan["eu"]`, "eu" is not a key of the
 * rollout, and every batch may use that plan.
 */
export function rolloutKeys(
  stage: Stage,
  instances: Address[],
  changed: ReadonlySet<string>,
  graph: Dependencies,
): RolloutKeys {
  const openLevel = openLevelIn(stage);
  const keyed = instances.flatMap((address) => {
    const level = openLevel(address);
    return level ? { address, level } : [];
  });
  const keysOf = (some: typeof keyed) => new Set(some.map(({ level }) => level.key));
  const holders = [...groupBy(keyed, ({ level }) => level.holder)].map(([name, some]): Holder => ({
    name,
    keys: keysOf(some),
    instances: some,
    changedKeys: keysOf(some.filter(({ address }) => changed.has(address.text))).size,
  }));
  const blocksOf = (holder: Holder) => holder.instances.map(({ address }) => address.block);
  const named = holders.filter(isNamedBy(stage));
  const [main] = (named.length > 0 ? named : holders).toSorted((a, b) => b.keys.size - a.keys.size);
  if (!main) return { levels: new Map() };

  const related = new Set([...graph.above(blocksOf(main)), ...graph.below(blocksOf(main))]);
  const isForeign = ({ keys }: Holder) =>
    isSwitch(keys) ? !isSwitch(main.keys) : !isSubset(keys, main.keys) && !isSubset(main.keys, keys);
  const keyless = holders.filter(
    (it) => isForeign(it) && (isSwitch(it.keys) || blocksOf(it).some((block) => related.has(block))),
  );
  const rival = named.length === 0 && keyless.find(({ changedKeys }) => changedKeys > 1);
  const levels = holders.filter((it) => !keyless.includes(it)).flatMap((it) => it.instances);
  return {
    levels: new Map(levels.map(({ address, level }) => [address.text, level])),
    ambiguous: rival ? [main.name, rival.name] : undefined,
  };
}

/** Whether the manifest names the keys of this block or module call, in `order` or with `[each.key]`. */
function isNamedBy(stage: Stage): (holder: Holder) => boolean {
  const first = new Set(stage.rollout?.order.map(({ text }) => text));
  const references = templatesOf(stage)
    .flatMap(({ argv }) => argv.filter(usesEachKey).flatMap(splitTemplate))
    .flatMap((part) => (typeof part === 'string' ? [] : part.reference));
  return ({ name, keys }) =>
    [...keys].some((key) => first.has(keyText(key))) ||
    references.some((reference) => reference.startsWith(`${name}[each.key]`));
}
