// Checks that each `--adopt` takes effect. Terraform passes over an import block in silence if its address is in
// state already, or is left out by `-target`.
import { withoutKeys } from '../terraform/address.js';
import { UserError } from '../terraform/diagnostic.js';
import type { Import } from '../terraform/import-file.js';
import type { Plan } from '../terraform/plan.js';
import { memberOf, textOf } from '../terraform/values.js';

const refusal = (address: string, why: string) =>
  new UserError(`Cannot use --adopt ${address}`, `${why} Nothing was changed.`);

export function refuseUnknownAdoptions(
  adoptions: readonly Import[],
  blocks: ReadonlyMap<string, unknown>,
): void {
  const unknown = adoptions.find(({ address }) => !blocks.has(withoutKeys(address)));
  if (unknown) throw refusal(unknown.address, 'The configuration has no such resource.');
}

/** Gives warnings about the run's first plan, or throws. `deferred` holds the blocks that a later plan imports. */
export function checkAdoptions(
  adoptions: readonly Import[],
  { changes, state }: Pick<Plan, 'changes' | 'state'>,
  deferred: ReadonlyMap<string, unknown>,
): string[] {
  return adoptions.flatMap(({ address, id }) => {
    const change = changes.find((it) => it.address.text === address);
    if (change?.importing !== undefined) return [];
    const held = state.find((it) => it.address.text === address);
    if (!held && deferred.has(withoutKeys(address))) return [];
    if (!held) throw refusal(address, 'The plan has no such instance. Check its key, and any -target.');
    const heldId = textOf(memberOf(held.values, 'id')) ?? id;
    if (heldId.toLowerCase() === id.toLowerCase()) return [];
    const text = `${address} is already in state, with the id ${heldId}.`;
    if (change?.reason === 'replace_by_request')
      throw refusal(address, `${text} -replace would delete that object.`);
    return `${text} --adopt has no effect on it.`;
  });
}
