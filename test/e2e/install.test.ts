// Everything is built in a copy of the checkout: other tests are running from this one's dist/.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ExecutionContext } from 'ava';
import { execa } from 'execa';
import { parse } from 'yaml';
import { assertRetriedInPlace, manifest, scripted, succeeds } from '../fixtures/relay.js';
import { TRANSIENT } from '../fixtures/steps.js';
import type { Project } from '../support/project.js';
import { rolloutExample } from '../support/regions.js';
import { thing } from '../support/scriptable/index.js';
import test from '../support/serial.js';
import { root, toolPath } from '../support/toolchain.js';

const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'azstage-install-')));
const checkout = join(home, 'a checkout');
const repository = join(home, 'azstage.git');
const gitUrl = `git+${pathToFileURL(repository)}`;

/** The user's npm settings, without those that `npm test` adds about this checkout. */
const npmEnv = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_config_.*prefix$/i.test(name))),
  PATH: process.env.PATH?.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};
const run = execa({ env: npmEnv, extendEnv: false, stdin: 'ignore' });

test.before(async () => {
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: root,
  });
  for (const file of stdout.split('\0').filter((file) => file && fs.existsSync(join(root, file)))) {
    fs.cpSync(join(root, file), join(checkout, file));
  }
  const git = (...args: string[]) => run('git', args, { cwd: checkout });
  await git('init');
  await git('add', '.');
  await git(
    '-c',
    'user.name=Test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Copy',
  );
  await git('clone', '--bare', '.', repository);
});

test.after.always(() => fs.rmSync(home, { recursive: true, force: true }));

const BLOCKS = `
  variable "size" { default = "small" }
  ${thing('first', 'input = var.size')}
  ${thing('second', 'input = scriptable_thing.first.input')}
  output "size" { value = scriptable_thing.second.input }`;
const stages = ['first', 'second'].map((name) => ({ name, targets: [`scriptable_thing.${name}`] }));

/** Two stages. The provider refuses the second once, and only the relay can retry that inside the apply. */
async function deploys(
  t: ExecutionContext,
  apply: (p: Project) => ReturnType<Project['run']>,
  size = 'small',
) {
  const p = await scripted(t, BLOCKS, { files: manifest({ stages, retry: { delay: '1ms' } }) });
  p.scriptable.refuse({ name: 'second' });
  const { exitCode, all } = await apply(p);
  t.is(exitCode, 0, all);
  t.deepEqual(p.state().outputs, { size });
  t.like(p.report().stages, [{ name: 'first' }, { name: 'second', attempts: 2 }]);
  assertRetriedInPlace(t, p, ['scriptable_thing.second']);
}

/** An installed azstage waits on the real clock, so the example's bakes take their ten seconds. */
async function rollsOut(t: ExecutionContext, azstage: string) {
  const p = await rolloutExample(t);
  await succeeds(t, p.run(azstage, 'apply', '-auto-approve'));
  t.deepEqual(Object.keys(p.live()), ['shop-canary', 'shop-east', 'shop-west']);
  t.like(p.report().stages[0].batches, [{ result: 'applied' }, { result: 'applied' }, { result: 'applied' }]);
}

test('the GitHub Action installs azstage and runs a staged apply [extra]', async (t) => {
  const [install, command] = parse(fs.readFileSync(join(root, 'action.yml'), 'utf8')).runs.steps;
  const inputs: Record<string, string> = {
    'as-terraform': 'true',
    comment: 'false',
    command: 'apply',
    args: `-auto-approve -var "size=$(no shell) reads this"`,
  };
  const envOf = (step: { env: Record<string, string> }) =>
    Object.fromEntries(
      Object.entries(step.env).map(([name, text]) => [
        name,
        text.replace(/\$\{\{ inputs\.(\S+) \}\}/, (_all, input) => inputs[input]),
      ]),
    );
  const bash = ['--noprofile', '--norc', '-eo', 'pipefail', '-c'];
  const runner = { GITHUB_ACTION_PATH: checkout, RUNNER_TEMP: home, GITHUB_PATH: join(home, 'path') };
  await run('bash', [...bash, install.run], { cwd: home, env: { ...runner, ...envOf(install) } });

  const added = fs.readFileSync(runner.GITHUB_PATH, 'utf8').trim();
  const PATH = [added, dirname(toolPath()), process.env.PATH].join(delimiter);
  const env = { PATH, AZSTAGE_TERRAFORM: undefined, ...runner, ...envOf(command) };
  await deploys(t, (p) => p.run('bash', ...bash, command.run, { env }), '$(no shell) reads this');
  t.regex((await run('terraform', ['--help'], { env })).stdout, /^azstage \d/);

  // azstage's own commands do not read TF_CLI_ARGS.
  Object.assign(inputs, { command: 'explain', args: '--json "old run.log"' });
  fs.writeFileSync(join(home, 'old run.log'), `Error: ${TRANSIENT}`);
  const explained = await run('bash', [...bash, command.run], {
    cwd: home,
    env: { ...env, ...envOf(command) },
  });
  t.like(JSON.parse(explained.stdout), [{ class: 'contention' }]);
});

test('the tarball holds only the product, and runs the rollout example, and a staged apply on Node 24 [extra]', async (t) => {
  const packed = await run('npm', ['pack', '--json', '--pack-destination', home], { cwd: checkout });
  const [{ filename, files }] = JSON.parse(packed.stdout);
  const product =
    /^(bin\/azstage\.js|dist\/.+\.js|schemas\/.+\.json|stages\.example\.yaml|package\.json|LICENSE|README\.md)$/;
  t.deepEqual(
    files.filter(({ path }: { path: string }) => !product.test(path)),
    [],
  );

  const prefix = join(home, 'global');
  await run('npm', ['install', '--global', '--prefix', prefix, join(home, filename)], { cwd: home });
  const azstage = join(prefix, 'bin', 'azstage');
  await rollsOut(t, azstage);
  await deploys(t, (p) => p.run(toolPath('node-24'), azstage, 'apply', '-auto-approve'));
});

test('an install from a git URL runs the rollout example [extra]', async (t) => {
  const prefix = join(home, 'project');
  await run('npm', ['install', '--prefix', prefix, gitUrl], { cwd: home });
  await rollsOut(t, join(prefix, 'node_modules', '.bin', 'azstage'));
});

test('a global install works from a fresh clone, but not from the one that npm makes of a git URL [extra]', async (t) => {
  const prefix = join(home, 'linked');
  const installFrom = async (folder: string) => {
    await run('git', ['clone', repository, folder], { cwd: home });
    return run('npm', ['install', '--global', '--prefix', prefix, '.'], {
      cwd: join(home, folder),
      reject: false,
    });
  };
  t.regex((await installFrom('git-cloneAbC123')).stderr, /cannot build a git URL under --global.*npm pack/);
  t.like(await installFrom('clone'), { exitCode: 0 });
  await deploys(t, (p) => p.run(join(prefix, 'bin', 'azstage'), 'apply', '-auto-approve'));
});
