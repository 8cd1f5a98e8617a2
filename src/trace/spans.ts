import { SpanStatusCode, trace, type Context, type Span, type Tracer } from '@opentelemetry/api';
import { clip, oneLine } from '../report/text.js';

/** Each key is sent with "azstage." in front. */
export type Facts = Record<string, string | number | boolean | undefined>;

/** A collector may refuse a whole batch for one huge or malformed string. */
const tidy = (text: string) => clip(oneLine(text), 1000);

function attributesOf(facts: Facts) {
  return Object.fromEntries(
    Object.entries(facts).map(([key, value]) => [
      `azstage.${key}`,
      typeof value === 'string' ? tidy(value) : value,
    ]),
  );
}

/** Starts and ends spans at given times. All text on its way to the collector passes through here. */
export class Spans {
  constructor(
    private readonly tracer: Tracer,
    /** From TRACEPARENT: the parent of the span that has no other. */
    private readonly caller: Context,
  ) {}

  start(name: string, parent: Span | undefined, at: number, facts: Facts = {}): Span {
    const options = { startTime: new Date(at), attributes: attributesOf(facts) };
    return this.tracer.startSpan(
      tidy(name),
      options,
      parent ? trace.setSpan(this.caller, parent) : this.caller,
    );
  }

  /** With an `error`, the span has failed. */
  end(span: Span, at: number, error?: string, facts: Facts = {}): void {
    span.setAttributes(attributesOf(facts));
    if (error !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: tidy(error) });
    span.end(new Date(at));
  }
}
