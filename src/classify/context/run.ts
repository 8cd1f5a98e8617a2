// Turns the engine's journal and graphs into what `classify` needs to know about the run.
import type { ErrorRule } from '../../manifest/types.js';
import { anyOf, matcher } from '../../plan/stages/match.js';
import { parseAddress, stepsOf, withoutKeys, type Address } from '../../terraform/address.js';
import { reach, type Dependencies } from '../../terraform/graph.js';
import type { Change } from '../../terraform/plan.js';
import type { Context, RunView, Verdict, Write } from '../types.js';
import { isResourceId } from './azure-id.js';
import { resourceOf } from './resource.js';

/** One call to a provider: an entry of the run's journal. */
export interface Step {
  change: Change;
  action: 'create' | 'update' | 'delete';
  /** The object's id, once the step has succeeded. */
  id?: string;
  startedAt: number;
  /** Absent while the step is in flight. */
  endedAt?: number;
  ok?: boolean;
}

export interface Situation {
  /** What failed. It need not be a resource. */
  address: string;
  change?: Change;
  action?: Context['action'];
  /** The whole run, oldest first, with the failed step itself. */
  journal: readonly Step[];
  graph: Dependencies;
  stateGraph: Dependencies;
  now: number;
  rules?: readonly ErrorRule[];
  earlier?: readonly Verdict[];
}

/** Role assignments are the slowest to spread, and Microsoft allows them this long. */
export const SPREADS_WITHIN_MS = 30 * 60_000;

/** The manifest's `errors` entries whose `targets` hold the address. */
export function rulesFor(text: string | undefined, rules: readonly ErrorRule[]): ErrorRule[] {
  const address = parseAddress(text ?? '');
  return rules.filter(
    ({ targets }) =>
      targets.length === 0 || (address && anyOf(targets.map((it) => matcher(it.text)))(address)),
  );
}

/** Most errors never ask about the run, so the view is built on first use. */
export function contextOf(situation: Situation): Context {
  const { address, action, earlier, rules = [] } = situation;
  let view: RunView | undefined;
  return { userRules: rulesFor(address, rules), earlier, action, run: () => (view ??= viewOf(situation)) };
}

function viewOf({ address: text, change, journal, graph, stateGraph, now }: Situation): RunView {
  const address = parseAddress(text);
  const block = address?.block ?? text;
  const own = journal.findLast((step) => step.change.address.text === text);
  const [startedAt, failedAt] = own && own.ok !== true ? [own.startedAt, own.endedAt ?? now] : [now, now];
  const recent = journal.filter(
    ({ change: other, endedAt, ok }) =>
      other.address.text !== text &&
      (endedAt === undefined || (ok && failedAt - endedAt <= SPREADS_WITHIN_MS)),
  );
  const inReach = (step: Step) => !address || inSameInstance(address, step.change.address);

  const nearest = new Set(graph.nearestManaged(block));
  const used = recent.filter(
    (it) => it.action !== 'delete' && nearest.has(it.change.address.block) && inReach(it),
  );
  // Nearly everything depends on a resource group or a random suffix, so sharing one says nothing.
  const shared = used
    .filter(({ id }) => isResourceId(id?.toLowerCase()))
    .map((it) => it.change.address.block);
  const onward = (node: string) => (graph.blocks.get(node)?.managed ? [] : graph.children(node));
  const beside = reach([...new Set(shared)].flatMap(graph.children), onward);
  const above = graph.above([block]);
  const below = new Set([...graph.below([block]), ...stateGraph.below([block])]);

  const relationOf = (step: Step): Write['relation'] => {
    const other = step.change.address.block;
    if (!inReach(step)) return undefined;
    if (above.has(other)) return 'dependency';
    if (below.has(other)) return 'dependent';
    return beside.has(other) ? 'sibling' : undefined;
  };
  const target = resourceOf(text, change ?? own?.change, own?.action);
  return {
    target: { ...target, refs: [...target.refs, ...used.flatMap(({ id }) => id?.toLowerCase() ?? [])] },
    writes: recent.map((step) => {
      const { action, change: made, endedAt = Infinity } = step;
      const { address, id, values, refs, old } = resourceOf(made.address.text, made, action, step.id);
      return {
        address,
        id,
        values,
        refs,
        old,
        action,
        relation: relationOf(step),
        overlapped: endedAt > startedAt,
      };
    }),
  };
}

/** The graph has blocks only. It cannot tell that `module.m["a"]` uses nothing of `module.m["b"]`. */
function inSameInstance(a: Address, b: Address): boolean {
  if (!a.module.includes('[') || !b.module.includes('[')) return true;
  const others = stepsOf(b);
  const fork = stepsOf(a).findIndex((step, i) => step !== others[i]);
  return fork < 0 || withoutKeys(stepsOf(a)[fork] ?? '') !== withoutKeys(others[fork] ?? '');
}
