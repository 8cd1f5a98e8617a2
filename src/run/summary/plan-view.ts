import { hookedOwners } from '../../checks/due.js';
import { endingHookTexts, stageHookTexts } from '../../checks/view.js';
import type { Gate } from '../../manifest/types.js';
import { laneReasons, Lanes } from '../../lanes/lanes.js';
import type { Placed } from '../../plan/stages/place.js';
import type { Pass, Step } from '../../plan/schedule.js';
import { deleteOrder } from '../../plan/stages/reverse.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';
import { countsOf, sum, viewOf } from './counts.js';
import { scheduleOf, stagesOf, workOf } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import type { Note, PassView, PlanView, StageView, StepView } from './types.js';

export function gateText(gate: Gate): string {
  return gate.kind === 'http' ? `http ${gate.url}` : `command ${gate.argv.join(' ')}`;
}

/** The schedule, as the user sees it. */
export function planView(
  state: RunState,
  notes: Note[],
): Omit<PlanView, 'diff' | 'outputsDiff' | 'hasChanges'> {
  const { steps, warnings } = scheduleOf(state);
  const byStage = groupBy(
    steps.flatMap(({ items }) => items),
    ({ stage }) => stage,
  );
  const hooked = [...byStage.values()].map((items) => hookedOwners(state.manifest.stages, items));
  const stages = [...byStage].map(([name, items], i) => ({
    ...stageView(state, name, items, byStage),
    ...stageHookTexts(hooked, i),
  }));
  const needsOf = new Map(stages.map(({ name, needs }) => [name, needs]));
  for (const stage of stages) {
    const implied = new Set(stage.needs.flatMap((name) => needsOf.get(name) ?? []));
    stage.needs = stage.needs.filter((name) => !implied.has(name));
  }
  const passes = steps.flatMap((step) => step.passes);
  const lanes = new Lanes(workOf(state));
  return {
    stages,
    ...(state.request.mode !== 'destroy' && endingHookTexts(state.manifest)),
    steps: stepViews(state, steps, stages),
    passes: passes.map((pass) => passView(state, pass)),
    lanes: steps
      .map(({ items }) => lanes.conflicts(items.flatMap(({ change }) => change ?? [])))
      // While a parent is unknown, that lane's entry holds all its members already.
      .flatMap((all) =>
        all.filter(
          (it) => !all.some((other) => other !== it && other.name === it.name && other.parent === undefined),
        ),
      )
      .map(({ name, reason, parent, changes }) => ({
        name,
        reason,
        parent,
        addresses: changes.map(({ address }) => address.text),
      })),
    notes: [
      ...warnings.map((text) => ({ level: 'warning' as const, text })),
      ...destroyNotes(state),
      ...notes,
    ],
    counts: sum(stages.map(({ counts }) => counts)),
  };
}

/** One for each pass, in which a stage shows only what it does then. Deferred blocks follow their step's last. */
function stepViews(state: RunState, steps: Step[], stages: StageView[]): StepView[] {
  const begun = new Set<string>();
  return steps.flatMap(({ items, passes }) =>
    (passes.length > 0 ? passes : [undefined]).map((pass, index, all) => {
      const own = new Set(pass?.changes);
      const some = items.filter(({ change }) => (change ? own.has(change) : index === all.length - 1));
      const byStage = groupBy(some, ({ stage }) => stage);
      const parts = stages.flatMap((stage) => {
        const part = byStage.get(stage.name);
        if (!part) return [];
        const needs = stage.needs.filter((name) => begun.has(name));
        return { ...stage, ...workView(state, part), needs, gates: begun.has(stage.name) ? [] : stage.gates };
      });
      for (const { name } of parts) begun.add(name);
      const parallelism = pass && passView(state, pass).parallelism;
      return { stages: parts, parallelism, reasons: pass?.reasons ?? [] };
    }),
  );
}

function destroyNotes(state: RunState): Note[] {
  const work = workOf(state);
  const orders = deleteOrder(work, work.changes.filter(work.relayed));
  // A manifest's stage and an inferred one can hold the same deletes. The manifest's comes first.
  const stages = new Set([...groupBy(orders, ({ first }) => first[0]).values()].map(([it]) => it?.stage));
  const text = `Stages are destroyed in reverse, so other deletes will wait for those of: ${[...stages].join(', ')}.`;
  return stages.size > 0 ? [{ level: 'info', text }] : [];
}

function passView(state: RunState, pass: Pass): PassView {
  const { changes, conflicts, parallelism, reasons } = pass;
  return {
    stages: stagesOf(state, changes),
    size: changes.length,
    parallelism: conflicts.length > 0 ? 1 : parallelism,
    reasons: [...new Set([...reasons, ...laneReasons(conflicts)])],
  };
}

function stageView(state: RunState, name: string, items: Placed[], all: Map<string, Placed[]>): StageView {
  const { inferred, graph } = state.layout;
  const groups = [...new Set(items.map(({ group }) => group))];
  const [group] = groups;
  const earlier = [...all].slice(0, [...all.keys()].indexOf(name));
  const above = graph.above(items.map(blockOf));
  const waitsFor = (other: Placed) => group?.needs.has(other.group) || above.has(blockOf(other));
  return {
    name,
    needs: earlier.filter(([, others]) => others.some(waitsFor)).map(([other]) => other),
    inferred: items.map((item) => inferred.get(blockOf(item))).find((it) => it?.name === name)?.reason,
    gates: groups
      .flatMap(({ gated }) => gated)
      .filter((stage) => stage.name === name && !state.gates.has(name))
      .flatMap(({ gates }) => gates.map(gateText)),
    ...workView(state, items),
  };
}

function workView(state: RunState, items: Placed[]): Pick<StageView, 'counts' | 'changes' | 'deferred'> {
  const changes = items.flatMap(({ change }) => change ?? []);
  return {
    counts: sum(changes.map(countsOf)),
    changes: changes.map(viewOf),
    deferred: items
      .filter(({ change }) => !change)
      .map(({ address: { block } }) => ({ block, reason: state.deferred.get(block) ?? '' })),
  };
}
