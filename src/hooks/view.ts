import { join } from 'shlex';
import type { Hook } from '../manifest/types.js';

/** Quoted as for a shell, so that a reader sees where each argument ends. */
export const commandText = ({ argv }: Hook): string => join(argv);

/** For the plan view. A key that has no commands is left out. */
export function hookTexts<Key extends string>(
  owner: Partial<Record<Key, Hook[]>> | undefined,
  ...keys: Key[]
): Partial<Record<Key, string[]>> {
  const entries = keys.flatMap((key) => (owner?.[key] ? [[key, owner[key].map(commandText)]] : []));
  return Object.fromEntries(entries) as Partial<Record<Key, string[]>>;
}
