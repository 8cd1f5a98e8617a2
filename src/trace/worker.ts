// The thread in which the OpenTelemetry SDK runs. Only this thread loads it.
import { parentPort, workerData } from 'node:worker_threads';
import { ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { getNumberFromEnv, setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { FromWorker, Start, ToWorker } from './messages.js';
import { RunSpans } from './run-spans.js';
import { Spans } from './spans.js';

/** The spans of a stage's resources end together, and the SDK's own queue would drop all but 2,048. */
const QUEUE_SIZE = 100_000;

const { name, now, protocol } = workerData as Start;
const reply = (message: FromWorker) => parentPort?.postMessage(message);

const { OTLPTraceExporter } = await (protocol === 'http/json'
  ? import('@opentelemetry/exporter-trace-otlp-http')
  : import('@opentelemetry/exporter-trace-otlp-proto'));

let problem: string | undefined;
function noteProblem(error: unknown): void {
  const { code, message } = error as { code?: unknown; message?: string };
  problem ??= typeof code === 'number' ? `the collector answered ${code}` : message || String(code);
}
setGlobalErrorHandler(noteProblem);

const maxQueueSize = getNumberFromEnv('OTEL_BSP_MAX_QUEUE_SIZE') ?? QUEUE_SIZE;
const provider = new BasicTracerProvider({
  // No other detector: the one for processes would send the command line, with every -var.
  resource: defaultResource()
    .merge(resourceFromAttributes({ 'service.name': 'azstage' }))
    .merge(detectResources({ detectors: [envDetector] })),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter(), { maxQueueSize })],
});

const propagator = new W3CTraceContextPropagator();
const caller = propagator.extract(ROOT_CONTEXT, process.env, {
  keys: () => [],
  get: (_env, key) => process.env[key.toUpperCase()],
});
const spans = new RunSpans(new Spans(provider.getTracer('azstage'), caller), name, now);

const env: Record<string, string> = {};
propagator.inject(trace.setSpan(caller, spans.root), env, {
  set: (_env, key, value) => void (env[key.toUpperCase()] = value),
});
reply({ env });

parentPort?.on('message', ({ event, now }: ToWorker) => {
  if (event) return spans.record(event, now);
  spans.finish(now);
  void provider
    .shutdown()
    .catch(noteProblem)
    .then(() => reply({ problem }));
});
