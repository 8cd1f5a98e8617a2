// An AKS cluster's API server on loopback, with namespaces and config maps, for the real kubernetes provider.
import { randomUUID } from 'node:crypto';
import { PbfReader } from 'pbf';
import type { Reply } from './call.js';
import { serve, type Listener, type Sent } from './server.js';
import type { Fault } from './simulator.js';

interface KubernetesObject {
  apiVersion: 'v1';
  kind: string;
  metadata: { name: string; namespace?: string };
  data: Record<string, string>;
}

const status = (code: number, reason: string, message: string): Reply => ({
  status: code,
  body: {
    apiVersion: 'v1',
    kind: 'Status',
    status: code < 300 ? 'Success' : 'Failure',
    code,
    reason,
    message,
  },
});

/** The values of one field of a protobuf message. */
const field = (number: number, message: Uint8Array = new Uint8Array()) =>
  new PbfReader(message).readFields<Uint8Array[]>((at, all, reader) => {
    if (at === number) all.push(reader.readBytes());
  }, []);
const text = (number: number, message?: Uint8Array) =>
  Buffer.from(field(number, message)[0] ?? []).toString();

/** The provider sends objects as protobuf after a four-byte mark, and takes JSON in answer. */
function decode(bytes: Buffer): KubernetesObject {
  const [[type], [object]] = [field(1, bytes.subarray(4)), field(2, bytes.subarray(4))];
  const [kind, [metadata]] = [text(2, type), field(1, object)];
  const entries = kind === 'ConfigMap' ? field(2, object) : [];
  return {
    apiVersion: 'v1',
    kind,
    metadata: { name: text(1, metadata), namespace: text(3, metadata) },
    data: Object.fromEntries(entries.map((entry) => [text(1, entry), text(2, entry)])),
  };
}

export class ApiServer {
  /** By path after `/api/v1/`, such as `namespaces/shop`. */
  readonly objects = new Map<string, KubernetesObject>();
  /** The writes to the cluster and inside it, oldest first, such as `POST namespaces`. */
  readonly writes: string[] = [];
  /** The methods of the requests that came without the cluster's token. */
  readonly unauthorized: string[] = [];
  /** How many writes a new cluster refuses before it is ready. */
  notReadyFor = 0;

  #listener!: Listener;
  #token?: string;

  static async start() {
    const server = new ApiServer();
    server.#listener = await serve(async (method, path, _, sent) => server.#answer(method, path, sent));
    return server;
  }

  stop = () => this.#listener.close();

  kubeconfig = (token: string) =>
    JSON.stringify({
      clusters: [{ name: 'aks', cluster: { server: `https://${this.#listener.host}` } }],
      users: [{ name: 'aks', user: { token } }],
      contexts: [{ name: 'aks', context: { cluster: 'aks', user: 'aks' } }],
      'current-context': 'aks',
    });

  /** Ties this server to the simulator's cluster. A new cluster is empty, and has a new token. */
  readonly cluster: Fault = {
    alter: ({ id, action }) => {
      if (!/\/managedClusters\/[^/]+$/i.test(id)) return;
      this.writes.push(`${action} cluster`);
      if (action === 'update') return;
      this.objects.clear();
      this.#token = action === 'create' ? randomUUID() : undefined;
    },
    intercept: ({ id }) => {
      if (!/\/listClusterUserCredential$/i.test(id)) return undefined;
      const value = Buffer.from(this.kubeconfig(String(this.#token))).toString('base64');
      return { status: 200, body: { kubeconfigs: [{ name: 'clusterUser', value }] } };
    },
  };

  #answer(method: string, url: string, { headers, bytes }: Sent): Reply {
    if (!this.#token || headers.authorization !== `Bearer ${this.#token}`) {
      this.unauthorized.push(method);
      return status(401, 'Unauthorized', 'Unauthorized');
    }
    if (url === '/version') return { status: 200, body: { major: '1', minor: '33', gitVersion: 'v1.33.0' } };
    const path = url.replace('/api/v1/', '');
    if (method !== 'GET') this.writes.push(`${method} ${path}`);
    if (method !== 'GET' && this.notReadyFor-- > 0)
      return status(503, 'ServiceUnavailable', 'the server is currently unable to handle the request');
    if (method === 'POST') return this.#create(path, decode(bytes));

    const object = this.objects.get(path);
    if (!object) return status(404, 'NotFound', `${path} not found`);
    if (method === 'DELETE') {
      this.objects.delete(path);
      return status(200, '', '');
    }
    const edits: { path: string; value: string }[] = method === 'PATCH' ? JSON.parse(bytes.toString()) : [];
    for (const edit of edits.filter((it) => it.path.startsWith('/data/')))
      object.data[edit.path.slice('/data/'.length)] = edit.value;
    return { status: 200, body: object };
  }

  #create(collection: string, object: KubernetesObject): Reply {
    const path = `${collection}/${object.metadata.name}`;
    if (this.objects.has(path)) return status(409, 'AlreadyExists', `${path} already exists`);
    this.objects.set(path, object);
    return { status: 201, body: object };
  }
}
