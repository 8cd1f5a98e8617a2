import { addressOf, resourceOf, type Address } from '../terraform/address.js';
import type { Change } from '../terraform/plan.js';

/**
 * Terraform moves an object between no key and `[0]` by itself, but not in the plan that moves its module. So once
 * that move is recorded, an object that was to be deleted may be at this address.
 */
export function addressOnceRecorded({ address, action, movedFrom }: Change): Address | undefined {
  const onlyModuleMoves = `.${movedFrom}`.endsWith(`.${address.text.slice(address.module.length)}`);
  if (action !== 'delete' || !onlyModuleMoves || !['', '[0]'].includes(address.key)) return undefined;
  return addressOf(resourceOf(address) + (address.key === '' ? '[0]' : ''));
}

/** Recording a module's move first would keep these objects, which the approved plan destroys. */
export function keptByRecording(changes: Change[]): { destroyed: Address; created: Address }[] {
  const created = new Set(
    changes.filter(({ action }) => action === 'create').map(({ address }) => address.text),
  );
  return changes.flatMap((change) => {
    const twin = addressOnceRecorded(change);
    return twin && created.has(twin.text) ? [{ destroyed: change.address, created: twin }] : [];
  });
}
