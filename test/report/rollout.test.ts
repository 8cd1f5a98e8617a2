// Batches, keys, refusals and what was changed, in the log, the summary, -json and the reports.
import test from 'ava';
import { render as html } from '../../src/report/files/html/index.js';
import { render as junit } from '../../src/report/files/junit.js';
import { render as markdown } from '../../src/report/files/markdown.js';
import { createNarrator } from '../../src/report/human/narrator.js';
import { formatSummary } from '../../src/report/human/summary.js';
import { progressLine } from '../../src/report/progress.js';
import { PLAIN } from '../../src/report/style.js';
import type { BatchResult, Summary } from '../../src/run/summary/types.js';
import { endingIn, report } from './capture.js';
import { app, fallingSick, HEALTH, sick, untilBaking, verify } from './rollout-samples.js';
import { counts, result, span } from './samples.js';

const summaryOf = (more: Partial<Summary>) => formatSummary({ ...sick, ...more }, PLAIN);
const untouched = { counts: counts(), writes: [], timeline: [] };

test('a pass names its stage and batch, and says why it is one', (t) => {
  const changes = [{ address: 'a.b', action: 'create' as const }];
  const pass = {
    type: 'pass-start',
    number: 2,
    stages: ['prod'],
    changes,
    reasons: ['It has a gate.'],
  } as const;
  const line = (more: object) =>
    progressLine({ ...pass, stages: ['prod'], reasons: [...pass.reasons], ...more }, PLAIN);
  t.is(line({}), 'Pass 2, stage prod: 1 change (It has a gate)');
  t.is(
    line({ isRetry: true, batch: { number: 1, of: 3, keys: ['a'] } }),
    'Pass 2 again, stage prod, batch 1 of 3: 1 change (to retry what failed)',
  );
});

test('a pass with no other reason names the stage that it comes after', (t) => {
  const narrate = createNarrator(PLAIN);
  const lines = ['network', 'app'].map((stage, index) =>
    narrate({ type: 'pass-start', number: index + 1, stages: [stage], changes: [], reasons: [] }, 0),
  );
  t.deepEqual(lines, [
    'Pass 1, stage network: 0 changes',
    'Pass 2, stage app: 0 changes (it comes after network)',
  ]);
});

test('while a batch bakes, the log counts down twice a minute and still tells a failure at once', (t) => {
  const narrate = createNarrator(PLAIN);
  for (const event of untilBaking) narrate(event, 0);
  const passing = [10, 20, 30, 40, 50, 60].flatMap(
    (second) => narrate(verify('open', 'east'), second * 1000) ?? [],
  );
  t.deepEqual(passing, ['Still baking east, north... [9m30s left]', 'Still baking east, north... [9m left]']);
  t.is(narrate(fallingSick[0], 61_000), `Verify ${HEALTH} for east: failed (status 503)`);
});

test('the summary has the result of each batch and key, and the writes that the plan did not show', (t) => {
  const text = summaryOf({});
  t.true(
    text.includes(`Rollout of regions:
  Batch                 Result       Keys
  keys without changes  unchanged    canary
  batch 1 of 2          failed       east: failed; north: changed but not verified
  batch 2 of 2          not started  west: untouched
`),
  );
  t.true(
    text.includes(`Changed (2):
  -/+ ${app('east')} (regions)
  -/+ ${app('north')} (regions)

Changed beyond the plan (1):
  - ${app('north')} (regions; to clean up after a failed create)
`),
  );
  t.regex(text, /Baked for 1m\./);
});

test('of 200 batches, the one that failed is shown by itself', (t) => {
  const batches = Array.from({ length: 200 }, (_, index): BatchResult => {
    const side = Math.sign(index - 120) + 1;
    const key = { key: `${index}`, result: (['done', 'failed', 'untouched'] as const)[side] };
    return { number: index + 1, result: (['applied', 'failed', 'not-started'] as const)[side], keys: [key] };
  });
  t.regex(
    summaryOf({ stages: [result('regions', 1, 1, { batches })] }),
    /120 batches +applied +0, 1, .* and 110 more: done\n +batch 121 of 200 +failed +120: failed\n +79 batches +not started +121, /,
  );
});

