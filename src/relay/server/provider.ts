// All the processes of one provider during a run, and the answers that every one of them would give alike.
import type { Executable } from '../packages/verify.js';
import { emptyRequest, ignore, isOk, messageOf, type Answer, type Request } from '../protocol/grpc.js';
import { worksWithoutSchemaCall } from '../protocol/messages.js';
import type { Reattach } from '../types.js';
import { attachTo, startPlugin, type Place, type Plugin } from './plugin.js';

export class Provider {
  protocol = 5;
  /** The standard error of the latest Terraform command, for the log of a process that serves no other yet. */
  stderr?: string;
  /** Unconfigured, so it can validate for any connection until one of them configures it. */
  #spare?: Promise<Plugin>;
  readonly #started = new Set<Promise<Plugin>>();
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(
    readonly source: string,
    private readonly program: Executable | Reattach,
    private readonly place: Place,
  ) {}

  /** Terraform has to be told the protocol's version, which only a running process can say. */
  async open(): Promise<void> {
    this.protocol = (await this.spare()).protocol;
    this.schemas().catch(ignore);
  }

  schemas(): Promise<Answer> {
    return this.constant(this.#schemaRequest());
  }

  /** For a call without arguments, whose answer is part of the program. */
  constant(request: Request): Promise<Answer> {
    const path = String(request.headers[':path']);
    const answer = this.#answers.get(path) ?? this.unconfigured(request);
    this.#answers.set(path, answer);
    const forget = () => this.#answers.delete(path);
    answer.then((it) => isOk(it) || forget(), forget);
    return answer;
  }

  spare(): Promise<Plugin> {
    if (this.#spare) return this.#spare;
    const spare = (this.#spare = this.#start());
    spare.catch(() => this.#spare === spare && (this.#spare = undefined));
    return spare;
  }

  async unconfigured(request: Request): Promise<Answer> {
    const spare = this.spare();
    const plugin = await spare;
    // It was taken while it started.
    if (this.#spare !== spare) return this.unconfigured(request);
    if (plugin.log) plugin.log.file = this.stderr;
    plugin.busy++;
    const answer = await plugin.call(request);
    plugin.busy--;
    if (!plugin.isAlive() && this.#spare === spare) this.#spare = undefined;
    return answer;
  }

  /** A process for one provider configuration alone. It is never handed out again. */
  async take(): Promise<Plugin> {
    const spare = this.#spare;
    const plugin = await spare?.catch(ignore);
    if (!plugin?.isAlive() || plugin.busy > 0 || this.#spare !== spare) return this.#start();
    this.#spare = undefined;
    return plugin;
  }

  async close(): Promise<void> {
    const spare = this.#spare;
    await Promise.allSettled([...this.#started].map(async (it) => (await it).end(it !== spare)));
  }

  #schemaRequest(): Request {
    const method = this.protocol === 5 ? 'GetSchema' : 'GetProviderSchema';
    return emptyRequest(`/tfplugin${this.protocol}.Provider/${method}`);
  }

  #start(): Promise<Plugin> {
    const started = this.#launch();
    this.#started.add(started);
    return started;
  }

  async #launch(): Promise<Plugin> {
    const { program } = this;
    if ('Addr' in program)
      return attachTo(program.Addr.Network, program.Addr.String, program.ProtocolVersion || 5);
    const request = this.#schemaRequest();
    const known = this.#answers.get(String(request.headers[':path']));
    const plugin = await startPlugin(program, this.place);
    if (plugin.log) plugin.log.file = this.stderr;
    const schemas = await known?.catch(ignore);
    if (schemas && !worksWithoutSchemaCall(messageOf(schemas))) await plugin.call(request);
    return plugin;
  }
}
