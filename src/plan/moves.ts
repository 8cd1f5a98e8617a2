import { resourceOf, type Address } from '../terraform/address.js';
import type { Change } from '../terraform/plan.js';

/**
 * Terraform moves an object between no key and `[0]` by itself, but not in the plan that moves its module.
 * Recording that move first would keep an object which the approved plan destroys.
 */
export function keptByRecording(changes: Change[]): { destroyed: Address; created: Address }[] {
  const created = new Map(
    changes.filter(({ action }) => action === 'create').map(({ address }) => [address.text, address]),
  );
  return changes.flatMap(({ address, action, movedFrom }) => {
    const onlyModuleMoves = `.${movedFrom}`.endsWith(`.${address.text.slice(address.module.length)}`);
    if (action !== 'delete' || !onlyModuleMoves || !['', '[0]'].includes(address.key)) return [];
    const twin = created.get(resourceOf(address) + (address.key === '' ? '[0]' : ''));
    return twin ? [{ destroyed: address, created: twin }] : [];
  });
}
