// Made-up runs at the limits of what a report must hold.
import type { RunEvent } from '../../src/run/events.js';
import type { Summary } from '../../src/run/summary/types.js';
import {
  counts,
  failed,
  failure,
  pass,
  resource,
  retry,
  simplePlan,
  span,
  stage,
  result,
} from './samples.js';

/** A failed run with `text` wherever a user or a provider can put some. */
export function runFullOf(text: string): { events: RunEvent[]; summary: Summary } {
  const note = { level: 'warning' as const, text, snippet: text };
  const diagnostic = {
    severity: 'error',
    summary: text,
    detail: text,
    range: { filename: text, start: { line: 1, column: 1 } },
    snippet: { context: text, code: text, start_line: 1, values: [{ traversal: text, statement: text }] },
  };
  const whole = stage(text, [text], {
    inferred: text,
    gates: [text],
    deferred: [{ block: text, reason: text }],
  });
  const batch = { number: 1, of: 1, keys: [text] };
  const plan = simplePlan({
    stages: [whole],
    passes: [
      {
        ...pass([whole], {
          reasons: [text],
          batch,
          before: [text],
          verify: [text],
          after: [text],
          finally: [text],
        }),
        outside: [{ address: text, stage: text, why: text }],
      },
    ],
    until: text,
    commands: [text],
    lanes: [{ name: text, reason: text, parent: text, addresses: [text] }],
    notes: [note],
    diff: text,
    outputsDiff: text,
  });
  const other = `other ${text}`;
  const summary: Summary = {
    ...failed,
    workspace: text,
    varFiles: [text],
    plan,
    unit: text,
    next: [{ text, command: text }],
    writes: [
      { address: text, action: 'delete', stage: text },
      { address: text, action: 'import', stage: text, extra: 'recovery' },
    ],
    stages: [
      result(text, 1, 1000, {
        batches: [{ number: 1, result: 'failed', keys: [{ key: text, result: 'failed' }] }],
      }),
    ],
    failures: [
      failure({
        address: text,
        stage: text,
        cause: text,
        advice: text,
        key: text,
        gaveUp: text,
        snippet: text,
        ids: { request: text },
        diagnostic,
      }),
    ],
    remaining: [{ address: text, action: 'create', stage: text }],
    notes: [note],
    retries: [retry({ address: other, stage: text, cause: text, ids: { request: text } })],
    timeline: [
      span('resource', other, 0, 1, { stage: text, ok: false, cause: text }),
      span('backoff', other, 1, 2, { cause: text }),
      span('lane', other, 2, 2.5, { cause: text }),
      span('resource', other, 2, 3, { action: text }),
    ],
  };
  const events: RunEvent[] = [
    { type: 'activity', text },
    { type: 'message', message: { type: 'log', '@message': text } },
    { type: 'plan', view: plan, first: true },
    { type: 'stage-start', stage: text },
    { type: 'batch', phase: 'start', stage: text, batch },
    { type: 'gate', phase: 'open', stage: text, gate: text, key: text, detail: text },
    { type: 'bake', phase: 'start', stage: text, keys: [text], durationMs: 1 },
    { ...resource('complete', text, text), id: text },
    { type: 'provisioner', address: text, provisioner: text, line: text },
    { type: 'retry', ...retry({ address: text, cause: text, ids: { request: text } }) },
    { type: 'held', address: text, kind: 'lane', waitsFor: text },
    resource('progress', text, text),
    { type: 'released', address: text, heldMs: 1 },
    { type: 'warning', diagnostic: { ...diagnostic, severity: 'warning' } },
    { type: 'note', note },
    { type: 'stderr', text },
    { type: 'stage-end', stage: text, ok: false },
    { type: 'summary', summary },
  ];
  return { events, summary };
}

export function hugeRun(size: number): Summary {
  const addresses = Array.from({ length: size }, (_, index) => `terraform_data.many[${index}]`);
  const plan = simplePlan({
    stages: [
      stage('many', addresses, { deferred: addresses.map((block) => ({ block, reason: 'unknown' })) }),
    ],
    lanes: addresses.map((address) => ({ name: 'lane', reason: 'why', addresses: [address] })),
    counts: counts({ add: size }),
    diff: addresses.map((address) => `  # ${address} will be created\n`).join(''),
  });
  return {
    ...failed,
    plan,
    failures: addresses.slice(0, 500).map((address) => failure({ address })),
    remaining: addresses.map((address) => ({ address, action: 'create', stage: 'many' })),
    timeline: addresses.map((address, index) =>
      span('resource', address, 0, 1, { stage: 'many', ok: index !== size - 1 }),
    ),
  };
}
