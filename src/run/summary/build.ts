// Builds the part of the summary that tells what was applied and what is left.
import { withoutKeys } from '../../terraform/address.js';
import { replaceFlag } from '../../terraform/import-file.js';
import { leftBehindNotes } from '../retry/left-behind.js';
import { leftoversOf, replacesOf } from '../state/imports.js';
import { scheduleOf } from '../state/pending.js';
import { failuresOf, type RunState } from '../state/run-state.js';
import { viewOf } from './counts.js';
import type { Recorder } from './recorder.js';
import type { Failure, Note, StageResult, Summary } from './types.js';
import { appliedCounts } from './writes.js';

/** The changes and the deferred resources that were not applied. */
const leftIn = (state: RunState) =>
  [...scheduleOf(state).placed.values()].filter(({ address, change }) => change ?? address.managed);

export function remaining(state: RunState): Summary['remaining'] {
  return (state.request.command === 'plan' ? [] : leftIn(state)).map(({ address, change, stage }) => ({
    address: address.text,
    action: change ? viewOf(change).action : 'deferred',
    stage,
  }));
}

export function stageResults(
  state: RunState,
  { plan, totals }: Pick<Recorder, 'plan' | 'totals'>,
  result: Summary['result'],
): StageResult[] {
  const [left, failures, { heldBack }] = [leftIn(state), failuresOf(state), scheduleOf(state)];
  const resultOf = (name: string): StageResult['result'] => {
    const { started, passes } = totals.of(name);
    const own = left.filter(({ stage }) => stage === name);
    if (failures.some(({ stage }) => stage === name)) return 'failed';
    if (own.length === 0) return passes > 0 ? 'applied' : 'unchanged';
    if (result === 'interrupted') return started ? 'interrupted' : 'not-started';
    return passes > 0 || own.some((item) => heldBack.has(item)) ? 'skipped' : 'not-started';
  };
  const shown = (plan?.stages ?? []).map(({ name }) => name);
  const order = [...new Set([...shown, ...totals.names(), ...left.map(({ stage }) => stage)])];
  // Stages without work keep their place in the manifest.
  const named = state.request.mode === 'normal' ? state.manifest.stages.map(({ name }) => name) : [];
  named.forEach((name, i) => {
    if (!order.includes(name)) order.splice(order.indexOf(named[i - 1] ?? '') + 1, 0, name);
  });
  return order.map((name) => {
    const { passes, attempts, workingMs, waitingMs } = totals.of(name);
    return {
      name,
      result: resultOf(name),
      counts: appliedCounts(state, name),
      passes,
      attempts,
      workingMs,
      waitingMs,
    };
  });
}

/** What the next run must be told, because state does not remember it. */
export function closingNotes(state: RunState): Note[] {
  const { placed } = scheduleOf(state);
  const leftovers = leftoversOf(state);
  const replacements = replacesOf(state, leftovers).filter(
    (it) => state.passes > 0 && (placed.has(it) || placed.has(withoutKeys(it))),
  );
  const text = 'State does not remember that these are still to be replaced. Add this to the next run:';
  const snippet = replacements.map(replaceFlag).join(' ');
  return [...leftBehindNotes(state), ...(snippet ? [{ level: 'warning', text, snippet } as const] : [])];
}

/** An import block whose id is partly masked does not work as it is printed. */
export function withMaskAdvice(failure: Failure, secrets: Recorder['secrets']): Failure {
  const { snippet = '', advice } = failure;
  if (!snippet.startsWith('import {') || secrets.mask(snippet) === snippet) return failure;
  return {
    ...failure,
    advice: `${advice} Part of the id is sensitive: put its variable in place of the mask.`,
  };
}
