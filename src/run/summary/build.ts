import { ManifestError } from '../../manifest/problems.js';
import { withoutKeys } from '../../terraform/address.js';
import { errorDiagnostic, UserError } from '../../terraform/diagnostic.js';
import { importBlock } from '../../terraform/import-file.js';
import { viewOf } from './counts.js';
import type { Recorder } from './recorder.js';
import type { Session } from '../session.js';
import type { Failure, StageResult, Summary } from './types.js';

/** A failure of azstage's own finding. */
export function failureOf(error: UserError | ManifestError): Failure {
  const common = { class: 'permanent', rule: 'azstage', ids: {}, attempts: 1 } as const;
  if (!(error instanceof ManifestError)) {
    return {
      ...common,
      cause: error.message,
      advice: error.detail,
      diagnostic: errorDiagnostic(error.message, error.detail),
    };
  }
  const { length, 0: first } = error.problems;
  const cause = `The manifest has ${length === 1 ? 'a mistake' : `${length} mistakes`}`;
  const range = first && { filename: first.at.file, start: { line: first.at.line, column: first.at.column } };
  return {
    ...common,
    rule: 'manifest',
    cause,
    advice: error.message,
    diagnostic: { ...errorDiagnostic(cause, error.message), range },
  };
}

/** What is left unapplied, and how each stage ended. */
export function standing(
  session: Session | undefined,
  recorder: Recorder,
  result: Summary['result'],
): Pick<Summary, 'stages' | 'remaining'> {
  if (!session || !recorder.plan) return { stages: [], remaining: [] };
  const { ledger, manifest, request } = session;
  const { placed, heldBack } = session.schedule();
  const left = [...placed.values()].filter(({ address, change }) => change ?? address.managed);
  const named = request.mode === 'normal' ? manifest.stages.map(({ name }) => name) : [];
  const names = new Set([
    ...recorder.plan.stages.map(({ name }) => name),
    ...recorder.tally.names(),
    ...left.map((it) => it.stage),
  ]);

  const resultOf = (name: string): StageResult['result'] => {
    const { started, passes } = recorder.tally.of(name);
    const own = left.filter(({ stage }) => stage === name);
    if (recorder.failures.some(({ stage }) => stage === name)) return 'failed';
    if (own.length === 0) return passes > 0 ? 'applied' : 'unchanged';
    if (result === 'interrupted') return started ? 'interrupted' : 'not-started';
    return passes > 0 || own.some((item) => heldBack.has(item)) ? 'skipped' : 'not-started';
  };
  // Stages without work keep their place in the manifest.
  const order = [...names];
  named.forEach((name, i) => {
    if (!names.has(name)) order.splice(order.indexOf(named[i - 1] ?? '') + 1, 0, name);
  });
  const stages = order.map((name) => {
    const { passes, attempts, workingMs, waitingMs } = recorder.tally.of(name);
    return {
      name,
      result: resultOf(name),
      counts: recorder.tally.counts(name),
      passes,
      attempts,
      workingMs,
      waitingMs,
    };
  });

  if (ledger.leftovers.size > 0) {
    const blocks = [...ledger.leftovers].map(([address, id]) => importBlock({ address, id }));
    recorder.note(
      'warning',
      'This run left these in Azure, and they may not be in state. Add:',
      blocks.join('\n'),
    );
  }
  const owed = [...ledger.owed, ...ledger.leftovers.keys()].filter(
    (it) => placed.has(it) || placed.has(withoutKeys(it)),
  );
  if (owed.length > 0 && session.passes > 0) {
    recorder.note(
      'warning',
      'State does not remember that these are still to be replaced. Add this to the next run:',
      owed.map((address) => `-replace='${address}'`).join(' '),
    );
  }
  const remaining = left.map(({ address, change, stage }) => ({
    address: address.text,
    action: change ? viewOf(change).action : ('deferred' as const),
    stage,
  }));
  return { stages, remaining: request.command === 'plan' ? [] : remaining };
}
