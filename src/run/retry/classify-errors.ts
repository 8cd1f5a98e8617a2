// Turns Terraform's errors into failed attempts, one for each address.
import { classify } from '../../classify/classify.js';
import { contextOf, type JournalEntry } from '../../classify/context/run.js';
import type { Verdict } from '../../classify/types.js';
import { groupBy } from '../../collections.js';
import { blockOf, parseAddress } from '../../terraform/address.js';
import type { Diagnostic } from '../../terraform/diagnostic.js';
import { nodesInContext } from '../../terraform/known-diagnostics.js';
import type { Tools } from '../project/tools.js';
import { withoutProvisionerSecrets } from '../../secrets/provisioner.js';
import { runningStage, stageOf } from '../state/pending.js';
import { changeAt, NO_ADDRESS, type Attempt, type ClassifiedError } from '../state/resource.js';
import { at, NO_GRAPH, pendingChanges, type RunState } from '../state/run-state.js';
import { classifyDelete } from './refused-deletes.js';

export type FailedStep = Pick<Attempt, 'step' | 'tookMs'>;

/** The apply that the errors come from. */
export interface During {
  steps?: readonly JournalEntry[];
  isWaiting?: (address: string) => boolean;
  stepAt(address: string): FailedStep;
}

const PLANNING: During = { stepAt: () => ({ step: 'read', tookMs: 0 }) };

export function classifyErrors(
  tools: Tools,
  state: RunState,
  errors: Diagnostic[],
  during = PLANNING,
): Attempt[] {
  const { project, clock, retriedInPlace } = tools;
  let pendingBlocks: Set<string> | undefined;
  const addressOf = (error: Diagnostic) => {
    const named = error.address ?? classify(error).address ?? '';
    if (parseAddress(named)) return named;
    const blocks = nodesInContext(error, project.workdir).filter((node) => parseAddress(node));
    const isPending = (block: string) =>
      (pendingBlocks ??= new Set(pendingChanges(state).map(blockOf))).has(block);
    return blocks.find(isPending) ?? blocks[0] ?? NO_ADDRESS;
  };
  const run = {
    journals: [state.journal, during.steps ?? []],
    isWaiting: during.isWaiting,
    graph: state.layout.graph,
    stateGraph: state.fullPlan?.stateGraph ?? NO_GRAPH,
    rules: state.manifest.errors,
    now: clock.now(),
  };
  return [...groupBy(errors, addressOf)].map(([address, own]) => {
    const { step, tookMs } = during.stepAt(address);
    const earlier = retriedInPlace
      .before(state, address)
      .flatMap((it) => it.errors.map(({ verdict }) => verdict));
    const change = changeAt(at(state, address));
    const context = contextOf({ ...run, address, change, earlier, action: step === 'apply' ? 'read' : step });
    const verdictOf = (error: Diagnostic) =>
      step === 'delete'
        ? classifyDelete(state, address, error, { ...context, steps: during.steps ?? [] })
        : classify(error, context);
    const classified = own.map((error) => masked(tools, error, verdictOf(error)));
    const stage = stageOf(state, address) ?? runningStage(state);
    return { address, stage, step, tookMs, errors: classified as [ClassifiedError, ...ClassifiedError[]] };
  });
}

function masked(
  { project, recorder }: Pick<Tools, 'project' | 'recorder'>,
  error: Diagnostic,
  verdict: Verdict,
): ClassifiedError {
  const diagnostic = withoutProvisionerSecrets(error, recorder.secretive, recorder.secrets, project);
  // The cause is cut short, so it is taken from masked text: half a secret would escape the mask.
  const { cause } = classify(recorder.secrets.maskAll(diagnostic));
  return { diagnostic, verdict: { ...verdict, cause } };
}
