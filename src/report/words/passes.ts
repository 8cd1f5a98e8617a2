// What every view says of the passes of a plan.
import type { ChangeView, DeferredView, PassView, PlanView } from '../../run/summary/types.js';
import { REST } from '../../plan/work.js';
import { groupBy } from '../../collections.js';
import { oneLine } from '../text.js';
import { bounded, names, plural, time } from './basic.js';
import { batchTitle } from './rollout.js';

const PLANNED: [ChangeView['action'], string][] = [
  ['import', 'to import'],
  ['create', 'to add'],
  ['update', 'to change'],
  ['replace', 'to replace'],
  ['delete', 'to destroy'],
  ['forget', 'to forget'],
  ['move', 'to move'],
];

/** The passes of a report from release 0.1.0 have only a size. Its steps or stages say what is in them. */
export function passesOf({ passes, steps, stages }: PlanView): PassView[] {
  if (stages.length === 0 || passes.some((pass) => pass.changes ?? pass.deferred)) return passes;
  return (steps ?? stages.map((stage) => ({ stages: [stage], reasons: [] }))).map((step) => ({
    ...step,
    stages: step.stages.map(({ name }) => name),
    size: step.stages.flatMap((stage) => stage.changes).length,
    changes: step.stages.flatMap((stage) => stage.changes),
    deferred: step.stages.flatMap((stage) => stage.deferred),
    before: step.stages.flatMap((stage) => stage.before ?? []),
    gates: step.stages.flatMap((stage) => stage.gates),
    after: step.stages.flatMap((stage) => stage.after ?? []),
  }));
}

/** Whether the run is more than one plain `terraform apply`. */
export function hasOrder(view: PlanView): boolean {
  const passes = passesOf(view);
  const isPlain = (pass: PassView) =>
    !pass.batch &&
    [pass.deferred, pass.before, pass.gates, pass.verify, pass.after, pass.finally, pass.outside].every(
      (list) => !list?.length,
    );
  return passes.length > 1 || !passes.every(isPlain);
}

/** Such as "2 to add, 1 to replace". It has no zeros, so that no tool takes it for Terraform's total. */
export function workSize(changes: ChangeView[], deferred: DeferredView[]): string {
  const byAction = groupBy(changes, ({ action }) => action);
  const parts = PLANNED.flatMap(([action, words]) => {
    const count = byAction.get(action)?.length;
    return count ? `${count} ${words}` : [];
  });
  return [...parts, ...(deferred.length > 0 ? [`${deferred.length} deferred`] : [])].join(', ');
}

export interface PassEntry {
  /** Counted from 1. */
  number: number;
  /** Its stages, and its batch. */
  title: string;
  size: string;
  /** Why it is a pass of its own, and what comes before its changes. */
  opening: string[];
  changes: ChangeView[];
  deferred: DeferredView[];
  /** What follows its changes. */
  closing: string[];
}

const labelled = (label: string, texts: string[] = []) => texts.map((text) => `${label}: ${oneLine(text)}`);

function outsideLines({ outside = [] }: PassView): string[] {
  const groups = [...groupBy(outside, ({ stage, why }) => `${stage} ${why}`).values()];
  return bounded(groups, 8, (group) => {
    const addresses = names(
      group.map(({ address }) => address),
      3,
    );
    return `takes ${addresses} from stage ${oneLine(group[0]?.stage ?? '')}: ${oneLine(group[0]?.why ?? '')}`;
  });
}

/** The passes in the order in which they run. A reason that an earlier pass gave is left out. */
export function passEntries(view: PlanView): PassEntry[] {
  const stageViews = new Map(view.stages.map((stage) => [stage.name, stage]));
  const [begun, said] = [new Set<string>(), new Set<string>()];
  const once = (reason: string) => !said.has(reason) && Boolean(said.add(reason));
  return passesOf(view).map((pass, index) => {
    const { stages, batch, changes = [], deferred = [], parallelism, bakeMs } = pass;
    const beginning = stages.flatMap((name) => (begun.has(name) ? [] : (stageViews.get(name) ?? [])));
    // The reason for an inferred stage already names what it waits for.
    const needs = beginning.flatMap((it) => (it.inferred ? [] : it.needs.filter((name) => begun.has(name))));
    const why = [
      // The reason of a deferred block says the same, and stands beside that block.
      ...beginning.flatMap((stage) => (stage.deferred.length === 0 && stage.inferred) || []),
      ...pass.reasons,
    ];
    for (const name of stages) begun.add(name);
    const stageNames = names(stages.map((name) => (name === REST ? `${REST} (in no stage)` : name)));
    return {
      number: index + 1,
      title: batch ? `${stageNames}, ${batchTitle(batch)}` : stageNames,
      size: workSize(changes, deferred) || 'no changes',
      opening: [
        ...labelled('why', why.filter(once)),
        ...(needs.length > 0 ? [`after: ${names([...new Set(needs)])}`] : []),
        ...outsideLines(pass),
        ...(parallelism ? [`parallelism: ${parallelism}`] : []),
        ...labelled('first runs its hook', pass.before),
        ...labelled('waits for its gate', pass.gates),
      ],
      changes,
      deferred,
      closing: [
        ...labelled('then verifies', pass.verify),
        ...(bakeMs ? [`then bakes: verify must keep passing for ${time(bakeMs)}`] : []),
        ...labelled('then runs its hook', pass.after),
        ...labelled('finally runs its hook', pass.finally),
      ],
    };
  });
}

/** What holds for the whole run: the time of its bakes, where it stops, and the hooks around it. */
export function wholeRunSentences(view: PlanView): string[] {
  const { passes, until, onSuccess, onFailure } = view;
  const bakeMs = passes.reduce((sum, pass) => sum + (pass.bakeMs ?? 0), 0);
  return [
    ...(bakeMs > 0 ? [`Baking will take at least ${time(bakeMs)}.`] : []),
    ...(until === undefined ? [] : [`azstage will stop after stage ${oneLine(until)}, as --until asks.`]),
    ...labelled('If the apply succeeds, azstage runs', onSuccess),
    ...labelled('If the apply fails, azstage runs', onFailure),
  ];
}

export const passCount = (view: PlanView): string => plural(passesOf(view).length, 'pass', 'passes');

/** For the last line of a plan, such as "3 passes, 1 block deferred". */
export function planShape(view: PlanView): string {
  if (!hasOrder(view)) return view.lanes.length > 0 ? 'one apply, with lanes' : 'nothing to order';
  const deferred = passesOf(view).flatMap((pass) => pass.deferred ?? []).length;
  return deferred > 0 ? `${passCount(view)}, ${plural(deferred, 'block')} deferred` : passCount(view);
}
