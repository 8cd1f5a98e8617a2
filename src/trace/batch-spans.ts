import type { Span } from '@opentelemetry/api';
import { batchName, batchRows } from '../report/words/rollout.js';
import type { BatchView, StageResult } from '../run/summary/types.js';
import type { Spans } from './spans.js';

interface OpenSpan {
  stage: string;
  keys: string[];
  span: Span;
  from: number;
  until?: number;
}

const WENT_WRONG = ['failed', 'blocked', 'interrupted', 'unverified'];
const errorOf = (result: string) => (WENT_WRONG.includes(result) ? result : undefined);

/** A span for each batch of a rollout, with one inside it for each key. Their results come with the summary. */
export class BatchSpans {
  readonly #begun = new Set<OpenSpan>();
  readonly #running = new Map<string, OpenSpan>();

  constructor(private readonly spans: Spans) {}

  start({ stage, batch }: { stage: string; batch: BatchView }, parent: Span, now: number): void {
    const span = this.spans.start(batchName(batch), parent, now, { stage });
    const begun = { stage, keys: batch.keys, span, from: now };
    this.#begun.add(begun);
    this.#running.set(stage, begun);
  }

  end(stage: string, now: number): void {
    const begun = this.#running.get(stage);
    if (begun) begun.until = now;
    this.#running.delete(stage);
  }

  running(stage: string): Span | undefined {
    return this.#running.get(stage)?.span;
  }

  /** A batch that never began gets a span without length, so that the trace also names the untouched keys. */
  finish(stages: StageResult[], root: Span, now: number): void {
    const { spans } = this;
    for (const stageResult of stages) {
      const stage = stageResult.name;
      for (const { name, result, keys } of batchRows(stageResult)) {
        const begun = [...this.#begun].find((it) => it.stage === stage && it.keys[0] === keys[0]?.key);
        const { span = spans.start(name, root, now, { stage }), from = now, until = now } = begun ?? {};
        for (const { key, result } of keys)
          spans.end(spans.start(`key ${key}`, span, from, { stage, key }), until, errorOf(result), {
            result,
          });
        spans.end(span, until, errorOf(result), { result });
        if (begun) this.#begun.delete(begun);
      }
    }
    for (const { span, until = now } of this.#begun) spans.end(span, until);
  }
}
