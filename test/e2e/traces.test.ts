// OpenTelemetry traces, sent to a collector that each test starts.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { ExecutionContext } from 'ava';
import { one, serve } from '../cli/fixtures.js';
import { LANE, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, failsOnce, stagesFor, step, unwrapped } from '../fixtures/steps.js';
import { project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';

const TRACE_ID = '41'.repeat(16);
const CALLER_ID = '42'.repeat(8);

const sendingTo = (url: string) => ({ OTEL_TRACES_EXPORTER: 'otlp', OTEL_EXPORTER_OTLP_ENDPOINT: url });

async function collector(t: ExecutionContext, protocol: string) {
  const requests: { url?: string; type?: string; key?: unknown; body: string }[] = [];
  const url = await serve(t, async (request, response) => {
    const { 'content-type': type, 'x-key': key } = request.headers;
    requests.push({ url: request.url, type, key, body: String(await buffer(request)) });
    response.end();
  });
  return {
    requests,
    env: { ...sendingTo(url), OTEL_EXPORTER_OTLP_PROTOCOL: protocol },
    sent: () => requests.map(({ body }) => body).join('\n'),
    spans: () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans),
  };
}

test('a staged apply is one trace below TRACEPARENT, which is passed on', async (t) => {
  const { env, spans, sent } = await collector(t, 'http/json');
  const p = await project(t, {
    env: { ...env, TRACEPARENT: `00-${TRACE_ID}-${CALLER_ID}-01`, OTEL_SERVICE_NAME: 'deploys' },
    files: {
      'main.tf': step('a') + step('b'),
      'a.sh': 'echo $TRACEPARENT > provisioner',
      ...failsOnce('b'),
      ...stagesFor(['a', 'b'], {
        a: { after: [['sh', '-c', 'echo $TRACEPARENT > hook']] },
        b: { wait_for: { command: ['sh', '-c', 'echo $TRACEPARENT > gate'] } },
      }),
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 0, all);
  t.notRegex(all, /Warning/);

  const byId = new Map(spans().map((span) => [span.spanId, span]));
  const pathOf = (id: string): string =>
    id === CALLER_ID ? '' : `${pathOf(byId.get(id).parentSpanId)}/${byId.get(id).name}`;
  const lines = spans().map(({ spanId, status }) => pathOf(spanId) + (status.code === 2 ? ' failed' : ''));
  t.true(lines.includes('/azstage apply/Planning'));
  t.deepEqual(lines.filter((line) => line.includes('/stage ')).sort(), [
    '/azstage apply/stage a',
    '/azstage apply/stage a/hook after',
    '/azstage apply/stage a/terraform_data.a',
    '/azstage apply/stage a/terraform_data.a/attempt 1',
    '/azstage apply/stage b',
    '/azstage apply/stage b/gate',
    '/azstage apply/stage b/terraform_data.b',
    '/azstage apply/stage b/terraform_data.b/attempt 1 failed',
    // The failed create left it tainted, so the second attempt is a delete and a create.
    '/azstage apply/stage b/terraform_data.b/attempt 2',
    '/azstage apply/stage b/terraform_data.b/attempt 2',
    '/azstage apply/stage b/terraform_data.b/wait',
  ]);
  t.deepEqual([...new Set(spans().map(({ traceId }) => traceId))], [TRACE_ID]);
  t.true(sent().includes('{"key":"service.name","value":{"stringValue":"deploys"}}'));

  const run = spans().find(({ name }) => name === 'azstage apply');
  for (const file of ['provisioner', 'gate', 'hook']) t.is(p.read(file), `00-${TRACE_ID}-${run.spanId}-01\n`);
});

test("the relay's lane and its retry are waits inside the resource's span [extra]", async (t) => {
  const { env, spans } = await collector(t, 'http/json');
  const blocks = ['a', 'b'].map((name) => thing(name, 'parent = "shared"'));
  const p = await scripted(t, blocks.join('') + thing('c'), { env, files: LANE });
  p.scriptable.writeMs = 1000;
  p.scriptable.refuse({ name: 'c' });
  await succeeds(t, p.azstage(...APPLY));

  const inside = (name: string) => {
    const resource = spans().find((span) => span.name === `scriptable_thing.${name}`);
    const children = spans().filter((span) => span.parentSpanId === resource.spanId);
    const kindOf = ({ attributes }: typeof resource) =>
      attributes.find(({ key }: { key: string }) => key === 'azstage.wait.kind')?.value.stringValue;
    return children
      .map((span) => (kindOf(span) ?? span.name) + (span.status.code === 2 ? ' failed' : ''))
      .join(', ');
  };
  t.deepEqual([inside('a'), inside('b')].sort(), ['attempt 1', 'lane, attempt 1']);
  t.is(inside('c'), 'attempt 1 failed, backoff, attempt 2');
});

test('a failed apply sends its cause as protobuf, without a secret or a control character [extra]', async (t) => {
  const { env, requests, sent } = await collector(t, '');
  const p = await project(t, {
    env: { ...env, OTEL_EXPORTER_OTLP_HEADERS: 'x-key=abc', TRACEPARENT: 'not one' },
    files: {
      'main.tf': `variable "password" { sensitive = true }
        ${step('a', 'for_each = toset(["süd\\u202e <b>"])\ninput = var.password')}`,
      'a.sh': `printf 'the password hunter2-secret is \\033[31mwrong'; exit 1`,
    },
  });
  const { exitCode, all } = await p.azstage(...APPLY, '-var', 'password=hunter2-secret');
  t.is(exitCode, 1, all);
  t.like(requests[0], { url: '/v1/traces', type: 'application/x-protobuf', key: 'abc' });
  t.regex(sent(), /terraform_data\.a\["süd.* <b>"\]/);
  t.regex(sent(), /the password \(sensitive value\) is wrong/);
  for (const text of ['hunter2', '\u001b[31m', '\u202e']) t.false(sent().includes(text), text);
});

test('a collector that is down, hangs, drips or refuses costs only a warning [extra]', async (t) => {
  const closed = createServer().listen(0, '127.0.0.1');
  await once(closed, 'listening');
  const { port } = closed.address() as AddressInfo;
  const collectors = {
    hanging: await serve(t, () => {}),
    dripping: await serve(t, (_request, response) => {
      const timer = setInterval(() => response.write(' '), 100);
      response.on('close', () => clearInterval(timer));
    }),
    refusing: await serve(t, (_request, response) => response.writeHead(401).end('\n::error::no')),
    down: `http://127.0.0.1:${port}`,
  };
  const p = await project(t, { files: one });
  // With these limits, a run that waited for the exporter would outlast the test.
  const patient = { OTEL_EXPORTER_OTLP_TIMEOUT: '3600000', OTEL_BSP_EXPORT_TIMEOUT: '3600000' };
  for (const [kind, url] of Object.entries(collectors)) {
    if (kind === 'down') closed.close();
    const env = { ...sendingTo(url), ...patient };
    const { exitCode, stderr, all } = await p.azstage('plan', '-detailed-exitcode', { env });
    t.is(exitCode, 2, all);
    const why = kind === 'refusing' ? 'answered 401' : 'did not answer within 2s';
    t.is(
      unwrapped(stderr),
      `Warning: The trace was not sent in full: the collector ${why}. The run's result is not affected.`,
    );
  }
});

test('without being asked for, the SDK is neither loaded nor heard from [extra]', async (t) => {
  const { env, requests } = await collector(t, 'http/json');
  const p = await project(t, { files: one, env: { ...env, NODE_DEBUG: 'esm' } });
  const loadsSdk = async (more: Record<string, string | undefined>) => {
    const { exitCode, stderr } = await p.azstage('plan', { env: more });
    t.is(exitCode, 0);
    return String(stderr).includes('@opentelemetry');
  };
  t.false(await loadsSdk({ OTEL_TRACES_EXPORTER: undefined }));
  t.false(await loadsSdk({ OTEL_SDK_DISABLED: 'true' }));
  t.true(await loadsSdk({ TRACEPARENT: `00-${TRACE_ID}-${CALLER_ID}-00` }), 'the caller has sampled it out');
  t.deepEqual(requests, []);
});
