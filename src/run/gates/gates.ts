import { formatDuration } from '../../manifest/duration.js';
import type { Gate, Stage } from '../../manifest/types.js';
import { gateTemplates } from '../../schedule/stages/check.js';
import { UserError } from '../../terraform/diagnostic.js';
import { learnNewSecrets } from '../project/commands.js';
import { failureOf } from '../summary/build.js';
import { fillTemplate } from './values.js';
import { probeCommand, probeHttp } from './probe.js';
import type { Session } from '../session.js';
import { gateText } from '../summary/plan-view.js';

/** Waits at each stage's gates. One that stays shut fails its stage, and no other. */
export async function passGates(session: Session, stages: Stage[]): Promise<void> {
  const { ledger, recorder } = session;
  await learnNewSecrets(
    session,
    [...ledger.done.keys()].flatMap((address) => ledger.approved.get(address) ?? []),
  );
  for (const { name, gates } of stages) {
    try {
      for (const gate of gates) await waitAt(session, name, gate);
      ledger.opened.add(name);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      ledger.failedGates.add(name);
      recorder.failures.push({ ...failureOf(error), stage: name, rule: 'gate' });
      return;
    }
  }
}

async function waitAt(session: Session, stage: string, gate: Gate): Promise<void> {
  const { clock, signal, recorder, request, workdir } = session;
  const words: string[] = [];
  for (const template of gateTemplates(gate)) words.push(await fillTemplate(session, template));
  const probe = (ms: number) =>
    gate.kind === 'http'
      ? probeHttp(words.join(''), ms, signal)
      : probeCommand(words, { cwd: workdir.dir, env: request.env }, ms, signal);
  const label = gateText(gate);
  const tell = (phase: 'start' | 'probe' | 'open' | 'failed', detail: string) =>
    recorder.emit({ type: 'gate', phase, stage, gate: label, detail });

  tell('start', `${gate.successes} in a row, within ${formatDuration(gate.timeoutMs)}`);
  const deadline = clock.now() + gate.timeoutMs;
  const poll = async () => {
    for (let streak = 0; ;) {
      const { ok, detail } = await probe(Math.ceil(Math.max(deadline - clock.now(), gate.intervalMs, 1000)));
      signal.throwIfAborted();
      streak = ok ? streak + 1 : 0;
      const counted = ok && gate.successes > 1 ? `${detail} (${streak} of ${gate.successes})` : detail;
      if (streak >= gate.successes) return { ok, detail: counted };
      // A streak may finish late, or a short timeout would leave no room for all of it.
      const left = ok ? Infinity : deadline - clock.now();
      if (left <= 0) return { ok, detail: counted };
      tell('probe', counted);
      await clock.sleep(Math.min(gate.intervalMs, left), signal);
      signal.throwIfAborted();
    }
  };
  const { ok, detail } = await recorder.timed(
    'waitingMs',
    [{ kind: 'gate', label, stage }],
    poll,
    (it) => it.ok,
  );
  tell(ok ? 'open' : 'failed', detail);
  if (ok) return;
  throw new UserError(
    `The gate of stage ${stage} did not open within ${formatDuration(gate.timeoutMs)}: ${detail}`,
    `Check that it can hold from this machine, or raise its timeout (${gate.at.file}:${gate.at.line}).`,
  );
}
