// Adds what an apply has written to the record that the summary is made from.
import { REST } from '../../plan/work.js';
import type { Change } from '../../terraform/plan.js';
import type { Applied } from '../action.js';
import { stageOf } from '../state/pending.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import { changeAt, isDone } from '../state/resource.js';
import { at, updateEach, type RunState } from '../state/run-state.js';
import { unannounced, withWrites, type NewWrite } from '../summary/writes.js';

/** `before` is the run's state when the apply began, and `after` knows which changes it finished. */
export function recordWrites(before: RunState, after: RunState, { ready, log, stage }: Applied): RunState {
  const { changes } = ready.plan;
  const { repeats, unexpected } = sortChanges(before, changes);
  const repeated = new Set<Change>(repeats.length > 0 ? [...repeats, ...unexpected] : []);
  const orders = new Map(log.steps.map((step, i) => [step, before.journal.length + i]));
  // An import is part of the state that the apply starts from, so it comes before every step.
  const start = before.journal.length - 0.5;

  return updateEach(after, changes, (resource, change) => {
    const { text } = change.address;
    const earlier = at(before, text);
    const silent = unannounced(resource, change, start).filter(
      ({ action }) => isDone(resource) || (action === 'import' && log.steps.length > 0),
    );
    // A leftover that is imported and kept counts as created: Azure made it, although Terraform saw the create fail.
    const isKept = earlier.leftover && change.action !== 'replace' && silent.length > 0;
    const kept: NewWrite[] = isKept ? [{ action: 'create', order: start }] : [];
    const steps = log
      .stepsAt(text)
      .flatMap((step) => (step.ok ? { action: step.action, order: orders.get(step) ?? start } : []));
    return withWrites(resource, change, [...kept, ...silent, ...steps], {
      stage: stageOf(before, text) ?? stage ?? REST,
      repeats: !repeated.has(change) ? undefined : changeAt(earlier) ? 'in-part' : 'wholly',
    });
  });
}
