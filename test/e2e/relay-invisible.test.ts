// A provider gets the environment, the lifetime and the schema that it has under plain Terraform.
import { once } from 'node:events';
import { connect } from 'node:http2';
import { createConnection } from 'node:net';
import { basename, delimiter, dirname } from 'node:path';
import type { ExecutionContext } from 'ava';
import { emptyRequest, send } from '../../src/relay/protocol/grpc.js';
import { credential } from '../fixtures/credential.js';
import { assertRetriedInPlace, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, held, printed, step, unwrapped } from '../fixtures/steps.js';
import { errors, faults } from '../support/azure/index.js';
import { subscription } from '../support/azure/ids.js';
import * as hcl from '../support/hcl.js';
import { project, type Project } from '../support/project.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { toolPath } from '../support/toolchain.js';

const accountsOf = (p: Project) => [...new Set(p.scriptable.writes().map(({ account }) => account))];
const notesOf = (p: Project): string[] => p.report().notes.map(({ text }) => text);

// gRPC drops a connection after 30 minutes without an open stream. This test stands in for Terraform's client.
test('the streams that keep a connection alive stay open, and a reconnection reaches no process [core]', async (t) => {
  const script = `echo "$TF_REATTACH_PROVIDERS" > attached; ${held('slow')['slow.sh']}`;
  const p = await scripted(t, step('slow') + thing('a', 'depends_on = [terraform_data.slow]'), {
    files: { 'slow.sh': script },
  });
  const run = p.azstage(...APPLY);
  t.teardown(() => void run.kill());
  await printed(run, /slow is held/);
  const [{ Addr }] = Object.values<{ Addr: { String: string } }>(JSON.parse(p.read('attached')));
  const dial = () => connect('http://localhost', { createConnection: () => createConnection(Addr.String) });
  const [first, again] = [dial(), dial()];
  const statusOf = async (session: typeof first, method: string) =>
    (await send(session, emptyRequest(`/tfplugin6.Provider/${method}`))).trailers;

  const streams = ['/plugin.GRPCStdio/StreamStdio', '/plugin.GRPCBroker/StartStream'].map((path) => {
    const { headers, body } = emptyRequest(path);
    return first.request(headers).end(body).resume();
  });
  t.like(await statusOf(first, 'GetProviderSchema'), { 'grpc-status': '0' });
  t.deepEqual(
    streams.map(({ closed }) => closed),
    [false, false],
  );
  const processes = p.scriptable.processes.length;
  for (const method of ['ValidateResourceConfig', 'PlanResourceChange', 'ApplyResourceChange'])
    t.regex(
      decodeURIComponent(String((await statusOf(again, method))['grpc-message'])),
      /lost its connection/,
    );
  t.is(p.scriptable.processes.length, processes);

  await Promise.all([first, again].map((it) => (it.destroy(), once(it, 'close'))));
  p.write({ 'slow.sh': null });
  await succeeds(t, run);
});

/** A project whose `terraform` is this shell script, in which `$REAL` is the real one. */
async function wrapped(t: ExecutionContext, script: string, blocks = thing('a')) {
  const p = await scripted(t, blocks, {
    files: { 'bin/terraform': `#!/bin/sh\n${script}\n` },
    env: { SCRIPTABLE_ACCOUNT: 'shell', REAL: toolPath(), AZSTAGE_TERRAFORM: undefined },
  });
  p.env.PATH = [p.path('bin'), dirname(toolPath()), process.env.PATH].join(delimiter);
  return p;
}

const EXPORT = 'export SCRIPTABLE_ACCOUNT=wrapper';

for (const [title, script] of [
  ['becomes Terraform [core]', `${EXPORT}; exec "$REAL" "$@"`],
  ['starts Terraform as its child [extra]', `${EXPORT}; "$REAL" "$@"; exit $?`],
]) {
  test(`providers get the environment of a wrapper script that ${title}`, async (t) => {
    const p = await wrapped(t, script);
    p.scriptable.refuse();
    await succeeds(t, p.azstage(...APPLY));
    t.deepEqual(accountsOf(p), ['wrapper']);
    assertRetriedInPlace(t, p, ['scriptable_thing.a']);
    t.deepEqual(notesOf(p), []);
  });
}

