// azstage, as the relay sees it. It may be killed at any moment, and the relay then goes on alone.
import { EventEmitter, once } from 'node:events';
import type { ErrorClass } from '../../manifest/types.js';
import { ignore } from '../protocol/grpc.js';
import type { FailedCall, FromRelay, ToRelay } from '../types.js';

export interface Ruling {
  class?: ErrorClass;
  next: 'wait' | 'return' | 'earlier';
  /** After `wait`: whether the backoff ran to its end. */
  due: Promise<boolean>;
}

interface Question {
  decide(ruling: Omit<Ruling, 'due'>): void;
  due(reached: boolean): void;
}

export class Engine {
  /** How long calls in flight may go on after an interrupt. */
  drainMs = 0;
  readonly #signals = new EventEmitter();
  readonly interrupted = once(this.#signals, 'first');
  readonly interruptedAgain = once(this.#signals, 'second');
  readonly versionsAllowed = once(this.#signals, 'versions').then(([allowed]) => allowed === true);
  readonly #questions = new Map<number, Question>();
  #count = 0;

  constructor() {
    process.on('disconnect', () => this.giveUp());
  }

  tell(message: FromRelay): void {
    if (process.connected) process.send?.(message, undefined, undefined, ignore);
  }

  ask(command: number, call: FailedCall): Promise<Ruling> {
    const question = ++this.#count;
    return new Promise((resolve) => {
      const due: Promise<boolean> = new Promise((reached) =>
        this.#questions.set(question, { decide: (ruling) => resolve({ ...ruling, due }), due: reached }),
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

  /** Every error that waits for a decision, or for its retry, goes back to Terraform. */
  giveUp(): void {
    this.#signals.emit('versions', false);
    for (const question of this.#questions.values()) {
      question.decide({ next: 'return' });
      question.due(false);
    }
    this.#questions.clear();
  }
}
