// Where the command of a batch's check or hook runs, and what it is told.
import { usesEachKey } from '../../manifest/template.js';
import type { Batch, BatchKey } from '../../plan/cut/batch.js';
import type { Tools } from '../project/tools.js';
import { changesIn } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import { viewOf } from '../summary/counts.js';

export function commandPlace({ project }: Tools, { request }: RunState) {
  return { cwd: project.workdir.dir, env: { ...request.env, ...project.binding.env() } };
}

export function batchPlace(tools: Tools, state: RunState, batch: Batch) {
  const { cwd, env } = commandPlace(tools, state);
  const own = changesIn(state, batch).map((it) => ({ ...it, stage: batch.stage.name }));
  // The batch's passes can hold more: another stage's changes, or an earlier stage's delete that has waited.
  const passes = state.schedule.passes.filter(({ items }) =>
    items.some((it) => it.batch === batch && !it.waits),
  );
  const others = passes
    .flatMap(({ items }) => items)
    .flatMap((it) => {
      if (it.batch === batch || !it.change || (it.old && !it.waits && state.schedule.ties.twinOf(it)))
        return [];
      return { ...viewOf(it.change), ...(it.old && { action: 'delete' }), stage: it.stage };
    });
  const file = tools.project.scratch.write('changes.json', JSON.stringify([...own, ...others], null, 2));
  const told = {
    AZSTAGE_STAGE: batch.stage.name,
    AZSTAGE_CHANGE_COUNT: `${own.length}`,
    AZSTAGE_CHANGES_FILE: file,
  };
  return { cwd, env: { ...env, ...told } };
}

/** An entry that mentions `each.key` runs once for each key, and any other runs once. */
export function occasions<T>(
  entries: T[],
  textsOf: (entry: T) => string[],
  keys: BatchKey[],
): [T, BatchKey?][] {
  return entries.flatMap((entry): [T, BatchKey?][] =>
    textsOf(entry).some(usesEachKey) ? keys.map((key) => [entry, key]) : [[entry]],
  );
}
