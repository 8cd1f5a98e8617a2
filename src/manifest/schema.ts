// Validates the manifest and is the source of schemas/stages.schema.json.
// Each `error` says what was expected; issues.ts makes the sentence.
import { z } from 'zod';
import { DURATION, parseDuration } from './duration.js';
import { parseRegExp } from './regexp.js';
import {
  BATCH_SIZE,
  batchSizeMistake,
  durationMistake,
  flatListMistake,
  parseBatchSize,
  programMistake,
  regExpMistake,
  targetMistake,
  urlMistake,
} from './strings.js';
import { templateMistake } from './template.js';
import { DEFERRED_POLICIES, ERROR_CLASSES } from './types.js';

function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: ({ code }) => (code === 'unrecognized_keys' ? keys : `a mapping with the keys ${keys}`),
  });
}

function checked(schema: z.ZodString, findMistake: (text: string) => string | undefined) {
  return schema.superRefine((value, context) => {
    const mistake = findMistake(value);
    if (mistake !== undefined) context.addIssue(mistake);
  });
}

const text = (expected: string) => z.string(expected).min(1, { abort: true });

const matching = (pattern: RegExp, expected: string) => z.string(expected).regex(pattern);

const oneOrMany = <Item extends z.ZodType>(item: Item) =>
  z.union([item.transform((one) => [one]), z.array(item)]);

/** Scalars arrive as the text that was typed, so `3` and `"3"` are the same. */
const numeric = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value), schema);

/** Runs a check across keys despite mistakes in their values, but not after a misspelt key, its likely cause. */
const acrossKeys = (error: string) => ({
  error,
  when: ({ issues }: z.core.ParsePayload) => issues.every(({ path }) => (path?.length ?? 0) > 0),
});

const count = numeric(z.int('a whole number, 1 or more').min(1));
const yesOrNo = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value),
  z.boolean('true or false'),
);
const NAME = /^\S(?:.*\S)?$/;
const name = matching(NAME, 'a name on one line');
const target = checked(text('a Terraform address or a pattern'), targetMistake);
const duration = checked(text('a duration such as 90s'), durationMistake)
  // To an editor, a bare 0 is a number.
  .meta({ type: ['string', 'integer'], pattern: DURATION.source, maximum: 0, minimum: 0 })
  .transform(parseDuration);

const retry = mapping({
  attempts: count.optional().describe('Attempts for each target, the first included.'),
  delay: duration.optional().describe('The wait before the first retry. It grows with each one.'),
  max_delay: duration.optional().describe('The longest wait between two attempts.'),
  budget: duration.optional().describe('How long to keep retrying one target.'),
}).meta({ id: 'retry' });

const argument = checked(z.string('a string'), templateMistake).meta({
  type: ['string', 'number', 'boolean'],
});

const program = (expected: string) => checked(text(expected), programMistake).transform((word) => [word]);

const command = (subject: string) =>
  z.union([
    program('a program and its arguments, as a list'),
    z.array(argument).refine(([first]) => Boolean(first), `${subject} must begin with a program`),
  ]);

const hooks = z
  .preprocess(
    (value, context) => {
      const mistake = flatListMistake(value);
      if (mistake !== undefined) context.addIssue(mistake);
      return value;
    },
    z.union([
      program('a list of commands, such as [[./notify.sh, done]]').transform((one) => [one]),
      z.array(command('a command')),
    ]),
  )
  .meta({ id: 'hooks' });

const gate = mapping({
  http: checked(text('an address'), urlMistake)
    .optional()
    .describe('Holds when this address answers with a status below 400. May use ${...}.'),
  command: command('"command"')
    .optional()
    .describe(
      'Holds when this program exits with 0. A list of program and arguments; no shell. May use ${...}.',
    ),
  successes: count.optional().describe('How many checks in a row must hold. Default: 1.'),
  timeout: duration
    .refine((ms) => ms !== 0, 'a check with a timeout of 0 could never hold')
    .optional()
    .describe('How long to keep trying. Default: 10m.'),
  interval: duration.optional().describe('The wait between two checks. Default: 5s.'),
})
  .refine(
    ({ http, command }) => (http === undefined) !== (command === undefined),
    acrossKeys('a check needs exactly one of "http" and "command"'),
  )
  .meta({ id: 'gate', oneOf: [{ required: ['http'] }, { required: ['command'] }] });

const batchSize = checked(text('a number of keys, or a share such as 25%'), batchSizeMistake)
  .meta({ type: ['string', 'integer'], pattern: BATCH_SIZE.source, minimum: 1 })
  .transform(parseBatchSize);

const rollout = mapping({
  order: oneOrMany(z.string('an instance key').meta({ type: ['string', 'integer'] }))
    .optional()
    .describe('The instance keys that go first, in this order. The others follow, sorted.'),
  batch: oneOrMany(batchSize)
    .refine((sizes) => sizes.length > 0, '"batch" needs at least one size, as in [1, 25%]')
    .optional()
    .describe(
      'Keys in a batch: a count, a share of all keys, or a list whose last entry repeats. Default: 1.',
    ),
  bake: duration.optional().describe('How long "verify" must keep passing before the next batch.'),
});

