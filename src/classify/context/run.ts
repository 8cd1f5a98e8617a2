// Picks from the run's journal the writes that may explain an error, and says how each relates to what failed.
import type { ErrorRule } from '../../manifest/types.js';
import { anyOf, matcher } from '../../plan/stages/match.js';
import { addressOf, parseAddress, stepsOf, withoutKeys, type Address } from '../../terraform/address.js';
import type { Dependencies } from '../../terraform/graph.js';
import type { Change } from '../../terraform/plan.js';
import type { Context, Mentions, RunView, Verdict, RecentWrite } from '../types.js';
import { isResourceId } from './azure-id.js';
import { blockKey, Journal, sharedModules, type JournalEntry } from './journal.js';
import { errorKeys } from './keys.js';
import { Relations } from './relations.js';
import { factsOf } from './resource.js';

export type { JournalEntry };

export interface Situation {
  /** The address of what failed. It need not be a resource. */
  address: string;
  change?: Change;
  action?: Context['action'];
  /** The steps of earlier applies, then those of this one. Each list is oldest first, and is only ever added to. */
  journals: readonly (readonly JournalEntry[])[];
  /** Whether a step in flight is itself waiting for another, and so explains nothing. */
  isWaiting?: (address: string) => boolean;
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

/** A resource can depend on thousands of blocks. Beyond the nearest, a write counts only if the error names it. */
const NEAREST_BLOCKS = 100;

export function contextOf(situation: Situation): Context {
  const { address, action, earlier, rules = [] } = situation;
  return { userRules: rulesFor(address, rules), earlier, action, run: (said) => viewOf(situation, said) };
}

function viewOf(situation: Situation, said: Mentions): RunView {
  const { address: text, change, isWaiting, now } = situation;
  const journals = situation.journals.map((steps) => Journal.of(steps));
  const [graph, stateGraph] = [Relations.of(situation.graph), Relations.of(situation.stateGraph)];
  const address = parseAddress(text);
  const block = address?.block ?? text;
  const own = journals.flatMap((journal) => journal.at(text)).at(-1);
  const [startedAt, failedAt] = own && own.ok !== true ? [own.startedAt, own.endedAt ?? now] : [now, now];

  const counts = ({ change: other, action, endedAt, ok }: JournalEntry) => {
    // Of the resource's own steps only one can explain its error: the delete that began its replacement.
    if (other.address.text === text && !(ok && action === 'delete' && own?.action === 'create')) return false;
    if (endedAt === undefined) return !isWaiting?.(other.address.text);
    return ok === true && failedAt - endedAt <= SPREADS_WITHIN_MS;
  };
  const find = (keys: string[]) =>
    keys.flatMap((key) => journals.flatMap((it) => it.find(key))).filter(([step]) => counts(step));
  const keysOf = (blocks: Iterable<string>) =>
    nearest(blocks).map((it) => blockKey(it, address ? sharedModules(address, addressOf(it)) : []));

  const used = find(keysOf(graph.used(block))).filter(([{ action }]) => action !== 'delete');
  // Nearly everything depends on a resource group or a random suffix, so sharing one says nothing.
  const shared = new Set(
    used.flatMap(([step, { id }]) => (isResourceId(id) ? step.change.address.block : [])),
  );
  const resource = factsOf(text, change ?? own?.change, own?.action);
  const target = { ...resource, refs: [...resource.refs, ...used.flatMap(([, { id }]) => id ?? [])] };
  const related = [
    graph.above(block),
    graph.below(block),
    stateGraph.below(block),
    ...[...shared].map(graph.users),
  ];
  const candidates = new Map([...used, ...find([...related.flatMap(keysOf), ...errorKeys(said, target)])]);

  const relationOf = (other: Address): RecentWrite['relation'] => {
    if (address && !inSameInstance(address, other)) return undefined;
    if (graph.above(block).has(other.block)) return 'dependency';
    if (graph.below(block).has(other.block) || stateGraph.below(block).has(other.block)) return 'dependent';
    return graph.used(other.block).some((it) => shared.has(it)) ? 'sibling' : undefined;
  };
  const writes = [...candidates]
    .sort(([a], [b]) => a.startedAt - b.startedAt)
    .map(([{ change: made, endedAt = Infinity }, written]) => ({
      ...written,
      relation: relationOf(made.address),
      overlapped: endedAt > startedAt,
    }));
  return { target, writes };
}

function nearest(blocks: Iterable<string>): string[] {
  const some: string[] = [];
  for (const block of blocks) if (some.push(block) === NEAREST_BLOCKS) break;
  return some;
}

/** The graph has blocks only. It cannot tell that `module.m["a"]` uses nothing of `module.m["b"]`. */
function inSameInstance(a: Address, b: Address): boolean {
  if (!a.module.includes('[') || !b.module.includes('[')) return true;
  const others = stepsOf(b);
  const fork = stepsOf(a).findIndex((step, i) => step !== others[i]);
  return fork < 0 || withoutKeys(stepsOf(a)[fork] ?? '') !== withoutKeys(others[fork] ?? '');
}
