import { ROOT_CONTEXT } from '@opentelemetry/api';
import { hrTimeToMilliseconds } from '@opentelemetry/core';
import { BasicTracerProvider, type ReadableSpan } from '@opentelemetry/sdk-trace-base';
import test from 'ava';
import type { RunEvent } from '../../src/run/events.js';
import { RunSpans } from '../../src/trace/run-spans.js';
import { traceSettings } from '../../src/trace/settings.js';
import { Spans } from '../../src/trace/spans.js';
import { app, fallingSick, sick, untilBaking } from '../report/rollout-samples.js';

const EPOCH = Date.UTC(2026, 0, 1);

/** A line for each span, under its parent: name, start and end in seconds, and the error if it failed. */
function treeOf(events: [second: number, event: object][]): string {
  const spans: ReadableSpan[] = [];
  const nothing = async () => {};
  const provider = new BasicTracerProvider({
    spanProcessors: [
      { onStart() {}, onEnd: (span) => spans.push(span), forceFlush: nothing, shutdown: nothing },
    ],
  });
  const run = new RunSpans(new Spans(provider.getTracer('test'), ROOT_CONTEXT), 'run', EPOCH);
  for (const [second, event] of events) run.record(event as RunEvent, EPOCH + second * 1000);
  run.finish(EPOCH + (events.at(-1)?.[0] ?? 0) * 1000);

  const seconds = (time: ReadableSpan['endTime']) => (hrTimeToMilliseconds(time) - EPOCH) / 1000;
  const under = (parent: string | undefined, indent: string): string[] =>
    spans
      .filter((span) => span.parentSpanContext?.spanId === parent)
      .sort((a, b) => seconds(a.startTime) - seconds(b.startTime))
      .flatMap((span) => {
        const { name, startTime, endTime, status, attributes } = span;
        const words = [
          name,
          attributes['azstage.wait.kind'],
          `${seconds(startTime)}-${seconds(endTime)}`,
          status.message,
        ];
        return [indent + words.filter(Boolean).join(' '), ...under(span.spanContext().spanId, `${indent}  `)];
      });
  return `\n${under(undefined, '').join('\n')}`;
}

const address = 'azurerm_subnet.a';
const resource = (phase: string, action = 'create') => ({
  type: 'resource',
  phase,
  address,
  action,
  stage: 'net',
});
const retry = (inPlace: boolean) => ({
  type: 'retry',
  address,
  cause: 'busy',
  ids: {},
  delayMs: 5000,
  inPlace,
});
const start = { type: 'stage-start', stage: 'net' };
const end = (ok: boolean) => ({ type: 'stage-end', stage: 'net', ok });
const summary = (result: string, failures: object[] = []) => ({
  type: 'summary',
  summary: { result, failures },
});

test('time in a lane and in a backoff of the relay is a wait, and no part of an attempt', (t) => {
  const held = { type: 'held', address, kind: 'lane', waitsFor: 'azurerm_subnet.b' };
  t.is(
    treeOf([
      [0, { type: 'activity', text: 'Planning' }],
      [1, start],
      [2, resource('start')],
      [2, held],
      [6, { type: 'released', address }],
      [8, retry(true)],
      [12, resource('progress')],
      [15, retry(true)],
      [20, held],
      [22, { type: 'released', address }],
      [25, resource('complete')],
      [30, end(true)],
      [31, summary('succeeded')],
    ]),
    `
run 0-31
  Planning 0-1
  stage net 1-30
    azurerm_subnet.a 2-25
      wait lane 2-6
      attempt 1 6-8 busy
      wait backoff 8-13
      attempt 2 13-15 busy
      wait backoff 15-20
      wait lane 20-22
      attempt 3 22-25`,
  );
});

test('a replacement that is planned again and then fails is one span, with the cause from the summary', (t) => {
  t.is(
    treeOf([
      [0, start],
      [1, resource('start', 'delete')],
      [2, resource('complete', 'delete')],
      [2, resource('start')],
      [3, resource('errored')],
      [4, retry(false)],
      [4, { type: 'wait', addresses: [address], stages: ['net'], delayMs: 5000 }],
      [11, resource('start')],
      [12, resource('errored')],
      [13, end(false)],
      [14, summary('failed', [{ address, cause: 'quota', ids: {} }])],
    ]),
    `
run 0-14 quota
  stage net 0-13 failed
    azurerm_subnet.a 1-12 quota
      attempt 1 1-2
      attempt 1 2-3 busy
      wait backoff 4-9
      attempt 2 11-12 quota`,
  );
});

test('an interrupt leaves no span open', (t) => {
  t.is(
    treeOf([
      [0, start],
      [1, resource('start')],
      [2, { type: 'gate', phase: 'start', stage: 'net', gate: 'http a' }],
      [3, summary('interrupted')],
    ]),
    `
run 0-3 interrupted
  stage net 0-3 failed
    azurerm_subnet.a 1-3 did not finish
      attempt 1 1-3
    gate gate 2-3 interrupted`,
  );
});

test('a rollout has a span for each batch and key, and the checks of two keys can overlap', (t) => {
  const events = [...untilBaking, ...fallingSick, { type: 'summary', summary: sick }];
  t.is(
    treeOf(events.map((event, second) => [second, event])),
    `
run 0-17 ${sick.failures[0].cause}
  stage regions 0-16 failed
    batch 1 of 2 1-15 failed
      key east 1-15 failed
      key north 1-15 unverified
      ${app('east')} 3-4
        attempt 1 3-4
      verify verify 6-8
      verify verify 7-9
      bake bake 10-12 did not complete
      hook finally 13-14
  keys without changes 17-17
    key canary 17-17
  batch 2 of 2 17-17
    key west 17-17`,
  );
});

test('a stage that its gate kept from starting is blocked', (t) => {
  const blocked = {
    type: 'summary',
    summary: { result: 'failed', stages: [{ name: 'net', result: 'blocked' }] },
  };
  t.regex(
    treeOf([
      [0, start],
      [1, end(false)],
      [2, blocked],
    ]),
    /stage net 0-1 blocked$/,
  );
});

test('the variables decide whether and how a trace is sent', (t) => {
  const settings = (env: object) => traceSettings({ OTEL_TRACES_EXPORTER: 'console, OTLP', ...env });
  t.is(traceSettings({ OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector.example' }), undefined);
  t.is(settings({ OTEL_TRACES_EXPORTER: 'none' }), undefined);
  t.deepEqual(settings({ OTEL_SDK_DISABLED: 'TRUE' }), { disabled: true });
  t.deepEqual(settings({ OTEL_EXPORTER_OTLP_PROTOCOL: '' }), { protocol: 'http/protobuf' });
  t.deepEqual(
    settings({ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc', OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' }),
    {
      protocol: 'http/json',
    },
  );
  t.deepEqual(settings({ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }), {
    problem: 'OTEL_EXPORTER_OTLP_PROTOCOL is "grpc", and azstage speaks only http/protobuf and http/json.',
  });
  t.deepEqual(settings({ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector.example:4318' }), {
    problem: 'OTEL_EXPORTER_OTLP_ENDPOINT is not an http or https address.',
  });
});