const stage = mapping({
  name: name.meta({ description: 'Unique among the stages. "rest" is reserved.', not: { const: 'rest' } }),
  needs: oneOrMany(matching(NAME, "a stage's name ([] for none)"))
    .optional()
    .describe('Stages that come first. Default: the stage above; [] for none.'),
  targets: oneOrMany(target)
    .optional()
    .describe('Addresses of resources, instances or modules, or patterns with *.'),
  providers: oneOrMany(matching(/^[\w-]+(?:\.[\w-]+)?$/, 'a provider configuration, NAME or NAME.ALIAS'))
    .optional()
    .describe('Provider configurations, NAME or NAME.ALIAS, whose resources belong to the stage.'),
  exclude: oneOrMany(target).nullish().describe("Addresses or patterns to take out of the stage's matches."),
  parallelism: count.optional().describe("Terraform's -parallelism for this stage."),
  deferred: z
    .enum(DEFERRED_POLICIES, `one of ${DEFERRED_POLICIES.join(', ')}`)
    .optional()
    .describe('What blocks that a saved plan could not show may do unseen. Default: stop.'),
  rollout: rollout.optional().describe("Applies the stage's instances in batches, by for_each or count key."),
  before: hooks
    .nullish()
    .describe('Commands to run before the stage and its gates. No shell. May use ${...}.'),
  wait_for: oneOrMany(gate).nullish().describe('Gates: checks that must hold before the stage starts.'),
  verify: oneOrMany(gate)
    .nullish()
    .describe('Checks that must hold after the stage, or after each batch. They also run without changes.'),
  after: hooks.nullish().describe('Commands to run once the stage has succeeded. No shell. May use ${...}.'),
  finally: hooks
    .nullish()
    .describe('Commands to run whenever "before" was due: after success, failure and an interrupt alike.'),
  ignore_delete_order: yesOrNo
    .optional()
    .describe("Lets an earlier stage replace what this stage's objects depend on, while they still exist."),
  optional_keys: yesOrNo
    .optional()
    .describe('The instance keys that this stage names need not exist in every environment.'),
  retry: retry.nullish().describe('Overrides the top-level retry, key by key.'),
})
  .refine(
    ({ targets, providers }) => [targets, providers].some((list) => list !== undefined && list?.length !== 0),
    acrossKeys('a stage needs "targets" or "providers"'),
  )
  .meta({ anyOf: [{ required: ['targets'] }, { required: ['providers'] }] });

const attribute = matching(
  /^[\w-]+(?:\.[\w-]+)*$/,
  'an attribute name or a dotted path ([] for one lane in all)',
);

const lane = mapping({
  name: name.describe('Unique among the lanes. Shown in the plan view.'),
  width: count.optional().describe('How many writes to one parent may run at once. Default: 1.'),
  members: z
    .record(target, oneOrMany(attribute), 'a mapping from patterns to lists of attributes')
    .refine((members) => Object.keys(members).length > 0, 'a lane needs at least one member')
    .describe('For each pattern, the attributes that name the parent; [] for one lane in all.'),
});

const errorRule = mapping({
  match: checked(text('a regular expression'), regExpMistake)
    .transform(parseRegExp)
    .describe("A regular expression to find in the error's text. Begin with (?i) to ignore case."),
  class: z
    .enum(ERROR_CLASSES, `one of ${ERROR_CLASSES.join(', ')}`)
    .describe('Decides whether and how to retry.'),
  targets: oneOrMany(target).optional().describe('Limits the rule to these resources. Default: all.'),
});

const leftovers = mapping({
  replace: oneOrMany(matching(/^[\w-]+$/, 'a resource type ([] for none)'))
    .optional()
    .describe('Resource types that may be imported and replaced. Stands in place of the built-in list.'),
});

const destroy = mapping({
  before: hooks.nullish().describe('Commands to run before anything is destroyed.'),
  after: hooks.nullish().describe('Commands to run once the destroy has succeeded.'),
  finally: hooks.nullish().describe('Commands to run after success, failure and an interrupt alike.'),
});

export const manifestSchema = mapping({
  version: numeric(z.literal(1, '1, the only version that this azstage supports'))
    .optional()
    .describe('The version of this format.'),
  stages: z
    .array(stage, 'a list of stages')
    .nullish()
    .describe('Sets of resources that are applied in order.'),
  protect: oneOrMany(target)
    .nullish()
    .describe('Addresses or patterns that no plan may delete or replace without --allow-delete.'),
  retry: retry.nullish().describe("Overrides the error classes' defaults, key by key."),
  lanes: z
    .array(lane, 'a list of lanes')
    .nullish()
    .describe('Changes that must not run together. Added to the built-in lanes.'),
  errors: z
    .array(errorRule, 'a list of rules')
    .nullish()
    .describe('Error rules, tried before the built-in ones.'),
  leftovers: leftovers
    .nullish()
    .describe('What to do with objects that a failed create left outside the state.'),
  destroy: destroy.nullish().describe("Hooks around a destroy. The stages' own hooks do not run there."),
  on_success: hooks
    .nullish()
    .describe('Commands to run after an apply that succeeded. AZSTAGE_REPORT_FILE names the JSON report.'),
  on_failure: hooks
    .nullish()
    .describe('Commands to run after an apply that failed. AZSTAGE_REPORT_FILE names the JSON report.'),
}).meta({
  title: 'azstage manifest',
  description:
    'stages.yaml: the stages, rollouts, checks, hooks, lanes and retries of one Terraform configuration.',
});

export type ManifestData = z.output<typeof manifestSchema>;
