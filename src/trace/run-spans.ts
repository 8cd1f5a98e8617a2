import type { Span } from '@opentelemetry/api';
import type { RunEvent } from '../run/events.js';
import type { Summary } from '../run/summary/types.js';
import { ResourceSpans } from './resource-spans.js';
import type { Spans } from './spans.js';

/** Turns a run's events into a tree of spans: the run, its stages, their gates, hooks and resources. */
export class RunSpans {
  readonly root: Span;
  readonly #stages = new Map<string, Span>();
  readonly #resources = new Map<string, ResourceSpans>();
  /** The stage of each change, for events that come with an address only. */
  readonly #stageOf = new Map<string, string>();
  /** Planning, or a backoff that no resource owns. It lasts until the next event. */
  #activity?: Span;
  #gateOrHook?: Span;
  #summary?: Summary;

  constructor(
    private readonly spans: Spans,
    name: string,
    now: number,
  ) {
    this.root = spans.start(name, undefined, now);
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
      case 'gate':
        if (event.phase === 'start') {
          const facts = { 'wait.kind': 'gate', 'wait.for': event.gate };
          this.#gateOrHook = spans.start('gate', this.#within(event.stage), now, facts);
        } else if (event.phase !== 'probe') {
          this.#endGateOrHook(now, event.phase === 'failed' ? event.detail : undefined);
        }
        break;
      case 'hook':
        if (event.phase === 'start') {
          const facts = { command: event.hook };
          this.#gateOrHook = spans.start(`hook ${event.kind}`, this.#within(event.stage), now, facts);
        } else if (event.phase !== 'output') {
          this.#endGateOrHook(now, event.phase === 'errored' ? event.detail : undefined);
        }
        break;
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
    const { result = 'failed', failures = [], mode, workspace, tool } = summary ?? {};
    const failureOf = new Map(failures.map((failure) => [failure.address, failure]));
    for (const [address, resource] of this.#resources) resource.finish(now, failureOf.get(address));
    if (this.#activity) this.spans.end(this.#activity, now);
    this.#endGateOrHook(now, result);
    for (const stage of this.#stages.keys()) this.#endStage(stage, now, false);

    const counts = summary?.command === 'plan' ? summary.plan?.counts : summary?.counts;
    this.spans.end(this.root, now, result === 'succeeded' ? undefined : (failures[0]?.cause ?? result), {
      result,
      mode,
      workspace,
      tool: tool && `${tool.name} ${tool.version}`,
      'resources.add': counts?.add,
      'resources.change': counts?.change,
      'resources.destroy': counts?.destroy,
    });
  }

  #within(stage: string | undefined): Span {
    return this.#stages.get(stage ?? '') ?? this.root;
  }

  #resource(address: string, now: number, stage = this.#stageOf.get(address)): ResourceSpans {
    const resource =
      this.#resources.get(address) ?? new ResourceSpans(this.spans, address, stage, this.#within(stage), now);
    this.#resources.set(address, resource);
    return resource;
  }

  #endGateOrHook(now: number, error?: string): void {
    if (this.#gateOrHook) this.spans.end(this.#gateOrHook, now, error);
    this.#gateOrHook = undefined;
  }

  /** Resources that have not succeeded stay open: they may be retried, and only the summary has their errors. */
  #endStage(name: string, now: number, ok: boolean): void {
    for (const [address, resource] of this.#resources) {
      if (resource.stage !== name || !resource.done) continue;
      resource.finish(now);
      this.#resources.delete(address);
    }
    const span = this.#stages.get(name);
    if (span) this.spans.end(span, now, ok ? undefined : 'failed');
    this.#stages.delete(name);
  }
}
