import test from 'ava';
import { split } from 'shlex';
import { withoutExtraArguments } from '../../src/cli/extra-arguments.js';
import { route, type Route, type RunCommand } from '../../src/cli/route.js';
import { parseRun } from '../../src/cli/run-arguments.js';
import { parseStages } from '../../src/cli/stages-arguments.js';
import { UserError } from '../../src/terraform/diagnostic.js';

type Env = Record<string, string>;

const files: Env = { list: '# the network\r\n  a.b  \r\n\r\nmodule.m["x y"]\r\n' };

function parse(line: string, env: Env = {}) {
  const [command, ...args] = split(line);
  const caller = { cwd: '/here', env };
  const { request, view, detailedExitCode } = parseRun(
    command as RunCommand,
    args,
    caller,
    (file) => files[file]!,
  );
  return { ...request, ...view, detailedExitCode };
}

const title = (line: string, env: Env = {}) =>
  [...Object.entries(env).map(([name, value]) => `${name}=${JSON.stringify(value)}`), line].join(' ');

const message = ({ message, detail }: UserError) => `${message}: ${detail}`;

const routes: [line: string, expected: Partial<Route>][] = [
  ['', { kind: 'help', asked: false }],
  ['--help', { kind: 'help', asked: true, topic: undefined }],
  ['help', { kind: 'help', asked: true, topic: undefined }],
  ['help stages', { kind: 'help', topic: 'stages' }],
  ['-help plan', { kind: 'help', topic: 'plan' }],
  ['--terraform tofu help plan', { kind: 'help', topic: 'plan', terraform: 'tofu' }],
  ['apply saved -h', { kind: 'help', topic: 'apply' }],
  ['apply -- -help', { kind: 'run', args: ['--', '-help'] }],
  ['output -help', { kind: 'pass-through', args: ['output', '-help'] }],
  ['-version', { kind: 'pass-through', args: ['-version'] }],
  ['apply -auto-approve -v', { kind: 'pass-through', args: ['apply', '-auto-approve', '-v'] }],
  ['-install-autocomplete', { kind: 'install-completion', install: true }],
  ['-chdir=d comment a.md', { kind: 'comment', chdir: 'd', args: ['a.md'] }],
  ["'' output", { kind: 'pass-through', args: ['', 'output'] }],
  ["'' plan -out=f", { kind: 'run', command: 'plan', args: ['-out=f'] }],
  ['-chdir=a=b destroy', { kind: 'run', command: 'destroy', chdir: 'a=b', args: [] }],
  ['-chdir=d init -upgrade', { kind: 'init', args: ['-chdir=d', 'init', '-upgrade'] }],
  ['-chdir dir plan', { kind: 'pass-through' }],
  ['workspace new plan', { kind: 'pass-through' }],
  [
    '--terraform=tofu show --json f',
    { kind: 'pass-through', terraform: 'tofu', args: ['show', '--json', 'f'] },
  ],
  ['apply saved --terraform tofu', { kind: 'run', terraform: 'tofu', args: ['saved'] }],
  ['fmt -- --terraform', { kind: 'pass-through', terraform: undefined, args: ['fmt', '--', '--terraform'] }],
  [
    '--manifest plan --dry-run apply -json',
    { command: 'apply', args: ['--manifest', 'plan', '--dry-run', '-json'] },
  ],
  ['-chdir=d stages --why a.b', { kind: 'stages', chdir: 'd', args: ['--why', 'a.b'] }],
  ['explain --help', { kind: 'explain', args: ['--help'] }],
];

for (const [line, expected] of routes) {
  test(`routes: ${line}`, (t) => t.like(route(split(line)), expected));
}

for (const [line, expected] of [
  ['-chdir= plan', /^Invalid -chdir option: .*equals sign/],
  ['--chdir=dir plan', /^Invalid flags before the subcommand/],
  ['-chdir=a -chdir=b plan', /^Invalid flags before the subcommand.*-chdir=b/],
  ['-auto-approve apply', /^Invalid flags before the subcommand.*-auto-approve/],
  ['output --terraform', /flag needs an argument: -terraform/],
] as const) {
  test(`refuses before the subcommand: ${line}`, (t) => {
    t.regex(message(t.throws(() => route(split(line)), { instanceOf: UserError })), expected);
  });
}

