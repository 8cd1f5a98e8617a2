import { stepsOf, withoutKeys, type Address } from '../../terraform/address.js';

/** One instance key of an address. `module.region["east"].vm.this[0]` has two. */
export interface Level {
  /** The module call or the block that has the `count` or `for_each`: `module.region`. */
  holder: string;
  /** With its brackets: `["east"]`. */
  key: string;
  /** As the address spells both, without the modules around them: `module.region["east"]`. */
  step: string;
}

// The planner asks for the keys of each address several times.
const known = new WeakMap<Address, Level[]>();

/** Outermost first. */
export function levelsOf(address: Address): Level[] {
  if (address.text === address.block) return [];
  const levels = known.get(address) ?? readLevels(address);
  known.set(address, levels);
  return levels;
}

function readLevels(address: Address): Level[] {
  let holder = '';
  return stepsOf(address).flatMap((step) => {
    const name = withoutKeys(step);
    holder = holder === '' ? name : `${holder}.${name}`;
    return step === name ? [] : { holder, key: step.slice(name.length), step };
  });
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** A key as `each.key` or `count.index` gives it: `east` for `["east"]`, and `0` for `[0]`. */
export function keyText(key: string): string {
  if (!key.startsWith('["')) return key.slice(1, -1);
  return key
    .slice(2, -2)
    .replace(/\\(u[\da-f]{4}|U[\da-f]{8}|.)/g, (_, it: string) =>
      it.length > 1 ? String.fromCodePoint(parseInt(it.slice(1), 16)) : (ESCAPES[it] ?? it),
    )
    .replace(/([$%])\1\{/g, '$1{');
}

export const isSubset = (some: ReadonlySet<string>, all: ReadonlySet<string>): boolean =>
  some.size <= all.size && [...some].every((key) => all.has(key));

/** `count = var.enabled ? 1 : 0` makes a resource optional, and its `[0]` has nothing to do with another block's. */
export const isSwitch = (keys: ReadonlySet<string>): boolean => keys.size === 1 && keys.has('[0]');