test('an object that was destroyed and not made again heads the list of what changed', (t) => {
  const creates = Array.from({ length: 50 }, (_, index) => `a.b[${index}]`);
  const writes = [
    ...creates.map((address) => ({ address, action: 'create' as const, stage: 'regions' })),
    { address: app('west'), action: 'delete' as const, stage: 'regions' },
  ];
  t.true(
    summaryOf({ writes }).includes(
      `(51):\n  - ${app('west')} (regions; destroyed, and not yet created again)`,
    ),
  );
});

test('the delete of a replaced object is not taken for that of the new one', (t) => {
  const remaining = [{ address: 'a.b', action: 'delete' as const, stage: 'web', deposed: true }];
  t.regex(summaryOf({ remaining }), /- a\.b \(web; only its old object, which is still there\)/);
});

test('"no resource was changed" is not said once a write has begun', (t) => {
  t.regex(summaryOf(untouched), /^No resource was changed; 1 not applied\.$/m);
  const timeline = [span('resource', app('west'), 0, 1, { ok: false })];
  t.regex(
    summaryOf({ ...untouched, timeline }),
    /begun, and may be partly done[^]*^No change was completed;/m,
  );
});

test('a blocked stage, a refusal and a stop are not called failures', (t) => {
  const stages = [result('regions', 0, 0, { result: 'blocked' })];
  t.regex(summaryOf({ ...untouched, stages }), /regions +blocked[^]*^Blocked:$/m);
  const failures = [
    { ...sick.failures[0], key: undefined, stop: { kind: 'protected' as const, addresses: ['a.db'] } },
  ];
  t.regex(summaryOf({ ...untouched, failures }), /^Refused:\n.*503\n +Resources: +a\.db$/m);
  t.regex(summaryOf({ failures }), /^Stopped:$/m);
  t.regex(markdown({ ...sick, ...untouched, failures }), /Refused: /);
  t.regex(html({ ...sick, ...untouched, failures }), />refused</);
  t.regex(junit({ ...sick, failures }), /<failure type="protected"/);
});

for (const [format, render] of Object.entries({ markdown, html })) {
  test(`${format}: the unit, each key's result, unplanned writes and the next command`, (t) => {
    const page = render(sick);
    for (const text of ['prod/app', 'east: failed; north: changed but not verified', 'west: untouched'])
      t.true(page.includes(text), text);
    t.regex(page, /Changed beyond the plan[^]*north.*to clean up after a failed create/);
    t.regex(page, /azstage apply --resume tf\.plan/);
    t.regex(render({ ...sick, command: 'plan' }), /batch 1 of 2 \(east, north\)[^]*at least 20m/);
  });
}

test("JUnit: a case for each key, in suites that bear the unit's name", (t) => {
  const cases = [...junit(sick).matchAll(/classname="(.*?)" name="(key .*?)".*?><([\w-]+)/g)];
  t.deepEqual(
    cases.map((match) => match.slice(1).join(' | ')),
    [
      'prod/app: regions | key canary of regions | system-out',
      'prod/app: regions | key east of regions | failure',
      'prod/app: regions | key north of regions | skipped',
      'prod/app: regions | key west of regions | skipped',
    ],
  );
});

test('-json: batches and bakes begin and end, and the summary has the keys, writes and next command', async (t) => {
  const { stdout } = await report(endingIn(sick, [...untilBaking, ...fallingSick]), { json: true });
  const news = stdout
    .trimEnd()
    .split('\n')
    .flatMap((line) => JSON.parse(line).azstage ?? []);
  t.deepEqual(
    news
      .filter(({ type }) => type === 'batch' || type === 'bake')
      .map(({ type, phase }) => `${type} ${phase}`),
    ['batch start', 'bake start', 'bake end', 'batch end'],
  );
  const { unit, stages, writes, next } = sick;
  t.like(news.at(-1), { type: 'summary', unit, stages, writes, next });
});
