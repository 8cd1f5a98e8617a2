import test from 'ava';
import { split } from 'shlex';
import { nextSteps, type CommandLine } from '../../src/cli/next-step.js';
import { readRunFlags, type RunCommand } from '../../src/cli/run-flags.js';
import type { Summary } from '../../src/run/summary/types.js';
import { failed, failure, planned, succeeded } from '../report/samples.js';

function steps(line: string, summary: Summary, more: Partial<CommandLine> = {}) {
  const [command, ...args] = split(line) as [RunCommand, ...string[]];
  const flags = readRunFlags(command, args);
  return nextSteps(summary, { command, flags, underTerragrunt: false, automated: false, ...more });
}

const written: Partial<Summary> = { writes: [{ address: 'a.done', action: 'create', stage: 's' }] };
const stopped: Summary = { ...succeeded, ...written, until: 'canary', remaining: failed.remaining };
const blocked: Summary = { ...failed, writes: [], failures: [failure({ rule: 'gate' })] };
const saved = { planFile: 'my plan' };
const resumable = { ...saved, ...written, resumable: true };
const NEW_PLAN = "azstage plan -out='my plan'";

const CASES: [what: string, line: string, summary: Summary, commands: string[]][] = [
  ['a whole apply', 'apply', succeeded, []],
  ['a no at the prompt', 'apply', { ...failed, result: 'declined' }, []],
  [
    'a saved plan',
    'plan -var-file=a -lock=false -out=tf.plan',
    planned,
    ['azstage apply -lock=false tf.plan'],
  ],
  [
    'a failure keeps what limits the run, and asks for approval',
    'destroy -auto-approve -json -var-file=p.tfvars -target=\'a.b["x"]\' --manifest m.yaml',
    failed,
    ['azstage destroy -var-file=p.tfvars -target=\'a.b["x"]\' --manifest=m.yaml'],
  ],
  ['a failure before --until', 'apply --until canary', failed, ['azstage apply --until=canary']],
  [
    '--until, with replacements that are done and still due',
    'apply --until canary -replace=a.done -replace=a.asked',
    { ...stopped, replace: ['a.triggered'] },
    ["azstage apply -replace='a.asked' -replace='a.triggered'"],
  ],
  [
    '--until of a saved plan',
    'apply --until canary f',
    { ...stopped, ...resumable },
    ["azstage apply --resume 'my plan'"],
  ],
  [
    'a saved plan that is partly applied',
    'apply f',
    { ...failed, ...resumable, replace: ['a.b'] },
    ["azstage apply --resume 'my plan'", "azstage plan -replace='a.b' -out='my plan'"],
  ],
  [
    'a saved plan that was blocked at once',
    'apply f',
    { ...blocked, ...saved },
    ["azstage apply 'my plan'", NEW_PLAN],
  ],
  ['a failure before any plan', 'apply --until typo', { ...failed, plan: undefined }, []],
  [
    'a saved destroy that cannot go on',
    'apply f',
    { ...failed, ...saved, ...written, mode: 'destroy' },
    ["azstage plan -destroy -out='my plan'"],
  ],
  [
    'a leftover of a saved plan',
    'apply f',
    { ...failed, ...resumable, adopt: ["--adopt 'a.b=/id'"] },
    ["azstage apply --resume 'my plan'", NEW_PLAN, "azstage plan --adopt 'a.b=/id' -out='my plan'"],
  ],
  [
    'an object that exists is adopted only by choice',
    'apply',
    { ...failed, failures: [failure({ address: 'a.b', class: 'exists', adopt: "--adopt 'a.b=/id'" })] },
    ["azstage apply --adopt 'a.b=/id'", "azstage apply --adopt 'a.b=/id' -replace='a.b'"],
  ],
  [
    'protection is lifted only by choice',
    'apply',
    { ...failed, failures: [failure({ stop: { kind: 'protected', addresses: ['a.db'] } })] },
    ['azstage apply', 'azstage apply --allow-delete=a.db'],
  ],
];

for (const [what, line, summary, commands] of CASES) {
  test(`the next command: ${what}`, (t) => {
    t.deepEqual(
      steps(line, summary).map(({ command }) => command),
      commands,
    );
  });
}

test('a create that may have left an object is not simply run again', (t) => {
  const failures = [failure({ address: 'a.b', class: 'network', adopt: "--adopt 'a.b=ID'" })];
  t.like(steps('apply', { ...failed, failures }), [
    { text: 'If the object is not there, run this:', command: 'azstage apply' },
    { text: 'If the object is there, is yours and is healthy (put its id in the place of ID), run this:' },
  ]);
});

test('the value of a -var or an unknown flag is never repeated, and the text asks for it', (t) => {
  t.deepEqual(steps('apply -var password=hunter2 -odd=hunter2', failed, { chdir: 'my infra' }), [
    {
      text: 'When the cause is mended, run this with the same -var and -odd options:',
      command: "azstage -chdir='my infra' apply",
    },
  ]);
});

test('under Terragrunt the next command is its own, and a pipeline is not told to apply its plan', (t) => {
  t.like(steps('apply', failed, { underTerragrunt: true }), [
    { command: 'terragrunt run --tf-path azstage -- apply' },
  ]);
  t.deepEqual(steps('plan -out=tf.plan', planned, { automated: true }), []);
});
