// Runs the hooks of a batch, and those at the top of the manifest.
import { runHook, type HookOccasion } from '../../checks/hooks.js';
import type { Hook } from '../../manifest/types.js';
import type { Batch, BatchKey } from '../../plan/cut/batch.js';
import { learnNewSecrets } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import type { RunState } from '../state/run-state.js';
import { failureOf } from '../summary/failure.js';
import type { Failure, Summary } from '../summary/types.js';
import { batchPlace, commandPlace, occasions } from './commands.js';
import { References } from './values.js';

type CommandPlace = ReturnType<typeof commandPlace>;

export async function tryBatchHooks(
  tools: Tools,
  state: RunState,
  batch: Batch,
  kind: 'before' | 'after' | 'finally',
): Promise<Failure | undefined> {
  const hooks = occasions(batch.stage[kind] ?? [], ({ argv }) => argv, batch.keys);
  const place = () => Promise.resolve(batchPlace(tools, state, batch));
  const { valuesBefore } = state.batches.get(batch.id) ?? {};
  return tryHooks(tools, state, hooks, { kind, stage: batch.stage.name }, place, valuesBefore);
}

/**
 * Runs `on_success` or `on_failure`. Neither runs after a no at the prompt or an interrupt, which both mean that
 * nothing more is to be started.
 */
export async function tryEndingHooks(
  tools: Tools,
  state: RunState,
  summarise: () => Summary,
): Promise<Failure | undefined> {
  const [{ request, manifest }, { host, project, recorder }] = [state, tools];
  if (
    request.command !== 'apply' ||
    request.mode === 'destroy' ||
    !(manifest.onSuccess ?? manifest.onFailure)
  )
    return undefined;
  const summary = summarise();
  if (summary.result !== 'succeeded' && summary.result !== 'failed') return undefined;
  const [kind, hooks = []] =
    summary.result === 'succeeded'
      ? (['on_success', manifest.onSuccess] as const)
      : (['on_failure', manifest.onFailure] as const);
  const place = async () => {
    const report = await host.writeReports?.(
      recorder.secrets.maskAll(summary),
      project.scratch.path('report.json'),
    );
    const { cwd, env } = commandPlace(tools, state);
    return { cwd, env: { ...env, AZSTAGE_REPORT_FILE: report } };
  };
  return tryHooks(
    tools,
    state,
    hooks.map((hook) => [hook]),
    { kind },
    place,
  );
}

/**
 * Runs the commands in order, and resolves to the first failure. The rest are then skipped, except in `finally`: every
 * drained key has to be put back.
 */
async function tryHooks(
  tools: Tools,
  state: RunState,
  hooks: [Hook, BatchKey?][],
  { kind, stage }: HookOccasion,
  place: () => Promise<CommandPlace>,
  valuesBefore?: ReadonlyMap<string, unknown>,
): Promise<Failure | undefined> {
  const { recorder } = tools;
  const signal = kind === 'finally' ? new AbortController().signal : tools.signal;
  const references = new References(tools, state, { signal, valuesBefore });
  const prepare = async () => {
    await tools.stateWatch.settle();
    // A hook can print anything that is in state, with `terraform output` for one.
    await learnNewSecrets(tools, state.request, [], true, signal);
    return place();
  };
  let [prepared, first]: [Promise<CommandPlace>?, Failure?] = [];
  for (const [hook, key] of hooks) {
    try {
      const hookTools = {
        ...(await (prepared ??= prepare())),
        signal,
        fill: (template: string) => references.fill(template, key),
        mask: (text: string) => recorder.secrets.mask(text),
        emit: recorder.emit.bind(recorder),
      };
      await recorder.timed('workingMs', [], () => runHook(hook, { kind, stage, key: key?.text }, hookTools));
    } catch (error) {
      const failure = failureOf(error, state.request.env);
      first ??= {
        ...failure,
        advice: failure.advice.replace(/\n\n.*/s, ''),
        stage,
        key: key?.text,
        rule: 'hook',
      };
      if (kind !== 'finally') break;
    }
  }
  return first;
}
