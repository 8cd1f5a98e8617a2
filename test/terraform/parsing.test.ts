import test from 'ava';
import fc from 'fast-check';
import { addressOf, contains, parseAddress } from '../../src/terraform/address.js';
import { applyArgs, planArgs } from '../../src/terraform/argv.js';
import { splitDiff } from '../../src/terraform/diff.js';
import { parseGraph } from '../../src/terraform/graph.js';
import { importBlock } from '../../src/terraform/import-file.js';
import { excludedMoves, withoutFollowOnErrors } from '../../src/terraform/known-diagnostics.js';
import { parsePlan } from '../../src/terraform/plan-json.js';
import { StreamReader } from '../../src/terraform/stream.js';
import { parseJson, toJson, UNKNOWN } from '../../src/terraform/values.js';
import { parseVersion, supports } from '../../src/terraform/version.js';

test('an address keeps its parts whatever its keys hold', (t) => {
  const key = fc
    .oneof(fc.nat(), fc.string({ unit: fc.constantFrom(...'"\\[]. a*', 'module.') }))
    .map((it) => `[${JSON.stringify(it)}]`);
  const property = fc.property(key, key, (outer, inner) => {
    const address = addressOf(`module.m${outer}.a.b${inner}`);
    t.like(address, { module: `module.m${outer}.`, type: 'a', name: 'b', key: inner, block: 'module.m.a.b' });
    t.true(contains(`module.m${outer}`, address));
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
  t.deepEqual(['module.m', 'provider["a/b"]', 'a', 'a.b.c', 'a.b[k]'].map(parseAddress).filter(Boolean), []);
});

test('plan and apply get exactly these arguments', (t) => {
  const options = {
    targets: ['a.b["x y"]'],
    replaces: ['a.c'],
    refresh: false,
    parallelism: 2,
    flags: ['-var=a=1'],
  };
  t.deepEqual(planArgs('f', { mode: 'destroy', ...options }), [
    ...['plan', '-json', '-input=false', '-out=f', '-destroy', '-refresh=false', '-parallelism=2'],
    ...['-var=a=1', '-target=a.b["x y"]', '-replace=a.c'],
  ]);
  t.deepEqual(applyArgs('f', undefined, ['-lock=false']), [
    'apply',
    '-json',
    '-input=false',
    '-lock=false',
    'f',
  ]);
});

test('the graph has blocks, orphans and providers, and is read by reachability', (t) => {
  const graph = parseGraph(String.raw`
    "[root] module.m.a.b (expand)" [label = "module.m.a.b", shape = "box"]
    "[root] a.gone[\"x (y)\"] (orphan)" [label = "a.gone", shape = "box"]
    "[root] a.src (expand)" [label = "a.src", shape = "box"]
    "[root] module.m.a.b (expand)" -> "[root] provider[\"r/h/vault\"].b"
    "[root] provider[\"r/h/vault\"].b (close)" -> "[root] module.m.a.b (expand)"
    "[root] provider[\"r/h/vault\"].b" -> "[root] local.h (expand)"
    "[root] local.h (expand)" -> "[root] a.src (expand)"`);
  t.deepEqual([...graph.blocks.keys()], ['module.m.a.b', 'a.gone', 'a.src']);
  t.deepEqual(
    graph.providers.map(({ name }) => name),
    ['vault.b'],
  );
  t.deepEqual(graph.nearestManaged('module.m.a.b'), ['a.src']);
});

test('a plan gives one change an address, with unknowns folded in and secrets found', (t) => {
  const after = {
    after: { a: ['x', null], key: 'hush' },
    after_unknown: { a: [false, true], id: true },
    after_sensitive: { key: true },
  };
  const plan = parsePlan(
    JSON.stringify({
      resource_changes: [
        { address: 'a.b', deposed: 'k1', change: { actions: ['delete'] } },
        { address: 'a.b', change: { actions: ['create', 'delete'], ...after } },
        { address: 'a.same', change: { actions: ['no-op'] } },
        { address: 'a.new', previous_address: 'a.old', change: { actions: ['no-op'] } },
        { address: 'data.a.d', change: { actions: ['read'] } },
      ],
    }),
  );
  t.like(plan.changes, {
    length: 2,
    0: { action: 'replace', createFirst: true, deposed: ['k1'] },
    1: { movedFrom: 'a.old' },
  });
  t.deepEqual(plan.changes[0].after, { a: ['x', UNKNOWN], key: 'hush', id: UNKNOWN });
  t.like(plan, { secrets: ['hush'], unchanged: [{ text: 'a.same' }], reads: [{ text: 'data.a.d' }] });
});

test('numbers beyond double precision survive a round trip', (t) => {
  const text = '{"big":123456789012345678901234567890,"fine":[0.12345678901234567890123,1]}';
  t.is(toJson(parseJson(text)), text);
});

test('an error diagnostic fails a process that exits 0, and a silent failure gets one', (t) => {
  const outcome = (lines: string[], exit: object) => {
    const reader = new StreamReader(() => undefined);
    for (const line of lines) reader.read(line);
    return reader.finish({ stdout: '', stderr: '', ...exit });
  };
  const diagnostic = {
    severity: 'error',
    summary: 's',
    detail: '',
    range: { filename: 'a.tfvars' },
    snippet: { code: 'hush' },
    difference: 'hush',
  };
  const { errors } = outcome([JSON.stringify({ type: 'diagnostic', diagnostic })], { code: 0 });
  t.is(errors.length, 1);
  t.false(JSON.stringify(errors).includes('hush'));
  t.like(outcome([], { signal: 'SIGKILL' }).errors, [{ summary: 'Terraform was killed by SIGKILL' }]);
  t.like(outcome([], { code: 1, stderr: '╷\n│ Error: Bad flag\n│ \n│ Why.\n╵' }).errors, [
    { summary: 'Bad flag', detail: 'Why.' },
  ]);
});

test('the diff loses its total and its deferred blocks', (t) => {
  const text = [
    'Terraform planned the following actions, but then encountered a problem:',
    ...['  # a.later["x"] must be replaced', '-/+ resource "a" "later" {', '    }'],
    ...['  # a.now will be created', '  + resource "a" "now" {', '    }'],
    ...['\x1b[1mPlan:\x1b[0m 2 to add, 0 to change, 1 to destroy.', '', 'Changes to Outputs:'],
  ].join('\n');
  t.deepEqual(
    splitDiff(text, (block) => block === 'a.later'),
    {
      diff: 'Terraform will perform the following actions:\n  # a.now will be created\n  + resource "a" "now" {\n    }',
      outputsDiff: 'Changes to Outputs:',
    },
  );
});

test("an id from a provider's error stays a literal in the import block", (t) => {
  t.true(
    importBlock({ address: 'a.b', id: '"\n${file("x")}%{if}' }).includes(
      String.raw`id = "\"\n$$` + String.raw`{file(\"x\")}%%{if}"`,
    ),
  );
});

test('excluded moves are read from their diagnostic', (t) => {
  const detail = String.raw`Add:
  -target="module.m[\"x\"].a.b"
  -target="a.old"`;
  const diagnostic = { severity: 'error', summary: 'Moved resource instances excluded by targeting', detail };
  t.deepEqual(excludedMoves(diagnostic), ['module.m["x"].a.b', 'a.old']);
});

test('versions are compared as numbers, for each tool', (t) => {
  t.true(supports(parseVersion('tf', 'Terraform v1.15.5\non linux'), 'variablesAtApply'));
  t.false(supports(parseVersion('tf', 'Terraform v1.9.0-beta1'), 'variablesAtApply'));
  t.throws(() => parseVersion('tofu', 'OpenTofu v1.5.9'), { message: 'OpenTofu 1.5.9 is too old' });
  t.throws(() => parseVersion('ls', 'no such file'), { message: 'ls is neither Terraform nor OpenTofu' });
});

test('an aftershock is dropped only beside the error that caused it', (t) => {
  const at = (address: string, summary: string) => ({ severity: 'error', summary, detail: '', address });
  const [real, beside, alone] = [
    at('t.a', 'polling failed'),
    at('t.a', 'Missing Resource Identity After Update: none'),
    at('t.b', 'Missing Resource Identity After Update: none'),
  ];
  t.deepEqual(withoutFollowOnErrors([real, beside, alone]), [real, alone]);
});

test('a deposed object that is forgotten is not destroyed', (t) => {
  const forgotten = (address: string, deposed?: string) => ({
    address,
    deposed,
    change: { actions: ['forget'] },
  });
  const resource_changes = [forgotten('t.a'), forgotten('t.a', '00000001'), forgotten('t.b', '00000002')];
  const { changes } = parsePlan(JSON.stringify({ resource_changes }));
  t.deepEqual(
    changes.map(({ action, deposed }) => [action, deposed]),
    [
      ['forget', []],
      ['forget', []],
    ],
  );
});