test('a bare apply has the defaults of Terraform', (t) => {
  t.deepEqual(JSON.parse(JSON.stringify(parse('apply'))), {
    ...{ command: 'apply', mode: 'normal', refresh: true, autoApprove: false, input: true, diff: 'color' },
    ...{ relay: true, drainMs: 0 },
    ...{
      variables: [],
      targets: [],
      adopt: [],
      replaces: [],
      sharedFlags: [],
      applyFlags: [],
      otherFlags: [],
    },
    ...{ json: false, color: true, compactWarnings: false, reportFiles: [], detailedExitCode: false },
  });
});

const variable = (value: string, flag = 'var') => ({ flag, value });

const accepted: [line: string, expected: object, env?: Env][] = [
  ['plan -out=f', { command: 'plan', out: 'f' }],
  ['plan --out f', { out: 'f' }],
  ['plan -out=f -out=', { out: undefined }],
  ['plan -out -json', { out: '-json', json: false }],
  ['plan -input=false -refresh -out f', { input: false, refresh: true, out: 'f' }],
  ['plan -refresh=0 -refresh=T', { refresh: true }],
  ['plan --refresh=F', { refresh: false }],
  ['plan -detailed-exitcode -destroy', { command: 'plan', mode: 'destroy', detailedExitCode: true }],
  ['apply -refresh-only', { mode: 'refresh-only' }],
  ['apply -destroy -refresh-only=false', { mode: 'destroy' }],
  ['destroy -auto-approve', { command: 'apply', mode: 'destroy', autoApprove: true }],
  ['apply -auto-approve true', { autoApprove: true, planFile: 'true' }],
  ['apply -auto-approve -auto-approve=false', { autoApprove: false }],
  ['apply -- -odd', { planFile: '-odd' }],
  ['apply -', { planFile: '-' }],
  ["apply ''", { planFile: undefined }],
  [
    'apply f -no-color -compact-warnings',
    { planFile: 'f', color: false, diff: 'plain', compactWarnings: true },
  ],
  ['apply f -concise -deprecation=module:none', { otherFlags: ['-concise', '-deprecation=module:none'] }],
  [
    `plan -var a=1 -var-file=f --var='b={"c"="d=e"}'`,
    { variables: [variable('a=1'), variable('f', 'var-file'), variable('b={"c"="d=e"}')] },
  ],
  ["plan -var='a=two\nlines'", { variables: [variable('a=two\nlines')] }],
  [`plan -target 'a.b["c"]' -target=d.e -replace f.g`, { targets: ['a.b["c"]', 'd.e'], replaces: ['f.g'] }],
  ['plan -target-file list -target=z.z', { targets: ['z.z', 'a.b', 'module.m["x y"]'] }],
  [
    'plan -exclude z.z -exclude-file=list',
    { otherFlags: ['-exclude=z.z', '-exclude=a.b', '-exclude=module.m["x y"]'] },
  ],
  ['plan -parallelism 3 -parallelism=4 -lock-timeout 1m30s', { parallelism: 4, lockTimeout: '1m30s' }],
  ['plan -parallelism=0', { parallelism: undefined }],
  [
    'apply -lock=0 -state s -state-out=o -backup -',
    { sharedFlags: ['-lock=false', '-state=s'], applyFlags: ['-state-out=o', '-backup=-'] },
  ],
  ['plan -generate-config-out g.tf', { otherFlags: ['-generate-config-out=g.tf'] }],
  [
    'apply -novel --newer=1 -constructor f',
    { otherFlags: ['-novel', '--newer=1', '-constructor'], planFile: 'f' },
  ],
  ['plan -json -input=true', { json: true, input: false, color: false, diff: 'none' }],
  ['plan -json --report r.md', { diff: 'plain' }],
  ['apply -json f', { json: true, planFile: 'f' }],
  ['apply --dry-run -json -out=f -detailed-exitcode', { command: 'plan', out: 'f', detailedExitCode: true }],
  ['destroy --dry-run -auto-approve', { command: 'plan', mode: 'destroy' }],
  ['plan -input=true', { input: false }, { TF_INPUT: '0' }],
  ['plan', { input: true }, { TF_INPUT: 'maybe' }],
  ['plan', { color: false, diff: 'plain' }, { NO_COLOR: '1' }],
  ['plan', { color: true }, { NO_COLOR: '' }],
  [
    'plan -var a=line',
    { variables: [variable('a=plan'), variable('a=all of them'), variable('a=line')] },
    {
      TF_CLI_ARGS: `-var "a=all of them"`,
      TF_CLI_ARGS_plan: '-var=a=plan',
      TF_CLI_ARGS_apply: '-var=a=apply',
    },
  ],
  ['plan', { variables: [variable('a=$HOME `id`')] }, { TF_CLI_ARGS: '-var "a=$HOME `id`"' }],
  ['destroy', { autoApprove: false }, { TF_CLI_ARGS_apply: '-auto-approve' }],
  ['apply', { planFile: 'f', reportFiles: ['/here/r.xml'] }, { TF_CLI_ARGS: '--report r.xml f' }],
  ['plan --manifest m.yaml', { manifestFile: '/here/m.yaml' }, { AZSTAGE_MANIFEST: 'other.yaml' }],
  ['plan', { manifestFile: '/m.yaml' }, { AZSTAGE_MANIFEST: '../m.yaml' }],
  [
    'plan',
    { reportFiles: ['/here/a b.md', '/c.xml', '/here/d.json'] },
    { AZSTAGE_REPORT: 'a b.md, /c.xml\nd.json,' },
  ],
  ['plan --report a,b.md -report=a,b.md', { reportFiles: ['/here/a,b.md'] }, { AZSTAGE_REPORT: 'c.xml' }],
  ['apply --until canary f', { until: 'canary', planFile: 'f', resume: undefined }],
  ['plan --until=canary --commands', { until: 'canary', commands: true }],
  ['destroy --dry-run --commands', { command: 'plan', commands: true }],
  ['apply --resume f --until prod', { resume: true, planFile: 'f', until: 'prod' }],
  ['apply --resume -input=false f', { resume: true, planFile: 'f', input: false }],
  ['apply -json --resume=f', { resume: true, planFile: 'f' }],
  [`destroy --allow-delete 'a.b["c"]' --allow-delete='d.*'`, { allowDelete: ['a.b["c"]', 'd.*'] }],
  ['plan --deferred any', { deferred: 'any' }, { AZSTAGE_DEFERRED: 'create' }],
  ['plan', { deferred: 'create' }, { AZSTAGE_DEFERRED: 'create' }],
  ['apply f', { deferred: undefined }, { AZSTAGE_DEFERRED: 'any' }],
];

