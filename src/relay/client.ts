// azstage's handle on the relay's process. Where there is no relay, Terraform simply starts its providers itself.
import { INTERRUPTS } from '../terraform/pass-through.js';
import type { Change } from '../terraform/plan.js';
import type { Attach } from '../terraform/process.js';
import type { Workdir } from '../terraform/workdir.js';
import { isTargeted, NeededTypes } from './needed-types.js';
import { names } from './packages/find.js';
import { startRelay, stopRelay, type RelayProcess } from './start.js';
import type { CommandStart, FailedCall, FromRelay, Job, Listener, ToRelay } from './types.js';

export interface RelayOptions {
  enabled?: boolean;
  /** False in a run that only plans. */
  applies?: boolean;
  /** Its process, if that was started ahead of the run. */
  started?: RelayProcess;
  /** How long calls in flight may go on after an interrupt. */
  drainMs?: number;
  env: NodeJS.ProcessEnv;
  workdir: Workdir;
  signal: AbortSignal;
}

interface Running {
  listener?: Listener;
  /** Hands on what Terraform has printed so far, which comes before anything that the relay has to say. */
  catchUp(): void;
  ended: AbortController;
  /** Takes the answer to `begin` or `end`. */
  answer?(env: NodeJS.ProcessEnv): void;
}

export class Relay {
  #process?: RelayProcess;
  #count = 0;
  #inTargetedPass = false;
  readonly #running = new Map<number, Running>();
  readonly #types: NeededTypes;
  readonly #used = new Set<string>();

  constructor(private readonly options: RelayOptions) {
    const { enabled = true, started, drainMs = 0, env, workdir, signal } = options;
    this.#types = new NeededTypes(workdir);
    this.#process = enabled ? (started ?? startRelay(workdir, env)) : undefined;
    if (!this.#process) return;
    this.#process.child.on('message', (message: FromRelay) => this.#hear(message));
    void this.#process.ended.then(() => {
      this.#process = undefined;
      for (const running of this.#running.values()) running.answer?.({});
    });
    signal.addEventListener('abort', this.#interrupt);
    this.#tell({ type: 'open', cwd: workdir.dir, env, drainMs });
  }

  /** Whether the provider of a change has been seen to be called through the relay. */
  readonly covers = ({ provider = '' }: Change): boolean =>
    this.#process !== undefined && [...this.#used].some((source) => names(source, provider));

  /** For one Terraform command. Only a plan or an apply has a listener, and only an apply a job. */
  attach(listener?: Listener, job?: Job): Attach {
    return async ({ args, stdout, stderr, catchUp }) => {
      if (!this.#process) return undefined;
      const command = ++this.#count;
      const running: Running = { listener, catchUp, ended: new AbortController() };
      const ask = (message: ToRelay) =>
        new Promise<NodeJS.ProcessEnv>((resolve) => {
          running.answer = resolve;
          if (this.#process) this.#tell(message);
          else resolve({});
        });
      this.#running.set(command, running);
      const start = {
        stdout,
        stderr,
        needs: this.#processesNeeded(args),
        job,
        types: this.#types.of(args),
      };
      return {
        env: await ask({ type: 'begin', command, ...start }),
        started: (pid) => this.#tell({ type: 'started', command, pid }),
        end: async () => {
          running.ended.abort();
          await ask({ type: 'end', command });
          this.#running.delete(command);
        },
      };
    };
  }

  /** Resolves once the relay and every provider have ended. */
  async close(): Promise<void> {
    this.options.signal.removeEventListener('abort', this.#interrupt);
    for (const name of INTERRUPTS) process.off(name, this.#interruptAgain);
    if (this.#process) await stopRelay(this.#process);
  }

  readonly #interruptAgain = () => this.#tell({ type: 'interrupt', again: true });

  readonly #interrupt = () => {
    this.#tell({ type: 'interrupt', again: false });
    // A command that still waits for a provider to start up is not going to run.
    for (const running of this.#running.values()) running.answer?.({});
    for (const name of this.options.drainMs ? INTERRUPTS : []) process.on(name, this.#interruptAgain);
  };

  /** azurerm takes a quarter of a second to start. None is started on a guess: most runs have nothing to apply. */
  #processesNeeded(args: string[]): CommandStart['needs'] {
    const { applies = true } = this.options;
    const command = args.find((arg) => !arg.startsWith('-'));
    // A targeted plan is followed by its apply, and that by another plan.
    if (command === 'plan') this.#inTargetedPass = applies && isTargeted(args);
    if (command === 'plan' || command === 'apply') return this.#inTargetedPass ? 2 : 1;
    return command === 'show' && applies ? 1 : 0;
  }

  #tell(message: ToRelay): void {
    this.#process?.child.send?.(message, () => undefined);
  }

  #hear(message: FromRelay): void {
    if (message.type === 'used') return void this.#used.add(message.source);
    const running = this.#running.get(message.command);
    if (message.type === 'begun') return running?.answer?.(message.env);
    if (message.type === 'ended') return running?.answer?.({});
    if (!running?.ended.signal.aborted) running?.catchUp();
    if (message.type === 'notice') running?.listener?.onNotice(message.notice);
    else this.#decide(message.question, message.call, running);
  }

  #decide(question: number, call: FailedCall, running?: Running): void {
    const signal = AbortSignal.any([this.options.signal, running?.ended.signal ?? AbortSignal.abort()]);
    let decision;
    try {
      decision = running?.listener?.onError(
        { ...call, mayRepeat: call.mayRepeat && !signal.aborted },
        signal,
      );
    } finally {
      // Even after a fault in azstage, Terraform must get its answer.
      const next = decision?.backoff ? 'wait' : decision?.useEarlier ? 'earlier' : 'return';
      this.#tell({ type: 'decided', question, class: decision?.class, next });
    }
    const due = (outcome: void | false) => this.#tell({ type: 'due', question, repeat: outcome !== false });
    void decision?.backoff?.then(due, () => due(false));
  }
}
