// An azapi resource names its Azure object by `id`, `resource_id`, or `parent_id` and `name`. Lanes need one attribute.
import { isRecord, textOf, UNKNOWN } from '../terraform/values.js';

/** The attribute that `withParentId` adds. The provider has none of this name. */
export const PARENT_ID = 'lane_parent_id';

/**
 * Adds an Azure id that starts with that of the top-level resource, such as the network of a subnet.
 * A plan of `azapi_update_resource` knows either `resource_id`, or `parent_id` and `name`, so whichever is known counts.
 */
export function withParentId(type: string, values: unknown): unknown {
  if (!type.startsWith('azapi_') || !isRecord(values)) return values;
  const [azureType = ''] = (textOf(values.type) ?? '').split('@');
  const [id, parent, name] = [values.resource_id, values.parent_id, values.name].map(textOf);
  const isChild = azureType.split('/').length > 2;
  // A network that is being created has no id yet. It needs no lane, because its children wait for it anyway.
  if (!isChild && type === 'azapi_resource') return { ...values, [PARENT_ID]: textOf(values.id) };
  const byParent = isChild ? parent : parent && name && `${parent}/providers/${azureType}/${name}`;
  return { ...values, [PARENT_ID]: id || byParent || UNKNOWN };
}
