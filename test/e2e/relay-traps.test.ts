// What changes when Terraform does not start its providers itself, and must make no difference to a user.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { appliesIn, LANE, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { APPLY, unwrapped } from '../fixtures/steps.js';
import { until } from '../support/processes.js';
import type { Project } from '../support/project.js';
import { requireScriptable, thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { root, toolPath } from '../support/toolchain.js';

const accountsOf = (p: Project) => p.scriptable.writes().map(({ name, account }) => `${name} ${account}`);

test('a package that the lock file refuses is never started [core]', async (t) => {
  const p = await scripted(t, thing('a'), { init: false });
  await succeeds(t, p.terraform('init'));
  await succeeds(t, p.azstage('plan', '-out=plan'));
  const { program } = p.scriptable.processes[0];
  const installed = join(
    '.terraform/providers/registry.terraform.io/azstage/scriptable/1.0.0',
    basename(dirname(program)),
  );
  rmSync(p.path(installed), { recursive: true });
  p.write({ [join(installed, basename(program))]: '#!/bin/sh\ntouch "$HOME/work/started"\n' });

  for (const args of [APPLY, ['plan', '-no-color'], ['apply', '-no-color', 'plan']]) {
    const { exitCode, all } = await p.azstage(...args);
    t.is(exitCode, 1, all);
    t.regex(unwrapped(all), /does not match any of the checksums/);
    t.false(p.exists('started'), args.join(' '));
  }
});

/** A provisioner that runs Terraform on another configuration, in another account. */
async function nested(t, binary: string) {
  const provisioner = `provisioner "local-exec" {
    command     = "${binary} -chdir=inner apply -auto-approve"
    environment = { SCRIPTABLE_ACCOUNT = "theirs" }
  }`;
  const p = await scripted(t, thing('outer', provisioner), {
    files: { 'inner/main.tf': requireScriptable + thing('inner') },
    env: { SCRIPTABLE_ACCOUNT: 'ours', PATH: dirname(toolPath()) + delimiter + process.env.PATH },
  });
  await p.init('inner');
  return p;
}

test('a Terraform that a provisioner starts keeps its own environment [core]', async (t) => {
  const p = await nested(t, basename(toolPath()));
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(accountsOf(p), ['outer ours', 'inner theirs']);
});

test('a Terraform that a provisioner starts by its full path never writes to our account [extra]', async (t) => {
  const p = await nested(t, toolPath());
  const { exitCode, all } = await p.azstage(...APPLY);
  t.deepEqual(accountsOf(p), exitCode === 0 ? ['outer ours', 'inner theirs'] : ['outer ours'], all);
});

const many = (name: string, count: number, ...lines: string[]) =>
  thing(name, `count = ${count}`, 'input = count.index', ...lines);

test('writes that wait for their lane starve nothing, and ten calls are in flight at most', async (t) => {
  const blocks =
    many('rule', 14, 'parent = "group"') +
    thing('first', 'parent = "own"') +
    many('free', 14, 'parent = count.index', 'depends_on = [scriptable_thing.first]');
  const p = await scripted(t, blocks, { files: LANE });
  const [rule, free] = [p.scriptable.hang({ name: 'rule' }), p.scriptable.hang({ name: 'free', times: 14 })];
  const run = p.azstage(...APPLY);
  await until(() => p.scriptable.writes('free').length >= 9);
  p.scriptable.writeMs = 20;
  for (const { release } of [rule, free]) release();
  await succeeds(t, run);

  const writes = p.scriptable.writes();
  const inFlight = writes.map(
    ({ start }) => writes.filter((it) => it.start <= start && start < Number(it.end)).length,
  );
  t.is(Math.max(...inFlight), 10);
  t.deepEqual(p.scriptable.overlaps(), []);
  t.like([writes, appliesIn(p)], [{ length: 29 }, { length: 1 }]);
});

test('a limit of the user goes to Terraform unchanged, and a destroy in order ends at -parallelism=1 [extra]', async (t) => {
  const names = ['a', 'b', 'c'];
  const stages = names.map((name) => ({ name, targets: [`scriptable_thing.${name}`] }));
  const p = await scripted(t, names.map((name) => many(name, 4)).join(''), { files: manifest({ stages }) });
  await succeeds(t, p.terraform(...APPLY));
  await succeeds(t, p.azstage('destroy', '-auto-approve', '-parallelism=1'));
  t.deepEqual(p.state().addresses, []);
  const limits = appliesIn(p).flatMap(({ args }) => args.filter((it) => it.startsWith('-parallelism')));
  t.deepEqual([...new Set(limits)], ['-parallelism=1']);
});

test('a destroy takes the stages in reverse, in one apply [core]', async (t) => {
  const names = ['a', 'b', 'c'];
  const stages = names.map((name) => ({ name, targets: [`scriptable_thing.${name}`] }));
  const p = await scripted(t, names.map((name) => many(name, 12)).join(''), { files: manifest({ stages }) });
  await succeeds(t, p.terraform(...APPLY));
  p.scriptable.reset();
  await succeeds(t, p.azstage('destroy', '-auto-approve'));
  t.deepEqual(
    p.scriptable.writes().map(({ name }) => name),
    names.toReversed().flatMap((name) => Array(12).fill(name)),
  );
  t.is(appliesIn(p).length, 1);
});

test("a provider's panic reaches the user [extra]", async (t) => {
  const p = await scripted(t, thing('a'));
  p.scriptable.panic({ times: Infinity }, 'the stand-in was told to');
  const { exitCode, all } = await p.azstage(...APPLY);
  t.is(exitCode, 1, all);
  t.regex(all, /panic: the stand-in was told to[^]*scriptable\/main\.go/);
});

test("a provider's log is shown under TF_LOG and TF_LOG_PROVIDER, and not otherwise [extra]", async (t) => {
  const p = await scripted(t, thing('a', 'input = uuid()'), { scriptable: { writeMs: 100 } });
  const line = {
    '@level': 'debug',
    '@message': 'a line of the provider',
    '@timestamp': '2026-01-01T00:00:00.000000Z',
  };
  p.scriptable.on({ times: Infinity }, (_, process) => process.stderr(JSON.stringify(line)));
  const logs = async (env: object) =>
    (await succeeds(t, p.azstage(...APPLY, { env }))).includes(line['@message']);
  t.false(await logs({}));
  t.false(await logs({ TF_LOG: 'ERROR' }));
  t.true(await logs({ TF_LOG: 'DEBUG' }));
  t.true(await logs({ TF_LOG_PROVIDER: 'DEBUG' }));
  t.false(await logs({ TF_LOG: 'DEBUG', TF_LOG_PATH: p.path('log') }));
  t.true(p.read('log').includes(line['@message']));
});

/** A `terraform` that notes, for each socket that it is given, the mode of its folder and its path. */
const NOTING = `#!${process.execPath}
const [{ appendFileSync, statSync }, { dirname }] = [require('node:fs'), require('node:path')];
for (const { Addr } of Object.values(JSON.parse(process.env.TF_REATTACH_PROVIDERS || '{}'))) {
  const mode = (statSync(dirname(Addr.String)).mode & 0o777).toString(8);
  appendFileSync('sockets', [Addr.Network, mode, Addr.String].join(' ') + '\\n');
}
const { status } = require('node:child_process').spawnSync(process.env.RECORDER_BINARY, process.argv.slice(2), { stdio: 'inherit' });
process.exit(status);
`;

test('the sockets are private, fit macOS under a long TMPDIR, and are gone afterwards [extra]', async (t) => {
  const p = await scripted(t, thing('a'), { files: { 'bin/terraform': NOTING } });
  const long = join(p.tmp, 'x'.repeat(40));
  mkdirSync(long);
  await succeeds(
    t,
    p.azstage(...APPLY, { env: { TMPDIR: long, AZSTAGE_TERRAFORM: p.path('bin/terraform') } }),
  );
  for (const line of p.read('sockets').trim().split('\n')) {
    const [network, mode, path] = line.split(' ');
    t.deepEqual([network, mode], ['unix', '700']);
    t.true(Buffer.byteLength(path) < 104, path);
    t.false(existsSync(dirname(path)), path);
  }
  const writer = p.scriptable.processes.find(({ pid }) => pid === p.scriptable.writes()[0].pid);
  t.false(
    existsSync(dirname(String(writer?.socket))),
    "the provider's own socket was in a folder of the run",
  );
});

test('the provider of dev_overrides is the one that runs [extra]', async (t) => {
  const p = await scripted(t, thing('a'));
  const program = p.path('mine/terraform-provider-scriptable');
  mkdirSync(dirname(program));
  symlinkSync(join(root, 'test/support/scriptable/main.sh'), program);
  const overrides = `dev_overrides { "registry.terraform.io/azstage/scriptable" = "${dirname(program)}" }`;
  p.write({ terraformrc: `provider_installation {\n${overrides}\ndirect {}\n}` });
  await succeeds(t, p.azstage(...APPLY, { env: { TF_CLI_CONFIG_FILE: p.path('terraformrc') } }));
  t.deepEqual(p.state().addresses, ['scriptable_thing.a']);
  t.deepEqual([...new Set(p.scriptable.processes.map((it) => it.program))], [program]);
});

test("the provider of the user's own TF_REATTACH_PROVIDERS is the one that runs, and is left running [extra]", async (t) => {
  const p = await scripted(t, thing('a'), { keepProviders: true });
  p.scriptable.refuse();
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(p.state().addresses, ['scriptable_thing.a']);
  t.like(p.scriptable.processes, { length: 1, 0: { running: true } });
});

test('a propagation error gets its last attempt from a new provider process [extra]', async (t) => {
  const errors = [{ match: 'this token has no such role', class: 'propagation' }];
  const p = await scripted(t, thing('a'), { files: manifest({ errors, retry: { attempts: 3 } }) });
  const isStale = ({ pid }) => pid === p.scriptable.writes()[0].pid;
  p.scriptable.on({ times: Infinity }, (call) => (isStale(call) ? { text: errors[0].match } : undefined));
  await succeeds(t, p.azstage(...APPLY));
  t.deepEqual(p.scriptable.writes().map(isStale), [true, true, false]);
});
