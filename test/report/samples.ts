// A made-up run of three stages, in its several endings.
import type { RunEvent } from '../../src/run/events.js';
import type {
  Counts,
  Failure,
  PassView,
  PlanView,
  Retry,
  Span,
  StageResult,
  StageView,
  Summary,
} from '../../src/run/summary/types.js';

export const WORKSPACE = 'azurerm_databricks_workspace.this';
export const UI = 'azurerm_private_endpoint.link["ui"]';
export const AUTH = 'azurerm_private_endpoint.link["auth"]';
export const POOL = 'databricks_instance_pool.small';
export const CONFLICT =
  'ConcurrentUpdateError: Workspace update could not be completed because it has been updated by another process.';

export const counts = (some: Partial<Counts> = {}): Counts => ({
  add: 0,
  change: 0,
  destroy: 0,
  import: 0,
  forget: 0,
  ...some,
});

export function stage(name: string, creates: string[], more: Partial<StageView> = {}): StageView {
  const changes = creates.map((address) => ({ address, action: 'create' as const }));
  return {
    name,
    needs: [],
    gates: [],
    counts: counts({ add: creates.length }),
    changes,
    deferred: [],
    ...more,
  };
}

const DIFF = `Terraform will perform the following actions:

\u001b[1m  # ${WORKSPACE}\u001b[0m will be created
  \u001b[32m+\u001b[0m resource "azurerm_databricks_workspace" "this" {
      \u001b[32m+\u001b[0m name = "lake"
    }
`;

/** A pass that holds these stages whole. */
export function pass(stages: StageView[], more: Partial<PassView> = {}): PassView {
  const changes = stages.flatMap((it) => it.changes);
  const [deferred, gates] = [stages.flatMap((it) => it.deferred), stages.flatMap((it) => it.gates)];
  return {
    stages: stages.map((it) => it.name),
    size: changes.length,
    reasons: [],
    changes,
    deferred,
    gates,
    ...more,
  };
}

export function simplePlan({
  stages = [stage('rest', [WORKSPACE])],
  ...more
}: Partial<PlanView> = {}): PlanView {
  return {
    stages,
    passes: stages.map((it) => pass([it])),
    lanes: [],
    notes: [],
    counts: counts({ add: 1 }),
    hasChanges: true,
    diff: DIFF,
    outputsDiff: '',
    ...more,
  };
}

export const stagedPlan = simplePlan({
  stages: [
    stage('workspace', [WORKSPACE]),
    stage('links', [UI, AUTH], { needs: ['workspace'] }),
    stage('objects', [], {
      needs: ['workspace', 'links'],
      inferred: 'its provider is configured from the workspace',
      gates: ['https://lake.example/login.html'],
      deferred: [{ block: POOL, reason: 'the host of its provider is not known yet' }],
    }),
  ],
  lanes: [
    {
      name: 'workspace',
      reason: 'it takes one write at a time',
      parent: '/workspaces/lake',
      addresses: [UI, AUTH],
    },
  ],
  notes: [{ level: 'warning', text: 'This plan is partial.', snippet: 'deferred: create' }],
  counts: counts({ add: 3 }),
  outputsDiff: 'Changes to Outputs:\n  + url = (known after apply)\n',
});

export function failure(more: Partial<Failure> = {}): Failure {
  return {
    address: AUTH,
    stage: 'links',
    class: 'permanent',
    rule: 'quota',
    cause: 'QuotaExceeded: The subscription has no private endpoints left.',
    advice: 'Ask for more quota, or delete what is not used.',
    ids: { request: 'req-1', correlation: 'corr-2' },
    attempts: 1,
    diagnostic: {
      severity: 'error',
      summary: 'creating Private Endpoint "auth": unexpected status 409\nError: QuotaExceeded',
      detail: '',
      range: { filename: 'network.tf', start: { line: 12, column: 1 } },
      snippet: {
        context: 'resource "azurerm_private_endpoint" "link"',
        code: 'resource "azurerm_private_endpoint" "link" {',
        start_line: 12,
      },
    },
    ...more,
  };
}

export function retry(more: Partial<Retry> = {}): Retry {
  const ids = { request: 'req-0' };
  const when = { attempt: 1, delayMs: 5000, inPlace: false };
  return { address: UI, stage: 'links', class: 'contention', cause: CONFLICT, ids, ...when, ...more };
}

export function result(
  name: string,
  add: number,
  workingMs: number,
  more: Partial<StageResult> = {},
): StageResult {
  return {
    name,
    result: 'applied',
    counts: counts({ add }),
    passes: 1,
    attempts: 1,
    workingMs,
    waitingMs: 0,
    ...more,
  };
}

