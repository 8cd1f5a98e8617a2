// Runs a batch's gates, its `verify` and its bake. A check that fails stops its stage and those that need it.
import { untilPassed, whilePassing, type Check } from '../../checks/poll.js';
import { probeCommand, probeHttp } from '../../checks/probe.js';
import { checkText } from '../../checks/view.js';
import { formatDuration } from '../../manifest/duration.js';
import { quote } from '../../manifest/problems.js';
import type { Gate } from '../../manifest/types.js';
import type { Batch, BatchKey } from '../../plan/cut/batch.js';
import { gateTemplates } from '../../plan/stages/check.js';
import { UserError } from '../../terraform/diagnostic.js';
import { learnNewSecrets } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import { isDone } from '../state/resource.js';
import type { RunState } from '../state/run-state.js';
import { ownFailure } from '../summary/failure.js';
import type { Failure } from '../summary/types.js';
import { batchPlace, occasions } from './commands.js';
import { References } from './values.js';

type CheckKind = 'gate' | 'verify';

interface DueCheck {
  batch: Batch;
  kind: CheckKind;
  gate: Gate;
  key?: BatchKey;
}

export async function waitForChecks(
  tools: Tools,
  state: RunState,
  batch: Batch,
  kind: CheckKind,
): Promise<Failure | undefined> {
  const { clock, signal, recorder } = tools;
  const prepare = await preparer(tools, state, batch);
  for (const occasion of occasionsOf(batch, kind)) {
    const { gate, key } = occasion;
    const check = await prepare(occasion);
    if ('cause' in check) return check;
    const times = gate.successes > 1 ? ` ${gate.successes} times in a row` : '';
    tell(tools, occasion, 'start', `has to pass${times} within ${formatDuration(gate.timeoutMs)}`);
    const label = key ? `${checkText(gate)} (${key.text})` : checkText(gate);
    const { ok, detail } = await recorder.timed(
      'waitingMs',
      [{ kind, label, stage: batch.stage.name }],
      () => untilPassed(check, clock, signal, (seen) => tell(tools, occasion, 'probe', seen)),
      (it) => it.ok,
    );
    tell(tools, occasion, ok ? 'open' : 'failed', detail);
    const verb = kind === 'gate' ? 'open' : 'pass';
    if (!ok)
      return checkFailure(occasion, `did not ${verb} within ${formatDuration(gate.timeoutMs)}: ${detail}`);
  }
  return undefined;
}

export async function bake(tools: Tools, state: RunState, batch: Batch): Promise<Failure | undefined> {
  const { clock, signal, recorder } = tools;
  const prepare = await preparer(tools, state, batch);
  const checks: (Check & { occasion: DueCheck })[] = [];
  for (const occasion of occasionsOf(batch, 'verify')) {
    const check = await prepare(occasion);
    if ('cause' in check) return check;
    checks.push({ ...check, occasion });
  }
  const [stage, keys] = [batch.stage.name, batch.keys.filter((it) => !it.removed).map(({ text }) => text)];
  const event = { type: 'bake', stage, keys, durationMs: batch.bakeMs } as const;
  const startedAt = clock.now();
  recorder.emit({ ...event, phase: 'start' });
  const sick = await recorder.timed(
    'waitingMs',
    [{ kind: 'bake', label: keys.join(', ') || stage, stage }],
    () =>
      whilePassing(checks, batch.bakeMs, clock, signal, (it, seen) =>
        tell(tools, it.occasion, 'probe', seen),
      ),
    (it) => !it,
  );
  if (sick) tell(tools, sick.check.occasion, 'failed', sick.detail);
  recorder.emit({ ...event, phase: 'end', ok: !sick });
  const after = formatDuration(Math.max(1, Math.round((clock.now() - startedAt) / 1000)) * 1000);
  return sick && checkFailure(sick.check.occasion, `failed ${after} into its bake: ${sick.detail}`);
}

/** A key that is being removed has nothing to verify. */
function occasionsOf(batch: Batch, kind: CheckKind): DueCheck[] {
  const { gates, verify = [] } = batch.stage;
  const keys = batch.keys.filter(({ removed }) => kind === 'gate' || !removed);
  const all = occasions(kind === 'gate' ? gates : verify, gateTemplates, keys);
  return all.map(([gate, key]) => ({ batch, kind, gate, key }));
}

/** Gives a function that fills in the references of a check, or tells why it cannot. */
async function preparer(tools: Tools, state: RunState, batch: Batch) {
  // This run's own state serial is read first, so that a write by the check's command is noticed as another run's.
  await tools.stateWatch.settle();
  const applied = [...state.resources.values()].flatMap((it) => (isDone(it) && it.approved) || []);
  await learnNewSecrets(tools, state.request, applied, state.hasRead);
  const [place, references] = [batchPlace(tools, state, batch), new References(tools, state)];
  return async (occasion: DueCheck): Promise<Check | Failure> => {
    const { gate, key, kind } = occasion;
    const words: string[] = [];
    try {
      for (const template of gateTemplates(gate))
        words.push(await references.fill(template, key, gate.kind === 'http'));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return {
        ...ownFailure(error.message, error.detail),
        stage: batch.stage.name,
        key: key?.text,
        rule: kind,
      };
    }
    const probe = (ms: number) =>
      gate.kind === 'http'
        ? probeHttp(words.join(''), ms, tools.signal, state.request.env)
        : probeCommand(words, place, ms, tools.signal);
    return { ...gate, probe };
  };
}

function tell(
  { recorder }: Tools,
  { batch, kind, gate, key }: DueCheck,
  phase: 'start' | 'probe' | 'open' | 'failed',
  detail: string,
): void {
  const more = { ...(kind === 'verify' && { check: kind }), ...(key && { key: key.text }) };
  recorder.emit({ type: 'gate', phase, stage: batch.stage.name, gate: checkText(gate), ...more, detail });
}

function checkFailure({ batch, kind, gate, key }: DueCheck, what: string): Failure {
  const { name, rollout } = batch.stage;
  const [part, place] = [rollout ? 'batch' : 'stage', `${gate.at.file}:${gate.at.line}`];
  const state =
    batch.items.length > 0 ? `The changes of this ${part} are live` : `This ${part} had no changes`;
  const advice =
    kind === 'gate'
      ? `Nothing in this ${part} was changed. Mend what the check at ${place} looks at, and run again.`
      : `${state}, and azstage does not roll back. Apply a mended commit, or the earlier one. No run gets past ` +
        `this ${part} until the check at ${place} passes.`;
  const cause = `The ${kind} of stage ${name}${key ? ` for ${quote(key.text)}` : ''} ${what}`;
  return { ...ownFailure(cause, advice), stage: name, key: key?.text, rule: kind };
}
