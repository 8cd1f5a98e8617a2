// Azure ids such as /subscriptions/S/resourceGroups/G/providers/Microsoft.Network/virtualNetworks/N, in lower case.

export const isAzureId = (text = ''): boolean => /^\/(?:subscriptions|providers)\//.test(text);

/** Not a subscription or a resource group, which hold resources that have nothing to do with each other. */
export const isResourceId = (id = ''): boolean => isAzureId(id) && id.includes('/providers/');

export const nameIn = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

/** The network's id for a subnet's. */
export const parentOf = (id: string): string => id.split('/').slice(0, -2).join('/');

/** The names of the object and of all that it lies in. An id alternates between kinds and names. */
export const namesIn = (id: string): string[] =>
  id.split('/').filter((_, i, parts) => (parts.length - i) % 2 === 1);

/** The innermost kind: `subnets` for a subnet. */
export const kindIn = (id: string): string => id.split('/').at(-2) ?? '';

export const groupIn = (id: string): string | undefined => /\/resourcegroups\/([^/]+)/.exec(id)?.[1];

/** The service that the resource belongs to: `microsoft.network`. */
export const serviceIn = (id: string): string | undefined =>
  /^.*\/providers\/(microsoft\.[^/]+)/.exec(id)?.[1];

/** Whether `id` is `scope` or lies inside it. Messages also give ids without their start, from `microsoft.` on. */
export function isWithin(id: string, scope: string): boolean {
  const start = id.startsWith('/') ? 0 : scope.lastIndexOf('/providers/') + '/providers/'.length;
  return `${id}/`.startsWith(`${scope.slice(start)}/`);
}

const ID =
  /\/(?:subscriptions|providers\/microsoft\.management)\/[^\s"',<>?\]]{1,1000}|(?<![\w/])microsoft\.\w{1,60}(?:\/[\w.-]{1,260}\/[\w.()-]{1,260}){1,6}/g;
/** Shaped like an id without its start, but the name of a permission. */
const ACTION = /^microsoft\..*\/(?:read|write|delete|action)$/;

/** The ids in a message. */
export function idsIn(text: string): string[] {
  const ids = (text.match(ID) ?? []).map((id) => id.replace(/[.:;)/]{1,5}$/, ''));
  return [...new Set(ids.filter((id) => !ACTION.test(id)))];
}