for (const [line, expected, env] of accepted) {
  test(`parses: ${title(line, env)}`, (t) => {
    const parsed: Record<string, unknown> = parse(line, env);
    t.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, parsed[key]])), expected);
  });
}

const refused: [line: string, expected: RegExp, env?: Env][] = [
  ['plan -out', /^Failed to parse command-line flags: flag needs an argument: -out$/],
  ['plan -input=no', /invalid boolean value "no" for -input: parse error$/],
  ['plan -input=', /invalid boolean value "" for -input/],
  ['plan ---out=f', /bad flag syntax: ---out=f$/],
  ['plan -=f', /bad flag syntax: -=f$/],
  ['plan -parallelism=1.5 -parallelism=2', /invalid value "1.5" for flag -parallelism: parse error$/],
  ['plan -parallelism=-1', /^Invalid parallelism value: .* Not -1\.$/],
  ['plan -lock-timeout=30', /invalid value "30" for flag -lock-timeout: parse error$/],
  ['plan -auto-approve', /not defined: -auto-approve$/],
  ['plan -chdir=d', /not defined: -chdir$/],
  ['plan --no-color', /not defined: -no-color$/],
  ['plan -no-color=true', /not defined: -no-color$/],
  ['apply -out f', /not defined: -out$/],
  ['apply -detailed-exitcode', /not defined: -detailed-exitcode$/],
  ['destroy -out=f', /not defined: -out$/],
  ['plan -input false', /^Too many command line arguments: .*global -chdir flag\.$/],
  ['plan -novel value', /write -novel=VALUE/],
  [
    'apply f -auto-approve',
    /^Too many command line arguments: Expected at most one positional argument\. Put -auto-approve before the plan file\.$/,
  ],
  ['apply -json', /^Plan file or auto-approve required/],
  ['destroy -json', /^Plan file or auto-approve required/],
  ['destroy f', /^Destroy can't be called with a plan file: [^]*azstage apply "f"$/],
  ['destroy -destroy', /^Invalid mode option: The -destroy option/],
  ['destroy -refresh-only', /^Invalid mode option: The -refresh-only option/],
  ['plan -destroy -refresh-only', /^Incompatible plan mode options/],
  ['apply -refresh-only -refresh=false', /^Incompatible refresh options/],
  ['apply --dry-run f', /azstage show "f"$/],
  ['apply --allow-delete a.b f', /^Can't set --allow-delete .* given at plan time/],
  ['apply --allow-delete a.b --resume f', /^Can't set --allow-delete/],
  ['plan --allow-delete a.b[c]', /^Invalid --allow-delete value: .* in double quotes/],
  ['destroy --until canary', /^Can't use --until in destroy mode/],
  ['plan -destroy --until canary', /^Can't use --until in destroy mode/],
  ['apply -refresh-only --until canary', /^Can't use --until in refresh-only mode/],
  ["apply --until ''", /flag needs an argument: -until$/],
  ['apply --resume', /^--resume needs one plan file/],
  ['apply --resume f g', /^--resume needs one plan file/],
  ['plan --resume f', /^Can't use --resume with plan/],
  ['apply --commands', /^Can't use --commands with apply: .*azstage plan --commands$/],
  ['apply --deferred=any f', /given at plan time/],
  ['plan --deferred all', /^Invalid --deferred value: "all" is not one of: stop, create, any\.$/],
  ['plan', /^Invalid AZSTAGE_DEFERRED value/, { AZSTAGE_DEFERRED: 'yes' }],
  ['plan', /^Error parsing extra CLI args from TF_CLI_ARGS_plan:/, { TF_CLI_ARGS_plan: '-var "a' }],
];

for (const [line, expected, env] of refused) {
  test(`refuses: ${title(line, env)}`, (t) => {
    t.regex(message(t.throws(() => parse(line, env), { instanceOf: UserError })), expected);
  });
}

test('TF_CLI_ARGS* and nothing else is kept from Terraform', (t) => {
  const kept = { TF_CLI_CONFIG_FILE: 'rc', TF_VAR_TF_CLI_ARGS: '1', TF_WORKSPACE: 'dev' };
  const env = { ...kept, TF_CLI_ARGS: '-a', TF_CLI_ARGS_show: '-b' };
  t.deepEqual(withoutExtraArguments({ binary: 'terraform', env }).env, kept);
});

const stages = (line: string) => parseStages(split(line), { cwd: '/here', env: {} });

test('stages takes its own flags and variables', (t) => {
  t.like(stages(''), { format: 'yaml', why: undefined });
  t.deepEqual(stages('--format mermaid --why=a.b -chdir=d --manifest m.yaml -var a=1'), {
    ...{ format: 'mermaid', why: 'a.b', chdir: 'd' },
    ...{ manifestFile: '/here/m.yaml', variables: [variable('a=1')] },
  });
});

for (const [line, expected] of [
  ['--format dot', /must be yaml or mermaid$/],
  ['-out=f', /not defined: -out$/],
  ['a.b', /use --why ADDRESS/],
] as const) {
  test(`stages refuses ${line}`, (t) => {
    t.regex(message(t.throws(() => stages(line), { instanceOf: UserError })), expected);
  });
}
