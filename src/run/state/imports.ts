import type { Import } from '../../terraform/import-file.js';
import { isDone } from './resource.js';
import { at, type RunState } from './run-state.js';

/** What a plan must import and replace: `--adopt`, `-replace` and this run's leftovers. By default at any address. */
export function importsAndReplaces(
  state: RunState,
  only?: string[],
): { imports: Import[]; replaces: string[] } {
  const wanted = only && new Set(only);
  const isWanted = (address: string) => wanted?.has(address) ?? true;
  const leftovers = [...state.resources].flatMap(([address, { leftover, status }]) =>
    leftover && status.kind !== 'failed' ? [{ address, id: leftover.id, recovery: leftover.recovery }] : [],
  );
  // Once `-replace` has deleted an adopted object, there is nothing left to import.
  const adoptions = (state.request.adopt ?? []).filter(({ address }) => {
    const resource = at(state, address);
    return !isDone(resource) && !resource.applied?.counts.destroy && !resource.leftover;
  });
  const broken = leftovers.filter(({ recovery }) => recovery === 'replace').map(({ address }) => address);
  return {
    imports: [...adoptions, ...leftovers].filter(({ address }) => isWanted(address)),
    replaces: [...new Set([...state.pendingReplacements, ...broken])].filter(isWanted),
  };
}
