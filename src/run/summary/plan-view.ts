// The passes, as the user sees them.
import { checkText, endingHookTexts, hookTexts } from '../../checks/view.js';
import { groupBy } from '../../collections.js';
import { laneReasons, Lanes, narrowestLane } from '../../lanes/lanes.js';
import { hasGates, hasWork, type Batch } from '../../plan/cut/batch.js';
import { isShown, type Pass, type Placed, type Schedule } from '../../plan/schedule.js';
import { deleteOrder } from '../../plan/stages/reverse.js';
import { changesOf, REST, type Work } from '../../plan/work.js';
import { blockOf } from '../../terraform/address.js';
import { reach } from '../../terraform/graph.js';
import type { Change } from '../../terraform/plan.js';
import { hasDone } from '../state/batches.js';
import { workOf } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import { batchOfPass } from './batches.js';
import { commandsOf } from './commands.js';
import { countsOf, sum, viewOf } from './counts.js';
import type { LaneView, Note, PassView, PlanView, StageView, StepView } from './types.js';

export function planView(
  state: RunState,
  notes: Note[],
): Omit<PlanView, 'diff' | 'outputsDiff' | 'hasChanges'> {
  const { schedule, manifest, request } = state;
  const work = workOf(state);
  const lanes = new Lanes(work);
  // The passes of a refused plan will not run, so only its stages are shown.
  const shown =
    schedule.refusals.length > 0 ? [] : schedule.passes.filter((it) => isShown(it) && !it.leftOut);
  const passes = shown.map((pass) => passView(state, pass, lanes));
  const stages = stageViews(state);
  return {
    stages,
    ...(!work.destroy && endingHookTexts(manifest)),
    steps: stepViews(state, shown, passes, stages),
    passes,
    lanes: shown.flatMap(({ items }) => laneViews(lanes, changesOf(items))),
    until: request.until,
    commands: request.commands ? commandsOf(state, shown, passes) : undefined,
    notes: [...destroyNotes(work), ...notes],
    counts: sum(work.changes.map(countsOf)),
  };
}

/** The changes of some items. A replacement whose old object is deleted in a later pass shows as its two halves. */
function halvesOf(items: Placed[], { ties }: Schedule): Change[] {
  const own = new Set<unknown>(items);
  return items.flatMap((item): Change[] => {
    const [{ change, old }, twin] = [item, ties.twinOf(item)];
    if (!change || !twin || own.has(twin)) return change && !(old && twin) ? [change] : [];
    const { action, deposed, createFirst } = change;
    if (old) return [{ ...change, action: 'no-op', deposed: createFirst ? [...deposed, 'old'] : deposed }];
    return [{ ...change, action: createFirst ? 'create' : action, deposed: [] }];
  });
}

function workView(state: RunState, items: Placed[]): Pick<StageView, 'counts' | 'changes' | 'deferred'> {
  const changes = halvesOf(items, state.schedule);
  return {
    counts: sum(changes.map(countsOf)),
    changes: changes.map(viewOf),
    deferred: items
      .filter(({ change }) => !change)
      .map(({ address: { block } }) => ({ block, reason: state.deferred.get(block) ?? '' })),
  };
}

function passView(state: RunState, pass: Pass, lanes: Lanes): PassView {
  const { items, opens, closes, leaves } = pass;
  const { changes, deferred } = workView(state, items);
  const conflicts = lanes.unrelayed(changesOf(items));
  const opening = opens.filter((it) => hasWork(it) && !hasDone(state.batches, it, 'gates'));
  const orNone = <T>(list: T[]) => (list.length > 0 ? list : undefined);
  const checking = closes.filter((it) => it.verifies || it.runsAfter);
  const outside = items.flatMap(({ address, owner, outside: why, old, waits }) =>
    why && (!old || waits) ? { address: address.text, stage: owner?.name ?? REST, why } : [],
  );
  const checks = (batches: Batch[], kind: 'gates' | 'verify') =>
    orNone(batches.flatMap(({ stage }) => (stage[kind] ?? []).map(checkText)));
  return {
    stages: [
      ...new Set([
        ...items.map(({ stage }) => stage),
        ...[...opening, ...checking].map((it) => it.stage.name),
      ]),
    ],
    size: changes.length,
    parallelism: narrowestLane(conflicts, pass.parallelism),
    reasons: [...new Set([...pass.reasons, ...laneReasons(conflicts)])],
    changes,
    deferred: orNone(deferred),
    batch: batchOfPass(pass),
    before: hookTexts(opening.flatMap(({ stage }) => stage.before ?? [])),
    gates: checks(opening, 'gates'),
    verify: checks(
      closes.filter(({ verifies }) => verifies),
      'verify',
    ),
    bakeMs: closes.find(({ bakeMs }) => bakeMs > 0)?.bakeMs,
    after: hookTexts(closes.flatMap(({ stage, runsAfter }) => (runsAfter && stage.after) || [])),
    finally: hookTexts(leaves.filter(hasWork).flatMap(({ stage }) => stage.finally ?? [])),
    outside: orNone(outside),
  };
}

