import type { Manifest, Stage } from '../../manifest/types.js';
import { reach, type Dependencies } from '../../terraform/graph.js';
import type { Change, Plan } from '../../terraform/plan.js';
import type { Reference } from '../../terraform/references.js';
import { entriesOf, hasUnknown } from '../../terraform/values.js';
import type { Membership } from '../stages/membership.js';
import { groupBy } from '../../collections.js';
import { blockOf } from '../../terraform/address.js';

/** An error of the full plan, with the nodes of Terraform's graph that it is about. */
export interface PlanError {
  /** Several where the error does not say in which call of a module it is, or has no place at all. */
  nodes: string[];
  kind: 'unknown-expansion' | 'provider' | 'placeless' | 'other';
  cause: string;
}

export interface DeferralInput {
  plan: Pick<Plan, 'reads' | 'unchanged'>;
  /** What each provider's configuration refers to, by its node, where the source makes that clear. */
  references: ReadonlyMap<string, Reference[] | undefined>;
  /** The plan's changes, without the perpetual diffs that this run has already applied. */
  changes: Change[];
  errors: PlanError[];
  graph: Dependencies;
  manifest: Manifest;
  membership: Membership;
  /** Stages whose gates have been passed. */
  opened: ReadonlySet<string>;
  /** Databricks blocks that name their workspace in `provider_config`. */
  workspaceScoped: string[];
  /** False for a node that the user's `-target` leaves out. */
  inScope: (node: string) => boolean;
}

export interface Deferral {
  /** Why each block's plan cannot be trusted yet. */
  blocks: Map<string, string>;
  /** The errors that deferral does not explain. */
  real: Set<PlanError>;
}

const WORKSPACE_TYPES = ['azurerm_databricks_workspace', 'azapi_resource', 'databricks_mws_workspaces'];

const isNew = ({ action }: Change) => action === 'create' || action === 'replace';

/** Finds the blocks that must be planned again once earlier work is applied. */
export function defer(evidence: DeferralInput): Deferral {
  const { graph, errors, inScope } = evidence;
  const reasons = new Map<string, string>();
  const seen = new Set<string>();
  const add = (root: string, reason: string, isProvider = false) => {
    for (const node of reach([root], graph.children, seen)) {
      reasons.set(node, node === root || isProvider ? reason : `it depends on ${root}, which is deferred`);
    }
  };

  const pendingBelow = graph.below(evidence.changes.map(blockOf));
  for (const { node, name } of graph.providers) {
    const blocker = providerBlocker(node, pendingBelow, evidence);
    if (blocker) add(node, `the provider ${name} is configured from ${blocker}`, true);
  }
  const newWorkspaces = evidence.changes.filter(
    (it) => isNew(it) && WORKSPACE_TYPES.includes(it.address.type),
  );
  for (const workspace of new Set(newWorkspaces.map(blockOf))) {
    const below = graph.below([workspace]);
    for (const block of evidence.workspaceScoped.filter((it) => below.has(it))) {
      add(block, `its provider_config names ${workspace}, which does not exist yet`);
    }
  }
  for (const { nodes } of errors.filter(({ kind }) => kind === 'unknown-expansion')) {
    const candidates = nodes.filter((node) => pendingBelow.has(node));
    for (const node of notPlanned(candidates, evidence))
      add(node, 'its count, for_each or import id is not known yet');
  }
  for (const { nodes, cause } of errors.filter(({ kind }) => kind === 'provider')) {
    for (const node of nodes.filter((it) => !reasons.has(it))) {
      const awaited = awaitedByLookup(node, evidence);
      if (awaited) add(node, `reading it failed, and ${awaited} is yet to be created (${cause})`);
    }
  }
  // An error with no file and line could be about any of its nodes. It is expected only if they are all deferred.
  const explained = ({ nodes, kind }: PlanError) =>
    nodes.some((node) => reasons.has(node)) &&
    (kind !== 'placeless' || nodes.every((node) => reasons.has(node) || !inScope(node)));
  for (const error of errors.filter((it) => it.kind === 'provider' && !explained(it))) {
    for (const node of error.nodes.filter((it) => comesLater(it, reasons, evidence))) {
      add(node, `planning it failed, and earlier work or a gate may cure that (${error.cause})`);
    }
  }
  return {
    blocks: new Map([...reasons].filter(([node]) => graph.blocks.has(node) && inScope(node))),
    real: new Set(errors.filter((error) => !explained(error))),
  };
}

