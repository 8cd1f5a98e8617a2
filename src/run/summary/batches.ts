// The batches of a rollout, and what became of each key.
import type { Batch, BatchKey } from '../../plan/cut/batch.js';
import { levelsOf } from '../../plan/keys/levels.js';
import type { Pass } from '../../plan/schedule.js';
import { addressOf } from '../../terraform/address.js';
import { changesIn } from '../state/pending.js';
import { changeAt } from '../state/resource.js';
import { at, type RunState } from '../state/run-state.js';
import type { BatchResult, BatchView, KeyResult, Summary } from './types.js';

/** Undefined outside a rollout. */
export function batchView({ count, keys }: Batch): BatchView | undefined {
  return count && { ...count, keys: keys.map(({ text }) => text) };
}

export function batchOfPass({ closes, items }: Pass): BatchView | undefined {
  const batch = [...closes, ...items.flatMap((it) => (it.waits ? [] : (it.batch ?? [])))].find(
    ({ count }) => count,
  );
  return batch && batchView(batch);
}

/** The batches of a stage, in order: those that have begun, and those that were still to come. */
export function batchesOfStage({ batches, schedule }: RunState, name: string): Batch[] {
  const begun = [...batches.values()].map(({ batch }) => batch);
  const ahead = schedule.passes.flatMap(({ closes }) => closes).filter(({ id }) => !batches.has(id));
  return [...begun, ...ahead].filter(({ stage }) => stage.name === name);
}

export function batchResults(
  state: RunState,
  name: string,
  ending: Summary['result'],
): BatchResult[] | undefined {
  const all = batchesOfStage(state, name).filter(
    ({ count, keys }) => count && (count.number > 0 || keys.length > 0),
  );
  return all.length > 0 ? all.map((batch) => batchResult(state, batch, ending)) : undefined;
}

function batchResult(state: RunState, batch: Batch, ending: Summary['result']): BatchResult {
  const { done = [], failed = [] } = state.batches.get(batch.id) ?? {};
  const addresses = changesIn(state, batch).map(({ address }) => address);
  const hasFailed = (address: string) => at(state, address).status.kind === 'failed';
  const isTouched = (address: string) => at(state, address).writes.length > 0;
  const passed = done.includes('after');
  const late = failed.filter(({ step }) => step !== 'before' && step !== 'gates');

  const keyResult = ({ index, text, removed }: BatchKey): KeyResult['result'] => {
    const own = addresses.filter((it) => levelsOf(addressOf(it)).some(({ key }) => key === index));
    if (own.some(hasFailed) || late.some(({ failure }) => (failure.key ?? text) === text)) return 'failed';
    if (removed && own.every((it) => !changeAt(at(state, it)))) return 'removed';
    if (own.length === 0) return 'unchanged';
    if (passed) return removed ? 'untouched' : 'done';
    return own.some(isTouched) ? 'unverified' : 'untouched';
  };
  const result = (): BatchResult['result'] => {
    if (late.length > 0 || addresses.some(hasFailed)) return 'failed';
    if (failed.length > 0) return 'blocked';
    if (passed) return addresses.length > 0 ? 'applied' : 'unchanged';
    if (!state.batches.has(batch.id)) return 'not-started';
    if (ending === 'interrupted') return 'interrupted';
    return addresses.some(isTouched) ? 'failed' : 'not-started';
  };
  const keys = batch.keys.map((key) => ({ key: key.text, result: keyResult(key) }));
  return { number: batch.count?.number ?? 0, result: result(), keys };
}
