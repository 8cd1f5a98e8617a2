// The mistakes in a manifest that only a plan shows, because the configuration alone does not tell its instance keys.
import { didYouMean, quote } from '../../manifest/problems.js';
import type { Located, Problem, Stage } from '../../manifest/types.js';
import { addressOf, stepsOf, type Address } from '../../terraform/address.js';
import { blockMatcher, matcher } from '../stages/match.js';
import type { Work } from '../work.js';
import { Keys } from './keys.js';
import { keyText } from './levels.js';

const OPTIONAL = 'If only other environments have it, set "optional_keys: true" on the stage';

export function checkKeys(work: Work): Problem[] {
  const { manifest, changes, unchanged, membership } = work;
  // The plan of a `-target` shows only some of the instances.
  if (work.targets.length > 0 || work.destroy) return [];
  const moved = changes.flatMap(({ movedFrom }) => (movedFrom === undefined ? [] : addressOf(movedFrom)));
  const known = [...changes.map(({ address }) => address), ...unchanged, ...moved];
  const deferred = [...work.deferred.keys()].map(addressOf);
  const keys = manifest.stages.some(({ rollout }) => rollout) ? new Keys(work) : undefined;
  return manifest.stages.flatMap((stage) => [
    ...(stage.optionalKeys ? [] : [...stage.targets, ...stage.exclude]).flatMap((target) =>
      checkTarget(target, known, deferred),
    ),
    ...(keys && !deferred.some((it) => membership.ofBlock(it) === stage) ? checkRollout(stage, keys) : []),
  ]);
}

function checkTarget({ text, at }: Located, known: Address[], deferred: Address[]): Problem[] {
  if (!text.includes('[') || known.some(matcher(text)) || deferred.some(blockMatcher(text))) return [];
  const depth = text.match(/\bmodule\.[^.[]+(\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?(\.|$)/g)?.length ?? 0;
  const spell = (it: Address) => [stepsOf(it).slice(0, depth).join('.'), it.text];
  const siblings = known.filter(blockMatcher(text));
  if (siblings.length === 0) return [];
  const guess = didYouMean(text, new Set(siblings.flatMap(spell)));
  const hint = guess ? `; did you mean ${quote(guess)}?` : '.';
  return [{ at, message: `${quote(text)} is in neither the plan nor the state${hint} ${OPTIONAL}` }];
}

function checkRollout(stage: Stage, keys: Keys): Problem[] {
  const [{ rollout }, levels] = [stage, keys.rollouts.get(stage)?.levels];
  if (!rollout || !levels) return [];
  if (levels.size === 0) {
    const message = `stage ${quote(stage.name)} has a rollout, but its targets leave no count or for_each to make batches of`;
    return [{ at: rollout.at, message }];
  }
  const texts = new Set([...levels.values()].map(({ key }) => keyText(key)));
  return (stage.optionalKeys ? [] : rollout.order)
    .filter(({ text }) => !texts.has(text))
    .map(({ text, at }) => {
      const guess = didYouMean(text, texts);
      const hint = guess ? `; did you mean ${quote(guess)}?` : '.';
      return { at, message: `stage ${quote(stage.name)} has no key ${quote(text)}${hint} ${OPTIONAL}` };
    });
}
