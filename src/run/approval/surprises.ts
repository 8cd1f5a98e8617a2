import { pendingChanges, updateAll, type RunState } from '../state/run-state.js';
import { failing, NO_ADDRESS } from '../state/resource.js';
import { ownFailure } from '../summary/failure.js';

/** How many plans may bring unexpected changes before the run gives up. Each stage of the manifest adds two. */
const MOST_SURPRISES = 10;

/** Counts a plan that no earlier one foretold. Some configurations bring new work with every plan, for ever. */
export function countSurprise(state: RunState): RunState {
  const counted = { ...state, surprises: state.surprises + 1 };
  if (counted.surprises <= MOST_SURPRISES + 2 * state.manifest.stages.length) return counted;
  const left = [...pendingChanges(state).map(({ address }) => address.text), ...state.deferred.keys()];
  const failure = ownFailure(
    'The run is making no progress',
    `Each plan brings new changes, or another run keeps changing the state. Still to do: ${left.join(', ')}.`,
  );
  const stop = { kind: 'no-progress', addresses: left } as const;
  return updateAll(counted, [NO_ADDRESS], (it) => failing(it, [{ ...failure, stop }]));
}