export function span(
  kind: Span['kind'],
  label: string,
  from: number,
  to: number,
  more: Partial<Span> = {},
): Span {
  return { kind, label, start: from * 1000, end: to * 1000, ok: true, ...more };
}

export const succeeded: Summary = {
  command: 'apply',
  mode: 'normal',
  result: 'succeeded',
  tool: { name: 'Terraform', version: '1.15.5' },
  workspace: 'default',
  varFiles: ['prod.tfvars'],
  startedAt: '2026-03-04T05:06:07.000Z',
  durationMs: 100_000,
  plan: stagedPlan,
  counts: counts({ add: 4 }),
  stages: [
    result('workspace', 1, 30_000),
    result('links', 2, 37_000, { passes: 2, attempts: 2, waitingMs: 5000 }),
    result('objects', 1, 13_000, { waitingMs: 10_000 }),
  ],
  failures: [],
  retries: [retry()],
  remaining: [],
  notes: [],
  timeline: [
    span('plan', 'Planning', 0, 5),
    span('resource', WORKSPACE, 5, 35, { stage: 'workspace', action: 'create' }),
    span('resource', UI, 35, 40, { stage: 'links', action: 'create', ok: false, cause: CONFLICT }),
    span('resource', AUTH, 40, 55, { stage: 'links', action: 'create' }),
    span('backoff', UI, 55, 60, { stage: 'links' }),
    span('plan', 'links', 60, 63),
    span('resource', UI, 63, 77, { stage: 'links', action: 'create' }),
    span('gate', 'https://lake.example/login.html', 77, 87, { stage: 'objects' }),
    span('resource', POOL, 87, 100, { stage: 'objects', action: 'create' }),
  ],
  outputs: { url: { sensitive: false, value: 'lake.example', type: 'string' }, key: { sensitive: true } },
};

export const failed: Summary = {
  ...succeeded,
  result: 'failed',
  durationMs: 77_000,
  counts: counts({ add: 2 }),
  stages: [
    result('workspace', 1, 30_000),
    result('links', 1, 37_000, { result: 'failed', passes: 2, attempts: 2, waitingMs: 5000 }),
    result('objects', 0, 0, { result: 'skipped', passes: 0, attempts: 0 }),
  ],
  failures: [failure()],
  remaining: [
    { address: AUTH, action: 'create', stage: 'links' },
    { address: POOL, action: 'deferred', stage: 'objects' },
  ],
  timeline: succeeded.timeline
    .slice(0, -2)
    .map((bar) => (bar.label === AUTH ? { ...bar, ok: false, cause: failure().cause } : bar)),
  outputs: {},
};

export const planned: Summary = {
  ...succeeded,
  command: 'plan',
  durationMs: 5000,
  savedPlan: 'tf.plan',
  counts: counts(),
  stages: [],
  timeline: succeeded.timeline.slice(0, 1),
  outputs: { url: { sensitive: false, action: 'create' } },
};

export function resource(
  phase: 'start' | 'progress' | 'complete' | 'errored',
  address: string,
  stage: string,
  action = 'create',
) {
  return {
    type: 'resource',
    phase,
    address,
    stage,
    action,
    elapsedMs: phase === 'start' ? 0 : 3000,
  } satisfies RunEvent;
}

/** Up to the summary. The first two stages share a pass. */
export const events: RunEvent[] = [
  { type: 'activity', text: 'Planning' },
  { type: 'plan', view: stagedPlan, first: true },
  { type: 'stage-start', stage: 'workspace' },
  { type: 'stage-start', stage: 'links' },
  {
    type: 'pass-start',
    number: 1,
    stages: ['workspace', 'links'],
    changes: [{ address: UI, action: 'create' }],
    reasons: [],
  },
  resource('start', WORKSPACE, 'workspace'),
  resource('start', UI, 'links'),
  resource('complete', WORKSPACE, 'workspace'),
  resource('errored', UI, 'links'),
  { type: 'pass-end', number: 1, ok: false },
  { type: 'stage-end', stage: 'workspace', ok: true },
  { type: 'retry', ...retry() },
  { type: 'wait', delayMs: 5000, addresses: [UI], stages: ['links'] },
  {
    type: 'warning',
    diagnostic: {
      ...failure().diagnostic,
      severity: 'warning',
      summary: 'Deprecated',
      detail: 'Use another.',
    },
  },
  resource('start', UI, 'links'),
  resource('complete', UI, 'links'),
  { type: 'stage-end', stage: 'links', ok: true },
];
