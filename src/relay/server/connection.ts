// One of Terraform's connections. Terraform opens one where it would have started a provider, so each connection that
// configures the provider gets a process of its own.
import type { IncomingHttpHeaders, ServerHttp2Session, ServerHttp2Stream } from 'node:http2';
import { failure, ignore, messageOf, receive, reply, STATUS, success, WINDOW } from '../protocol/grpc.js';
import type { Answer, GrpcRequest } from '../protocol/grpc.js';
import { FIELD, schemasOf, textAt } from '../protocol/messages.js';
import type { Channel } from './attempts.js';
import type { Calls } from './calls.js';
import type { Plugin } from './plugin.js';
import type { Provider } from './provider.js';

const SCHEMAS = /^Get(Provider)?Schema$/;
const CONSTANT = /^Get(ResourceIdentitySchemas|Functions|Metadata)$/;
const NEEDS_NO_CONFIGURATION = /^(Validate\w+|PrepareProviderConfig|CallFunction)$/;
/** A full plan makes one of these calls for each resource type of the configuration, and for each imported one. */
const NAMES_A_TYPE = /^(Validate(Resource|DataSource|DataResource)\w*|ImportResourceState)$/;
/** The calls that the relay may delay or repeat, or whose answer has secrets. */
const WATCHED = /^(ApplyResourceChange|ReadResource|ReadDataSource|OpenEphemeralResource)$/;
/** These answer with a stream of messages, which must not wait for the last one. */
const STREAMS = /^(InvokeAction|ListResource|ReadStateBytes)$/;
/**
 * Terraform opens these two streams to each provider that it starts, and keeps them open. Without an open stream, its
 * gRPC client closes a connection that has had no call for 30 minutes, and dials again for the next call.
 */
const STANDING = ['/plugin.GRPCStdio/StreamStdio', '/plugin.GRPCBroker/StartStream'];
const RECONNECTED = failure(
  STATUS.unavailable,
  "azstage's relay: Terraform lost its connection to the configured provider, so this call was not sent",
);

/** The resource types and data sources that Terraform has named in its calls so far, in any command of the run. */
const namedTypes = new Set<string>();

/** What the connections of one Terraform command to one provider share. */
export interface Served {
  /** The provider with the environment of the Terraform that has just connected. */
  provider(): Promise<Provider>;
  versionsAllowed: Promise<boolean>;
  stderr: string;
  /** Whether a process for the next command is started as soon as this command has configured one. */
  startsNext: boolean;
  /** If given, the next call for schemas gets only these types and those that calls have named. */
  typesInState?: string[];
  calls(): Promise<Calls>;
}

export class Connection implements Channel {
  /** Set before the first call is answered. */
  provider!: Provider;
  configuration?: GrpcRequest;
  readonly #found: Promise<Provider>;
  #plugin?: Promise<Plugin>;
  /** False on a connection that Terraform dialled in place of a lost one: it does not open the streams again. */
  #hasStandingStream = false;

  constructor(
    readonly session: ServerHttp2Session,
    private readonly served: Served,
  ) {
    this.#found = served.provider();
    this.#found.catch(ignore);
    session.setLocalWindowSize(WINDOW);
    session.on('error', ignore).on('close', () => void this.close());
    session.on('stream', (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => {
      stream.on('error', ignore);
      if (STANDING.includes(String(headers[':path']))) {
        this.#hasStandingStream = true;
        return void stream.resume();
      }
      this.#answer(stream, headers).then(
        (answer) => reply(stream, answer),
        (error: Error) => reply(stream, failure(STATUS.unknown, `azstage's relay: ${error.message}`)),
      );
    });
  }

  async send(request: GrpcRequest, origin: ServerHttp2Stream, live = false): Promise<Answer> {
    const isFirst = !this.#plugin;
    const plugin = await (this.#plugin ??= this.provider.take());
    if (isFirst && this.served.startsNext) this.provider.spare().catch(ignore);
    if (plugin.log) plugin.log.file = this.served.stderr;
    return plugin.call(request, origin, live);
  }

  async close(): Promise<void> {
    this.session.destroy();
    await (await this.#plugin?.catch(ignore))?.end(true);
  }

  async #answer(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<Answer> {
    const [, service = '', method = ''] = String(headers[':path']).split('/');
    if (!service.startsWith('tfplugin')) {
      stream.resume();
      return method === 'Shutdown' ? success() : failure(STATUS.unimplemented, 'not a call to the provider');
    }
    const request = await receive(stream, headers);
    this.provider = await this.#found;
    if (NAMES_A_TYPE.test(method)) namedTypes.add(textAt(messageOf(request), FIELD.request.type));
    if (SCHEMAS.test(method)) return this.#schemas();
    if (CONSTANT.test(method)) return this.provider.constant(request);
    if (/^Stop(Provider)?$/.test(method)) return this.#stop(request, stream);
    if (/^Configure(Provider)?$/.test(method)) {
      if (!(await this.served.versionsAllowed))
        throw new Error('the locked version of this provider is not allowed');
      this.configuration = request;
    }
    // Terraform believes that it has configured this provider. A new process would crash, or use default credentials.
    if (!this.configuration && !this.#hasStandingStream) return RECONNECTED;
    if (!this.#plugin && !this.configuration && NEEDS_NO_CONFIGURATION.test(method))
      return this.provider.unconfigured(request);
    const calls = await this.served.calls();
    if (WATCHED.test(method)) return calls.handle(method, request, stream, this);
    return calls.passOn(this.send(request, stream, STREAMS.test(method)));
  }

  async #schemas(): Promise<Answer> {
    const types = this.served.typesInState && new Set([...this.served.typesInState, ...namedTypes]);
    // A later call may come from another Terraform, which a provisioner has started.
    this.served.typesInState = undefined;
    const all = await this.provider.schemas();
    return types && messageOf(all).length > 0
      ? { ...all, body: success(schemasOf(types, messageOf(all))).body }
      : all;
  }

  /** Terraform was interrupted, and asks the provider to give up what it is doing. */
  async #stop(request: GrpcRequest, stream: ServerHttp2Stream): Promise<Answer> {
    const calls = await this.served.calls();
    const draining = calls.stop();
    const plugin = await this.#plugin;
    if (plugin && !draining) return this.send(request, stream);
    void draining?.then(() => plugin?.call(request));
    return success();
  }
}
