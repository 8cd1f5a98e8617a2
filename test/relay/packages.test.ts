import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { relayIn } from '../../src/cli/relay-options.js';
import { readRunFlags } from '../../src/cli/run-flags.js';
import { checkVersions, satisfies } from '../../src/relay/packages/constraints.js';
import { findProviders } from '../../src/relay/packages/find.js';
import { parseLockFile } from '../../src/terraform/lock-file.js';
import { Source } from '../../src/terraform/source.js';
import { Workdir } from '../../src/terraform/workdir.js';

const LOCK = ['hashicorp/azurerm', 'azure/azapi', 'hashicorp/vault']
  .map(
    (name) => `provider "registry.terraform.io/${name}" {\n  version = "4.7.0"\n  hashes = ["h1:a//b="]\n}\n`,
  )
  .join('');

function opened(t: ExecutionContext, files: Record<string, string>, env = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'azstage-test-'));
  t.teardown(() => rmSync(cwd, { recursive: true }));
  for (const [name, text] of Object.entries({ '.terraform.lock.hcl': LOCK, ...files })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const workdir = new Workdir({ binary: '', cwd, env });
  return { ...findProviders(workdir, { HOME: cwd, ...env }), source: new Source(workdir, false) };
}

const found = (...given: Parameters<typeof opened>) => opened(...given).providers;

function versionsOf(t: ExecutionContext, files: Record<string, string>) {
  const { providers, source } = opened(t, files);
  return checkVersions(providers, source);
}

const types = (providers: { source: string }[]) =>
  providers.map(({ source }) => source.split('/').at(-1)).join(' ');

test('the relay runs the providers of the lock file', (t) => {
  const providers = found(t, {});
  t.is(types(providers), 'azurerm azapi vault');
  t.like(providers[0], { hashes: ['h1:a//b='] });
});

test('a provider that the user chose is never started from the lock file', (t) => {
  const overrides =
    'provider_installation {\n dev_overrides {\n "Azure/azapi" = "${HOME}/bin"\n "azurerm" = "/x" }\n}';
  t.is(types(found(t, { '.terraformrc': overrides })), 'vault');
  t.is(types(found(t, { '.terraform.d/a.tfrc': overrides.replace('"azurerm"', '#') })), 'azurerm vault');
  const attached = (Test: boolean) => ({
    TF_REATTACH_PROVIDERS: JSON.stringify({ azurerm: { Protocol: 'grpc', Test, Addr: { String: '/s' } } }),
  });
  t.like(found(t, {}, attached(true)), { length: 3, 0: { source: 'azurerm', running: { Test: true } } });
  t.is(types(found(t, {}, attached(false))), 'azapi vault');
  t.is(types(found(t, {}, { TF_REATTACH_PROVIDERS: '{' })), '');
});

test('a version constraint that the lock file breaks leaves the run to Terraform, however it is written', async (t) => {
  const spellings = {
    'a.tf':
      'terraform {\r\n required_providers {\r\n arm = {\r\n source = "hashicorp/azurerm" // }\r\n version = "V"\r\n }\r\n }\r\n}',
    'b.tf': 'terraform {\n required_providers { azurerm = "V" }\n}',
    'c.tf': 'provider "azurerm" {\n features {\n key_vault {}\n }\n version = "V"\n}',
    'd.tf.json': '{ "terraform": [{ "required_providers": [{ "azurerm": { "version": "V" } }] }] }',
  };
  for (const [name, text] of Object.entries(spellings)) {
    t.is(await versionsOf(t, { [name]: text.replace('V', '~> 4.0') }), undefined, name);
    t.like(await versionsOf(t, { [name]: text.replace('V', '~> 5.0') }), { isBroken: true }, name);
  }
});

test('what only looks like a version constraint is none', async (t) => {
  const texts = [
    'provider "azapi" {\n default_tags = {\n version = "2024-blue"\n }\n}',
    'locals {\n a = <<-E\nprovider "azurerm" {\n version = "1.0"\n}\nE\n}',
  ];
  for (const text of texts) t.is(await versionsOf(t, { 'main.tf': text }), undefined, text);
});

test('each provider that is left to Terraform has a reason', async (t) => {
  const overrides = 'provider_installation {\n dev_overrides { "Azure/azapi" = "/x" }\n}';
  t.deepEqual(opened(t, { '.terraformrc': overrides }).fallbacks, [
    { source: 'Azure/azapi', reason: 'it is under dev_overrides' },
  ]);
  t.deepEqual(opened(t, { '.terraform.lock.hcl': `<<<<<<< HEAD\n${LOCK}` }).fallbacks, [
    { reason: 'azstage cannot read .terraform.lock.hcl' },
  ]);
  const unparsed = await versionsOf(t, { 'a.tf': 'provider "azurerm" {\n version = ' });
  t.regex(String(unparsed?.reason), /a\.tf has syntax that azstage cannot parse/);
});

test('a lock file is read whatever its comments, line ends and order of arguments', (t) => {
  const text =
    '# provider "no" {\r\nprovider "a/b/c" { // }\r\n constraints = "~> 1.0"\r\n hashes = [\r\n "h1:a//b=",\r\n "zh:0",\r\n ]\r\n version = "1.2.3"\r\n}\r\n';
  t.deepEqual(parseLockFile(text), [{ source: 'a/b/c', version: '1.2.3', hashes: ['h1:a//b=', 'zh:0'] }]);
  t.is(parseLockFile(text.slice(0, -4)), undefined);
});

test('version constraints', (t) => {
  for (const it of ['4.7.1', '= 4.7.1', '>= 3, < 5', '~> 4.2', '~> 4.7.0', '!= 4.7.0', '<= 4.10'])
    t.true(satisfies('4.7.1', it), it);
  for (const it of ['4.7', '> 4.7.1', '~> 4.6.0', '~> 3.1', '>= 4, != 4.7.1', 'latest'])
    t.false(satisfies('4.7.1', it), it);
  t.true(satisfies('5.0.0-beta1', '5.0.0-beta1'));
  t.false(satisfies('5.0.0-beta1', '>= 4'));
});

test('--no-relay, --drain and their variables', (t) => {
  const read = (args: string[], env = {}) => relayIn(readRunFlags('apply', args), { cwd: '', env });
  t.deepEqual(read(['--drain', '90s'], { AZSTAGE_DRAIN: '1s' }), { relay: true, drainMs: 90_000 });
  t.like(
    [read(['--no-relay'], { AZSTAGE_DRAIN: '1s' }), read([], { AZSTAGE_RELAY: '0' })],
    [{ relay: false }, { relay: false }],
  );
  t.throws(() => read([], { AZSTAGE_DRAIN: '5' }), { message: 'Invalid AZSTAGE_DRAIN value' });
  t.throws(() => read([], { AZSTAGE_RELAY: 'off' }), { message: 'Invalid AZSTAGE_RELAY value' });
  t.throws(() => read(['--no-relay', '--drain=1m']), { message: '--drain needs the relay' });
});
