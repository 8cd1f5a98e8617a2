import { gzipSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { decode, NotALog } from '../../src/classify/log/decode.js';
import { LogExplainer } from '../../src/classify/log/explainer.js';
import { errorsIn } from '../../src/classify/log/index.js';
import { TEXT_LIMIT } from '../../src/classify/log/lines.js';
import { formatFailure } from '../../src/report/diagnostic.js';
import { createStyle } from '../../src/report/style.js';
import type { Failure } from '../../src/run/summary/types.js';
import { errorDiagnostic } from '../../src/terraform/diagnostic.js';
import { boxed, id } from './samples.js';

const ERRORS = [
  {
    summary: 'creating Subnet:\nit is busy',
    detail: 'Try later.',
    address: 'module.a["é 🍏"].azurerm_subnet.s[0]',
  },
  { summary: 'Invalid count argument', detail: 'First.\n\nSecond.' },
];
const DIAGNOSTICS = [
  'Warning: Deprecated\n\nconnection reset by peer',
  `Error: creating Subnet:\nit is busy\n\n  with ${ERRORS[0]?.address},\n  on main.tf line 4, in resource "azurerm_subnet" "s":\n   4:   note = "quota exceeded"\n    ├────────\n    │ var.x is 429\n\nTry later.`,
  'Error: Invalid count argument\n\nFirst.\n\nSecond.',
];
const BEFORE = 'azurerm_subnet.s: Creating...\n';
const AFTER = 'Releasing state lock. This may take a few moments...\n';
const PLAIN = `${BEFORE}\n${DIAGNOSTICS.join('\n\n')}\n${AFTER}`;
const BOXED = BEFORE + DIAGNOSTICS.map(boxed).join('') + AFTER;
const STREAM = [
  { '@level': 'info', type: 'log', '@message': 'Error: only a message' },
  { '@level': 'warn', type: 'diagnostic', diagnostic: { severity: 'warning', summary: 'Deprecated' } },
  ...ERRORS.map((error) => ({
    '@level': 'error',
    type: 'diagnostic',
    diagnostic: { severity: 'error', ...error },
  })),
]
  .map((event) => JSON.stringify(event))
  .join('\n');

const LINE_ENDS = ['\n', '\r\n', '\r', '\r\r\n'];
const PREFIXES = {
  none: '',
  'GitHub and Azure': '2026-03-02T09:14:55.1234567Z ',
  'gh run view': 'deploy\tRun apply\t2026-03-02T09:14:55.1234567Z ',
  GitLab: '2026-03-02T09:14:55.123456Z 01E ',
  Jenkins: '[2026-03-02T09:14:55.123Z] ',
  Terragrunt: '09:14:55.123 STDERR [envs/prod] terraform: ',
};

for (const [form, log] of Object.entries({ plain: PLAIN, boxed: BOXED, stream: STREAM })) {
  for (const [source, prefix] of Object.entries(PREFIXES)) {
    test(`${form} output, prefix: ${source}`, (t) => {
      const prefixed = log.replace(/^/gm, prefix);
      for (const end of LINE_ENDS) t.deepEqual(errorsIn(prefixed.replaceAll('\n', end)), ERRORS);
    });
  }
}

test('colour, with or without its escape character', (t) => {
  for (const escape of ['\u001b', '']) {
    const coloured = BOXED.replace(/^[╷│╵]|Error: /gm, `${escape}[31m$&${escape}[0m`);
    t.deepEqual(errorsIn(coloured), ERRORS);
  }
});

test('a box behind any prefix, or with no-break spaces', (t) => {
  t.deepEqual(errorsIn(BOXED.replace(/^/gm, 'deployer-1  | ')), ERRORS);
  t.deepEqual(errorsIn(BOXED.replaceAll(' ', '\u00a0')), ERRORS);
});

const SPLITS: [string, string, string[]][] = [
  ['a bare fragment', 'Status=429\nMessage="Slow."', ['Status=429\nMessage="Slow."']],
  ['a fragment after progress', `${BEFORE}Status=429`, ['Status=429']],
  ['nothing', '\n \n', []],
  ['a successful run', `${BEFORE}Apply complete! Resources: 1 added.\n\nOutputs:\n\nnote = "timeout"`, []],
  [
    'values in a diff and in outputs',
    'Terraform will perform the following actions:\n  + values = <<-EOT\n        error: true\n        Error: x\nPlan: 1 to add\nOutputs:\nerror: none\n\nError: a',
    ['a'],
  ],
  [
    "an error in a provisioner's unboxed output",
    'Error: local-exec provisioner error\n\nOutput: a\nError: b\n\nError: c',
    ['local-exec provisioner error', 'c'],
  ],
  ['only a warning', 'Warning: Deprecated\n\nconnection reset by peer', []],
  ["some other program's log", 'compiling\n'.repeat(400), []],
  [
    "the CI system's own last words",
    'Error: a\n##[error]Process completed with exit code 1.\ncleanup',
    ['a'],
  ],
  ['an annotated error', '##[error]Error: a\n::error::Terraform exited with code 1.', ['a']],
  ['an error quoted in a box', boxed('Error: a\nError: b'), ['a\nError: b']],
  ['progress in the middle of a box', `╷\n│ Error: a\n${BEFORE}│ b\n╵`, ['a\nb']],
  ['a line wrapped before "Error:"', 'Error: a -- Original\nError: b', ['a -- Original\nError: b']],
  ["another tool's error quoted by Terraform", 'Error: a\nerror: b', ['a\nerror: b']],
  ["another tool's errors", '    error: a\n    error: b\n    error: update failed', ['a', 'b']],
  ["an error behind a logger's prefix", '09:14:55 ERROR deploy.py - Error: a\nApply complete!', ['a']],
  [
    "Terraform 0.11's list",
    'Error: Error applying plan:\n\n2 error(s) occurred:\n\n* azurerm_lb.a: 1 error(s) occurred:\n\n* azurerm_lb.a: x\n* azurerm_lb.b: y',
    ['* azurerm_lb.a: x', '* azurerm_lb.b: y'],
  ],
  ['a JSON line that was cut', '{"@level":"error","@message":"Error: a b', ['a b']],
  ['JSON of another shape', '{"@level":"error","type":"diagnostic","diagnostic":7}', []],
];

for (const [title, log, summaries] of SPLITS) {
  test(`splits ${title}`, (t) =>
    t.deepEqual(
      errorsIn(log).map((error) => error.summary),
      summaries,
    ));
}

function explained(...pieces: string[]) {
  const explainer = new LogExplainer();
  return [...pieces.flatMap((piece) => [...explainer.push(piece)]), ...explainer.end()];
}

test('an ambiguous error is judged by what the log wrote before it, not after', (t) => {
  const denied = boxed(
    `Error: Status=403 Code="AuthorizationFailed" Message="Not over scope '/subscriptions/0/resourceGroups/rg'."`,
  );
  const role = '/subscriptions/0/resourceGroups/rg/providers/Microsoft.Authorization/roleAssignments/1';
  const hook = { resource: { addr: 'azurerm_role_assignment.r' }, action: 'create', id_value: role };
  for (const written of [
    `module.m.azurerm_role_assignment.r["a"]: Creation complete after 2s [id=${role}]\n`,
    `${JSON.stringify({ '@level': 'info', type: 'apply_complete', hook })}\n`,
  ]) {
    const classes = explained(denied + written + denied).map(({ verdict }) => verdict.class);
    t.deepEqual(classes, ['permanent', 'propagation']);
    t.is(explained(written.replace('/rg/', '/other/') + denied)[0]?.verdict.class, 'permanent');
  }
});

test("errors are found inside the line with which Azure Pipelines' task fails, unless the log has shown them", (t) => {
  const task = "2026-03-02T09:14:55.1200000Z ##[error]Terraform command 'apply' failed with exit code '1'.";
  const [busy, locked] = ['Code="ServerBusy"', 'Code="ScopeLocked"'];
  const rules = (log: string) => explained(log).map(({ verdict }) => verdict.rule);
  t.deepEqual(rules(`${task}:  ${busy} |  ${locked}\n`), ['server-busy', 'scope-locked']);
  t.deepEqual(rules(`${task}: Error: ${busy}\n`), ['server-busy']);
  t.deepEqual(rules(`${boxed(`Error: ${busy}`)}${task}:  ${busy}\n`), ['server-busy']);
  t.deepEqual(rules(`${task}:  creating ${id('Subnet')}: ${busy}\n##[section]Finishing: apply\n`), [
    'server-busy',
  ]);
  t.deepEqual(rules(`${task}\n`), []);
});

test('a line end counts once when the pieces are cut inside it', (t) => {
  for (const end of LINE_ENDS) {
    const found = explained(...PLAIN.replaceAll('\n', end).split('')).map(({ error }) => error);
    t.deepEqual(found, ERRORS, JSON.stringify(end));
  }
});

test("a progress bar in a provisioner's output does not split its error", (t) => {
  const log = '╷\n│ Error: local-exec provisioner error\n│ \n│ Output: 10%\r90%\rError: full\n╵\n';
  t.deepEqual(errorsIn(log), [
    { summary: 'local-exec provisioner error', detail: 'Output: 10%\n90%\nError: full' },
  ]);
});

test('an endless line keeps its two ends and no more than the limit', (t) => {
  const filler = Array<string>(5).fill('x'.repeat(TEXT_LIMIT / 2));
  const [finding] = explained('Error: start ', ...filler, ' Code="ServerBusy"');
  t.is(finding?.verdict.class, 'contention');
  t.true(finding?.error.summary.startsWith('start '));
  t.true((finding?.error.summary.length ?? Infinity) <= TEXT_LIMIT);
});

async function decoded(pieces: Uint8Array[]): Promise<string[]> {
  const texts = [];
  for await (const text of decode(pieces)) texts.push(text);
  return texts;
}

test('the errors are the same in every encoding, wherever the bytes are cut', async (t) => {
  const marked = `\uFEFF${BOXED}`;
  const utf16 = () => Buffer.from(marked, 'utf16le');
  const encodings = [Buffer.from(BOXED), Buffer.from(marked), utf16(), utf16().swap16()];
  const cuts = fc.array(fc.nat(700), { maxLength: 30 }).map((at) => at.sort((a, b) => a - b));
  const property = fc.asyncProperty(fc.constantFrom(...encodings), cuts, async (bytes, at) => {
    const texts = await decoded([0, ...at].map((start, index) => bytes.subarray(start, at[index])));
    t.deepEqual(
      explained(...texts).map(({ error }) => error),
      ERRORS,
    );
  });
  await fc.assert(property, { seed: 20260302, numRuns: 150 });
});

test('a short log is decoded too; an archive, or UTF-16 without its mark, is refused', async (t) => {
  t.is((await decoded([Buffer.from('a')])).join(''), 'a');
  for (const bytes of [
    zipSync({ log: Buffer.from(BOXED) }),
    gzipSync(BOXED),
    Buffer.from('Error: a', 'utf16le'),
  ])
    await t.throwsAsync(decoded([bytes]), { instanceOf: NotALog, message: /archive, or save it as UTF-8/ });
});

test("azstage's own errors read as Terraform's did, without its verdict and summary", (t) => {
  const long = `creating Subnet ${'x'.repeat(200)}: it is busy`;
  const printed = [long, 'Short'].map((summary) => {
    const diagnostic = errorDiagnostic(summary, summary === long ? '' : 'The detail.');
    const failure = {
      diagnostic,
      cause: 'A cause.',
      advice: 'Wait a while. '.repeat(20),
      attempts: 3,
      ids: {},
    };
    return formatFailure(failure as Failure, createStyle(false, 80));
  });
  const log = [...printed, 'azstage: apply failed after 2s', 'Failed:\n    Cause: A cause.'].join('\n\n');
  t.deepEqual(errorsIn(log), [
    { summary: long, detail: '' },
    { summary: 'Short', detail: 'The detail.' },
  ]);
});

test("a warning in a provisioner's output does not end its error", (t) => {
  const log = 'Error: local-exec provisioner error\n\nOutput: one\nWarning: two\nthree\n\nWarning: other\n';
  t.like(errorsIn(log), { length: 1, 0: { detail: 'Output: one\nWarning: two\nthree' } });
});

test('a box that was joined into one line', (t) => {
  const found = errorsIn('step failed ╷│Error: execution halted││ ╵').map(({ summary }) => summary);
  t.is(found.length, 1);
  t.regex(found[0] ?? '', /^execution halted/);
});
