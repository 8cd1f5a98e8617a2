// bin/azstage.js with no Terraform to be found, and on logs that a real Terraform wrote.
import type { ExecutionContext } from 'ava';
import { boxed, id, pollingFailed } from '../classify/samples.js';
import { type Files, project, realBin, type RunOptions } from '../support/project.js';
import test from '../support/serial.js';

const TRACKING = '7c1e4b52-90ad-4f36-8b17-2d5e6a0c9f41';
const FAULT = pollingFailed('InternalServerError', `It broke. Tracking ID: '${TRACKING}'`);
const LOG = [
  `Error: creating ${id('Subnet')}: polling after CreateOrUpdate: ${FAULT}\n  with azurerm_subnet.s["a"],`,
  'Error: the ladder fell over\n\n  with azurerm_route.r,',
]
  .map(boxed)
  .join('');

async function withoutTerraform(t: ExecutionContext, files: Files = {}) {
  const p = await project(t, { init: false, files, env: { PATH: '', AZSTAGE_TERRAFORM: undefined } });
  return (...args: (string | RunOptions)[]) => p.run(process.execPath, realBin, 'explain', ...args);
}

test('explain shows the cause, the advice, the ids and the text of each error', async (t) => {
  const explain = await withoutTerraform(t, { 'apply.log': LOG });
  const { exitCode, stdout, stderr } = await explain('apply.log');
  t.deepEqual({ exitCode, stderr }, { exitCode: 0, stderr: '' });
  t.regex(stdout, /^1\. azurerm_subnet\.s\["a"\]\n {3}Class: {2}server, retry \(rule code-server-fault\)$/m);
  t.regex(stdout, /^ {3}Cause: {2}InternalServerError: It broke\./m);
  t.regex(stdout, new RegExp(`^ {3}Advice: .+\n {3}Ids: {4}request ${TRACKING}$`, 'm'));
  t.regex(stdout, /^ {3}\| ----\[start\]----$/m);
  t.regex(stdout, /^ {3}errors:\n {5}- match: 'the ladder fell over'$/m);
  t.regex(stdout, /\n2 errors, 1 worth a retry\.$/);
});

test('explain --json reads UTF-16 from standard input', async (t) => {
  const explain = await withoutTerraform(t);
  const input = Buffer.from(`\uFEFF${LOG.replaceAll('\n', '\r\n')}`, 'utf16le');
  const { exitCode, stdout } = await explain('--json', { input });
  t.is(exitCode, 0);
  const entries = JSON.parse(stdout);
  t.like(entries, [
    { class: 'server', retry: true, rule: 'code-server-fault', address: 'azurerm_subnet.s["a"]' },
    { class: 'unknown', retry: false, rule: 'unknown', cause: 'the ladder fell over' },
  ]);
  t.deepEqual(Object.keys(entries[1]), ['class', 'retry', 'rule', 'address', 'cause', 'advice', 'ids']);
});

test("explain applies the folder's manifest, or the one that is named", async (t) => {
  const entry = (kind: string, target: string) =>
    `errors: [{ match: ladder, class: ${kind}, targets: ['${target}'] }]`;
  const explain = await withoutTerraform(t, {
    'apply.log': LOG,
    'stages.yaml': entry('server', 'azurerm_route.*'),
    'other/stages.yaml': entry('network', 'azurerm_route.r'),
    'elsewhere.yaml': entry('network', 'azurerm_subnet.*'),
    'broken.yaml': 'errors: [{ match: ladder, class: odd }]',
  });
  const classOf = async (...args: (string | RunOptions)[]) =>
    JSON.parse((await explain('apply.log', '--json', ...args)).stdout)[1].class;
  t.is(await classOf(), 'server');
  t.is(await classOf('-chdir=other'), 'network');
  t.is(await classOf({ env: { AZSTAGE_MANIFEST: 'other/stages.yaml' } }), 'network');
  t.is(await classOf('--manifest', 'elsewhere.yaml'), 'unknown');
  const broken = await explain('apply.log', '--manifest=broken.yaml');
  t.like(broken, { exitCode: 1, stdout: '' });
  t.regex(broken.stderr, /broken\.yaml:1:\d+/);
});

test('explain finds nothing in an empty log', async (t) => {
  const explain = await withoutTerraform(t, { '-empty': '' });
  t.like(await explain('--json', '--', '-empty'), { exitCode: 0, stdout: '[]' });
  t.like(await explain('-', { input: '' }), { exitCode: 0, stdout: 'No errors found.' });
});

test("explain passes on none of a log's CI commands or terminal sequences", async (t) => {
  const explain = await withoutTerraform(t);
  const input = boxed('Error: odd ##vso[task.complete] \u001b[2J\n::add-mask::x ##[group]y');
  for (const flags of [[], ['--json']]) {
    const { stdout } = await explain(...flags, { input });
    t.regex(stdout, /task\.complete/);
    t.notRegex(stdout, /##vso\[|##\[|^\s*::|^Error: /m);
    t.false(stdout.includes('\u001b'));
  }
});

test('explain refuses bad input in one line', async (t) => {
  const explain = await withoutTerraform(t, { 'logs.zip': 'PK\u0003\u0004\u0014\0' });
  const refusals: [string[], string][] = [
    [['missing.log', '--json'], 'cannot read missing.log: no such file or directory'],
    [['.'], 'cannot read .: illegal operation on a directory'],
    [
      ['logs.zip'],
      'cannot read logs.zip: it is not UTF-8 text, nor UTF-16 with a byte-order mark. Unpack it if it is an archive, or save it as UTF-8',
    ],
    [['a', 'b'], 'expected one log, got 2: a b'],
    [['--manifest'], 'flag needs an argument: -manifest'],
    [['--yaml'], 'unknown option --yaml; see azstage explain --help'],
  ];
  for (const [args, message] of refusals) {
    t.like(await explain(...args), { exitCode: 1, stdout: '', stderr: `azstage explain: ${message}` });
  }
});

test('explain --help prints its usage', async (t) => {
  const { exitCode, stdout } = await (await withoutTerraform(t))('--help');
  t.is(exitCode, 0);
  t.regex(stdout, /^Usage: azstage explain \[FILE\] \[--json\]/);
});

test('explain ends quietly when its reader has had enough', async (t) => {
  const explain = await withoutTerraform(t, { 'long.log': LOG.repeat(2000) });
  const running = explain('long.log');
  running.stdout?.once('data', () => running.stdout?.destroy());
  t.like(await running, { exitCode: 0, stderr: '' });
});

test("explain gives the same verdict on Terraform's coloured, plain and JSON output", async (t) => {
  const p = await project(t, {
    files: {
      'said.txt': `ERROR: (AnotherOperationInProgress) ${'The network is taken. '.repeat(8)}\nError: gave up`,
      'main.tf': `
        resource "terraform_data" "call" {
          for_each = toset(["timeout-429"])
          provisioner "local-exec" {
            command = "cat said.txt; exit 1 # quota exceeded"
          }
        }`,
    },
  });
  for (const flags of [[], ['-no-color'], ['-json']]) {
    const { all } = await p.terraform('apply', '-auto-approve', ...flags);
    const { stdout } = await p.azstage('explain', '--json', { input: all });
    const verdicts = JSON.parse(stdout).map(({ rule, address }: Record<string, string>) => [rule, address]);
    t.deepEqual(verdicts, [['network-operation-in-progress', 'terraform_data.call["timeout-429"]']], all);
  }
});
