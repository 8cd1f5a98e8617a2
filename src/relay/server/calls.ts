// The calls of one plan or apply that the relay may delay or repeat. Terraform gets the provider's own bytes.
import { once } from 'node:events';
import type { ServerHttp2Stream } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { Throttle } from '../decide/throttle.js';
import type { Call } from '../decide/traffic.js';
import { messageOf, success, type Answer, type Request } from '../protocol/grpc.js';
import { errorsAt, FIELD, refusedWrite, textAt } from '../protocol/messages.js';
import type { CommandStart, Job } from '../types.js';
import { unsentSummary } from '../unsent.js';
import { describeRead, describeWrite, type Described } from './describe.js';
import type { Engine, Ruling } from './engine.js';
import type { Provider } from './provider.js';
import { SecretsSeen, withoutValues } from './secrets.js';
import { Turns } from './turns.js';

/** One provider configuration's way to its process. */
export interface Channel {
  provider: Provider;
  configuration?: Request;
  send(request: Request, origin: ServerHttp2Stream): Promise<Answer>;
}

interface Exchange {
  call: Call & Described;
  request: Request;
  origin: ServerHttp2Stream;
  channel: Channel;
}

interface Attempted {
  answer: Answer;
  failure?: Ruling & { text: string };
}

const NO_JOB: Job = { changes: [], order: [], slots: 10, limit: 10, mayPlanAgain: false };
/** Terraform prints a write's start before it calls. A wrapper that copies its output can lag behind. */
const LAG = { tries: 40, ms: 50 };
const LONGEST_TIMER = 2 ** 31 - 1;
const FOREIGN = refusedWrite(
  "azstage's relay refused a write that is not part of its run",
  'A Terraform that a provisioner starts by its full path inherits TF_REATTACH_PROVIDERS, and would use the outer ' +
    "run's credentials. Start it by its name, unset that variable for it, or run azstage with --no-relay.",
);

export class Calls {
  readonly #job: Job;
  readonly #turns: Turns;
  readonly #secrets = new SecretsSeen();
  readonly #throttles = new Map<Channel, Throttle>();
  readonly #stop = new AbortController();
  readonly #stopped = once(this.#stop.signal, 'abort').then(() => false);

  constructor(
    private readonly command: number,
    { job = NO_JOB, stdout }: CommandStart,
    private readonly engine: Engine,
  ) {
    this.#job = job;
    this.#turns = new Turns(job, stdout, (notice) => engine.tell({ type: 'notice', command, notice }));
    void engine.interrupted.then(() => this.#halt());
  }

  async handle(
    method: string,
    request: Request,
    origin: ServerHttp2Stream,
    channel: Channel,
  ): Promise<Answer> {
    const message = messageOf(request);
    if (method === 'OpenEphemeralResource') {
      const answer = await channel.send(request, origin);
      const [kind, type] = [FIELD.schemas.ephemeral, textAt(message, FIELD.request.type)];
      this.#secrets.keep(
        { provider: channel.provider, kind, type, marks: [] },
        messageOf(answer),
        FIELD.ephemeralResult,
      );
      return answer;
    }
    const described =
      method === 'ApplyResourceChange'
        ? await this.#ownWrite(message)
        : describeRead(message, method === 'ReadDataSource', this.#turns.steps, channel.configuration);
    if (!described) return success(FOREIGN);
    const throttle = this.#throttles.get(channel) ?? new Throttle(this.#job.limit);
    this.#throttles.set(channel, throttle);
    return this.#attempts({ call: { ...described, throttle }, request, origin, channel });
  }

  /** Terraform asks its providers to stop. Under `--drain` this gives the moment at which they are told. */
  stop(): Promise<unknown> | undefined {
    this.#halt();
    const { drainMs, interruptedAgain } = this.engine;
    if (drainMs === 0 || this.#job === NO_JOB) return undefined;
    return Promise.race([
      interruptedAgain,
      sleep(Math.min(drainMs, LONGEST_TIMER), undefined, { ref: false }),
    ]);
  }

  close(): void {
    this.#halt();
    this.#turns.close();
  }

  #halt(): void {
    this.#stop.abort();
    this.#turns.traffic.stop();
  }

  async #ownWrite(message: Uint8Array): Promise<Described | undefined> {
    const { steps, expected, output } = this.#turns;
    for (let tries = 0; tries < LAG.tries; tries++) {
      this.#turns.catchUp();
      const write = describeWrite(message, steps, expected);
      if (write.addresses.length > 0 || !output.isLive) return write;
      await sleep(LAG.ms);
    }
    return undefined;
  }

  async #attempts(exchange: Exchange): Promise<Answer> {
    const { call } = exchange;
    let earlier: Answer | undefined;
    for (let attempt = 1; ; attempt++) {
      const turn = await this.#turns.wait(call);
      if (turn !== 'go')
        return earlier ?? success(refusedWrite(unsentSummary(call.addresses[0] ?? call.type), turn.unsent));
      // The call keeps its lane until its error has a class, so that the next one goes by what that teaches.
      const { answer, failure } = await this.#attempt(exchange, attempt).catch((error: unknown) => {
        this.#turns.traffic.leave(call);
        throw error;
      });
      this.#turns.traffic.leave(call, failure);
      if (failure?.next === 'earlier') return earlier ?? answer;
      if (failure?.next !== 'wait' || !(await Promise.race([failure.due, this.#stopped]))) return answer;
      earlier = answer;
    }
  }

  async #attempt({ call, request, origin, channel }: Exchange, attempt: number): Promise<Attempted> {
    const sentAt = performance.now();
    const answer = await channel.send(request, origin);
    const tookMs = Math.round(performance.now() - sentAt);
    // From here on the provider has answered, and Terraform must get that answer whatever goes wrong.
    try {
      const [message, { kind, type, marks, action }] = [messageOf(answer), call];
      const carrier = { provider: channel.provider, kind, type, marks };
      if (action !== 'read' || kind === FIELD.schemas.data) this.#secrets.keep(carrier, message, FIELD.state);
      const found = errorsAt(message, call.errorField);
      if (found.length === 0 || this.#stop.signal.aborted) return { answer };

      this.#turns.catchUp();
      for (const field of call.valueFields) this.#secrets.keep(carrier, messageOf(request), field);
      const { addresses, mayRepeat, secrets, values } = call.failed(message);
      const hidden = this.#job === NO_JOB ? values : undefined;
      const errors = found.map((error) => ({ ...withoutValues(error, hidden), address: addresses[0] }));
      secrets.push(await this.#secrets.take());
      const ruling = await this.engine.ask(this.command, {
        addresses,
        action,
        errors,
        mayRepeat,
        attempt,
        tookMs,
        secrets,
      });
      return {
        answer,
        failure: { ...ruling, text: errors.map((it) => `${it.summary} ${it.detail}`).join('\n') },
      };
    } catch {
      return { answer };
    }
  }
}
