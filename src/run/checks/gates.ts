import { formatDuration } from '../../manifest/duration.js';
import type { Gate, Stage } from '../../manifest/types.js';
import { gateTemplates } from '../../plan/stages/check.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Outcome } from '../action.js';
import { learnNewSecrets } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { isDone } from '../state/resource.js';
import type { RunState } from '../state/run-state.js';
import { ownFailure } from '../summary/failure.js';
import { fillTemplate } from './values.js';
import { probeCommand, probeHttp } from '../../checks/probe.js';
import { gateText } from '../summary/plan-view.js';

/** A gate that stays shut fails its stage, and no other. */
export async function waitAtGates(
  tools: Tools,
  state: RunState,
  { name: stage, gates }: Stage,
): Promise<Outcome> {
  // A gate's command may be what lets another run in.
  await tools.stateWatch.settle();
  const applied = [...state.resources.values()].flatMap((it) => (isDone(it) && it.approved) || []);
  await learnNewSecrets(tools, state.request, applied, state.hasRead);
  try {
    for (const gate of gates) await waitAt(tools, state, stage, gate);
    return { kind: 'gates-tried', stage };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return {
      kind: 'gates-tried',
      stage,
      failure: { ...ownFailure(error.message, error.detail), stage, rule: 'gate' },
    };
  }
}

async function waitAt(tools: Tools, state: RunState, stage: string, gate: Gate): Promise<void> {
  const { clock, signal, recorder, project } = tools;
  const { request } = state;
  const words: string[] = [];
  for (const template of gateTemplates(gate)) words.push(await fillTemplate(tools, state, template));
  const probe = (ms: number) =>
    gate.kind === 'http'
      ? probeHttp(words.join(''), ms, signal, request.env)
      : probeCommand(
          words,
          { cwd: project.workdir.dir, env: { ...request.env, ...project.binding.env() } },
          ms,
          signal,
        );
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
