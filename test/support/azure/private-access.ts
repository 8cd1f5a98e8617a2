// A workspace that can be reached only through its private endpoints.
import { insideWorkspace, workspaceError } from './data-plane.js';
import type { Fault } from './simulator.js';

/** Every request inside a workspace gets a 403 while there is no working private endpoint. */
export const privateAccess = (): Fault => ({
  intercept({ id }, arm) {
    const isReachable = [...arm.objects].some(
      ([key, { properties }]) =>
        /\/privateendpoints\/[^/]+$/.test(key) && properties?.provisioningState === 'Succeeded',
    );
    if (isReachable || !insideWorkspace(id)) return undefined;
    return workspaceError(403, 'Unauthorized network access to workspace: 7405610000000001');
  },
});
