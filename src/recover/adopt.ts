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

/**
 * Throws if the first plan would not import an address, and warns of one that state already holds under another id.
 * A block in `deferred` is imported by a later plan.
 */
export function checkAdoptions(
  adoptions: readonly Import[],
  { changes, state }: Pick<Plan, 'changes' | 'state'>,
  deferred: ReadonlyMap<string, unknown>,
): string[] {
  return adoptions.flatMap(({ address, id }) => {
    const change = changes.find((it) => it.address.text === address);
    if (change?.importing !== undefined) return [];
    const saved = state.find((it) => it.address.text === address);
    if (!saved && deferred.has(withoutKeys(address))) return [];
    if (!saved) throw refusal(address, 'The plan has no such instance. Check its key, and any -target.');
    const savedId = textOf(memberOf(saved.values, 'id')) ?? id;
    if (savedId.toLowerCase() === id.toLowerCase()) return [];
    const text = `${address} is already in state, with the id ${savedId}.`;
    if (change?.reason === 'replace_by_request')
      throw refusal(address, `${text} -replace would delete that object.`);
    return `${text} --adopt has no effect on it.`;
  });
}
