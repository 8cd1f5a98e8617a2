// Writes that the relay holds or repeats, in the log, the summary, -json and the reports.
import test from 'ava';
import fc from 'fast-check';
import { render as html } from '../../src/report/files/html/index.js';
import { render as json } from '../../src/report/files/json.js';
import { render as junit } from '../../src/report/files/junit.js';
import { render as markdown } from '../../src/report/files/markdown.js';
import { createNarrator } from '../../src/report/human/narrator.js';
import type { ProgressEvent } from '../../src/report/progress.js';
import { PLAIN } from '../../src/report/style.js';
import { effortOf } from '../../src/report/words/effort.js';
import { covered, withoutGaps } from '../../src/report/words/intervals.js';
import type { Summary } from '../../src/run/summary/types.js';
import { endingIn, report } from './capture.js';
import { SEEDED } from './hostile.js';
import { resource, result, retry, span, succeeded } from './samples.js';

const held = (address: string, waitsFor: string) =>
  ({ type: 'held', address, kind: 'lane', waitsFor }) as const;

/** Each event comes at its second, and every write began at second 0. */
function logOf(events: [second: number, event: ProgressEvent][]): string[] {
  const narrate = createNarrator(PLAIN);
  return events.flatMap(([second, event]) => {
    const now = second * 1000;
    return narrate(event.type === 'resource' ? { ...event, elapsedMs: now } : event, now) ?? [];
  });
}

test('the log says what a write waits for, and calls it "still creating" only when it is', (t) => {
  const progress = resource('progress', 'a.c', 'rest');
  t.deepEqual(
    logOf([
      [0, resource('start', 'a.c', 'rest')],
      [0, held('a.c', 'a.a (lane net)')],
      [5, held('a.c', 'a.b (lane net)')],
      [10, progress],
      [12, { type: 'released', address: 'a.c', heldMs: 12_000 }],
      [18, { type: 'retry', ...retry({ address: 'a.c', cause: 'Busy', inPlace: true }) }],
      [20, progress],
      [30, progress],
      [31, resource('complete', 'a.c', 'rest')],
    ]),
    [
      'a.c: Creating...',
      'a.c: Waiting for a.a (lane net)',
      'a.c: Still waiting for a.b (lane net)... [10s elapsed]',
      'a.c: Starting after 12s of waiting for a.b (lane net)',
      'a.c: Attempt 1 failed (contention), retrying in 5s: Busy (request id req-0)',
      'a.c: Still waiting for attempt 2... [20s elapsed]',
      'a.c: Still creating... [30s elapsed, 17s of it waiting]',
      'a.c: Creation complete after 31s, 17s of it waiting',
    ],
  );
});

test('a pass that is planned twice says so', (t) => {
  const planning: [number, ProgressEvent] = [0, { type: 'activity', text: 'Planning pass 3' }];
  t.deepEqual(logOf([planning, planning]), ['Planning pass 3...', 'Planning pass 3 again...']);
});

const QUEUE = Array.from({ length: 300 }, (_, index) => `a.b[${index}]`);

test('300 held writes take about a dozen lines at a time, and each is named when it starts', (t) => {
  const at = (second: number, event: (address: string) => ProgressEvent) =>
    QUEUE.map((address): [number, ProgressEvent] => [second, event(address)]);
  const waiting = [
    ...at(0, (address) => held(address, 'a.first')),
    ...at(5, (address) => held(address, 'a.second')),
    ...at(10, (address) => resource('progress', address, 'rest')),
  ];
  const lines = logOf(waiting);
  t.is(lines.length, 22);
  t.is(lines.at(-1), 'Still waiting: 290 more changes, such as a.b[10] for a.second');
  t.is(
    logOf([...waiting, [12, { type: 'released', address: 'a.b[299]', heldMs: 12_000 }]]).at(-1),
    'a.b[299]: Starting after 12s of waiting for a.second',
  );
});

