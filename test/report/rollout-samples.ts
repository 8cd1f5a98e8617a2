// A made-up rollout of four regions, whose second batch falls sick.
import type { RunEvent } from '../../src/run/events.js';
import type { BatchResult, KeyResult, PassView, Summary } from '../../src/run/summary/types.js';
import { counts, failed, failure, resource, result, simplePlan, span, stage } from './samples.js';

export const app = (key: string) => `module.region["${key}"].terraform_data.app`;
export const HEALTH = 'http https://${each.key}.example/health';

const replaced = (keys: string[]) => keys.map((key) => ({ address: app(key), action: 'replace' as const }));
const batch = (number: number, ...keys: string[]) => ({ number, of: 2, keys });
const pass = (number: number, keys: string[], more: Partial<PassView> = {}): PassView => ({
  stages: ['regions'],
  size: keys.length,
  reasons: [],
  changes: replaced(keys),
  batch: batch(number, ...keys),
  verify: [HEALTH],
  ...more,
});

export const rolloutPlan = simplePlan({
  stages: [stage('regions', [], { changes: replaced(['east', 'north', 'west']) })],
  passes: [
    pass(0, ['canary'], { size: 0, changes: [], bakeMs: 600_000 }),
    pass(1, ['east', 'north'], {
      reasons: ['The canary must be healthy first.'],
      before: ['./drain.sh'],
      gates: ['command ./window.sh'],
      after: ['./announce.sh'],
      finally: ['./undrain.sh'],
      bakeMs: 600_000,
      changes: [...replaced(['east', 'north']), { address: 'terraform_data.alert', action: 'delete' }],
      outside: [{ address: 'terraform_data.alert', stage: 'alerts', why: 'It must be deleted first.' }],
    }),
    pass(2, ['west']),
  ],
  counts: counts({ add: 3, destroy: 4 }),
  diff: '',
});

const batchResult = (
  number: number,
  result: BatchResult['result'],
  keys: Record<string, KeyResult['result']>,
): BatchResult => ({ number, result, keys: Object.entries(keys).map(([key, result]) => ({ key, result })) });

const cause = 'The verify of stage regions failed: status 503';

export const sick: Summary = {
  ...failed,
  unit: 'prod/app',
  plan: rolloutPlan,
  counts: counts({ add: 2, destroy: 3 }),
  stages: [
    result('regions', 2, 30_000, {
      result: 'failed',
      batches: [
        batchResult(0, 'unchanged', { canary: 'unchanged' }),
        batchResult(1, 'failed', { east: 'failed', north: 'unverified' }),
        batchResult(2, 'not-started', { west: 'untouched' }),
      ],
    }),
  ],
  writes: [
    { address: app('east'), action: 'delete', stage: 'regions' },
    { address: app('north'), action: 'delete', stage: 'regions' },
    { address: app('east'), action: 'create', stage: 'regions' },
    { address: app('north'), action: 'delete', stage: 'regions', extra: 'recovery' },
    { address: app('north'), action: 'create', stage: 'regions' },
  ],
  failures: [
    failure({
      address: undefined,
      stage: 'regions',
      key: 'east',
      rule: 'verify',
      cause,
      advice: 'Look at the service.',
      ids: {},
      diagnostic: { severity: 'error', summary: cause, detail: 'Look at the service.' },
    }),
  ],
  retries: [],
  remaining: [{ address: app('west'), action: 'replace', stage: 'regions' }],
  timeline: [
    span('plan', 'Planning', 0, 5),
    span('bake', 'canary', 5, 65, { stage: 'regions' }),
    span('batch', 'batch 1 of 2: east, north', 65, 77, { stage: 'regions', ok: false }),
    span('verify', HEALTH, 70, 77, { stage: 'regions', ok: false }),
  ],
  next: [{ text: 'When the cause is mended, run this:', command: 'azstage apply --resume tf.plan' }],
};

export const verify = (phase: 'start' | 'probe' | 'open' | 'failed', key: string, detail = 'status 200') =>
  ({ type: 'gate', check: 'verify', phase, stage: 'regions', gate: HEALTH, key, detail }) as const;

const first = { stage: 'regions', batch: batch(1, 'east', 'north') };
const bake = { type: 'bake', stage: 'regions', keys: ['east', 'north'], durationMs: 600_000 } as const;
const undrain = {
  type: 'hook',
  kind: 'finally',
  stage: 'regions',
  key: 'east',
  hook: './undrain.sh',
} as const;

/** The first batch, up to the moment when it bakes. */
export const untilBaking = [
  { type: 'stage-start', stage: 'regions' },
  { type: 'batch', phase: 'start', ...first },
  { type: 'pass-start', number: 2, stages: ['regions'], ...first, changes: replaced(['east']), reasons: [] },
  resource('start', app('east'), 'regions'),
  resource('complete', app('east'), 'regions'),
  { type: 'pass-end', number: 2, ok: true },
  verify('start', 'east', 'it has 1m to pass'),
  verify('start', 'north', 'it has 1m to pass'),
  verify('open', 'east'),
  verify('open', 'north'),
  { ...bake, keys: [...bake.keys], phase: 'start' },
] satisfies RunEvent[];

export const fallingSick = [
  verify('failed', 'east', 'status 503'),
  { ...bake, keys: [...bake.keys], phase: 'end', ok: false },
  { ...undrain, phase: 'start', detail: '' },
  { ...undrain, phase: 'complete', detail: '' },
  { type: 'batch', phase: 'end', ...first, ok: false },
  { type: 'stage-end', stage: 'regions', ok: false },
] satisfies RunEvent[];
