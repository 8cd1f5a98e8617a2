import { hookedOwners } from '../../hooks/due.js';
import { endingHookTexts, stageHookTexts } from '../../hooks/view.js';
import type { Gate } from '../../manifest/types.js';
import { Lanes } from '../../schedule/lanes/lanes.js';
import type { Placed } from '../../schedule/stages/place.js';
import { laneReasons, type Pass } from '../../schedule/schedule.js';
import { blockOf, groupBy } from '../../schedule/work.js';
import { countsOf, sum, viewOf } from './counts.js';
import { scheduleOf, stagesOf, workOf } from '../state/pending.js';
import type { RunState } from '../state/run-state.js';
import type { Note, PassView, PlanView, StageView } from './types.js';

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
    notes: [...warnings.map((text) => ({ level: 'warning' as const, text })), ...notes],
    counts: sum(stages.map(({ counts }) => counts)),
  };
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
  const changes = items.flatMap(({ change }) => change ?? []);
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
      .filter((stage) => stage.name === name)
      .flatMap(({ gates }) => gates.map(gateText)),
    counts: sum(changes.map(countsOf)),
    changes: changes.map(viewOf),
    deferred: items
      .filter(({ change }) => !change)
      .map(({ address: { block } }) => ({ block, reason: state.deferred.get(block) ?? '' })),
  };
}
