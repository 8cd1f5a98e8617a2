// The report as a comment on a pull request: through the steps of action.yml, and through `azstage comment`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import MarkdownIt from 'markdown-it';
import { parse } from 'yaml';
import { one } from '../cli/fixtures.js';
import { held, printed, step } from '../fixtures/steps.js';
import { project, type Files } from '../support/project.js';
import { pullRequests, TOKEN } from '../support/pull-requests.js';
import test from '../support/serial.js';
import { root } from '../support/toolchain.js';

const BOT = 'github-actions[bot]';
const definition = parse(readFileSync(join(root, 'action.yml'), 'utf8'));
const chatter = (count: number) =>
  Array.from({ length: count }, () => ({ author: 'ann', text: 'Looks good' }));

async function onGitHub(t: ExecutionContext, files: Files, me = BOT) {
  const api = await pullRequests(t, me);
  const p = await project(t, { files: { ...files, 'event.json': '{"pull_request": {"number": 7}}' } });
  Object.assign(p.env, {
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION_PATH: root,
    GITHUB_API_URL: api.url,
    GITHUB_EVENT_PATH: p.path('event.json'),
    GITHUB_OUTPUT: p.path('outputs'),
    GITHUB_REPOSITORY: 'org/infra',
    GITHUB_WORKSPACE: p.dir,
    RUNNER_TEMP: p.tmp,
  });

  /** Runs the steps after the installation as a runner would. */
  async function action(
    given: Record<string, string>,
    meanwhile?: (running: ReturnType<typeof p.run>) => Promise<unknown>,
  ) {
    const inputs: Record<string, string> = { 'github-token': TOKEN, ...given };
    const outputs = () =>
      Object.fromEntries(
        p
          .read('outputs')
          .split('\n')
          .map((line) => line.split('=')),
      );
    const fill = (text: string) =>
      text.replace(/\$\{\{ (inputs|steps\.run\.outputs)\.(\S+) \}\}/g, (_all, source, name) =>
        source === 'inputs' ? (inputs[name] ?? definition.inputs[name].default) : outputs()[name],
      );
    const start = (it: { run: string; env: Record<string, string>; 'working-directory': string }) =>
      p.run('bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', it.run, {
        cwd: fill(it['working-directory']),
        env: Object.fromEntries(Object.entries(it.env).map(([name, text]) => [name, fill(text)])),
      });
    p.write({ outputs: '' });
    const running = start(definition.runs.steps[1]);
    await meanwhile?.(running);
    const run = await running;
    const comment = await start(definition.runs.steps[2]);
    const output = (name: string) => fill(definition.outputs[name].value);
    return { run, comment, exitCode: output('exit-code'), report: p.read(output('report')) };
  }
  return { p, api, action };
}

test('the action keeps one comment for each configuration, and gives the exit code and the report [extra]', async (t) => {
  const { p, api, action } = await onGitHub(t, { ...one, 'b/main.tf': one['main.tf'] });
  api.comments.push(...chatter(230));
  const plan = await action({ command: 'plan', args: '-detailed-exitcode' });
  t.like(plan, { exitCode: '2', run: { exitCode: 2 }, comment: { exitCode: 0 } });
  t.regex(plan.report, /1 to add/);
  t.true(api.comments[230].text.endsWith(`Configuration: \`.\`\n\n${plan.report}`));
  t.is(p.report().command, 'plan', 'the report that AZSTAGE_REPORT names is still written');

  await action({ command: 'plan', 'working-directory': 'b' });
  const apply = await action({ command: 'apply', args: '-auto-approve' });
  t.is(apply.exitCode, '0');
  const [first, second, ...others] = api.comments.slice(230);
  t.true(first.text.endsWith(apply.report));
  t.regex(second.text, /Configuration: `b`.*1 to add/s);
  t.deepEqual(others, []);
});