test('providers get the environment of a shim that is a binary [extra]', async (t) => {
  // Node is the binary. It runs the file that is named like Terraform's command, and first this one.
  const shim = `
    if (/^(version|plan|show|graph|apply|state)$/.test(require('node:path').basename(process.argv[1] ?? ''))) {
      const env = { ...process.env, SCRIPTABLE_ACCOUNT: 'shim' };
      const args = [require('node:path').basename(process.argv[1]), ...process.argv.slice(2)];
      process.exit(require('node:child_process').spawnSync(env.REAL, args, { env, stdio: 'inherit' }).status);
    }`;
  const p = await scripted(t, thing('a'), { files: { 'shim.cjs': shim } });
  p.scriptable.refuse();
  const env = { AZSTAGE_TERRAFORM: process.execPath, NODE_OPTIONS: `--require=${p.path('shim.cjs')}` };
  await succeeds(t, p.azstage(...APPLY, { env: { ...env, REAL: toolPath(), SCRIPTABLE_ACCOUNT: 'shell' } }));
  t.deepEqual(accountsOf(p), ['shim']);
  assertRetriedInPlace(t, p, ['scriptable_thing.a']);
});

test("azurerm writes to the subscription of the wrapper, not to the shell's [extra]", async (t) => {
  const other = subscription.replace(/1$/, 'e');
  const script = `#!/bin/sh\nexport ARM_SUBSCRIPTION_ID=${other}\nexec "$RECORDER_BINARY" "$@"\n`;
  const p = await project(t, { files: { 'main.tf': hcl.providers() + hcl.workspace(), wrapper: script } });
  await succeeds(t, p.azstage(...APPLY, { env: { AZSTAGE_TERRAFORM: p.path('wrapper') } }));
  t.deepEqual(
    p.azure.writes().map(({ id }) => id.split('/')[2]),
    [other],
  );
});

for (const [title, script, reason] of [
  ['chooses other providers', 'cp -a .terraform other; TF_DATA_DIR=other "$REAL" "$@"', /chooses other/],
  ['drops its variable [extra]', 'unset TF_REATTACH_PROVIDERS; exec "$REAL" "$@"', /did not connect/],
  [
    'starts Terraform by name [extra]',
    `PATH=$(echo "$PATH" | sed "s|$PWD/bin:||"); exec ${basename(toolPath())} "$@"`,
    /by its full path/,
  ],
  [
    'hides its sockets [extra]',
    'TF_REATTACH_PROVIDERS=$(echo "$TF_REATTACH_PROVIDERS" | sed s/azstage-relay-/elsewhere-/g) "$REAL" "$@"',
    /cannot reach the relay's sockets/,
  ],
] as const) {
  test(`the relay stays off, and the run says why, if a wrapper ${title}`, async (t) => {
    const p = await wrapped(t, `${EXPORT}; ${script}`);
    const all = await succeeds(t, p.azstage(...APPLY));
    t.deepEqual(accountsOf(p), ['wrapper']);
    t.like(notesOf(p), { length: 1 });
    t.regex(unwrapped(all), /The relay is off/);
    t.regex(notesOf(p)[0], reason);
    t.notRegex(all, /Error/);
  });
}

test('a nested key named version leaves the relay on [extra]', async (t) => {
  const provider = (body: string) => `provider "scriptable" {\n${body}\n}\n`;
  const p = await scripted(
    t,
    thing('a') + provider('account = lookup({\nversion = "2024-blue"\n}, "version")'),
  );
  p.scriptable.refuse();
  await succeeds(t, p.azstage(...APPLY));
  assertRetriedInPlace(t, p, ['scriptable_thing.a']);
});

const RANDOM =
  'terraform {\n required_providers {\n random = { source = "registry.terraform.io/hashicorp/random" }\n }\n}\n';

test('a resource type that only an import or an escaped JSON key names has its schema [extra]', async (t) => {
  const imported = 'import {\n provider = random\n to = random_integer.n\n id = "5,1,9"\n}\n';
  const p = await project(t, { tool: 'terraform-1.15.5', files: { 'main.tf': RANDOM + imported } });
  await succeeds(t, p.azstage('plan', '-generate-config-out=made.tf', '-out=f'));
  await succeeds(t, p.azstage('apply', 'f'));
  t.deepEqual(p.state().addresses, ['random_integer.n']);

  p.write({ 'main.tf': RANDOM, 'pet.tf.json': '{ "resource": { "random\\u005fpet": { "a": {} } } }' });
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(p.state().addresses, ['random_integer.n', 'random_pet.a']);
});

test('a password that Azure refused until the attempts ended is sent by the next run', async (t) => {
  const files = (password: string) => ({
    'main.tf': hcl.providers() + credential('login', { password: JSON.stringify(password) }),
    ...manifest({ retry: { attempts: 2 } }),
  });
  const p = await project(t, { keepProviders: true, files: files('Old-passw0rd') });
  await succeeds(t, p.terraform(...APPLY));
  p.write(files('New-passw0rd'));
  p.azure.faults = [faults.refusedWrite('login', 409, errors.anotherOperation(), { times: Infinity })];
  t.like(await p.azstage(...APPLY), { exitCode: 1 });
  p.azure.faults = [];
  await succeeds(t, p.azstage(...APPLY));
  t.like(p.azure.objects('login'), [{ properties: { password: 'New-passw0rd' } }]);
});
