// The calls of one plan or apply that the relay may delay or repeat.
import { once } from 'node:events';
import type { ServerHttp2Stream } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { Throttle } from '../decide/throttle.js';
import { isOk, messageOf, success, type Answer, type GrpcRequest } from '../protocol/grpc.js';
import { errorsAt, FIELD, refusedWrite, textAt } from '../protocol/messages.js';
import type { CommandStart, Job } from '../types.js';
import { withRetries, type Channel, type AttemptContext } from './attempts.js';
import { describeRead, describeWrite, type Described } from './describe.js';
import type { Engine } from './engine.js';
import { keepingPriorState } from './failed-update.js';
import { SecretsSeen } from './secrets.js';
import { Turns } from './turns.js';

const NO_JOB: Job = { changes: [], order: [], slots: 10, limit: 10, mayPlanAgain: false };
/** Terraform prints `apply_start` before it calls the provider, but a wrapper that copies its output can be late with it. */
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
  readonly #context: AttemptContext;

  constructor(
    command: number,
    { job = NO_JOB, stdout }: CommandStart,
    private readonly engine: Engine,
  ) {
    this.#job = job;
    this.#turns = new Turns(job, stdout, (notice) => engine.tell({ type: 'notice', command, notice }));
    this.#context = {
      turns: this.#turns,
      secrets: this.#secrets,
      planning: job === NO_JOB,
      signal: this.#stop.signal,
      stopped: once(this.#stop.signal, 'abort').then(() => false),
      ask: (call) => engine.ask(command, call),
    };
    void engine.interrupted.then(() => this.#halt());
  }

  async handle(
    method: string,
    request: GrpcRequest,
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
    const call = { ...described, throttle };
    const answer = await withRetries({ call, request, origin, channel }, this.#context);
    if (call.action === 'delete') this.#turns.deleteEnded(call.addresses, succeeded(answer, call.errorField));
    return call.action === 'update' ? keepingPriorState(request, answer) : answer;
  }

  /** For any other call, which goes to its provider at once. */
  passOn(answer: Promise<Answer>): Promise<Answer> {
    this.#turns.busy++;
    return answer.finally(() => this.#turns.busy--);
  }

  /** Terraform asks its providers to stop. Under `--drain`, they are told only when the returned promise resolves. */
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

  /** Undefined if this command's Terraform has started no such write, so that it must come from another Terraform. */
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
}

/** An answer that cannot be read is Terraform's to judge, and must still reach it. */
function succeeded(answer: Answer, errorField: number): boolean {
  try {
    return isOk(answer) && errorsAt(messageOf(answer), errorField).length === 0;
  } catch {
    return false;
  }
}
