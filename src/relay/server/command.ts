// One Terraform command. It has sockets of its own, so the relay knows which command each call belongs to.
import { EventEmitter, once } from 'node:events';
import { createServer, type Http2Server, type ServerHttp2Session } from 'node:http2';
import { join } from 'node:path';
import { ignore, SESSION_OPTIONS } from '../protocol/grpc.js';
import type { CommandStart, Reattach } from '../types.js';
import type { Calls } from './calls.js';
import { Connection } from './connection.js';
import type { Engine } from './engine.js';
import type { Provider } from './provider.js';
import type { Providers } from './providers.js';
import { canSeeProcesses, isTerraformItself, terraformsUnder } from './surroundings.js';

export class ServedCommand {
  /** The process id of the program that azstage started: Terraform, or a wrapper around it. */
  pid?: number;
  readonly #servers: Http2Server[] = [];
  readonly #connections: Connection[] = [];
  readonly #events = new EventEmitter();
  readonly #started = once(this.#events, 'started');
  readonly #dismissed = once(this.#events, 'dismissed');
  /** The providers for each Terraform, by its process id. A wrapper may run several, one after the other, such as `init` and then `plan`. */
  readonly #behindWrapper = new Map<number, Provider[]>();
  #calls?: Promise<Calls>;

  constructor(
    private readonly id: number,
    private readonly start: CommandStart,
    private readonly engine: Engine,
    private readonly providers: Providers,
  ) {}

  /** Gives the entries for TF_REATTACH_PROVIDERS. Throws if the relay cannot serve this command. */
  async listen(folder: string): Promise<Record<string, Reattach>> {
    const { binary, env, stderr, needs, typesInState } = this.start;
    const direct = isTerraformItself(binary) ? this.providers.direct(env) : undefined;
    if (!direct && !canSeeProcesses()) {
      throw new Error(
        `${binary} is a wrapper or a shim, and on this system azstage cannot see the environment that it gives ` +
          'Terraform. To have the relay, name the real binary with --terraform',
      );
    }
    const likely = this.providers.latest;
    const entries: Record<string, Reattach> = {};
    for (const [i, { source, protocol }] of likely.entries()) {
      const path = join(folder, `${this.id}-${i}`);
      const provider = async () =>
        Object.assign((direct ?? (await this.#findBehindWrapper()))[i] as Provider, { stderr });
      const { versionsAllowed } = this.engine;
      const served = {
        provider,
        versionsAllowed,
        stderr,
        calls: this.calls,
        typesInState,
        startsNext: needs > 1,
      };
      const server = createServer(SESSION_OPTIONS).on('session', (session: ServerHttp2Session) => {
        this.engine.tell({ type: 'used', command: this.id, source });
        this.#connections.push(new Connection(session, served));
      });
      this.#servers.push(server);
      await once(server.listen(path), 'listening');
      // With `Test`, Terraform does not kill the process when it is done with the provider.
      const Addr = { Network: 'unix', String: path };
      entries[source] = { Protocol: 'grpc', ProtocolVersion: protocol, Pid: process.pid, Test: true, Addr };
    }
    // The providers and the code that handles calls both load while Terraform reads the configuration.
    if (needs > 0) {
      setImmediate(() => {
        for (const provider of likely) Object.assign(provider, { stderr }).spare().catch(ignore);
        this.calls().catch(ignore);
      });
    }
    return entries;
  }

  /** Imported only now, because the first Terraform command has to wait for all that the relay imports at its start. */
  readonly calls = (): Promise<Calls> =>
    (this.#calls ??= import('./calls.js').then(({ Calls }) => new Calls(this.id, this.start, this.engine)));

  started(pid: number): void {
    this.pid = pid;
    this.#events.emit('started');
  }

  /**
   * If the relay cannot serve this Terraform, its calls wait until azstage has heard of that. This ends the wait with
   * errors.
   */
  dismiss(): void {
    this.#events.emit('dismissed');
  }

  isConnected(): boolean {
    return this.#connections.some(({ session }) => !session.destroyed);
  }

  async end(): Promise<void> {
    for (const server of this.#servers) server.close();
    (await this.#calls?.catch(ignore))?.close();
    for (const connection of this.#connections) void connection.close();
  }

  async #findBehindWrapper(): Promise<Provider[]> {
    await Promise.race([this.#started, this.#dismissed]);
    try {
      const running = this.pid === undefined ? [] : terraformsUnder(this.pid);
      const pid =
        running.find((it) => this.#behindWrapper.has(it)) ?? (running.length === 1 ? running[0] : undefined);
      if (pid === undefined) throw new Error('starts Terraform in a way that hides its environment');
      const found = this.#behindWrapper.get(pid) ?? this.providers.behindWrapper(pid);
      this.#behindWrapper.set(pid, found);
      return found;
    } catch (error) {
      const reason = `${this.start.binary} ${(error as Error).message}`;
      // azstage runs a refused command again, which is safe only if no provider has served it yet.
      if (this.#behindWrapper.size === 0) {
        this.engine.tell({ type: 'refused', command: this.id, reason });
        await this.#dismissed;
      }
      throw new Error(reason, { cause: error });
    }
  }
}
