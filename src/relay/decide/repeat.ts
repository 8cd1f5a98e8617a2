import { memberOf } from '../../terraform/values.js';
import type { CallAction } from '../types.js';

export function actionOf(before: unknown, after: unknown): CallAction {
  return after === null ? 'delete' : before === null ? 'create' : 'update';
}

/**
 * Whether a failed write can be sent again without losing track of an object. A create that returned one has
 * made it, and Terraform has to save it as tainted. An update that returned another id has made a new one.
 */
export function mayRepeat(action: CallAction, before: unknown, returned: unknown): boolean {
  return returned === null || (action !== 'create' && memberOf(returned, 'id') === memberOf(before, 'id'));
}
