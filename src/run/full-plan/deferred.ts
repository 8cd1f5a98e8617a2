// Gathers, from a plan's errors and the `.tf` files, what the decisions about deferred blocks need.
import { defer } from '../../plan/deferral/deferral.js';
import { anyOf, blockMatcher } from '../../plan/stages/match.js';
import { blockOf } from '../../terraform/address.js';
import { UserError, type Diagnostic } from '../../terraform/diagnostic.js';
import { reach } from '../../terraform/graph.js';
import { bodiesIn, expression, type Body } from '../../terraform/hcl.js';
import type { Plan } from '../../terraform/plan.js';
import { referencesOf } from '../../terraform/references.js';
import type { Source } from '../../terraform/source.js';
import type { Tools } from '../project/tools.js';
import { sortChanges } from '../state/perpetual-diffs.js';
import type { RunState } from '../state/run-state.js';
import { locateErrors } from './locate-errors.js';
import { existingAmong } from './risks.js';

export async function findDeferred(
  tools: Pick<Tools, 'project' | 'recorder'>,
  state: RunState,
  plan: Plan,
  diagnostics: Diagnostic[],
): Promise<{ deferred: Map<string, string>; real: Diagnostic[] }> {
  const { source } = tools.project;
  const { manifest, request } = state;
  const { graph, membership } = state.layout;
  const errors = await locateErrors(tools, state, plan, diagnostics);
  const { expected, unexpected } = sortChanges(state, plan.changes);
  const blocks = [...graph.blocks.values()];
  const targeted = blocks.filter(anyOf(request.targets.map(blockMatcher))).map(({ block }) => block);
  const scope = reach(targeted, graph.parents);
  const usesDatabricks = blocks.some(({ type }) => type.startsWith('databricks_'));
  const scoped = usesDatabricks ? await resources(source, /\bprovider_config\b/) : [];
  const pendingBelow = graph.below(plan.changes.map(blockOf));
  const references = graph.providers
    .filter(({ node }) => pendingBelow.has(node))
    // Where the parser cannot read a file, more is deferred than need be, and nothing worse.
    .map(async (it) => [it.node, await referencesOf(source, it).catch(() => undefined)] as const);
  const { blocks: deferred, real } = defer({
    plan,
    references: new Map(await Promise.all(references)),
    changes: [...expected, ...unexpected],
    errors: [...errors.keys()],
    graph,
    manifest,
    membership,
    opened: new Set(
      [...state.batches.values()].flatMap(({ batch, done }) =>
        done.includes('gates') ? batch.stage.name : [],
      ),
    ),
    workspaceScoped: scoped
      .filter(([, body]) => namesWorkspace(body.provider_config))
      .map(([block]) => block),
    inScope: (node) => request.targets.length === 0 || scope.has(node),
  });
  return { deferred, real: [...errors].filter(([error]) => real.has(error)).map(([, it]) => it) };
}

/** Each block's `replace_triggered_by`, which no plan can evaluate for a deferred instance. */
export async function triggerReferences(
  source: Source,
  deferred: ReadonlyMap<string, string>,
  plan: Plan,
): Promise<Map<string, string[]>> {
  if (deferred.size === 0 || existingAmong(deferred, plan).length === 0) return new Map();
  const references = (await resources(source, /\breplace_triggered_by\b/)).map(([block, body]) => {
    const written = bodiesIn(body.lifecycle).flatMap((it) => it.replace_triggered_by);
    return [block, written.flatMap((it) => expression(it) ?? [])] as const;
  });
  return new Map(references);
}

function namesWorkspace(providerConfig: unknown): boolean {
  // As a block it has attributes; as an attribute it may be one expression.
  const written = [providerConfig, ...bodiesIn(providerConfig).map((body) => body.workspace_id)];
  return written.some((value) => typeof value === 'string' && value.includes('${'));
}

async function resources(source: Source, mention: RegExp): Promise<[string, Body][]> {
  try {
    return [...(await source.resources(mention))];
  } catch (error) {
    throw new UserError('Cannot read the configuration of the deferred blocks', String(error));
  }
}
