// Sends a run's events to OpenTelemetry. The SDK runs in a worker thread: ending the thread is the only way to
// cancel the exporter's retries, and a fault in it cannot reach the run.
import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Clock, RunEvent } from '../run/events.js';
import type { FromWorker, Start, ToWorker } from './messages.js';
import { traceSettings } from './settings.js';

/** How long the end of a run waits for the collector. */
const FLUSH_MS = 2000;

/** These can be many and long, and make no span. */
const IGNORED = new Set<RunEvent['type']>(['message', 'provisioner', 'stderr', 'warning', 'note']);

export interface Trace {
  /** The environment for Terraform, gates and hooks. */
  env: NodeJS.ProcessEnv;
  emit(event: RunEvent): void;
  /** Never rejects. Resolves to a warning if spans were lost. */
  close(): Promise<string | undefined>;
}

/** `name` is that of the run's span. */
export async function startTrace(name: string, given: NodeJS.ProcessEnv, clock: Clock): Promise<Trace> {
  const settings = traceSettings(given);
  // With this variable Terraform exports spans too. They hold its command line, with every -var,
  // and it waits minutes for a collector that does not answer.
  const env = settings ? { ...given, OTEL_TRACES_EXPORTER: undefined } : given;
  const without = (problem?: string): Trace => ({
    env,
    emit() {},
    close: () => Promise.resolve(problem && `No trace was sent: ${problem}`),
  });
  if (!settings || 'disabled' in settings) return without();
  if ('problem' in settings) return without(settings.problem);

  const workerData: Start = { name, now: clock.now(), protocol: settings.protocol };
  const worker = new Worker(new URL('./worker.js', import.meta.url), { workerData, env: given });
  const send = (message: ToWorker) => worker.postMessage(message);
  const replies = on(worker, 'message');
  const reply = () =>
    replies.next().then(
      ({ value }) => (value as [FromWorker] | undefined)?.[0] ?? {},
      ({ message }: Error): FromWorker => ({ problem: message }),
    );

  const started = await reply();
  if (started.problem) return without(started.problem);
  return {
    env: { ...env, ...started.env },
    emit(event) {
      if (IGNORED.has(event.type)) return;
      send({ event, now: clock.now() });
    },
    async close() {
      send({ now: clock.now() });
      const late = { problem: `the collector did not answer within ${FLUSH_MS / 1000}s` };
      const { problem } = await Promise.race([reply(), sleep(FLUSH_MS, late, { ref: false })]);
      void worker.terminate();
      return problem && `The trace was not sent in full: ${problem}. The run's result is not affected.`;
    },
  };
}
