// Turns what happens in a run into events: the messages of Terraform's stream, and the changes of the run's state.
import type { Pass } from '../../plan/schedule.js';
import type { Relayed } from '../../relay/job.js';
import type { Message } from '../../terraform/stream.js';
import type { RunEvent } from '../events.js';
import { stagesOf } from '../state/pending.js';
import { at, type ReadyPlan, type RunState } from '../state/run-state.js';
import { batchOfPass } from './batches.js';
import { viewOf } from './counts.js';
import type { Recorder } from './recorder.js';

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

export function tellChanges(recorder: Recorder, before: RunState, after: RunState): void {
  for (const { level, text, snippet } of after.notes.slice(before.notes.length))
    recorder.note(level, text, snippet);
  for (const [address, { status, attempts, leftover }] of after.resources) {
    if (leftover) recorder.explainBar(address, 'the failed attempt left it behind in Azure');
    if (status.kind === 'failed') recorder.explainBar(address, status.failures[0].cause);
    if (status.kind !== 'waiting' || at(before, address).attempts.at(-1) === status.attempt) continue;
    recorder.explainBar(address, status.attempt.errors[0].verdict.cause);
    recorder.retry(status.attempt, attempts.length, false);
  }
}

export function passStart(
  state: RunState,
  { plan: { changes }, postponed }: ReadyPlan,
  pass: Pass,
  relayed: Relayed,
): Extract<RunEvent, { type: 'pass-start' }> {
  const batch = batchOfPass(pass);
  return {
    type: 'pass-start',
    number: pass.number,
    ...(state.tried.has(pass) && { isRetry: true }),
    stages: stagesOf(state, changes),
    ...(batch && { batch }),
    changes: changes.map((it) =>
      viewOf(it.createFirst && postponed.includes(it.address.text) ? { ...it, action: 'create' } : it),
    ),
    parallelism: relayed.shown,
    reasons: [...new Set([...pass.reasons, ...relayed.reasons])],
  };
}

export function tellVersion(recorder: Recorder, message: Message): void {
  if (message.type === 'version' && recorder.once('version')) recorder.emit({ type: 'message', message });
}

/** Passes on one stream's `planned_change` messages, but none for an address that an earlier stream told of. */
export function plannedChangeTeller(recorder: Recorder): (message: Message) => void {
  const own = new Set<string>();
  return (message) => {
    const address = message.type === 'planned_change' ? message.change?.resource.addr : undefined;
    if (address === undefined || !(own.has(address) || recorder.once('planned', address))) return;
    own.add(address);
    recorder.emit({ type: 'message', message });
  };
}

/** Tells of the steps, provisioners and actions in one apply's stream. */
export function stepTeller(
  recorder: Recorder,
  stageOf: (address: string) => string,
): (message: Message) => void {
  const bars = new Map<string, ReturnType<Recorder['startBar']>>();
  return (message) => {
    const { resource, action = '', id_value: id, provisioner = '', output } = message.hook ?? {};
    if (typeof action !== 'string') return tellInvocation(recorder, message, action.addr);
    if (!resource) return;
    const [{ addr: address }, phase] = [resource, PHASES[message.type]];
    recorder.emit({ type: 'message', message });
    if (output !== undefined) recorder.emit({ type: 'provisioner', address, provisioner, line: output });
    if (output?.startsWith('(output suppressed due to ')) recorder.secretive.add(address);
    if (!phase) return;
    const [stage, key] = [stageOf(address), `${action} ${address}`];
    if (phase === 'start')
      bars.set(key, recorder.startBar({ kind: 'resource', label: address, stage, action }));
    const { start = 0, end = 0 } = bars.get(key)?.(phase === 'complete') ?? {};
    recorder.emit({ type: 'resource', phase, address, action, stage, elapsedMs: end - start, id });
  };
}

function tellInvocation(recorder: Recorder, message: Message, address: string): void {
  const line = INVOCATION_PHASES[message.type];
  if (message.type === 'action_complete') recorder.invocations++;
  recorder.emit({ type: 'message', message });
  if (line) recorder.emit({ type: 'provisioner', address, provisioner: 'action', line });
}