test('-json tells of each hold once, and corrects the progress message of a held write', async (t) => {
  const hook = { resource: { addr: 'a.b' }, elapsed_seconds: 10 };
  const progress = {
    type: 'message',
    message: { type: 'apply_progress', '@message': 'Still', hook },
  } as const;
  const released = { type: 'released', address: 'a.b', heldMs: 1 } as const;
  const events = [held('a.b', 'x'), held('a.b', 'y'), progress, released, progress];
  const { stdout } = await report(endingIn(succeeded, events), { json: true });
  const messages = stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  t.like(messages.slice(1, 5), [
    { azstage: held('a.b', 'x') },
    { '@message': 'a.b: Still waiting for y... [10s elapsed]', hook, azstage: { waitsFor: 'y' } },
    { azstage: released },
    { '@message': 'Still', azstage: undefined },
  ]);
  t.is(messages.at(-1).azstage.effort.errorsRecovered, 1);
});

/** Three writes of 10 s in one lane. The first is refused once, and waits 5 s while nothing else can run. */
const inLane = { stage: 'net', cause: 'a.one (lane network)' };
const relayed: Summary = {
  ...succeeded,
  durationMs: 41_000,
  plan: undefined,
  stages: [result('net', 3, 36_000, { attempts: 2 })],
  retries: [retry({ address: 'a.one', stage: 'net', cause: 'Busy', inPlace: true })],
  timeline: [
    span('plan', 'Planning', 0, 2),
    span('resource', 'a.one', 4, 20, { stage: 'net' }),
    span('resource', 'a.two', 4, 30, { stage: 'net' }),
    span('resource', 'a.three', 4, 40, { stage: 'net' }),
    span('backoff', 'a.one', 5, 10, { stage: 'net' }),
    span('lane', 'a.two', 4, 20, inLane),
    span('lane', 'a.three', 4, 30, inLane),
  ],
};

test('the summary says what azstage did and where the time went, with overlapping waits counted once', async (t) => {
  const { stdout } = await report(endingIn(relayed));
  t.is(
    stdout.slice(stdout.indexOf('  net ')),
    `  net    applied  3 added         2      36s      26s

What azstage did:
  Got through 1 error by retrying, with 5s of backoff.
    a.one (1 failed attempt)
      Busy (request id req-0)
  Made 2 changes take turns with others in a lane, with 26s of waiting.
  Spent 31s applying, 2s making 1 plan, 5s only waiting, 3s on other work, such as starting Terraform.

4 added; nothing of the plan is left to apply.
`,
  );
});

test('a run that Terraform would have made just so ends without a table or a list', async (t) => {
  const plain = {
    ...relayed,
    stages: [result('rest', 3, 1)],
    retries: [],
    timeline: relayed.timeline.slice(0, 4),
  };
  t.regex((await report(endingIn(plain))).stdout, /azstage: apply succeeded.*\n.*\n$/);
});

test('an error counts as got through only if its write succeeded', (t) => {
  const timeline = relayed.timeline.map((it) => (it.label === 'a.one' ? { ...it, ok: false } : it));
  t.is(effortOf({ ...relayed, result: 'failed' }).errorsRecovered, 1);
  t.is(effortOf({ ...relayed, result: 'interrupted', timeline }).errorsRecovered, 0);
  t.regex(markdown({ ...relayed, result: 'interrupted', timeline }), /Retried without success[^]*req-0/);
});

for (const [format, render] of Object.entries({ json, markdown, junit, html })) {
  test(`${format}: a retry and a wait have their address, cause and request id`, (t) => {
    const text = render(relayed);
    t.regex(text, /a\.one[^]*Busy[^]*req-0/);
    t.regex(text, /a\.three[^]*a\.one \(lane network\)/);
    t.regex(text, /Made 2 changes take turns|"lane": \{\s+"count": 2,\s+"ms": 26000/);
  });
}

test('time is counted as it would be second by second', (t) => {
  const interval = fc
    .tuple(fc.nat(30), fc.nat(10))
    .map(([start, length]) => ({ start, end: start + length }));
  const seconds = Array.from({ length: 40 }, (_, index) => index);
  const holds = (second: number) => (it: { start: number; end: number }) =>
    it.start <= second && second < it.end;
  fc.assert(
    fc.property(interval, fc.array(interval), (whole, gaps) => {
      const inGap = (second: number) => gaps.some(holds(second));
      t.is(covered(gaps), seconds.filter(inGap).length);
      t.is(covered(withoutGaps(whole, gaps)), seconds.filter((it) => holds(it)(whole) && !inGap(it)).length);
    }),
    SEEDED,
  );
});
