// Small plans and graphs, written by hand, for the pure decisions.
import { parseManifest } from '../../src/manifest/parse.js';
import { NO_MANIFEST } from '../../src/manifest/types.js';
import { inferStages } from '../../src/plan/stages/infer.js';
import { Membership } from '../../src/plan/stages/membership.js';
import { schedule } from '../../src/plan/schedule.js';
import type { Work } from '../../src/plan/work.js';
import { addressOf, parseAddress } from '../../src/terraform/address.js';
import { Dependencies } from '../../src/terraform/graph.js';
import type { Action, Change } from '../../src/terraform/plan.js';

export const change = (address: string, action: Action = 'create', more: Partial<Change> = {}): Change => ({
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

export interface Case extends Partial<Work> {
  changes: Change[];
  edges?: string[];
  yaml?: string;
}

export function workOf({ edges = [], yaml, ...given }: Case): Work {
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
    held: new Set(),
    failedStages: new Set(),
    retrying: new Set(),
    failedUpdates: new Set(),
    contended: new Set(),
    relayed: () => false,
    mayEndUntargeted: true,
    piecemeal: new Set(),
    ...given,
  };
}

/** The schedule, with each pass as its sorted addresses; `!` marks one that runs serially. */
export function scheduled(given: Case) {
  const result = schedule(workOf(given));
  const all = result.steps.flatMap((step) => step.passes);
  const passes = all.map(({ changes, conflicts, parallelism }) => {
    const addresses = changes.map(({ address }) => address.text).sort();
    return (conflicts.length > 0 || parallelism === 1 ? '!' : '') + addresses.join(' ');
  });
  return { ...result, all, passes };
}
