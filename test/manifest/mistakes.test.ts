import test, { type ExecutionContext } from 'ava';
import { ManifestError } from '../../src/manifest/problems.js';
import { parse, stage, withTarget } from './fixtures.js';

const refusal = (t: ExecutionContext, text: string) =>
  t.throws(() => parse(text), { instanceOf: ManifestError });

/** A manifest with one mistake, and how the only message about it begins. */
const MISTAKES: [text: string, message: string][] = [
  ['version: 2', '1:10: "version" must be 1, the only version'],
  ['- name: a', '1:1: the manifest must be a mapping'],
  ['\uFEFFstage: []', '1:1: unknown key "stage"; did you mean "stages"?'],
  ['__proto__: 1', '1:1: unknown key "__proto__"; the keys here are version, stages,'],
  ['? [a]\n: b', '1:3: a key must be a string'],
  ['version: 1\n---\nversion: 1', '2:1: a second YAML document'],
  ['stages: { a: { targets: a.b } }', '1:9: "stages" must be a list of stages, not a mapping'],
  ['stages: [a]', '1:10: an item of "stages" must be a mapping'],
  ['stages: [{ targets: a.b }]', '1:10: "name" is missing'],
  ['stages: [{ name: rest, targets: a.b }]', '1:18: the name "rest" is reserved'],
  [
    `${stage('targets: a.b')}\n  - { name: a, targets: c.d }`,
    '4:13: duplicate stage "a"; it is already on line 2',
  ],
  [stage(), '2:5: a stage needs "targets" or "providers"'],
  [stage('targets: []'), '2:5: a stage needs "targets" or "providers"'],
  [stage('target: a.b'), '3:5: unknown key "target"; did you mean "targets"?'],
  [stage('providers: a.b.c'), '3:16: "providers" must be a provider configuration'],
  [
    stage('targets: [a.b, [c.d]]'),
    '3:20: an item of "targets" must be a Terraform address or a pattern, not a list',
  ],
  [
    stage('targets: azurerm_subnet'),
    '3:14: malformed target "azurerm_subnet": for every resource of this type, write "azurerm_subnet.*"',
  ],
  [
    stage('targets: a.b[x]'),
    '3:14: malformed target "a.b[x]": an instance key is a number or in double quotes',
  ],
  [stage('targets: a.b, c.d'), '3:14: malformed target "a.b, c.d": write several targets as a list'],
  [stage('targets: -target=a.b'), '3:14: malformed target "-target=a.b": give the address alone'],
  [stage('targets: a.b.id'), '3:14: malformed target "a.b.id": expected TYPE.NAME'],
  [stage('targets: module.a.b'), '3:14: malformed target "module.a.b"'],
  [stage('targets: a..*'), '3:14: malformed target "a..*"'],
  [stage('targets: a.b\u200B'), '3:14: malformed target "a.b\\u{200b}"'],
  [
    stage('targets: [*.foo]'),
    '3:15: YAML reads *.foo as an alias, and no anchor above has that name; if it is a pattern, quote it',
  ],
  [stage('targets: [*]'), '3:15: quote a pattern that begins with *'],
  [stage('targets: [a.b["x"], c.d]'), '3:18: inside [...], quote an address that has an instance key'],
  [stage('targets: ["a.b["x"]"]'), '3:21: put an address that holds double quotes in single ones'],
  [withTarget('targets: c.d'), '4:5: duplicate key "targets"; it is already on line 3'],
  [withTarget('<<: 3'), '4:9: only a mapping can be merged'],
  [withTarget('depends_on: b'), '4:5: unknown key "depends_on"; did you mean "needs"?'],
  [withTarget('needs:'), `4:5: "needs" has no value; it must be a stage's name ([] for none)`],
  [withTarget('needs: network'), '4:12: unknown stage "network"; the stages are a'],
  [withTarget('needs: rest'), '4:12: no stage can need "rest"'],
  [withTarget('needs: a'), '4:12: cycle among the stages: "a" needs "a"'],
  [withTarget('parallelism: 0'), '4:18: "parallelism" must be a whole number, 1 or more, not "0"'],
  [
    withTarget('deferred: CREATE'),
    '4:15: "deferred" must be one of stop, create, any, not "CREATE"; did you mean "create"?',
  ],
  [withTarget('wait_for: {}'), '4:15: a check needs exactly one of "http" and "command"'],
  [withTarget('wait_for: { http: a, command: b }'), '4:15: a check needs exactly one'],
  [withTarget('wait_for: [{ htp: a }]'), '4:18: unknown key "htp"; did you mean "http"?'],
  [withTarget('wait_for: { http: "ftp://a" }'), '4:23: "ftp://a" is not an http or https address'],
  [withTarget('wait_for: { http: "${output.a" }'), '4:23: unclosed reference "${output.a"'],
  [withTarget('wait_for: { http: a, timeout: 0 }'), '4:35: a check with a timeout of 0'],
  [withTarget('wait_for: { command: [a, "${ }"] }'), '4:30: empty reference'],
  [
    withTarget('wait_for: { command: [a, ${b}] }'),
    '4:31: inside [...] or {...}, quote a value that has a reference',
  ],
  [withTarget('wait_for: { command: [] }'), '4:26: "command" must begin with a program'],
  [withTarget('wait_for: { command: dig +short }'), '4:26: "dig +short" would be taken as one program name'],
  [
    withTarget('before: [./open.sh, vault]'),
    '4:13: this list would run "./open.sh" and "vault" as separate programs',
  ],
  [withTarget('after: [sh, -c, "a b"]'), '4:12: this list would run "sh" and "-c" as separate programs'],
  [
    withTarget('before: az login'),
    '4:13: "az login" would be taken as one program name, because no shell splits it. Write a list of commands: [[program',
  ],
  [withTarget('before: [az login]'), '4:14: "az login" would be taken as one program name'],
  [withTarget('before: [[]]'), '4:14: a command must begin with a program'],
  [withTarget('before: [[a, "${b"]]'), '4:18: unclosed reference "${b"'],
  [withTarget('before: { command: [a] }'), '4:13: "before" must be a list of commands, such as'],
  [withTarget('before: [{ command: [a] }]'), '4:14: an item of "before" must be a program and its arguments'],
  [withTarget('before_hook: [[a]]'), '4:5: unknown key "before_hook"; did you mean "before"?'],
  [withTarget('on_failure: [[a]]'), '4:5: unknown key "on_failure"; it belongs at the top'],
  ['before: [[a]]', '1:1: unknown key "before"; it belongs on a stage'],
  ['on_success: [curl, example.test]', '1:13: this list would run "curl" and "example.test"'],
  ['retry: { delay: 5 }', '1:17: bad duration "5": add a unit, as in 5s'],
  ['retry: { delay: 1d }', '1:17: bad duration "1d": write it like'],
  ['retry: { budget: 999h }', '1:18: bad duration "999h": the longest is 576h'],
  ['errors: [{ match: "(", class: server }]', '1:19: bad regular expression "(": unterminated group'],
  [
    'errors: [{ match: "\\d", class: server }]',
    '1:20: Invalid escape sequence \\d: put text that has backslashes in single quotes',
  ],
  ['errors:\n  - match: Error: x', '2:12: invalid YAML: quote this value if it holds ": "'],
  ['errors:\n  - match: [a-z]+ x', '2:17: invalid YAML: Unexpected scalar at node end. If this is text'],
  ['errors: [{ match: a }]', '1:10: "class" is missing; it must be one of contention,'],
  ['lanes: [{ name: a, members: {} }]', '1:29: a lane needs at least one member'],
  ['lanes: [{ name: a, members: { bad: [] } }]', '1:31: malformed target "bad"'],
  ['lanes: [{ name: a, members: { a.b: } }]', '1:31: "a.b" has no value; it must be an attribute name'],
  ['lanes:\n  - members:\n      *.foo: []', '3:14: quote a pattern that begins with *'],
  ['lanes:\n  - &l { name: a, members: { a.b: [] } }\n  - { <<: *l, name: a }', '3:21: duplicate lane "a"'],
  ['leftovers: { replace: azurerm_subnet.* }', '1:23: "replace" must be a resource type'],
  [withTarget('rollout:'), '4:5: "rollout" has no value; it must be a mapping with the keys order,'],
  [withTarget('rollout: { batch: 0 }'), '4:23: bad batch size "0": a batch has at least one key'],
  [withTarget('rollout: { batch: [1, 0%] }'), '4:27: bad batch size "0%": a batch has at least one key'],
  [withTarget('rollout: { batch: 101% }'), '4:23: bad batch size "101%": a share is at most 100%'],
  [withTarget('rollout: { batch: 0.25 }'), '4:23: bad batch size "0.25": write a number of keys, a share'],
  [withTarget('rollout: { batch: -1 }'), '4:23: bad batch size "-1"'],
  [withTarget('rollout: { batch: [] }'), '4:23: "batch" needs at least one size'],
  [withTarget('rollout: { bake: 1m }'), '4:16: "bake" is how long "verify" must keep passing'],
  [withTarget('rollout: { order: [a, b, a] }'), '4:30: the key "a" is in "order" twice'],
  [withTarget('bake: 1m'), `4:5: unknown key "bake"; it belongs under a stage's "rollout"`],
  [withTarget('verify: { successes: 2 }'), '4:13: a check needs exactly one of "http" and "command"'],
  [withTarget('optional_keys: yes'), '4:20: "optional_keys" must be true or false, not "yes"'],
  [withTarget('before: [[echo, "${each.key}"]]'), '4:21: each.key has a value only in a stage that has a'],
  [withTarget('verify: { http: "${a.b[each.key].c}" }'), '4:21: each.key has a value only in a stage'],
  ['on_failure: [[echo, "${each.key}"]]', '1:21: each.key has a value only in a stage'],
  ['destroy: { finally: [[echo, "${each.key}"]] }', '1:29: each.key has a value only in a stage'],
  [
    stage('targets: a.b', 'rollout: {}', 'after: [[a, "${each.value}"]]'),
    '5:17: a manifest has no each.value',
  ],
  [
    stage('targets: a.b', 'rollout: {}', 'after: [[a, "${a.b[count.index].c}"]]'),
    '5:17: a manifest has no count',
  ],
  [stage('targets: a.b', 'rollout: {}', 'after: [[a, "${upper(each.key)}"]]'), '5:17: bad reference'],
  ['lanes: [{ name: a, width: 0, members: { a.b: [] } }]', '1:27: "width" must be a whole number, 1 or more'],
  [
    'protect: azurerm_key_vault',
    '1:10: malformed target "azurerm_key_vault": for every resource of this type',
  ],
  // As people paste and save it.
  ['```yaml\nversion: 1', '1:1: remove the Markdown code fence'],
  ['version:\u00A01\nstages: []', '1:1: there is a no-break space here'],
  ['errors: [{ class: server, match: timed\u00A0out }]', '1:34: there is a no-break space here'],
  ['errors: [{ class: server, match: “timed out” }]', '1:34: these are typographic quotes'],
  ['stages:\n  - name: a\n\ttargets: [a.b]\n  - name: b', '3:1: this line is indented with a tab'],
];