test('a failed apply is posted with its error as text, and without the token or a secret [extra]', async (t) => {
  const { p, api, action } = await onGitHub(t, {
    'main.tf': `variable "password" { sensitive = true }\n${step('a')}`,
    'a.sh': 'echo "token=$GITHUB_TOKEN."; cat hostile; exit 1',
    hostile: `hunter2-secret\n\`\`\`\n</details><img src=x> @octocat [a](https://example.test)\n`,
  });
  const { run, exitCode } = await action({
    command: 'apply',
    args: '-auto-approve -var password=hunter2-secret',
    'comment-key': '`--> $(touch pwned)\n<img src=y>',
  });
  t.deepEqual([run.exitCode, exitCode, p.exists('pwned')], [1, '1', false]);
  const [{ text }] = api.comments;
  t.regex(text, /token=\..*\(sensitive value\).*@octocat/s);
  t.false(text.includes('hunter2'));
  t.notRegex(new MarkdownIt({ html: true }).render(text), /<img|<a /);
});

test('a refusal by GitHub is a warning, and leaves the exit code as it was [extra]', async (t) => {
  const { api, action } = await onGitHub(t, one);
  api.refusal = [403, { message: `Not accessible with ${TOKEN}\n::error::forged` }];
  for (const [args, code] of [
    ['', 0],
    ['-target=!', 1],
  ] as const) {
    const { run, comment, exitCode } = await action({ command: 'plan', args });
    t.deepEqual([run.exitCode, exitCode, comment.exitCode], [code, String(code), 0]);
    t.regex(
      comment.all,
      /answered 403: Not accessible with \(sensitive value\).*pull-requests: write.*^::warning::/ms,
    );
    t.notRegex(comment.all, /^\s*::error::/m);
  }
});

test('a command that cannot start, or is cancelled, replaces the earlier report [extra]', async (t) => {
  const { api, action } = await onGitHub(t, { 'main.tf': step('a'), ...held('a') });
  t.like(await action({ command: 'plan', args: '"unclosed' }), { exitCode: '1' });
  t.regex(api.comments[0].text, /plan did not run/);

  const cancelled = await action({ command: 'apply', args: '-auto-approve' }, async (running) => {
    await printed(running, /a is held/);
    running.kill('SIGINT');
  });
  t.is(cancelled.exitCode, '1');
  t.is(api.comments.length, 1);
  t.regex(api.comments[0].text, /interrupted/);
});

const SYSTEMS: [name: string, me: string, env: (url: string) => object][] = [
  ["GitHub, with the workflow's token", BOT, () => ({ GITHUB_TOKEN: TOKEN })],
  ["GitHub, with a user's token", 'deployer', () => ({ GITHUB_TOKEN: `${TOKEN}\n` })],
  [
    'GitLab',
    'deployer',
    (url) => ({
      GITHUB_ACTIONS: undefined,
      GITLAB_CI: 'true',
      GITLAB_TOKEN: TOKEN,
      CI_API_V4_URL: `${url}/api/v4`,
      CI_MERGE_REQUEST_PROJECT_ID: '3',
      CI_MERGE_REQUEST_IID: '7',
    }),
  ],
  [
    'Azure Repos',
    'deployer',
    (url) => ({
      GITHUB_ACTIONS: undefined,
      TF_BUILD: 'True',
      SYSTEM_ACCESSTOKEN: TOKEN,
      SYSTEM_COLLECTIONURI: `${url}/org/`,
      SYSTEM_TEAMPROJECTID: 'project',
      BUILD_REPOSITORY_ID: 'repo',
      SYSTEM_PULLREQUEST_PULLREQUESTID: '7',
    }),
  ],
];

