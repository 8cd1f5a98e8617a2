import type { Diagnostic } from '../../terraform/diagnostic.js';
import { isAboutTargeting } from '../../terraform/known-diagnostics.js';
import type { Message, Outcome } from '../../terraform/stream.js';
import type { Clock, Host, RunEvent } from '../events.js';
import { Secrets } from '../secrets/secrets.js';
import type { Failure, Note, Output, PlanView, Retry, Span } from './types.js';
import { Tally } from './stage-totals.js';

const PHASES: Record<string, 'start' | 'progress' | 'complete' | 'errored'> = {
  apply_start: 'start',
  apply_progress: 'progress',
  apply_complete: 'complete',
  apply_errored: 'errored',
};

const INVOCATION_PHASES: Record<string, string> = {
  action_start: 'Invoking...',
  action_complete: 'Invocation complete',
  action_errored: 'Invocation errored',
};

/** The one way out to the host: masks each event, and keeps what the summary needs. */
export class Recorder {
  readonly secrets = new Secrets();
  readonly tally = new Tally();
  readonly notes: Note[] = [];
  readonly failures: Failure[] = [];
  readonly retries: Retry[] = [];
  readonly timeline: Span[] = [];
  readonly startedAt: number;
  plan?: PlanView;
  savedPlan?: string;
  outputs: Record<string, Output> = {};
  invocations = 0;
  /** The stages that are running. */
  active: string[] = [];
  /** Addresses with a provisioner whose output Terraform has held back. */
  readonly secretive = new Set<string>();
  readonly #said = new Set<string>();
  readonly #held: RunEvent[] = [];
  readonly #open = new Map<string, Span>();

  constructor(
    private readonly host: Host,
    private readonly clock: Clock,
  ) {
    this.startedAt = clock.now();
  }

  elapsed(): number {
    return Math.round(this.clock.now() - this.startedAt);
  }

  emit(event: RunEvent): void {
    this.host.emit(this.secrets.maskAll(event));
  }

  /** True only the first time that it is given a key. */
  once(...key: unknown[]): boolean {
    const text = JSON.stringify(key);
    return !this.#said.has(text) && Boolean(this.#said.add(text));
  }

  note(level: Note['level'], text: string, snippet?: string): void {
    if (!this.once('note', text, snippet)) return;
    const note = snippet === undefined ? { level, text } : { level, text, snippet };
    this.notes.push(note);
    this.emit({ type: 'note', note });
  }

  /** Keeps a process's warnings until `release`: its plan may yet name secrets that they hold. */
  hold({ warnings, stderr }: Outcome): void {
    const isNew = (it: Diagnostic) =>
      !isAboutTargeting(it) && this.once(it.summary, it.detail, it.address, it.range);
    for (const diagnostic of warnings.filter(isNew)) this.#held.push({ type: 'warning', diagnostic });
    if (stderr !== '' && this.once('stderr', stderr)) this.#held.push({ type: 'stderr', text: stderr });
  }

  release(): void {
    for (const event of this.#held.splice(0)) this.emit(event);
  }

  /** Ends the running stages that are not among these, and starts the others. */
  enter(stages: string[], hasFailed: (stage: string) => boolean): void {
    for (const stage of this.active.filter((it) => !stages.includes(it))) {
      this.emit({ type: 'stage-end', stage, ok: !hasFailed(stage) });
    }
    for (const stage of stages.filter((it) => !this.active.includes(it))) {
      this.tally.of(stage).started = true;
      this.emit({ type: 'stage-start', stage });
    }
    this.active = stages;
  }

  /** Books the time that `work` takes to the running stages, and to the timeline under each of `bars`. */
  async timed<T>(
    field: 'workingMs' | 'waitingMs',
    bars: Pick<Span, 'kind' | 'label' | 'stage' | 'cause'>[],
    work: () => Promise<T>,
    isOk: (result: T) => boolean = () => true,
  ): Promise<T> {
    const start = this.elapsed();
    const result = await work();
    const end = this.elapsed();
    for (const stage of this.active) this.tally.of(stage)[field] += end - start;
    for (const bar of bars) this.timeline.push({ ...bar, start, end, ok: isOk(result) });
    return result;
  }

  /** Tells of a message in an apply's stream. */
  hook(message: Message, stageOf: (address: string) => string): void {
    const { resource, action = '', id_value: id, provisioner = '', output } = message.hook ?? {};
    if (typeof action !== 'string') return this.#invocation(message, action.addr);
    if (!resource) return;
    const { addr: address } = resource;
    const phase = PHASES[message.type];
    this.emit({ type: 'message', message });
    if (output !== undefined) this.emit({ type: 'provisioner', address, provisioner, line: output });
    if (output?.startsWith('(output suppressed due to ')) this.secretive.add(address);
    if (!phase) return;
    const [now, stage, key] = [this.elapsed(), stageOf(address), `${action} ${address}`];
    if (phase === 'start') {
      const span: Span = { kind: 'resource', label: address, stage, action, start: now, end: now, ok: false };
      this.#open.set(key, span);
      this.timeline.push(span);
    }
    const span = this.#open.get(key);
    if (span) Object.assign(span, { end: now, ok: phase === 'complete' });
    this.emit({ type: 'resource', phase, address, action, stage, elapsedMs: now - (span?.start ?? now), id });
  }

  /** Gives the cause to the bar of an address's latest failed step. */
  blame(address: string, cause: string): void {
    const span = this.timeline.findLast(({ kind, label }) => kind === 'resource' && label === address);
    if (span && !span.ok) span.cause ??= cause;
  }

  #invocation(message: Message, address: string): void {
    const line = INVOCATION_PHASES[message.type];
    if (message.type === 'action_complete') this.invocations++;
    this.emit({ type: 'message', message });
    if (line) this.emit({ type: 'provisioner', address, provisioner: 'action', line });
  }
}
