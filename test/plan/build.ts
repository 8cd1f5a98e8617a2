// Small plans and graphs, written by hand, for the pure decisions.
import { parseManifest } from '../../src/manifest/parse.js';
import { NO_MANIFEST } from '../../src/manifest/types.js';
import { inferStages } from '../../src/plan/stages/infer.js';
import { Membership } from '../../src/plan/stages/membership.js';
import { Lanes } from '../../src/lanes/lanes.js';
import { stoppedBy } from '../../src/plan/stopped.js';
import { schedule } from '../../src/plan/schedule.js';
import { changesOf, type Work } from '../../src/plan/work.js';
import { addressOf, parseAddress } from '../../src/terraform/address.js';
import { Dependencies } from '../../src/terraform/graph.js';
import { NO_LIFECYCLES, type Lifecycles } from '../../src/terraform/lifecycles.js';
import type { ChangeAction, Change } from '../../src/terraform/plan.js';

export const change = (
  address: string,
  action: ChangeAction = 'create',
  more: Partial<Change> = {},
): Change => ({
  address: addressOf(address),
  action,
  createFirst: false,
  deposed: [],
  replacePaths: [],
  before: action === 'create' ? null : {},
  after: action === 'delete' ? null : {},
  afterSensitive: {},
  ...more,
});

/** Each line is a chain such as `child > parent > grandparent`, or a lone node. */
export function graphOf(...chains: string[]) {
  const paths = chains.map((chain) => chain.split(' > '));
  const isBlock = (node: string) =>
    parseAddress(node) && !/^(local|var|output)\.|\.(var|output)\./.test(node);
  return new Dependencies(
    paths.flat().filter(isBlock),
    paths.flatMap((path) => path.slice(1).map((parent, i) => [path[i], parent] as [string, string])),
  );
}

export const manifestOf = (yaml?: string) => (yaml ? parseManifest(yaml, 'stages.yaml') : NO_MANIFEST);

export interface Case extends Partial<Omit<Work, 'lifecycles'>> {
  changes: Change[];
  lifecycles?: Partial<Lifecycles>;
  /** Addresses that have failed. What they hold back is left out of the passes. */
  failed?: string[];
  edges?: string[];
  yaml?: string;
}

export function workOf({ edges = [], yaml, lifecycles, ...given }: Case): Work {
  const manifest = manifestOf(yaml);
  const graph = graphOf(...edges, ...given.changes.map(({ address }) => address.block));
  return {
    deferred: new Map(),
    graph,
    stateGraph: graphOf(),
    manifest,
    membership: new Membership(manifest),
    inferred: inferStages(graph, manifest),
    destroy: false,
    unchanged: [],
    targets: [],
    lifecycles: { ...NO_LIFECYCLES, ...lifecycles },
    contended: new Set(),
    relayed: () => false,
    ...given,
  };
}

/** The schedule, with each pass that has changes as its sorted addresses; `!` marks one that runs serially. */
export function scheduled(given: Case) {
  const work = workOf(given);
  const result = schedule(work);
  const tried = result.passes.filter(({ items }) =>
    items.some((it) => given.failed?.includes(it.address.text)),
  );
  const standing = {
    left: new Set(result.passes.flatMap(({ items }) => items)),
    begun: new Set(tried.flatMap(({ items }) => items)),
  };
  const held = stoppedBy({ addresses: given.failed ?? [], stages: [] }, result, work, standing).items;
  const all = result.passes
    .map((pass) => ({ ...pass, items: pass.items.filter((it) => !held.has(it)) }))
    .filter(({ items }) => items.some((it) => it.change));
  const passes = all.map(({ items, parallelism }) => {
    const isAlone = (item: (typeof items)[0]) =>
      !items.some((it) => it !== item && it.change === item.change);
    const addresses = items
      .filter((it) => it.change && (!it.old || isAlone(it)))
      .map(({ address, old }) => address.text + (old ? '(old)' : ''));
    const isSerial = new Lanes(work).unrelayed(changesOf(items)).length > 0 || parallelism === 1;
    return (isSerial ? '!' : '') + addresses.sort().join(' ');
  });
  return { ...result, all, passes, schedule: result };
}

export const stages = (...lines: string[]) => `stages:\n${lines.map((line) => `  - { ${line} }`).join('\n')}`;
export const GATE = 'wait_for: [{ http: example.test }]';
export const VERIFY = 'verify: [{ http: example.test }]';
export const all = (action: ChangeAction, ...addresses: string[]) =>
  addresses.map((it) => change(it, action));
export const creates = (...addresses: string[]) => all('create', ...addresses);
