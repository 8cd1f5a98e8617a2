// azstage's handle on the relay's process. Where there is no relay, Terraform simply starts its providers itself.
import { UserError } from '../terraform/diagnostic.js';
import { INTERRUPTS } from '../terraform/pass-through.js';
import type { Change } from '../terraform/plan.js';
import type { Attach } from '../terraform/process.js';
import type { Source } from '../terraform/source.js';
import type { Workdir } from '../terraform/workdir.js';
import { Coverage } from './coverage.js';
import { isTargeted, NeededTypes } from './needed-types.js';
import { checkVersions } from './packages/constraints.js';
import { findProviders } from './packages/find.js';
import { startRelay, stopRelay, type RelayProcess } from './start.js';
import type { CommandStart, FailedCall, FromRelay, Job, Listener, ProviderSource, ToRelay } from './types.js';

/** Terraform's error when it cannot reach the sockets, as in a container that is given the whole environment. */
const UNREACHABLE = /reattachment process not found/i;

export interface RelayOptions {
  enabled?: boolean;
  /** False in a run that only plans. */
  applies?: boolean;
  /** The relay's process, if that was started ahead of the run. */
  started?: RelayProcess;
  /** How long calls in flight may go on after an interrupt. */
  drainMs?: number;
  env: NodeJS.ProcessEnv;
  workdir: Workdir;
  signal: AbortSignal;
  recorder: { note(level: 'warning', text: string): void; secrets: { add(values: unknown[]): void } };
}

/** One Terraform command that uses the relay. */
interface Running {
  listener?: Listener;
  /** Reads what Terraform has printed so far, so that the run hears of that before the relay's next message. */
  catchUp(): void;
  ended: AbortController;
  /** Called with the relay's answer to the message `begin` or `end`. */
  answer?(env: NodeJS.ProcessEnv): void;
  /** Terraform has connected to a provider through the relay. */
  connected?: boolean;
  /** The relay cannot serve the command, so it is run again without. */
  refused?: boolean;
}

export class Relay {
  #process?: RelayProcess;
  #count = 0;
  #inTargetedPass = false;
  #configuration?: Source;
  #versionsChecked?: Promise<void>;
  readonly #providers: ProviderSource[];
  readonly #running = new Map<number, Running>();
  readonly #types = new NeededTypes();
  readonly #coverage: Coverage;

  constructor(private readonly options: RelayOptions) {
    const { enabled = true, started, drainMs = 0, env, workdir, signal, recorder } = options;
    const { providers = [], fallbacks = [] } = enabled ? findProviders(workdir, env) : {};
    this.#providers = providers;
    this.#coverage = new Coverage(providers, (text) => recorder.note('warning', text));
    for (const fallback of fallbacks) this.#coverage.fallBack(fallback);
    if (providers.length === 0) return;
    this.#process = started ?? startRelay(providers, env);
    if (!this.#process) {
      this.#coverage.fallBack({ reason: 'azstage cannot make a temporary folder for its sockets' });
      return;
    }
    this.#process.child.on('message', (message: FromRelay) => this.#hear(message));
    void this.#process.ended.then(() => {
      this.#process = undefined;
      this.#coverage.fallBack({ reason: 'its process has ended' });
      for (const running of this.#running.values()) running.answer?.({});
    });
    signal.addEventListener('abort', this.#interrupt);
    this.#tell({ type: 'open', cwd: workdir.dir, env, drainMs });
  }

  /** Whether Terraform calls the provider of a change through the relay. */
  readonly covers = ({ provider = '' }: Change): boolean => this.#coverage.includes(provider);

