// Gathers from the survey's errors and the `.tf` files what the pure decisions about deferral need.
import { defer } from '../../schedule/deferral/deferral.js';
import { findHazards, findTriggered, type Hazard, type Triggered } from '../../schedule/deferral/hazards.js';
import { blockMatcher, anyOf } from '../../schedule/stages/match.js';
import type { Address } from '../../terraform/address.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { reach } from '../../terraform/graph.js';
import type { Plan } from '../../terraform/plan.js';
import { referencesOf } from '../../terraform/references.js';
import { bodiesIn, expression } from '../../terraform/hcl.js';
import { locateErrors } from './locate-errors.js';
import type { Session } from '../session.js';

export async function findDeferred(
  session: Session,
  plan: Plan,
  diagnostics: Diagnostic[],
): Promise<{ deferred: Map<string, string>; real: Diagnostic[] }> {
  const { graph, ledger, manifest, membership, request } = session;
  const errors = await locateErrors(session, plan, diagnostics);
  const { expected, fresh } = ledger.sort(plan.changes, graph);
  const isTargeted = anyOf(request.targets.map(blockMatcher));
  const scope = reach(
    [...graph.blocks.values()].filter(isTargeted).map(({ block }) => block),
    graph.parents,
  );
  const usesDatabricks = [...graph.blocks.values()].some(({ type }) => type.startsWith('databricks_'));
  const scoped = usesDatabricks ? [...(await resources(session, /\bprovider_config\b/))] : [];
  const pendingBelow = graph.below(plan.changes.map(({ address }) => address.block));
  const references = graph.providers
    .filter(({ node }) => pendingBelow.has(node))
    // Source that the parser cannot read only makes the deferral coarser.
    .map(
      async (it) => [it.node, await referencesOf(session.project.source, it).catch(() => undefined)] as const,
    );
  const { blocks, real } = defer({
    plan,
    references: new Map(await Promise.all(references)),
    changes: [...expected, ...fresh],
    errors: [...errors.keys()],
    graph,
    manifest,
    membership,
    opened: ledger.opened,
    workspaceScoped: scoped
      .filter(([, body]) => namesWorkspace(body.provider_config))
      .map(([block]) => block),
    inScope: (node) => request.targets.length === 0 || scope.has(node),
  });
  return { deferred: blocks, real: [...errors].filter(([error]) => real.has(error)).map(([, it]) => it) };
}

/** What would go wrong for the deferred instances that exist, if the pending changes went ahead without them. */
export async function findRisks(
  session: Session,
  plan: Plan,
): Promise<{ hazards: Hazard[]; triggered: Triggered[] }> {
  const { ledger, graph, request } = session;
  // A refresh against the wrong server finds everything gone, and then lists it only as drift.
  const known = new Map(
    [...plan.state.map(({ address }) => address), ...plan.drifted].map((it) => [it.text, it]),
  );
  // What is to be forgotten needs neither its provider nor its parent.
  for (const { action, address } of plan.changes) if (action === 'forget') known.delete(address.text);
  const existing: Address[] = [...known.values()].filter((it) => it.managed && ledger.deferred.has(it.block));
  if (existing.length === 0) return { hazards: [], triggered: [] };
  const changes = [...ledger.pending.values()];
  const references = [...(await resources(session, /\breplace_triggered_by\b/))].map(([block, body]) => {
    const written = bodiesIn(body.lifecycle).flatMap((it) => it.replace_triggered_by);
    return [block, written.flatMap((it) => expression(it) ?? [])] as const;
  });
  return {
    hazards: findHazards(changes, existing, [graph, ledger.stateGraph]).filter(
      ({ destroyed }) => !request.replaces.includes(destroyed.address.text),
    ),
    triggered: findTriggered(changes, existing, new Map(references)),
  };
}

function namesWorkspace(providerConfig: unknown): boolean {
  // As a block it has attributes; as an attribute it may be one expression.
  const written = [providerConfig, ...bodiesIn(providerConfig).map((body) => body.workspace_id)];
  return written.some((value) => typeof value === 'string' && value.includes('${'));
}

async function resources(
  { project }: Session,
  mention: RegExp,
): Promise<Map<string, Record<string, unknown>>> {
  try {
    return await project.source.resources(mention);
  } catch (error) {
    throw new UserError('Cannot read the configuration of the deferred blocks', String(error));
  }
}
