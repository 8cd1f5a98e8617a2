// A loopback Azure for the real azurerm and azuread providers: routes each request past the faults, and logs it.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { matches, nameOf, type Body, type Call, type Match, type Reply } from './call.js';
import { DataPlane, insideWorkspace, workspaceError } from './data-plane.js';
import { concurrentUpdate } from './errors.js';
import { Graph, isGraph } from './graph.js';
import { isWorkspace } from './ids.js';
import { discoveryPath, isLogin, login, loginEnv } from './login.js';
import { ResourceManager, type Operation } from './resource-manager.js';
import { certificatePem, serve, serveDeadEnd, type Listener } from './server.js';

export interface Fault {
  /** Answers in Azure's place, or returns nothing to let the request pass. The first answer wins. */
  intercept?(call: Call, arm: ResourceManager): Reply | undefined;
  /** Whether the connection drops after the request has been carried out. A refusal always arrives. */
  losesAnswer?(call: Call): boolean;
  /** Changes an operation as it starts. Every fault gets its turn. */
  alter?(operation: Operation, arm: ResourceManager): void;
}

export interface AzureOptions {
  faults?: Fault[];
  /** Objects that exist from the start, by id. */
  seed?: Record<string, Body>;
  /** How long each operation takes. Default 0. */
  writeMs?: number;
}

function kindOf(method: string, path: string): Call['kind'] {
  if (isLogin(path)) return 'login';
  if (path.startsWith('/operations/')) return 'poll';
  return method === 'GET' || /\/checkNameAvailability$/i.test(path) ? 'read' : 'write';
}

export class Azure {
  readonly log: Call[] = [];
  /** Addresses beyond loopback that something tried to reach, in vain. */
  readonly escapes: string[] = [];
  readonly dataPlane = new DataPlane();
  readonly graph = new Graph();
  faults: Fault[] = [];
  writeMs = 0;

  #server!: Listener;
  #proxy!: Listener;
  #arm!: ResourceManager;
  #signIns = 0;

  static async start({ faults = [], seed = {}, writeMs = 0 }: AzureOptions = {}) {
    const azure = Object.assign(new Azure(), { faults: [...faults], writeMs });
    azure.#server = await serve((method, path, body) => azure.#receive(method, path, body));
    azure.#proxy = await serveDeadEnd((address) => azure.escapes.push(address));
    azure.#arm = new ResourceManager(azure.#server.host, (operation) => {
      operation.duration = azure.writeMs;
      for (const fault of azure.faults) fault.alter?.(operation, azure.#arm);
    });
    for (const [id, object] of Object.entries(seed)) azure.seed(id, object);
    return azure;
  }

  stop() {
    this.#server.close();
    this.#proxy.close();
  }

  /** The variables that point providers and gates here. Writes the certificate into `folder`. */
  env(folder: string) {
    const certificate = join(folder, 'simulator.pem');
    writeFileSync(certificate, certificatePem);
    return {
      ...loginEnv(this.#server.host),
      // Meant for the provider's own recorded tests. Without it each delete takes 10 s.
      GO_AZURE_SDK_SKIP_POLLING_DELAY: 'true',
      SSL_CERT_FILE: certificate,
      NODE_EXTRA_CA_CERTS: certificate,
      HTTP_PROXY: `http://${this.#proxy.host}`,
      HTTPS_PROXY: `http://${this.#proxy.host}`,
    };
  }

  /** Makes an object by hand. */
  seed(id: string, object: Body = {}, state = 'Succeeded') {
    this.#arm.put(id, { location: 'westeurope', ...object }, state);
  }

  /** Deletes an object by hand. */
  remove(id: string) {
    if (!this.#arm.remove(id)) throw new Error(`The simulator has no ${id}`);
  }

  objects = (on: Match = /./) => [...this.#arm.objects.values()].filter(({ id }) => matches(on, String(id)));

  /** Each object's provisioning state, by name. */
  states = (on?: Match) =>
    Object.fromEntries(this.objects(on).map(({ name, properties }) => [name, properties?.provisioningState]));

  reads = (on: Match = /./) => this.log.filter(({ kind, id }) => kind === 'read' && matches(on, id));

  writes = (on: Match = /./) => this.log.filter(({ kind, id }) => kind === 'write' && matches(on, id));

  get host() {
    return this.#server.host;
  }

  /** How many writes lost a race for their workspace. */
  get conflicts() {
    return this.#arm.operations.filter(({ error }) => error === concurrentUpdate).length;
  }

  async #receive(method: string, id: string, body: Body): Promise<Reply> {
    if (id === discoveryPath) this.#signIns++;
    const call: Call = {
      kind: kindOf(method, id),
      method,
      id,
      body,
      time: Date.now(),
      signIns: this.#signIns,
    };
    this.log.push(call);
    const answer = await this.#answer(call);
    const succeeded = answer.status >= 200 && answer.status < 300;
    const reply: Reply =
      succeeded && this.faults.some((it) => it.losesAnswer?.(call)) ? { status: 0 } : answer;
    call.status = reply.status;
    const headers = { 'x-ms-request-id': randomUUID(), 'x-ms-correlation-request-id': randomUUID() };
    return { ...reply, headers: { ...headers, ...reply.headers } };
  }

  #answer(call: Call): Reply | Promise<Reply> {
    if (call.kind === 'login') return login(call.id, this.#server.host);
    for (const fault of this.faults) {
      const reply = fault.intercept?.(call, this.#arm);
      if (reply) return reply;
    }
    if (isGraph(call.id)) return this.graph.answer(call);
    const inside = insideWorkspace(call.id);
    if (!inside) return this.#arm.answer(call);
    const exists = [...this.#arm.objects.keys()].some(
      (id) => isWorkspace(id) && nameOf(id) === inside.workspace.toLowerCase(),
    );
    if (!exists) return workspaceError(404, `No workspace is named ${inside.workspace}`);
    return this.dataPlane.answer(call, inside.workspace, inside.path);
  }
}