  /** Gives the relay the `.tf` files, whose version constraints it checks in Terraform's place. */
  serve(configuration: Source): void {
    this.#configuration = configuration;
    // The parser is slow to start, so it does that while the relay's process verifies and starts the providers.
    if (this.#process) void this.#checkVersions();
  }

  /** For the apply of a saved plan, which has no full plan to show which resource types Terraform needs. */
  limitSchemasTo(types: string[]): void {
    this.#types.addSaved(types);
  }

  /** For one Terraform command. Only a plan or an apply has a listener, and only an apply a job. */
  attach(listener?: Listener, job?: Job): Attach {
    return async ({ binary, args, env: given, stdout, stderr, catchUp }) => {
      if (job) await this.#checkVersions();
      const command = ++this.#count;
      const running: Running = { listener, catchUp, ended: new AbortController() };
      const ask = (message: ToRelay) =>
        new Promise<NodeJS.ProcessEnv>((resolve) => {
          running.answer = resolve;
          if (this.#process) this.#tell(message);
          else resolve({});
        });
      const isOn = this.#process !== undefined && this.#coverage.whyOff === undefined;
      if (!isOn && job?.changes.length) throw lostBeforeApply(this.#coverage.whyOff);
      this.#running.set(command, running);
      const start = () => ({
        env: given,
        needs: this.#processesNeeded(args),
        typesInState: this.#types.inState(args),
      });
      const env = isOn ? await ask({ type: 'begin', command, binary, stdout, stderr, job, ...start() }) : {};
      return {
        env,
        started: (pid) => this.#tell({ type: 'started', command, pid }),
        mustRunAgain: (printed) => {
          if (isOn && !job && !running.connected && UNREACHABLE.test(printed))
            this.#refuse(running, `the Terraform that ${binary} starts cannot reach the relay's sockets`);
          return running.refused === true;
        },
        end: async (exitCode) => {
          running.ended.abort();
          if (isOn) await ask({ type: 'end', command });
          if (isOn) await this.#checkVersions();
          this.#running.delete(command);
          if (running.connected && !running.refused) this.#types.ended(args);
          // Where Terraform refuses to run at all, as with a damaged lock file, its own error says enough.
          if ((exitCode === 0 && !running.refused) || job) this.#coverage.tellFallbacks();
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

  /**
   * azurerm takes a quarter of a second to start, so the relay starts a provider ahead of the command that will
   * configure it. The apply's provider starts while the plan's signs in, even if there is then nothing to apply.
   */
  #processesNeeded(args: string[]): CommandStart['needs'] {
    const { applies = true } = this.options;
    const command = args.find((arg) => !arg.startsWith('-'));
    // A targeted plan is followed by its apply, and that by another plan.
    if (command === 'plan') this.#inTargetedPass = applies && isTargeted(args);
    if (command === 'plan') return applies ? 2 : 1;
    if (command === 'apply') return this.#inTargetedPass ? 2 : 1;
    return command === 'show' && applies ? 1 : 0;
  }

  #checkVersions(): Promise<void> {
    return (this.#versionsChecked ??= checkVersions(this.#providers, this.#configuration).then((problem) => {
      if (problem) this.#coverage.fallBack({ reason: problem.reason });
      const allowed = !problem?.isBroken;
      // A plan is then run again without the relay, and Terraform refuses it in its own words.
      for (const running of allowed ? [] : this.#running.values())
        running.refused ||= running.listener !== undefined;
      this.#tell({ type: 'versions', allowed });
    }));
  }

  #tell(message: ToRelay): void {
    this.#process?.child.send?.(message, () => undefined);
  }

  #hear(message: FromRelay): void {
    if (message.type === 'fallback') return this.#coverage.fallBack(message.fallback);
    if (message.type === 'credentials') return this.options.recorder.secrets.add(message.values);
    const running = this.#running.get(message.command);
    if (message.type === 'used') {
      if (running) running.connected = true;
      return this.#coverage.add(message.source);
    }
    if (message.type === 'refused') {
      if (running) this.#refuse(running, message.reason);
      // The command's output is dropped from here on, so the relay may now answer its calls with errors.
      return this.#tell({ type: 'dismiss', command: message.command });
    }
    if (message.type === 'begun') return running?.answer?.(message.env);
    if (message.type === 'ended') return running?.answer?.({});
    if (!running?.ended.signal.aborted) running?.catchUp();
    if (message.type === 'notice') running?.listener?.onNotice(message.notice);
    else this.#decide(message.question, message.call, running);
  }

  #refuse(running: Running, reason: string): void {
    running.refused = true;
    this.#coverage.fallBack({ reason });
  }

  #decide(question: number, call: FailedCall, running?: Running): void {
    const signal = AbortSignal.any([this.options.signal, running?.ended.signal ?? AbortSignal.abort()]);
    let answer;
    try {
      answer = running?.listener?.onError({ ...call, mayRepeat: call.mayRepeat && !signal.aborted }, signal);
    } finally {
      // Even after a fault in azstage, Terraform must get its answer.
      const next = answer?.backoff ? 'wait' : answer?.useEarlier ? 'earlier' : 'return';
      this.#tell({ type: 'decided', question, class: answer?.class, next });
    }
    const due = (outcome: void | false) => this.#tell({ type: 'due', question, repeat: outcome !== false });
    void answer?.backoff?.then(due, () => due(false));
  }
}

/** Lanes and the order of deletes were left to the relay, so this apply must not run without it. */
function lostBeforeApply(reason = 'its process has ended'): UserError {
  return new UserError(
    'The relay is not available for this apply',
    `It served the plan, but ${reason}. This pass has changed nothing. Run again with --no-relay.`,
  );
}
