// A targeted plan fails while a `moved` block outside its targets is not in state. So moves are recorded first.
import { addressOnceRecorded } from '../../plan/moves.js';
import { resourceOf } from '../../terraform/address.js';
import { doesSomething } from '../../terraform/plan.js';
import { hasCheckpointLeft } from '../state/outlook.js';
import { expecting, withWork } from '../state/resource.js';
import { pendingChanges, updateEach, type RunState } from '../state/run-state.js';

const pendingMoves = (state: RunState) => pendingChanges(state).filter((it) => it.movedFrom !== undefined);

/** The old and the new address of each move that is not in state. */
export function movesToRecord(state: RunState): string[] {
  const known = pendingMoves(state).flatMap(({ address, movedFrom = '' }) => [address.text, movedFrom]);
  const listed = [...state.moves.keys()].filter((address) => state.moves.get(address) === 'listed');
  return [...new Set([...known, ...listed])];
}

export function withMoves(
  state: RunState,
  addresses: string[],
  status: 'listed' | 'recorded' = 'listed',
): RunState {
  return { ...state, moves: new Map([...state.moves, ...addresses.map((it) => [it, status] as const)]) };
}

export function recordMoves(state: RunState): RunState {
  // Once a module's move is in state, Terraform may move an object in it to or from `[0]` (see plan/moves.ts), which is
  // recorded next. No pass has that new address, so the object's delete stays approved only if no checkpoint is left.
  const shifted = pendingMoves(state).flatMap((change) => {
    const address = addressOnceRecorded(change);
    return address ? { ...change, address, movedFrom: undefined } : [];
  });
  const approved = updateEach(state, hasCheckpointLeft(state) ? [] : shifted, (it, change) => ({
    ...it,
    approved: it.approved ?? change,
  }));
  const recorded = withMoves(approved, [...state.moves.keys()], 'recorded');
  const listed = withMoves(
    recorded,
    shifted.map(({ address }) => resourceOf(address)),
  );
  return updateEach(listed, pendingMoves(state), (resource, change) => {
    const rest = { ...change, movedFrom: undefined };
    return doesSomething(rest) ? expecting(resource, rest) : withWork(resource, { kind: 'unchanged' });
  });
}