for (const [text, message] of MISTAKES) {
  test(`refuses ${JSON.stringify(text)}`, (t) => {
    const error = refusal(t, text);
    const expected = `stages.yaml:${message}`;
    t.is(error.message.slice(0, expected.length), expected);
    t.is(error.problems.length, 1, error.message);
  });
}

const MANY_MISTAKES = `stages:
  - name: network
    targets: [azurerm_subnet, azurerm_subnet.app]
    needs: apps
  - name: links
    paralelism: 1
    targets: a.b
    retry: &retry { delay: soon }
  - name: apps
    targets: c.d
    needs: [links, netwrok]
    retry: *retry
  - name: empty
    parallelism: 0
  - { name: last, needs: empty, targets: e.f }
version: 3
`;

test('reports every mistake once, in the order of the file', (t) => {
  t.deepEqual(refusal(t, MANY_MISTAKES).message.split('\n'), [
    'stages.yaml:3:15: malformed target "azurerm_subnet": for every resource of this type, write "azurerm_subnet.*"',
    'stages.yaml:4:12: cycle among the stages: "network" needs "apps", "apps" needs "links", "links" needs "network" (the stage above, by default)',
    'stages.yaml:6:5: unknown key "paralelism"; did you mean "parallelism"?',
    'stages.yaml:8:28: bad duration "soon": write it like 500ms, 90s, 1m30s or 1.5h',
    'stages.yaml:11:20: unknown stage "netwrok"; did you mean "network"?',
    'stages.yaml:13:5: a stage needs "targets" or "providers"',
    'stages.yaml:14:18: "parallelism" must be a whole number, 1 or more, not "0"',
    'stages.yaml:16:10: "version" must be 1, the only version that this azstage supports, not "3"',
  ]);
});

