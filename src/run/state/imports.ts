import type { Recovery } from '../../recover/leftover.js';
import type { Import } from '../../terraform/import-file.js';
import { isDone } from './resource.js';
import { at, type Resources, type RunState } from './run-state.js';

/** This run's leftovers, also those at an address that has failed since. */
export function leftoversOf({ resources }: Resources): (Import & { recovery: Recovery })[] {
  return [...resources].flatMap(([address, { leftover }]) =>
    leftover ? { address, id: leftover.id, recovery: leftover.recovery } : [],
  );
}

export function replacesOf(
  { pendingReplacements }: RunState,
  leftovers: ReturnType<typeof leftoversOf>,
): string[] {
  const broken = leftovers.filter(({ recovery }) => recovery === 'replace').map(({ address }) => address);
  return [...new Set([...pendingReplacements, ...broken])];
}

/** What a plan must import and replace: `--adopt`, `-replace` and this run's leftovers. By default at any address. */
export function importsAndReplaces(
  state: RunState,
  only?: string[],
): { imports: Import[]; replaces: string[] } {
  const wanted = only && new Set(only);
  const isWanted = (address: string) => wanted?.has(address) ?? true;
  const leftovers = leftoversOf(state).filter(({ address }) => at(state, address).status.kind !== 'failed');
  // Once `-replace` has deleted an adopted object, there is nothing left to import.
  const adoptions = (state.request.adopt ?? []).filter(({ address }) => {
    const resource = at(state, address);
    const isDeleted = resource.writes.some(({ action }) => action === 'delete');
    return !isDone(resource) && !isDeleted && !resource.leftover;
  });
  return {
    imports: [...adoptions, ...leftovers].filter(({ address }) => isWanted(address)),
    replaces: replacesOf(state, leftovers).filter(isWanted),
  };
}