/** The pending change or read that leaves a provider's configuration unknown. */
function providerBlocker(
  node: string,
  pendingBelow: Set<string>,
  evidence: DeferralInput,
): string | undefined {
  const { graph, plan, changes } = evidence;
  const nearest = graph.nearestManaged(node);
  if (nearest.length === 0) return undefined;
  // If the provider block could not be parsed, it may use anything that it depends on in the graph. If it could, a
  // block that the graph has and the parser missed still counts.
  const known = evidence.references.get(node);
  const unnamed = known
    ? nearest.filter((block) => !known.some((it) => it.block === block))
    : graph.above([node]);
  const references: Reference[] = [...(known ?? []), ...[...unnamed].map((block) => ({ block }))];
  const used = groupBy(references, ({ block }) => block);
  const leavesUnknown = ({ after }: Change, { attribute }: Reference) =>
    entriesOf(after).some(
      ([name, value]) => (attribute ? name === attribute : name !== 'tags') && hasUnknown(value),
    );
  const blockers = changes.filter((it) =>
    used.get(blockOf(it))?.some((to) => isNew(it) || leavesUnknown(it, to)),
  );
  const change = blockers.find((it) => nearest.includes(blockOf(it))) ?? blockers[0];
  if (change) return `${change.address.text}, which is yet to be ${change.action}d`;
  const read = plan.reads.find(({ block }) => used.has(block) && pendingBelow.has(block));
  return read && `${read.text}, which is yet to be read`;
}

/**
 * The resource still to be created that a data source depends on. Terraform waits for it only if the data source
 * refers to it directly. Given its name through a variable or a local, Terraform reads at once and finds nothing.
 */
function awaitedByLookup(node: string, { graph, changes }: DeferralInput): string | undefined {
  if (graph.blocks.get(node)?.managed !== false) return undefined;
  const [above, nearest] = [graph.above([node]), graph.nearestManaged(node)];
  const awaited = changes.filter((it) => isNew(it) && above.has(blockOf(it)));
  return (awaited.find((it) => nearest.includes(blockOf(it))) ?? awaited[0])?.address.text;
}

/**
 * A module may be called several times, and an error does not say in which call. These are the calls in which the block
 * got no plan.
 */
function notPlanned(nodes: string[], { plan, changes }: DeferralInput): string[] {
  const planned = new Set([...plan.unchanged.map(({ block }) => block), ...changes.map(blockOf)]);
  const missing = nodes.filter((node) => !planned.has(node));
  return missing.length > 0 ? missing : nodes;
}

/** Whether a node's stage has a gate still to pass, or comes after pending work. */
function comesLater(node: string, deferred: Map<string, string>, evidence: DeferralInput): boolean {
  const { graph, manifest, membership, opened } = evidence;
  const affected = reach([node], graph.children);
  const own = graph.blocks.get(node);
  const ownStage = own && membership.ofBlock(own);
  // A data source or provider that no stage names belongs with the resources that use it.
  const users = own?.managed || ownStage ? [node] : graph.managedAmong(affected);
  const stages = users.flatMap((block) => graph.blocks.get(block) ?? []).map((it) => membership.ofBlock(it));
  const stage = manifest.stages.find((it) => stages.includes(it));
  if (stage && stage.gates.length > 0 && !opened.has(stage.name)) return true;

  const needed = (from: Stage) =>
    reach([from], (it) => manifest.stages.filter(({ name }) => it.needs.includes(name)));
  const earlier = stage ? needed(stage) : new Set(manifest.stages);
  const upstream = reach([node], graph.parents);
  const configured = graph.providers.some(
    (it) => upstream.has(it.node) && graph.nearestManaged(it.node).length > 0,
  );
  return evidence.changes.some((change) => {
    if (affected.has(blockOf(change)) || deferred.has(blockOf(change))) return false;
    const owner = membership.ofInstance(change.address);
    return owner ? owner !== stage && earlier.has(owner) : configured;
  });
}
