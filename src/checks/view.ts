// Hooks as the plan shows them.
import { join } from 'shlex';
import type { Hook, Manifest, Stage } from '../manifest/types.js';

/** Quoted as for a shell, so that a reader sees where each argument ends. */
export const commandText = ({ argv }: Hook): string => join(argv);

const texts = (hooks: Hook[] = []) => (hooks.length > 0 ? hooks.map(commandText) : undefined);

/** `owners` has, for each stage of the plan, the stages with hooks whose resources it applies. */
export function stageHookTexts(owners: Stage[][], index: number) {
  const here = owners[index] ?? [];
  const [earlier, later] = [owners.slice(0, index).flat(), owners.slice(index + 1).flat()];
  return {
    before: texts(here.flatMap((stage) => (earlier.includes(stage) ? [] : (stage.before ?? [])))),
    after: texts(here.flatMap((stage) => (later.includes(stage) ? [] : (stage.after ?? [])))),
  };
}

export function endingHookTexts({ onSuccess, onFailure }: Manifest) {
  return { onSuccess: texts(onSuccess), onFailure: texts(onFailure) };
}