test('hands over the valid targets, at their places, beside the mistakes', (t) => {
  const targets = refusal(t, MANY_MISTAKES).partial?.stages.flatMap((each) => each.targets);
  t.deepEqual(
    targets?.map(({ text, at }) => `${at.line}:${at.column} ${text}`),
    ['3:31 azurerm_subnet.app', '7:14 a.b', '10:14 c.d', '15:42 e.f'],
  );
});

test('refuses what would exhaust memory or the stack', (t) => {
  const levels = Array.from({ length: 12 }, (_, i) => `\na${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`);
  t.regex(refusal(t, `a0: &a0 [x]${levels.join('')}`).message, /aliases expand to more than 1 MiB/);
  t.regex(refusal(t, 'a: &a [*a]').message, /nested too deeply/);
  t.regex(refusal(t, `a: ${'['.repeat(20_000)}`).message, /nested too deeply/);
  t.regex(refusal(t, '#'.repeat(1024 * 1024 + 1)).message, /at most 1 MiB/);
});

test('more than 500 stages, or 20,000 values, are refused before anything is checked', (t) => {
  const stages = (length: number) =>
    `stages:${Array.from({ length }, (_, i) => `\n- { name: s${i}, targets: a.b }`).join('')}`;
  t.is(parse(stages(500)).stages.length, 500);
  t.regex(
    refusal(t, stages(501)).message,
    /^stages\.yaml:502:3: .* at most 500 stages, and this one has 501;/,
  );
  t.regex(refusal(t, `protect: [${'a,'.repeat(20_001)}]`).message, /^[^\n]*at most 20000 values[^\n]*$/);
});

test('a password in the address of a gate is refused, and not repeated', (t) => {
  const yaml = 'stages: [{ name: a, targets: t.a, wait_for: [{ http: "https://me:hush@example.com/" }] }]';
  t.throws(() => parse(yaml), {
    message: /^stages\.yaml:1:\d+: an http gate cannot sign in; use a command gate$/,
  });
});
