// The processes of one provider that share one environment, and the answers that all of them give alike, such as
// the schema. Even that can depend on the environment, as azurerm's does on ARM_FIVEPOINTZERO_BETA.
import type { Executable } from '../packages/verify.js';
import { emptyRequest, ignore, isOk, messageOf, type Answer, type GrpcRequest } from '../protocol/grpc.js';
import { worksWithoutSchemaCall } from '../protocol/messages.js';
import type { Reattach } from '../types.js';
import { attachTo, startPlugin, type StartOptions, type Plugin } from './plugin.js';
import type { Surroundings } from './surroundings.js';

export class Provider {
  protocol = 5;
  /** The standard error of the latest Terraform command, for the log of a process that serves no other yet. */
  stderr?: string;
  /** A process that is not configured yet. It validates for every connection, until one takes it to configure it. */
  #spare?: Promise<Plugin>;
  readonly #started = new Set<Promise<Plugin>>();
  readonly #answers = new Map<string, Promise<Answer>>();

  constructor(
    readonly source: string,
    private readonly program: Executable | Reattach,
    private readonly place: StartOptions,
  ) {}

  /** Terraform has to be told the protocol's version, which only a running process can say. */
  async open(): Promise<void> {
    this.protocol = (await this.spare()).protocol;
    this.schemas().catch(ignore);
  }

  /** The same provider for a Terraform that has another environment. */
  in(surroundings: Surroundings): Provider {
    const other = new Provider(this.source, this.program, { ...this.place, ...surroundings });
    other.protocol = this.protocol;
    return other;
  }

  /** Ends the process that was started ahead of its use. Another is started if one is needed after all. */
  async dropSpare(): Promise<void> {
    await Promise.allSettled(this.#answers.values());
    const spare = this.#spare;
    const plugin = await spare?.catch(ignore);
    if (!plugin || plugin.busy > 0 || this.#spare !== spare) return;
    this.#spare = undefined;
    await plugin.end(false);
  }

  schemas(): Promise<Answer> {
    return this.constant(this.#schemaRequest());
  }

  /** For a call that has no arguments and always gets the same answer. The provider is asked once. */
  constant(request: GrpcRequest): Promise<Answer> {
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

  async unconfigured(request: GrpcRequest): Promise<Answer> {
    const spare = this.spare();
    const plugin = await spare;
    // A connection took the process while it was starting, and may have configured it.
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

  #schemaRequest(): GrpcRequest {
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
