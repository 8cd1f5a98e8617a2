// Joins src/checks to a run.
import { runHooks, type HookKey } from '../../checks/hooks.js';
import type { Hook } from '../../manifest/types.js';
import { learnNewSecrets } from '../project/commands.js';
import type { Tools } from '../project/tools.js';
import type { RunState } from '../state/run-state.js';
import { failureOf } from '../summary/failure.js';
import type { Failure, Summary } from '../summary/types.js';
import { fillTemplate } from './values.js';

/** Resolves to the failure, if there is one. `summary` is for the hooks at the top of the manifest. */
export async function tryHooks(
  tools: Tools,
  state: RunState,
  hooks: Hook[] | undefined,
  { kind, stage, summary }: { kind: HookKey; stage?: string; summary?: Summary },
): Promise<Failure | undefined> {
  if (!hooks) return undefined;
  const { project, host, recorder, signal } = tools;
  try {
    await tools.stateWatch.settle();
    // A hook can print anything that is in state, with `terraform output` for one.
    await learnNewSecrets(tools, state.request, [], true);
    const report =
      summary &&
      (await host.writeReports?.(recorder.secrets.maskAll(summary), project.scratch.path('report.json')));
    await recorder.timed('workingMs', [], () =>
      runHooks(
        hooks,
        { kind, stage },
        {
          cwd: project.workdir.dir,
          env: { ...state.request.env, ...project.binding.env(), AZSTAGE_REPORT_FILE: report },
          signal,
          fill: (template) => fillTemplate(tools, state, template),
          mask: (text) => recorder.secrets.mask(text),
          emit: (event) => recorder.emit(event),
        },
      ),
    );
    return undefined;
  } catch (error) {
    const failure = failureOf(error, state.request.env);
    return { ...failure, advice: failure.advice.replace(/\n\n.*/s, ''), stage, rule: 'hook' };
  }
}

/** None runs after a no at the prompt or an interrupt, which both mean that nothing more is to be started. */
export async function tryEndingHooks(
  tools: Tools,
  state: RunState,
  summarise: () => Summary,
): Promise<Failure | undefined> {
  const {
    request,
    manifest: { onSuccess, onFailure },
  } = state;
  if (request.command !== 'apply' || request.mode === 'destroy' || !(onSuccess ?? onFailure))
    return undefined;
  const summary = summarise();
  if (summary.result === 'succeeded')
    return tryHooks(tools, state, onSuccess, { kind: 'on_success', summary });
  return summary.result === 'failed'
    ? tryHooks(tools, state, onFailure, { kind: 'on_failure', summary })
    : undefined;
}
