// One Terraform process. It has sockets of its own, so the relay knows whose each call is.
import { once } from 'node:events';
import { createServer, type Http2Server, type ServerHttp2Session } from 'node:http2';
import { join } from 'node:path';
import { ignore, SESSION_OPTIONS } from '../protocol/grpc.js';
import type { CommandStart, Reattach } from '../types.js';
import type { Calls } from './calls.js';
import { Connection } from './connection.js';
import type { Engine } from './engine.js';
import type { Provider } from './provider.js';

export class Command {
  pid?: number;
  readonly #servers: Http2Server[] = [];
  readonly #connections: Connection[] = [];
  #calls?: Promise<Calls>;

  constructor(
    private readonly id: number,
    private readonly start: CommandStart,
    private readonly engine: Engine,
  ) {}

  /** Gives the entries for TF_REATTACH_PROVIDERS. */
  async listen(providers: Provider[], folder: string): Promise<Record<string, Reattach>> {
    const { stderr, needs, types } = this.start;
    const entries: Record<string, Reattach> = {};
    for (const [i, provider] of providers.entries()) {
      const path = join(folder, `${this.id}-${i}`);
      const served = {
        provider,
        stderr,
        calls: this.calls,
        types: types && new Set(types),
        startsNext: needs > 1,
      };
      const server = createServer(SESSION_OPTIONS).on('session', (session: ServerHttp2Session) => {
        this.engine.tell({ type: 'used', source: provider.source });
        this.#connections.push(new Connection(session, served));
      });
      this.#servers.push(server);
      await once(server.listen(path), 'listening');
      // With `Test`, Terraform leaves the process running.
      const Addr = { Network: 'unix', String: path };
      entries[provider.source] = {
        Protocol: 'grpc',
        ProtocolVersion: provider.protocol,
        Pid: process.pid,
        Test: true,
        Addr,
      };
    }
    // Both get ready while Terraform starts and reads the configuration.
    if (needs > 0) {
      setImmediate(() => {
        for (const provider of providers) Object.assign(provider, { stderr }).spare().catch(ignore);
        this.calls().catch(ignore);
      });
    }
    return entries;
  }

  /** Loaded late, because Terraform cannot start until the relay has. */
  readonly calls = (): Promise<Calls> =>
    (this.#calls ??= import('./calls.js').then(({ Calls }) => new Calls(this.id, this.start, this.engine)));

  isConnected(): boolean {
    return this.#connections.some(({ session }) => !session.destroyed);
  }

  async end(): Promise<void> {
    for (const server of this.#servers) server.close();
    (await this.#calls?.catch(ignore))?.close();
    for (const connection of this.#connections) void connection.close();
  }
}
