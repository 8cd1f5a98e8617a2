// Checks of a rollout that need no plan. Whether its keys exist is checked against the plan.
import { quote } from './problems.js';
import { usesEachKey } from './template.js';
import { child, items, strings, type Tree } from './tree.js';
import type { Located, Problem } from './types.js';

const STAGE_COMMANDS = ['before', 'wait_for', 'verify', 'after', 'finally'];
const OTHER_COMMANDS = ['on_success', 'on_failure', 'destroy'];

export function checkRollouts(root: Tree): Problem[] {
  return [
    ...items(root, 'stages').flatMap((stage) => {
      const rollout = child(stage, 'rollout');
      return rollout
        ? [...repeatedKeys(rollout), ...bakeWithoutVerify(stage, rollout)]
        : strayEachKeys(stage, STAGE_COMMANDS);
    }),
    ...strayEachKeys(root, OTHER_COMMANDS),
  ];
}

function repeatedKeys(rollout: Tree): Problem[] {
  const seen = new Set<string>();
  return strings(rollout, 'order').flatMap(({ text, at }) => {
    if (seen.has(text)) return { at, message: `the key ${quote(text)} is in "order" twice` };
    seen.add(text);
    return [];
  });
}

function bakeWithoutVerify(stage: Tree, rollout: Tree): Problem[] {
  const bake = child(rollout, 'bake');
  if (!bake || items(stage, 'verify').length > 0) return [];
  const message =
    '"bake" is how long "verify" must keep passing, and this stage has no "verify"; add one, or remove "bake"';
  return [{ at: bake.keyAt ?? bake.at, message }];
}

function strayEachKeys(tree: Tree, keys: string[]): Problem[] {
  return keys
    .flatMap((key) => items(tree, key))
    .flatMap(allStrings)
    .filter(({ text }) => usesEachKey(text))
    .map(({ at }) => ({ at, message: 'each.key has a value only in a stage that has a "rollout"' }));
}

function allStrings({ content, at }: Tree): Located[] {
  if (typeof content === 'string') return [{ text: content, at }];
  return [...(content?.values() ?? [])].flatMap(allStrings);
}
