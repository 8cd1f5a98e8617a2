// What the command line takes from its surroundings: the binary, answers to questions, the OIDC token.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { PassThrough } from 'node:stream';
import test, { type ExecutionContext } from 'ava';
import { staticTokenWarning } from '../../src/cli/oidc.js';
import { ask } from '../../src/cli/prompt.js';
import type { Question } from '../../src/run/events.js';
import { findTerraform, type Search } from '../../src/terraform/binary.js';
import { UserError } from '../../src/terraform/diagnostic.js';

const BINARY = '\x7fELF';
const NODE_SCRIPT = '#!/usr/bin/env node\nrun();';

/** Programs by path, or links as `-> target`. PATH is a, b, c. */
function search(t: ExecutionContext, files: Record<string, string>, options: Partial<Search> = {}) {
  const cwd = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'azstage-path-')));
  t.teardown(() => fs.rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(cwd, name)), { recursive: true });
    if (text.startsWith('-> ')) fs.symlinkSync(join(cwd, text.slice(3)), join(cwd, name));
    else fs.writeFileSync(join(cwd, name), text, { mode: text === 'text' ? 0o644 : 0o755 });
  }
  const PATH = ['a', 'b', 'c'].map((folder) => join(cwd, folder)).join(delimiter);
  return relative(cwd, findTerraform({ cwd, ...options, env: { PATH, ...options.env } }).binary);
}

const azstage = { 'lib/bin/azstage.js': NODE_SCRIPT };
const real = { 'c/terraform': BINARY };

const found: [title: string, files: Record<string, string>, expected: string, options?: Partial<Search>][] = [
  ['terraform before tofu', { 'a/tofu': BINARY, ...real }, 'c/terraform'],
  ['tofu when there is no terraform', { 'b/tofu': BINARY }, 'b/tofu'],
  ['tofu when started as tofu', { 'b/tofu': BINARY, ...real }, 'b/tofu', { startedAs: '/x/tofu' }],
  [
    'the version that it was started as',
    { 'b/terraform1.9.8': BINARY, ...real },
    'b/terraform1.9.8',
    { startedAs: '/x/terraform1.9.8' },
  ],
  [
    'past a folder and a plain file',
    { 'a/terraform/x': BINARY, 'b/terraform': 'text', ...real },
    'c/terraform',
  ],
  ['past a dangling link', { 'a/terraform': '-> gone', ...real }, 'c/terraform'],
  [
    'past two copies of azstage',
    {
      ...{ ...azstage, 'other/azstage.js': NODE_SCRIPT, ...real },
      ...{ 'a/terraform': '-> lib/bin/azstage.js', 'b/terraform': '-> other/azstage.js' },
    },
    'c/terraform',
  ],
  ['past a shell shim', { 'a/terraform': '#!/bin/sh\nexec azstage "$@"', ...real }, 'c/terraform'],
  [
    'a script that only mentions azstage',
    { 'a/terraform': '#!/bin/sh\n# for azstage\nexec /opt/azstage/tools/tf "$@"', ...real },
    'a/terraform',
  ],
  [
    "behind setup-terraform's wrapper",
    { 'a/terraform': NODE_SCRIPT, 'a/terraform-bin': BINARY },
    'a/terraform-bin',
  ],
  ["behind setup-opentofu's wrapper", { 'a/tofu': NODE_SCRIPT, 'a/tofu-bin': BINARY }, 'a/tofu-bin'],
  ['a wanted name', { 'b/tofu': BINARY, ...real }, 'b/tofu', { wanted: 'tofu' }],
  ['a wanted relative path', { 'tools/tf': BINARY, ...real }, 'tools/tf', { wanted: './tools/tf' }],
];

for (const [title, files, expected, options] of found) {
  test(`finds ${title}`, (t) => t.is(search(t, files, options), expected));
}

const missing: [title: string, files: Record<string, string>, expected: RegExp, options?: Partial<Search>][] =
  [
    ['only azstage is on PATH', { ...azstage, 'a/terraform': '-> lib/bin/azstage.js' }, /neither is on PATH/],
    ['the wanted name is not there', real, /"tofu" is not on PATH/, { wanted: 'tofu' }],
    ['the wanted path is no program', { 'x/tf': 'text', ...real }, /not an executable/, { wanted: 'x/tf' }],
    ['the wanted path is azstage', azstage, /is azstage itself/, { wanted: 'lib/bin/azstage.js' }],
    ['it keeps calling azstage back', real, /starts azstage again/, { env: { AZSTAGE_DEPTH: '4' } }],
  ];

for (const [title, files, expected, options] of missing) {
  test(`says so when ${title}`, (t) => {
    t.regex(t.throws(() => search(t, files, options), { instanceOf: UserError }).detail, expected);
  });
}

const variable: Question = { kind: 'variable', name: 'region', sensitive: false };

function terminal() {
  const [stdin, stdout] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const controller = new AbortController();
  const put = (question: Question = variable) =>
    ask(question, { stdin, stdout, color: false }, controller.signal);
  return { stdin, stdout, controller, put };
}

test('each question takes one line, however the input is cut up', async (t) => {
  const { stdin, put } = terminal();
  const input = Buffer.from('one\r\n\n  Zürich \nlast');
  stdin.write(input.subarray(0, 10));
  t.deepEqual([await put(), await put()], ['one', '']);
  const third = put();
  stdin.end(input.subarray(10));
  t.deepEqual(
    [await third, await put(), await put(), await put()],
    ['  Zürich', 'last', undefined, undefined],
  );
});

test('an abort ends the question and lets go of stdin', async (t) => {
  const { stdin, controller, put } = terminal();
  const answer = put();
  stdin.write('yes');
  controller.abort();
  t.deepEqual([await answer, await put()], [undefined, undefined]);
  t.true(stdin.isPaused());
});

test('a variable is asked for with its description', async (t) => {
  const { stdin, stdout, put } = terminal();
  stdin.end();
  await put({ ...variable, description: 'Where.\nNot when.\n' });
  await put();
  t.is(
    stdout.read(),
    'var.region\n  Where.\n  Not when.\n\n  Enter a value: \nvar.region\n  Enter a value: \n',
  );
});

const expiring = (minutes: number) => `e30.${Buffer.from(`{"exp":${minutes * 60}}`).toString('base64url')}.x`;

test('a static OIDC token is warned of, with its time left but never its text', (t) => {
  const warning = (ARM_OIDC_TOKEN: string) => staticTokenWarning({ ARM_OIDC_TOKEN }, 60_000)?.text ?? '';
  t.regex(warning(expiring(10)), /expires in 9 min/);
  t.regex(warning(expiring(0)), /has expired/);
  t.regex(warning('opaque'), /may expire/);
  t.false(warning('opaque').includes('opaque'));
});

test('an OIDC token that lasts is not warned of', (t) => {
  t.is(staticTokenWarning({}, 0), undefined);
  t.is(staticTokenWarning({ ARM_OIDC_TOKEN: expiring(600) }, 0), undefined);
});

test('a static OIDC token is warned of beside every way to renew one, and is to be unset', (t) => {
  for (const name of [
    'SYSTEM_OIDCREQUESTURI',
    'ACTIONS_ID_TOKEN_REQUEST_URL',
    'ARM_OIDC_REQUEST_URL',
    'ARM_OIDC_TOKEN_FILE_PATH',
  ]) {
    t.regex(staticTokenWarning({ ARM_OIDC_TOKEN: 'x', [name]: 'set' }, 0)?.text ?? '', /Unset it/, name);
    t.is(staticTokenWarning({ [name]: 'set' }, 0), undefined);
  }
});
