import type { Diagnostic } from '../../terraform/diagnostic.js';
import { isAboutTargeting } from '../../terraform/known-diagnostics.js';
import type { CommandOutcome } from '../../terraform/stream.js';
import type { Clock, Host, RunEvent } from '../events.js';
import { Secrets } from '../../secrets/secrets.js';
import type { Attempt } from '../state/resource.js';
import { StageTotals } from './stage-totals.js';
import type { BatchView, Note, Output, PlanView, Retry, Span } from './types.js';

type Bar = Pick<Span, 'kind' | 'label' | 'stage' | 'cause' | 'action'>;

/**
 * Every event of a run goes through this. It masks secrets, and keeps what the summary shows. No decision reads from
 * it.
 */
export class Recorder {
  readonly secrets = new Secrets();
  /** Addresses with a provisioner whose output Terraform has suppressed. */
  readonly secretive = new Set<string>();
  readonly totals = new StageTotals();
  readonly notes: Note[] = [];
  readonly retries: Retry[] = [];
  readonly timeline: Span[] = [];
  readonly startedAt: number;
  plan?: PlanView;
  savedPlan?: string;
  outputs: Record<string, Output> = {};
  invocations = 0;
  /** The stages that are running. */
  active: string[] = [];
  readonly #said = new Set<string>();
  readonly #warnings: RunEvent[] = [];
  readonly #batches = new Map<string, { batch: BatchView; endBar: (ok: boolean) => void }>();
  readonly #latestStep = new Map<string, Span>();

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
    if (event.type === 'plan' && event.first) this.plan = event.view;
    for (const stage of event.type === 'pass-start' ? event.stages : []) {
      this.totals.of(stage).passes++;
      this.totals.of(stage).attempts ||= 1;
    }
    this.host.emit(this.secrets.maskAll(event));
  }

  /** To stderr alone, and never into a report. */
  printUnmasked(text: string): void {
    this.host.emit({ type: 'stderr', text });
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

  /** Tells that an address's attempt of this number has failed, and that another follows. */
  retry({ address, stage, errors, delayMs = 0 }: Attempt, attempt: number, inPlace: boolean): void {
    const { class: errorClass, cause, ids } = errors[0].verdict;
    const retry = {
      address: address || undefined,
      stage,
      class: errorClass,
      cause,
      ids,
      attempt,
      delayMs,
      inPlace,
    };
    if (stage) this.totals.of(stage).attempts = Math.max(this.totals.of(stage).attempts, attempt + 1);
    this.retries.push(retry);
    this.emit({ type: 'retry', ...retry });
  }

  /** Keeps a process's warnings until `tellWarnings`: its plan or the new state may yet name secrets that they hold. */
  queueWarnings({ warnings, stderr }: CommandOutcome): void {
    const isNew = (it: Diagnostic) =>
      !isAboutTargeting(it) && this.once(it.summary, it.detail, it.address, it.range);
    for (const diagnostic of warnings.filter(isNew)) this.#warnings.push({ type: 'warning', diagnostic });
    if (stderr !== '' && this.once('stderr', stderr)) this.#warnings.push({ type: 'stderr', text: stderr });
  }

  hasQueuedWarnings(): boolean {
    return this.#warnings.length > 0;
  }

  tellWarnings(): void {
    for (const event of this.#warnings.splice(0)) this.emit(event);
  }

  /** Ends the running stages that are not among these, and starts the others. */
  enter(stages: string[], hasFailed: (stage: string) => boolean): void {
    for (const stage of this.active.filter((it) => !stages.includes(it))) {
      this.emit({ type: 'stage-end', stage, ok: !hasFailed(stage) });
    }
    for (const stage of stages.filter((it) => !this.active.includes(it))) {
      this.totals.of(stage).started = true;
      this.emit({ type: 'stage-start', stage });
    }
    this.active = stages;
  }

  startBatch(stage: string, batch: BatchView): void {
    if (this.#batches.has(stage)) return;
    const name = batch.number > 0 ? `batch ${batch.number} of ${batch.of}` : 'no changes';
    const label = batch.keys.length > 0 ? `${name}: ${batch.keys.join(', ')}` : name;
    this.#batches.set(stage, { batch, endBar: this.startBar({ kind: 'batch', label, stage }) });
    this.emit({ type: 'batch', phase: 'start', stage, batch });
  }

  endBatch(stage: string, ok: boolean): void {
    const running = this.#batches.get(stage);
    if (!running) return;
    this.#batches.delete(stage);
    running.endBar(ok);
    this.emit({ type: 'batch', phase: 'end', stage, batch: running.batch, ok });
  }

  /** Adds a bar to the timeline. The function that it returns moves the bar's end to the present. */
  startBar(bar: Bar): (ok: boolean) => Span {
    const span = { ...bar, start: this.elapsed(), end: this.elapsed(), ok: false };
    this.timeline.push(span);
    if (bar.kind === 'resource') this.#latestStep.set(bar.label, span);
    return (ok) => Object.assign(span, { end: this.elapsed(), ok });
  }

  /** Adds the time that `work` takes to the running stages, and to the timeline under each of `bars`. */
  async timed<T>(
    field: 'workingMs' | 'waitingMs',
    bars: Bar[],
    work: () => Promise<T>,
    isOk: (result: T) => boolean = () => true,
  ): Promise<T> {
    const start = this.elapsed();
    let ok = false;
    try {
      const result = await work();
      ok = isOk(result);
      return result;
    } finally {
      // Also after an interrupt, or the minutes of a bake would be missing from the summary.
      const end = this.elapsed();
      for (const stage of this.active) this.totals.of(stage)[field] += end - start;
      for (const bar of bars) this.timeline.push({ ...bar, start, end, ok });
    }
  }

  /** Gives the cause to the bar of an address's latest step, if that failed. */
  explainBar(address: string, cause: string): void {
    const span = this.#latestStep.get(address);
    if (span && !span.ok) span.cause ??= cause;
  }
}
