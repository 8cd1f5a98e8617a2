import type { Span } from '@opentelemetry/api';
import type { RunEvent } from '../run/events.js';
import type { Summary } from '../run/summary/types.js';
import { BatchSpans } from './batch-spans.js';
import { ResourceSpans } from './resource-spans.js';
import type { Facts, Spans } from './spans.js';

/** Turns a run's events into a tree of spans: the run, its stages and batches, and their checks, hooks and resources. */
export class RunSpans {
  readonly root: Span;
  readonly #stages = new Map<string, Span>();
  readonly #resources = new Map<string, ResourceSpans>();
  /** The stage of each change, for events that come with an address only. */
  readonly #stageOf = new Map<string, string>();
  /** Planning, or a backoff that no resource owns. It lasts until the next event. */
  #activity?: Span;
  /** The gates, verifies, hooks and bakes that are running. Those of several keys can run at once. */
  readonly #running = new Map<string, Span>();
  /** Only the summary says whether a stage that did not complete has failed or was blocked. */
  readonly #incomplete: { name: string; span: Span; endedAt: number }[] = [];
  readonly #batches: BatchSpans;
  #summary?: Summary;

  constructor(
    private readonly spans: Spans,
    name: string,
    now: number,
  ) {
    this.root = spans.start(name, undefined, now);
    this.#batches = new BatchSpans(spans);
  }

  record(event: RunEvent, now: number): void {
    const { spans } = this;
    if (this.#activity) spans.end(this.#activity, now);
    this.#activity = undefined;
    switch (event.type) {
      case 'activity':
        this.#activity = spans.start(event.text, this.root, now);
        break;
      case 'plan':
        for (const { name, changes } of event.view.stages) {
          for (const { address } of changes) this.#stageOf.set(address, name);
        }
        break;
      case 'stage-start':
        this.#stages.set(
          event.stage,
          spans.start(`stage ${event.stage}`, this.root, now, { stage: event.stage }),
        );
        break;
      case 'stage-end':
        this.#endStage(event.stage, now, event.ok);
        break;
      case 'batch':
        if (event.phase === 'start') this.#batches.start(event, this.#within(event.stage), now);
        else this.#batches.end(event.stage, now);
        break;
      case 'bake': {
        const id = ['bake', event.stage];
        if (event.phase === 'start') this.#begin(id, 'bake', event.stage, now, { 'wait.kind': 'bake' });
        else this.#end(id, now, event.ok ? undefined : 'did not complete');
        break;
      }
      case 'gate': {
        const { check = 'gate', stage, gate, key, phase, detail } = event;
        const id = [check, stage, gate, key];
        if (phase === 'start')
          this.#begin(id, check, stage, now, { 'wait.kind': check, 'wait.for': gate, key });
        else if (phase !== 'probe') this.#end(id, now, phase === 'failed' ? detail : undefined);
        break;
      }
      case 'hook': {
        const { kind, stage, hook, key, phase, detail } = event;
        const id = [kind, stage, hook, key];
        if (phase === 'start') this.#begin(id, `hook ${kind}`, stage, now, { command: hook, key });
        else if (phase !== 'output') this.#end(id, now, phase === 'errored' ? detail : undefined);
        break;
      }
      case 'resource': {
        const resource = this.#resource(event.address, now, event.stage);
        if (event.phase === 'start') resource.started(now, event.action);
        else if (event.phase !== 'progress') resource.ended(now, event.phase === 'complete');
        break;
      }
      case 'held':
        this.#resource(event.address, now).held(now, event);
        break;
      case 'released':
        this.#resource(event.address, now).started(now);
        break;
      case 'retry':
        this.#resources.get(event.address ?? '')?.retried(now, event);
        break;
      case 'wait': {
        const waiting = event.addresses.flatMap((address) => this.#resources.get(address) ?? []);
        for (const resource of waiting) resource.backOff(now, event.delayMs);
        if (waiting.length > 0) break;
        this.#activity = spans.start('wait', this.#within(event.stages[0]), now, { 'wait.kind': 'backoff' });
        break;
      }
      case 'summary':
        this.#summary = event.summary;
        break;
      default:
        break;
    }
  }

  /** Ends every span that is still open. */
  finish(now: number): void {
    const summary = this.#summary;
    const {
      result = 'failed',
      failures = [],
      stages = [],
      writes = [],
      mode,
      workspace,
      tool,
    } = summary ?? {};
    const failureOf = new Map(failures.map((failure) => [failure.address, failure]));
    for (const [address, resource] of this.#resources) resource.finish(now, failureOf.get(address));
    if (this.#activity) this.spans.end(this.#activity, now);
    for (const span of this.#running.values()) this.spans.end(span, now, result);
    for (const stage of this.#stages.keys()) this.#endStage(stage, now, false);
    this.#batches.finish(stages, this.root, now);
    for (const { name, span, endedAt } of this.#incomplete) {
      const ending = stages.find((stage) => stage.name === name)?.result;
      this.spans.end(span, endedAt, ending === 'blocked' ? ending : 'failed', { result: ending });
    }
    const unplanned = writes.flatMap(({ action, address, extra }) =>
      extra ? `${action} ${address} (${extra})` : [],
    );

    const counts = summary?.command === 'plan' ? summary.plan?.counts : summary?.counts;
    this.spans.end(this.root, now, result === 'succeeded' ? undefined : (failures[0]?.cause ?? result), {
      result,
      mode,
      workspace,
      folder: summary?.folder,
      unit: summary?.unit,
      until: summary?.until,
      stop: failures.find(({ stop }) => stop)?.stop?.kind,
      'writes.unplanned': unplanned.join(', ') || undefined,
      tool: tool && `${tool.name} ${tool.version}`,
      'resources.add': counts?.add,
      'resources.change': counts?.change,
      'resources.destroy': counts?.destroy,
    });
  }

  #within(stage: string | undefined): Span {
    return this.#batches.running(stage ?? '') ?? this.#stages.get(stage ?? '') ?? this.root;
  }

  #resource(address: string, now: number, stage = this.#stageOf.get(address)): ResourceSpans {
    const resource =
      this.#resources.get(address) ?? new ResourceSpans(this.spans, address, stage, this.#within(stage), now);
    this.#resources.set(address, resource);
    return resource;
  }

  #begin(id: unknown[], name: string, stage: string | undefined, now: number, facts: Facts): void {
    this.#end(id, now);
    this.#running.set(JSON.stringify(id), this.spans.start(name, this.#within(stage), now, facts));
  }

  #end(id: unknown[], now: number, error?: string): void {
    const span = this.#running.get(JSON.stringify(id));
    if (span) this.spans.end(span, now, error);
    this.#running.delete(JSON.stringify(id));
  }

  /** Resources that have not succeeded stay open: they may be retried, and only the summary has their errors. */
  #endStage(name: string, now: number, ok: boolean): void {
    for (const [address, resource] of this.#resources) {
      if (resource.stage !== name || !resource.done) continue;
      resource.finish(now);
      this.#resources.delete(address);
    }
    const span = this.#stages.get(name);
    if (span && ok) this.spans.end(span, now);
    else if (span) this.#incomplete.push({ name, span, endedAt: now });
    this.#stages.delete(name);
  }
}
