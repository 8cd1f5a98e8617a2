// The relay's link to the azstage process, which decides about each error. If that is killed, the relay goes on alone.
import { EventEmitter, once } from 'node:events';
import type { ErrorClass } from '../../manifest/types.js';
import { ignore } from '../protocol/grpc.js';
import type { FailedCall, FromRelay, ToRelay } from '../types.js';

/** What azstage says about a failed call. */
export interface Reply {
  class?: ErrorClass;
  /** Wait for a retry, return this error to Terraform, or return that of the attempt before. */
  next: 'wait' | 'return' | 'earlier';
  /** After `wait`: resolves to true when the call is to be sent again, and to false if the retry was called off. */
  due: Promise<boolean>;
}

interface AwaitedReply {
  decide(reply: Omit<Reply, 'due'>): void;
  due(reached: boolean): void;
}

export class Engine {
  /** How long calls in flight may go on after an interrupt. */
  drainMs = 0;
  readonly #signals = new EventEmitter();
  readonly interrupted = once(this.#signals, 'first');
  readonly interruptedAgain = once(this.#signals, 'second');
  readonly versionsAllowed = once(this.#signals, 'versions').then(([allowed]) => allowed === true);
  readonly #questions = new Map<number, AwaitedReply>();
  #count = 0;

  constructor() {
    process.on('disconnect', () => this.giveUp());
  }

  tell(message: FromRelay): void {
    if (process.connected) process.send?.(message, undefined, undefined, ignore);
  }

  ask(command: number, call: FailedCall): Promise<Reply> {
    const question = ++this.#count;
    return new Promise((resolve) => {
      const due: Promise<boolean> = new Promise((reached) =>
        this.#questions.set(question, { decide: (reply) => resolve({ ...reply, due }), due: reached }),
      );
      this.tell({ type: 'failed', command, question, call });
      if (!process.connected) this.giveUp();
    });
  }

  hear(message: Extract<ToRelay, { type: 'decided' | 'due' | 'interrupt' | 'versions' }>): void {
    if (message.type === 'versions') return void this.#signals.emit('versions', message.allowed);
    if (message.type === 'interrupt') return void this.#signals.emit(message.again ? 'second' : 'first');
    const question = this.#questions.get(message.question);
    if (message.type === 'due') question?.due(message.repeat);
    else question?.decide(message);
    if (message.type === 'due' || message.next !== 'wait') this.#questions.delete(message.question);
  }

  /** azstage is gone, so every error that waits for its reply, or for a retry, goes back to Terraform. */
  giveUp(): void {
    this.#signals.emit('versions', false);
    for (const question of this.#questions.values()) {
      question.decide({ next: 'return' });
      question.due(false);
    }
    this.#questions.clear();
  }
}
