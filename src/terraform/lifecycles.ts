// What the order of passes depends on, and that `show -json` does not tell.
import { groupBy } from '../collections.js';
import { addressOf, blockOf } from './address.js';
import { Dependencies, reach } from './graph.js';
import { bodiesIn, type Body } from './hcl.js';
import type { Change } from './plan.js';
import { traversalsFrom, type Traversal } from './references.js';
import type { Source } from './source.js';
import { instancesOf, type State } from './state.js';
import { entriesOf, hasUnknown, memberOf } from './values.js';

export interface Lifecycles {
  /** The blocks in which `create_before_destroy` is written. What they depend on inherits it. */
  createFirst: ReadonlySet<string>;
  /** The instances that state remembers as `create_before_destroy`. Terraform deletes those after their users change. */
  deletedLast: ReadonlySet<string>;
  /** For each block that loses instances, the blocks that its `count` or `for_each` refers to. */
  expansions: Dependencies;
  /** For each place that calls `timestamp()` or `uuid()`, the blocks that it changes in every plan. */
  perpetual: ReadonlyMap<string, ReadonlySet<string>>;
  /** For each block that changes, the blocks in its `replace_triggered_by`. Read only if there is such a place. */
  triggers: Dependencies;
}

export const NO_LIFECYCLES: Lifecycles = {
  createFirst: new Set(),
  deletedLast: new Set(),
  expansions: new Dependencies([], []),
  perpetual: new Map(),
  triggers: new Dependencies([], []),
};

/** The blocks that every plan changes, whichever call is the cause. */
export function perpetualBlocks({ perpetual }: Lifecycles): Set<string> {
  return new Set([...perpetual.values()].flatMap((blocks) => [...blocks]));
}

const CHANGING_CALL = /\b(timestamp|plantimestamp|uuid)\(\)/;

/**
 * `mentions` searches the configuration's text, and is given where the changes are cut into passes. A file that the
 * parser cannot read tells nothing. The check before each apply still stops what would come of that.
 */
export async function readLifecycles(
  source: Source,
  graph: Dependencies,
  changes: Change[],
  state: State,
  mentions?: (pattern: RegExp) => boolean,
): Promise<Lifecycles> {
  const [createFirst, expansions, { perpetual, triggers }] = await Promise.all([
    createFirstBlocks(source, changes).catch(() => NO_LIFECYCLES.createFirst),
    expansionsOf(source, graph, mentions ? changes : []).catch(() => NO_LIFECYCLES.expansions),
    perpetualDiffs(source, mentions?.(CHANGING_CALL) ? changes : []).catch(() => NO_LIFECYCLES),
  ]);
  const deletedLast = instancesOf(state).filter((it) => it.create_before_destroy && !it.deposed);
  return {
    createFirst,
    expansions,
    perpetual,
    triggers,
    deletedLast: new Set(deletedLast.map((it) => it.address)),
  };
}

async function createFirstBlocks(source: Source, changes: Change[]): Promise<Set<string>> {
  if (!changes.some(({ createFirst, deposed }) => createFirst || deposed.length > 0)) return new Set();
  const isSet = (it: Body) => it.create_before_destroy === true || it.create_before_destroy === 'true';
  const blocks = [...(await source.resources(/\bcreate_before_destroy\b/))];
  return new Set(blocks.filter(([, body]) => bodiesIn(body.lifecycle).some(isSet)).map(([block]) => block));
}

const blockIn = ({ path, steps }: Traversal) => path + steps.slice(0, steps[0] === 'data' ? 3 : 2).join('.');

async function expansionsOf(source: Source, graph: Dependencies, changes: Change[]): Promise<Dependencies> {
  const removed = changes.filter(
    ({ action, address }) => action === 'delete' && address.text !== address.block,
  );
  const [blocks, changing] = [new Set(removed.map(blockOf)), graph.below(changes.map(blockOf))];
  const wanted = [...blocks].filter((block) => changing.has(block));
  const bodies = wanted.length > 0 ? await source.resources(/\b(count|for_each)\b/) : new Map<string, Body>();
  const edges: [string, string][] = [];
  for (const block of wanted) {
    const { module } = addressOf(block);
    const written: [string, Body | undefined][] = [[module, bodies.get(block)]];
    for (const { index, 1: call = '' } of module.matchAll(/module\.([^.]+)\./g)) {
      const caller = module.slice(0, index);
      written.push([caller, (await source.declared(caller, 'module')).get(call)]);
    }
    for (const [path, body] of written) {
      const named = (await traversalsFrom(source, path, [body?.count, body?.for_each])).map(blockIn);
      const reads = named.filter((it) => graph.blocks.get(it)?.managed === false);
      for (const other of graph.managedAmong([...named, ...graph.above(reads)])) edges.push([block, other]);
    }
  }
  return new Dependencies([], edges);
}

async function perpetualDiffs(
  source: Source,
  changes: Change[],
): Promise<Pick<Lifecycles, 'perpetual' | 'triggers'>> {
  if (changes.length === 0) return NO_LIFECYCLES;
  const calls = (value: unknown) => CHANGING_CALL.test(JSON.stringify(value) ?? '');
  const bodies = await source.resources();
  const origins = new Set<string>();
  const triggers: [string, string][] = [];
  const edges: [string, string][] = [];
  for (const [block, some] of groupBy(changes, blockOf)) {
    const body = bodies.get(block);
    const { module } = addressOf(block);
    const triggeredBy = bodiesIn(body?.lifecycle).map((it) => it.replace_triggered_by);
    for (const it of await traversalsFrom(source, module, triggeredBy)) triggers.push([block, blockIn(it)]);
    const written = [...new Set(some.flatMap(causesOf))].map((it) =>
      it === 'lifecycle' ? triggeredBy : body?.[it],
    );
    if (calls(written)) origins.add(block);
    for (const traversal of await traversalsFrom(source, module, written)) {
      edges.push([block, blockIn(traversal)]);
      if (calls(traversal.definition)) origins.add(blockIn(traversal));
    }
  }
  const { children } = new Dependencies([], edges);
  const perpetual = new Map([...origins].map((origin) => [origin, reach([origin], children)]));
  return { perpetual, triggers: new Dependencies([], triggers) };
}

/** The arguments that may bring a change back in the next plan: those that are unknown, and its triggers. */
function causesOf({ action, after, reason, replacePaths }: Change): string[] {
  const forcing = action === 'replace' && replacePaths.map(([name]) => String(name));
  const unknown = (forcing || entriesOf(after).map(([name]) => name)).filter((name) =>
    hasUnknown(memberOf(after, name)),
  );
  return reason === 'replace_by_triggers' ? [...unknown, 'lifecycle'] : unknown;
}
