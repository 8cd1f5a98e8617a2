// The source of schemas/report.schema.json. A run never loads it.
import { z } from 'zod';
import { ERROR_CLASSES } from '../../manifest/types.js';
import type { Summary } from '../../run/summary/types.js';
import type { Effort } from '../words/effort.js';
import { FORMAT_VERSION } from './json.js';

const text = z.string();
const texts = z.array(text);
const count = z.int().nonnegative();
const ms = z.number().nonnegative().describe('Milliseconds.');

const counts = z.object({ add: count, change: count, destroy: count, import: count, forget: count });
const action = z.enum(['create', 'update', 'replace', 'delete', 'import', 'move', 'forget']);
const notes = z.array(z.object({ level: z.enum(['info', 'warning']), text, snippet: text.optional() }));
const position = z.object({ line: count, column: count });

const diagnostic = z.object({
  severity: text,
  summary: text,
  detail: text,
  address: text.optional(),
  range: z.object({ filename: text, start: position, end: position.optional() }).optional(),
  snippet: z
    .object({
      context: text.nullable(),
      code: text,
      start_line: count,
      values: z.array(z.object({ traversal: text, statement: text })).optional(),
    })
    .optional(),
});

const plannedStage = z.object({
  name: text,
  needs: texts.describe('Earlier stages that it waits for.'),
  inferred: text.optional().describe("Why azstage made this stage; absent for the manifest's own."),
  gates: texts,
  before: texts.optional().describe('The commands of its before hook.'),
  after: texts.optional().describe('The commands of its after hook.'),
  counts,
  changes: z.array(z.object({ address: text, action })),
  deferred: z.array(z.object({ block: text, reason: text })),
});

const plan = z.object({
  onSuccess: texts.optional().describe('The commands of the on_success hook.'),
  onFailure: texts.optional().describe('The commands of the on_failure hook.'),
  stages: z.array(plannedStage).describe('In the order they start. Stages without work are left out.'),
  steps: z
    .array(z.object({ stages: z.array(plannedStage), parallelism: count.optional(), reasons: texts }))
    .optional()
    .describe(
      'What runs together, in order. A stage can be in several steps, each with a part of its changes.',
    ),
  passes: z.array(z.object({ stages: texts, size: count, parallelism: count.optional(), reasons: texts })),
  lanes: z.array(z.object({ name: text, reason: text, parent: text.optional(), addresses: texts })),
  notes,
  counts: counts.describe('Deferred blocks are not counted.'),
  invocations: count.optional().describe('How many provider actions it invokes, if any.'),
  hasChanges: z.boolean(),
  diff: text.describe("Terraform's own diff."),
  outputsDiff: text,
});

const stage = z.object({
  name: text,
  result: z.enum(['applied', 'unchanged', 'failed', 'skipped', 'interrupted', 'not-started']),
  counts,
  passes: count,
  attempts: count.describe('The most attempts that any one of its targets took.'),
  workingMs: ms,
  waitingMs: ms,
});

const ids = z.object({ request: text.optional(), correlation: text.optional(), operation: text.optional() });

const retry = z.object({
  address: text.optional(),
  stage: text.optional(),
  class: z.enum(ERROR_CLASSES),
  cause: text,
  ids,
  attempt: count.describe('The attempt that failed, counted from 1.'),
  delayMs: ms,
  inPlace: z.boolean().describe('The call was sent again inside one apply. Otherwise azstage planned again.'),
});

const failure = z.object({
  address: text.optional(),
  stage: text.optional(),
  class: z.enum(ERROR_CLASSES),
  rule: text,
  cause: text,
  advice: text,
  ids,
  attempts: count,
  gaveUp: text.optional().describe('Why it was not tried again.'),
  adopt: text.optional().describe('The --adopt flag that imports an object that already exists.'),
  snippet: text.optional().describe('An import block, or the errors entry that would retry it.'),
  diagnostic: diagnostic.describe("In the shape of Terraform's -json stream."),
});

const span = z.object({
  kind: z.enum(['plan', 'resource', 'backoff', 'gate', 'lane', 'order', 'throttling']),
  label: text,
  stage: text.optional(),
  action: text.optional(),
  start: ms,
  end: ms,
  ok: z.boolean(),
  cause: text.optional(),
});

const output = z.object({
  sensitive: z.boolean(),
  value: z.unknown().optional().describe('Absent when sensitive.'),
  type: z.unknown().optional(),
  action: text.optional(),
});

const summary = z.object({
  command: z.enum(['plan', 'apply']),
  mode: z.enum(['normal', 'destroy', 'refresh-only']),
  result: z.enum(['succeeded', 'failed', 'interrupted', 'declined']),
  tool: z.object({ name: z.enum(['Terraform', 'OpenTofu']), version: text }).optional(),
  workspace: text,
  varFiles: texts.describe('Empty for a saved plan, which holds the values themselves.'),
  planFile: text.optional().describe('The saved plan that was applied.'),
  startedAt: text.describe('ISO 8601.'),
  durationMs: ms,
  plan: plan.optional().describe('The first plan shown.'),
  savedPlan: text.optional(),
  counts: counts.describe('What was applied.'),
  invocations: count.optional().describe('How many provider actions completed, if any.'),
  stages: z.array(stage),
  failures: z.array(failure),
  retries: z.array(retry).optional().describe('Failed attempts that were followed by another, oldest first.'),
  remaining: z.array(
    z.object({ address: text, action: z.enum([...action.options, 'deferred']), stage: text }),
  ),
  notes,
  timeline: z.array(span).describe('Times count from the start of the run.'),
  outputs: z.record(text, output),
});

const wait = z.object({
  count: count.describe('How many resources or gates waited.'),
  ms: ms.describe('Milliseconds in which at least one of them waited.'),
});

const effort = z.object({
  errorsRecovered: count.describe('Failed attempts of what succeeded in the end.'),
  waits: z.object({ backoff: wait, lane: wait, order: wait, throttling: wait, gate: wait }),
  plans: count,
  planningMs: ms,
  applyingMs: ms,
  onlyWaitingMs: ms,
  otherMs: ms,
});

/** With no optional fields left, two types that are assignable to each other have the same fields. */
type Whole<T> = T extends object ? { [Key in keyof T]-?: Whole<T[Key]> } : T;
type Same<A, B> = [A, Whole<A>, B, Whole<B>] extends [B, Whole<B>, A, Whole<A>] ? true : false;

// Fails to compile when `Summary` and this schema differ.
true satisfies Same<z.infer<typeof summary>, Summary>;
true satisfies Same<z.infer<typeof effort>, Effort>;

export const reportSchema = z
  .object({
    format_version: z.literal(FORMAT_VERSION),
    ...summary.shape,
    effort: effort.optional().describe('What azstage did for the run, and where the time went.'),
  })
  .meta({
    title: 'azstage report',
    description: 'What `azstage --report FILE.json` writes. Fields may be added.',
  });