function stageViews(state: RunState): StageView[] {
  const { schedule, layout, batches } = state;
  const byStage = groupBy(
    schedule.passes.flatMap(({ items }) => items),
    ({ stage }) => stage,
  );
  const names = [...byStage.keys()];
  const views = [...byStage].map(([name, items], i): StageView => {
    const batch = items.find((it) => it.batch)?.batch;
    const needed = reach([name], (it) => schedule.needs.get(it) ?? []);
    const above = layout.graph.above(items.map(blockOf));
    const isNeeded = (other: string) =>
      needed.has(other) ||
      (!batch && schedule.needs.has(other)) ||
      (byStage.get(other) ?? []).some((it) => above.has(blockOf(it)));
    const opens = batch && hasGates(batch) && !hasDone(batches, batch, 'gates');
    return {
      name,
      needs: names.slice(0, i).filter(isNeeded),
      inferred: items.map((it) => layout.inferred.get(blockOf(it))).find((it) => it?.name === name)?.reason,
      gates: opens ? batch.stage.gates.map(checkText) : [],
      before: hookTexts(batch?.stage.before),
      after: hookTexts(batch?.stage.after),
      ...workView(state, items),
    };
  });
  const needsOf = new Map(views.map(({ name, needs }) => [name, needs]));
  return views.map((view) => {
    const implied = new Set(view.needs.flatMap((name) => needsOf.get(name) ?? []));
    return { ...view, needs: view.needs.filter((name) => !implied.has(name)) };
  });
}

/** The JSON report's `steps`: for each pass with work, its stages with only what they do then. */
function stepViews(state: RunState, passes: Pass[], views: PassView[], stages: StageView[]): StepView[] {
  const begun = new Set<string>();
  return passes.flatMap(({ items, reasons }, i) => {
    const byStage = groupBy(items, ({ stage }) => stage);
    const parts = stages.flatMap((stage) => {
      const part = byStage.get(stage.name);
      if (!part) return [];
      const needs = stage.needs.filter((name) => begun.has(name));
      return { ...stage, ...workView(state, part), needs, gates: begun.has(stage.name) ? [] : stage.gates };
    });
    for (const { name } of parts) begun.add(name);
    return parts.length > 0 ? { stages: parts, parallelism: views[i]?.parallelism, reasons } : [];
  });
}

function laneViews(lanes: Lanes, changes: Change[]): LaneView[] {
  const all = lanes.conflicts(changes);
  // While a parent is unknown, that lane's entry holds all its members already.
  return all
    .filter(
      (it) => !all.some((other) => other !== it && other.name === it.name && other.parent === undefined),
    )
    .map(({ name, reason, parent, changes: members }) => {
      return { name, reason, parent, addresses: members.map(({ address }) => address.text) };
    });
}

function destroyNotes(work: Work): Note[] {
  const orders = deleteOrder(work, work.changes.filter(work.relayed));
  // A manifest's stage and an inferred one can hold the same deletes. The manifest's comes first.
  const stages = new Set([...groupBy(orders, ({ first }) => first[0]).values()].map(([it]) => it?.stage));
  const text = `Stages are destroyed in reverse, so other deletes will wait for those of: ${[...stages].join(', ')}.`;
  return stages.size > 0 ? [{ level: 'info', text }] : [];
}
