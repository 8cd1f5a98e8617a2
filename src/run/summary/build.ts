// Builds the part of the summary that tells what was applied and what is left.
import { REST } from '../../plan/work.js';
import { addressOf, withoutKeys } from '../../terraform/address.js';
import { replaceFlag } from '../../terraform/import-file.js';
import { leftBehindFlags, leftBehindNotes } from '../retry/left-behind.js';
import { leftoversOf, replacesOf } from '../state/imports.js';
import { hasPassed } from '../state/batches.js';
import { outlookOf } from '../state/outlook.js';
import { stageOf } from '../state/pending.js';
import { changeAt } from '../state/resource.js';
import { at, failuresOf, pendingChanges, type RunState } from '../state/run-state.js';
import { batchesOfStage, batchResults } from './batches.js';
import { viewOf } from './counts.js';
import type { Recorder } from './recorder.js';
import type { Failure, Note, StageResult, Summary } from './types.js';
import { appliedCounts } from './writes.js';

/** The changes and the deferred resources that were not applied. */
function leftIn(state: RunState): Summary['remaining'] {
  const deferred = [...state.deferred.keys()].filter((block) => addressOf(block).managed);
  const all = [
    ...pendingChanges(state).map((change) => ({
      ...viewOf(change),
      ...(change.action === 'no-op' && change.deposed.length > 0 && { deposed: true }),
    })),
    ...deferred.map((address) => ({ address, action: 'deferred' as const })),
  ];
  const places = new Map(
    state.schedule.passes.flatMap(({ items }) => items).map((it, i) => [it.address.text, i]),
  );
  return all
    .map((it) => ({ ...it, stage: stageOf(state, it.address) ?? REST }))
    .sort((a, b) => (places.get(a.address) ?? 0) - (places.get(b.address) ?? 0));
}

export const remaining = (state: RunState): Summary['remaining'] =>
  state.request.command === 'plan' ? [] : leftIn(state);

export function stageResults(
  state: RunState,
  { plan, totals }: Pick<Recorder, 'plan' | 'totals'>,
  result: Summary['result'],
): StageResult[] {
  const [left, failures, { stopped }] = [leftIn(state), failuresOf(state), outlookOf(state)];
  const blocking = [...state.batches.values()].flatMap(({ failed }) =>
    failed.flatMap(({ step, failure }) => (step === 'before' || step === 'gates' ? failure : [])),
  );
  const resultOf = (name: string): StageResult['result'] => {
    const { started, passes } = totals.of(name);
    const [own, batches] = [failures.filter(({ stage }) => stage === name), batchesOfStage(state, name)];
    // A refusal comes before an apply. So if no apply has run for the stage, it is unchanged, and counts as blocked.
    const isBlocked = passes === 0 && own.every((it) => blocking.includes(it) || it.stop);
    if (own.length > 0) return isBlocked ? 'blocked' : 'failed';
    // A delete that waits for a later stage does not count against its own.
    const isOver = batches.every(
      (it) => hasPassed(state.batches, it) || (!it.verifies && !it.runsAfter && !it.count),
    );
    const unapplied = left.filter(
      ({ stage, address }) => stage === name && !waitsForLaterStage(state, address),
    );
    if (isOver && unapplied.length === 0) return passes > 0 ? 'applied' : 'unchanged';
    if (state.request.command === 'plan') return unapplied.length > 0 ? 'not-started' : 'unchanged';
    if (result === 'interrupted') return started ? 'interrupted' : 'not-started';
    const isStopped =
      stopped.stages.has(name) || [...stopped.items].some((it) => stageOf(state, it.address.text) === name);
    return passes > 0 || isStopped ? 'skipped' : 'not-started';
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
      batches: batchResults(state, name, result),
      counts: appliedCounts(state, name),
      passes,
      attempts,
      workingMs,
      waitingMs,
    };
  });
}

function waitsForLaterStage(state: RunState, address: string): boolean {
  const item = state.schedule.placed.get(address);
  const old = item && state.schedule.ties.twinOf(item);
  const isHalfDone = old && changeAt(at(state, address))?.action === 'no-op';
  return (
    item?.batch !== undefined && hasPassed(state.batches, item.batch) && Boolean(item.waits || isHalfDone)
  );
}

function replacementsLeft(state: RunState): string[] {
  const isLeft = (address: string) =>
    changeAt(at(state, address)) ?? state.deferred.has(withoutKeys(address));
  return state.tried.size > 0 ? replacesOf(state, leftoversOf(state)).filter(isLeft) : [];
}

/** The facts from which the summary's "run this next" command is made. */
export function whatNext(
  state: RunState,
  result: Summary['result'],
): Pick<Summary, 'until' | 'resumable' | 'replace' | 'adopt'> {
  const { command, until, planFile, onePass, resume } = state.request;
  if (command === 'plan') return {};
  const replace = replacementsLeft(state);
  const isUnfinished = result !== 'succeeded' || leftIn(state).length > 0;
  const hasBegun = resume === true || state.tried.size > 0 || state.hasApplied;
  return {
    until: result === 'succeeded' ? until : undefined,
    resumable: (planFile !== undefined && !onePass && hasBegun && isUnfinished) || undefined,
    replace: replace.length > 0 ? replace : undefined,
    adopt: leftBehindFlags(state),
  };
}

/** What the next run must be told, because state does not remember it. */
export function closingNotes(state: RunState): Note[] {
  const text = 'State does not remember that these are still to be replaced. Add this to the next run:';
  const snippet = replacementsLeft(state).map(replaceFlag).join(' ');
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
