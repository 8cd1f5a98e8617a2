// The inside of a workspace: a login page, enough of Vault's API for the real vault provider,
// and enough of Databricks' for the stand-in provider.
import { nameOf, type Body, type Call, type Reply } from './call.js';

/** Splits `/workspaces/NAME/PATH`. */
export function insideWorkspace(id: string) {
  const [, workspace, path] = /^\/workspaces\/([^/]+)(\/.*|)$/.exec(id) ?? [];
  return workspace === undefined || path === undefined ? undefined : { workspace, path };
}

/** Vault's clients read `errors`, and Databricks' read `message`. */
export const workspaceError = (status: number, message: string): Reply => ({
  status,
  body: { errors: [message], message },
});

const ok = (body: object | string): Reply => ({ status: 200, body });

const pages: Record<string, Reply> = {
  '/login.html': ok('<title>Simulated workspace</title>'),
  '/v1/sys/seal-status': ok({ sealed: false, version: '1.20.0' }),
  '/v1/auth/token/lookup-self': ok({ data: { policies: ['root'], ttl: 0 } }),
  '/v1/sys/auth': ok({ data: { 'token/': { type: 'token', accessor: 'auth_token_0' } } }),
  '/api/2.1/clusters/list-node-types': ok({
    node_types: [
      { node_type_id: 'Standard_D4ds_v5', num_cores: 4, memory_mb: 16_384 },
      { node_type_id: 'Standard_D8ds_v5', num_cores: 8, memory_mb: 32_768 },
    ],
  }),
  '/api/2.1/clusters/spark-versions': ok({ versions: [{ key: '16.4.x-scala2.12', name: '16.4 LTS' }] }),
};

const idFields: Record<string, string> = {
  'instance-pools': 'instance_pool_id',
  clusters: 'cluster_id',
  groups: 'display_name',
};

export class DataPlane {
  /** By `WORKSPACE/KIND/ID`, such as `lake/policies/readers`. */
  readonly objects = new Map<string, Body>();
  #created = 0;

  answer(call: Call, workspace: string, path: string): Reply {
    if (path.startsWith('/v1/sys/policies/acl/')) {
      return this.#policy(call, `${workspace}/policies/${nameOf(path)}`);
    }
    if (path.startsWith('/v1/auth/token/') && call.method !== 'GET')
      return this.#token(call, workspace, path);
    const [, kind = '', verb = ''] = /^\/api\/2\.\d\/([^/]+)\/([^/]+)$/.exec(path) ?? [];
    const idField = idFields[kind];
    if (pages[path] || !idField) return pages[path] ?? workspaceError(404, `No such path: ${path}`);
    return this.#compute(call.body, `${workspace}/${kind}`, verb, idField);
  }

  #policy({ method, body }: Call, key: string): Reply {
    if (method === 'GET') {
      return this.objects.has(key)
        ? ok({ data: this.objects.get(key) })
        : { status: 404, body: { errors: [] } };
    }
    if (method === 'DELETE') this.objects.delete(key);
    else this.objects.set(key, body);
    return { status: 204 };
  }

  #token({ body }: Call, workspace: string, path: string): Reply {
    const accessor = String(body.accessor ?? `accessor${++this.#created}`);
    const key = `${workspace}/tokens/${accessor}`;
    if (nameOf(path) === 'create') this.objects.set(key, body);
    const data = {
      accessor,
      policies: [],
      issue_time: '2026-03-02T08:15:07Z',
      expire_time: '2999-01-01T00:00:00Z',
    };
    return ok({ auth: { accessor, client_token: `made-up-${accessor}` }, data });
  }

  #compute(body: Body, folder: string, verb: string, idField: string): Reply {
    const id = String(body[idField] ?? `0302-081507-sim${++this.#created}`);
    const key = `${folder}/${id}`;
    // Only a group has a name for an id. With `force`, the real provider takes over the one that exists.
    if (verb === 'create' && this.objects.has(key) && !body.force)
      return workspaceError(409, `Group with name ${id} already exists.`);
    if (verb !== 'create' && !this.objects.has(key)) return workspaceError(404, `${id} does not exist`);
    if (verb === 'delete') this.objects.delete(key);
    else if (verb !== 'get') this.objects.set(key, { ...body, [idField]: id });
    return ok(this.objects.get(key) ?? {});
  }
}
