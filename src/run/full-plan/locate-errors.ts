import { classify } from '../../classify/classify.js';
import type { Verdict } from '../../classify/types.js';
import type { PlanError } from '../../plan/deferral/deferral.js';
import { parseAddress, withoutKeys } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import {
  headerOf,
  isAboutArgument,
  isUnknownExpansion,
  nodesInContext,
} from '../../terraform/known-diagnostics.js';
import type { Plan } from '../../terraform/plan.js';
import type { Tools } from '../project/tools.js';
import { at, type RunState } from '../state/run-state.js';

/** A service that is busy or failing is asked again this often, before its error may defer a block. */
const TRIES_BEFORE_DEFERRING = 2;

export const isOfOrdering = (error: Diagnostic): boolean =>
  isUnknownExpansion(error) || classify(error).class === 'ordering';

/** The blocks that an error without an address of its own may be about. */
interface Suspects {
  imports: string[];
  /** Those with an instance in state that the plan did not get to. */
  stranded: string[];
}

/** Finds the nodes of Terraform's graph that each error of a full plan is about. */
export async function locateErrors(
  tools: Pick<Tools, 'project' | 'recorder'>,
  state: RunState,
  plan: Plan,
  diagnostics: Diagnostic[],
): Promise<Map<PlanError, Diagnostic>> {
  if (diagnostics.length === 0) return new Map();
  const planned = [...plan.unchanged, ...plan.changes.map(({ address }) => address)];
  const [instances, blocks] = [
    new Set(planned.map(({ text }) => text)),
    new Set(planned.map(({ block }) => block)),
  ];
  const adopted = (state.request.adopt ?? []).map(({ address }) => withoutKeys(address));
  const imports = [...adopted, ...(await tools.project.source.importTargets().catch(() => []))];
  const suspects = {
    imports: imports.filter((block) => !blocks.has(block)),
    stranded: plan.state.flatMap(({ address: it }) =>
      it.managed && !instances.has(it.text) ? it.block : [],
    ),
  };
  return new Map(diagnostics.map((it) => [locate(tools, state, it, suspects), it]));
}

function locate(
  { project: { workdir }, recorder }: Pick<Tools, 'project' | 'recorder'>,
  state: RunState,
  diagnostic: Diagnostic,
  { imports, stranded }: Suspects,
): PlanError {
  const { graph } = state.layout;
  const { address = '', range } = diagnostic;
  const verdict = classify(recorder.secrets.maskAll(diagnostic));
  const { cause } = verdict;
  // A provider's error has no place if it comes from an import, or from an object that has left the configuration.
  if (!address && !range) return { nodes: [...imports, ...stranded], kind: 'placeless', cause };
  const node = parseAddress(address) ? withoutKeys(address) : address;
  if (graph.has(node)) {
    const isOwnFault = graph.blocks.get(node)?.managed && refusesValue(diagnostic, verdict);
    const isBusy = ['server', 'throttling', 'contention'].includes(verdict.class);
    const isRetried = isBusy && at(state, address).attempts.length < TRIES_BEFORE_DEFERRING;
    return { nodes: [node], kind: isOwnFault || isRetried ? 'other' : 'provider', cause };
  }
  const [kind, label] = headerOf(diagnostic);
  const isUnknown = isUnknownExpansion(diagnostic);
  const providers = graph.providers
    .filter(({ name }) => kind === 'provider' && name.split('.')[0] === label)
    .map((it) => it.node);
  const nodes = [
    ...providers,
    ...nodesInContext(diagnostic, workdir),
    ...(kind === 'import' && isUnknown ? imports : []),
  ];
  return {
    nodes: nodes.filter((it) => graph.has(it)),
    kind: isUnknown ? 'unknown-expansion' : 'other',
    cause,
  };
}

/** The provider refused an argument without asking any service, so no earlier work can cure it. */
function refusesValue(diagnostic: Diagnostic, verdict: Verdict): boolean {
  if (verdict.status !== undefined || !['permanent', 'unknown'].includes(verdict.class)) return false;
  return isAboutArgument(diagnostic) || ['said-refused', 'terraform-configuration'].includes(verdict.rule);
}
