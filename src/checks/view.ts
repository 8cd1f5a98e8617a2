// Checks and hooks as the plan shows them.
import { join } from 'shlex';
import type { Gate, Hook, Manifest } from '../manifest/types.js';

/** Quoted as for a shell, so that a reader sees where each argument ends. */
export const commandText = ({ argv }: Hook): string => join(argv);

export function checkText(check: Gate): string {
  return check.kind === 'http' ? `http ${check.url}` : `command ${check.argv.join(' ')}`;
}

export const hookTexts = (hooks: Hook[] = []): string[] | undefined =>
  hooks.length > 0 ? hooks.map(commandText) : undefined;

export function endingHookTexts({ onSuccess, onFailure }: Manifest) {
  return { onSuccess: hookTexts(onSuccess), onFailure: hookTexts(onFailure) };
}
