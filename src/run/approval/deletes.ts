// No pass deletes or replaces what the approved plan did not show, whether or not anyone is there to ask.
import { isDeepStrictEqual } from 'node:util';
import { Refusal } from '../../plan/refusal.js';
import { destroys, type Change } from '../../terraform/plan.js';
import { memberOf } from '../../terraform/values.js';
import { redoesCreate, type Resource } from '../state/resource.js';
import { at, type Resources } from '../state/run-state.js';

export function refuseUnshownDeletes(state: Resources, changes: Change[]): void {
  const refusal = unshownDeletes(state, changes);
  if (refusal) throw refusal;
}

export function unshownDeletes(state: Resources, changes: Change[]): Refusal | undefined {
  const found = changes.filter(destroys).flatMap((change) => {
    const why = whyUnshown(change, at(state, change.address.text));
    return why === undefined ? [] : { address: change.address.text, why };
  });
  if (found.length === 0) return undefined;
  return new Refusal(
    'unapproved',
    found.map(({ address }) => address),
    'The run would destroy something that the approved plan did not show',
    [
      ...found.map(({ address, why }) => `${address}: ${why}`),
      'None of this was applied. Make a new plan, and review it.',
    ].join('\n'),
  );
}

/**
 * Why the approved plan does not cover this delete. Deleting what this run's own failed create left is always covered.
 */
function whyUnshown(change: Change, resource: Resource): string | undefined {
  const { approved, failedCreate, written } = resource;
  const { action, deposed, createFirst, forgetsOld, before } = change;
  const isKnown = (key: string) => approved?.deposed.includes(key);
  if (!approved?.createFirst && !failedCreate && !deposed.every(isKnown))
    return 'a deposed object would be destroyed';
  if ((action !== 'delete' && action !== 'replace') || forgetsOld || redoesCreate(resource, change))
    return undefined;
  if (action !== approved?.action || approved.forgetsOld)
    return `it would be ${action === 'delete' ? 'destroyed' : 'replaced'}`;
  if (approved.createFirst && !createFirst)
    return 'its old object would be destroyed before the new one is made';
  const isSame =
    written === true || isDeepStrictEqual(memberOf(before, 'id'), memberOf(approved.before, 'id'));
  return isSame ? undefined : 'another object would be destroyed (its id differs)';
}