for (const [name, me, envOf] of SYSTEMS) {
  test(`${name}: only its own comment is updated, whoever copies the marker [extra]`, async (t) => {
    const { p, api } = await onGitHub(t, {}, me);
    const post = async (report: string, env = {}) => {
      p.write({ 'report.md': report });
      const { exitCode, all } = await p.azstage('comment', 'report.md', {
        env: { ...envOf(api.url), ...env },
      });
      t.is(exitCode, 0, all);
    };
    await post('first');
    const [own] = api.comments;
    const others = [
      { author: 'mallory', text: own.text },
      { author: me, text: `> ${own.text}` },
      ...chatter(120),
    ];
    api.comments.unshift(...structuredClone(others));

    await post(`second\n/merge\n${'😀'.repeat(70_000)}`);
    t.deepEqual(api.comments, [...others, own]);
    t.regex(own.text, name === 'GitLab' ? /second\n\u200B\/merge\n😀+…$/u : /second\n\/merge\n😀+…$/u);
    await post('third', { TF_WORKSPACE: 'prod' });
    t.regex(api.comments[123].text, /`\. \(workspace prod\)`\n\nthird$/);
  });
}

test("GitHub's rate limit is waited for, and is never taken for a missing permission", async (t) => {
  const { p, api } = await onGitHub(t, { 'a.md': 'the report' }, 'deployer');
  const post = () => p.azstage('comment', 'a.md', { env: { GITHUB_TOKEN: TOKEN } });
  await post();
  // The first request asks who the token is, which a workflow's token is refused with 403 too.
  api.nextAnswers.push(
    [403, { message: 'Slow down' }, { 'retry-after': '20' }],
    [403, { message: 'You have exceeded a secondary rate limit.' }],
  );
  const waited = await post();
  t.like(waited, { exitCode: 0, stdout: 'Updated the comment on the pull request.' });
  t.deepEqual(waited.stderr.match(/again in \w+/g), ['again in 20s', 'again in 1m']);

  const reset = String(Math.round(Date.now() / 1000) + 1830);
  api.refusal = [403, { message: 'No' }, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset }];
  const spent = await post();
  t.is(spent.exitCode, 1);
  t.regex(spent.all, /rate limit for this token is reached\. Run azstage comment again in \d\dm/);
  t.notRegex(spent.all, /permission|Trying again/);
  t.is(api.comments.length, 1);
});

test('comment goes through the proxy, as on a runner inside a private network [extra]', async (t) => {
  const { p, api } = await onGitHub(t, { 'a.md': 'the report' });
  // The mock answers as the proxy, so the API's own name is never looked up.
  const env = { GITHUB_TOKEN: TOKEN, GITHUB_API_URL: 'http://github.test', HTTP_PROXY: api.url };
  const { exitCode, all } = await p.azstage('comment', 'a.md', { env });
  t.is(exitCode, 0, all);
  t.regex(api.comments[0].text, /the report$/);
});

test('comment says what is wrong, and posts nothing [extra]', async (t) => {
  const { p, api } = await onGitHub(t, { 'a.md': 'a', tfplan: 'secret', 'push.json': '{}' });
  const cases: [args: string[], env: object, exitCode: number, message: RegExp][] = [
    [['a.md'], { GITHUB_EVENT_PATH: p.path('push.json') }, 0, /does not run for a pull request/],
    [['a.md'], { GITHUB_TOKEN: '' }, 1, /GITHUB_TOKEN is not set/],
    [['a.md'], { GITHUB_TOKEN: 'wrong' }, 1, /answered 401: Bad credentials/],
    [['a.md'], { GITHUB_ACTIONS: undefined }, 1, /only in a job of GitHub Actions/],
    [['tfplan'], {}, 1, /tfplan is not a Markdown report/],
    [['b.md'], {}, 1, /Cannot read the report .*b\.md/],
    [[], {}, 1, /Expected one report/],
  ];
  for (const [args, env, code, message] of cases) {
    const { exitCode, all } = await p.azstage('comment', ...args, { env: { GITHUB_TOKEN: TOKEN, ...env } });
    t.is(exitCode, code, all);
    t.regex(all, message);
  }
  t.deepEqual(api.comments, []);
});
