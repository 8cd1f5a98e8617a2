import test from 'ava';
import { usesEachKey, withEachKey } from '../../src/manifest/template.js';
import { GATE_DEFAULTS, NO_MANIFEST } from '../../src/manifest/types.js';
import { meaning, parse, SAMPLE, stage, withTarget } from './fixtures.js';

test('reads every key and fills in the defaults', (t) => {
  const bare = { needs: [], targets: [], providers: [], exclude: [], gates: [], retry: {} };
  t.deepEqual(meaning(parse(SAMPLE)), {
    stages: [
      { ...bare, name: 'workspace', targets: ['azurerm_databricks_workspace.this'] },
      {
        ...bare,
        name: 'links',
        needs: ['workspace'],
        targets: ['azurerm_private_endpoint.*', 'azurerm_subnet.this["süd"]'],
        parallelism: 1,
      },
      {
        ...bare,
        name: 'objects',
        needs: ['workspace', 'links'],
        providers: ['databricks.workspace'],
        exclude: ['databricks_metastore.*'],
        deferred: 'create',
        gates: [
          { kind: 'http', url: '${output.url}/login.html', successes: 3, timeoutMs: 90_000, intervalMs: 500 },
          {
            kind: 'command',
            argv: ['./check-dns.sh', '${output.zone.name}'],
            successes: 1,
            timeoutMs: 600_000,
            intervalMs: 5_000,
          },
        ],
        retry: { attempts: 8 },
      },
      {
        ...bare,
        name: 'regions',
        needs: ['objects'],
        targets: ['module.region'],
        optionalKeys: true,
        ignoreDeleteOrder: true,
        rollout: { order: ['canary', '0'], batch: [{ count: 1 }, { percent: 25 }], bakeMs: 600_000 },
        before: [{ argv: ['./drain.sh', '${each.key}'] }],
        verify: [
          {
            kind: 'http',
            url: '${module.region[each.key].azurerm_public_ip.this.fqdn}/health',
            ...GATE_DEFAULTS,
          },
        ],
        finally: [{ argv: ['./undrain.sh', '${each.key}'] }],
      },
    ],
    protect: ['azurerm_mssql_database.*', 'module.data'],
    destroy: {
      before: [{ argv: ['./unlock.sh'] }],
      after: [{ argv: ['./notify.sh'] }],
      finally: [{ argv: ['./lock.sh'] }],
    },
    retry: { attempts: 5, delayMs: 5_000, maxDelayMs: 120_000, budgetMs: 1_800_000 },
    lanes: [
      {
        name: 'gateway',
        width: 3,
        members: [
          {
            pattern: 'azurerm_api_management_backend.*',
            attributes: ['resource_group_name', 'api_management_name'],
          },
        ],
      },
    ],
    errors: [{ match: '/our proxy is restarting/', class: 'network', targets: ['databricks_*'] }],
    replaceLeftovers: ['azurerm_private_endpoint'],
  });
});

test('keeps the source, and the place of whatever is checked later', (t) => {
  const { source, stages, lanes, errors } = parse(SAMPLE);
  const located = [
    stages[1],
    stages[1]?.targets[1],
    stages[2]?.providers[0],
    stages[2]?.gates[1],
    lanes[0]?.members[0]?.pattern,
    errors[0]?.targets[0],
  ];
  t.deepEqual(
    located.map((item) => `${item?.at.line}:${item?.at.column}`),
    ['6:11', '7:45', '11:17', '19:9', '37:7', '41:15'],
  );
  t.deepEqual(source, { file: 'stages.yaml', text: SAMPLE });
});

test('a rollout takes one key at a time unless it says otherwise, and keeps its keys as typed', (t) => {
  t.like(parse(withTarget('rollout: { order: [007, no, 1.10] }')).stages[0]?.rollout, {
    order: [{ text: '007' }, { text: 'no' }, { text: '1.10' }],
    batch: [{ count: 1 }],
    bakeMs: 0,
  });
});

test('each.key counts alone or as an index, and not as text or inside a quoted key', (t) => {
  const texts = [
    '${ each.key }',
    'x${a.b[each.key].c}',
    'each.key',
    '$${each.key}',
    '${a.b["[each.key]"].c}',
  ];
  t.deepEqual(texts.map(usesEachKey), [true, true, false, false, false]);
  t.is(withEachKey('module.m[each.key].a.b["[each.key]"]', '["$&"]'), 'module.m["$&"].a.b["[each.key]"]');
});

test('a retry policy holds only what was written, so that policies can be spread over each other', (t) => {
  t.deepEqual(parse('retry: { delay: 0 }').retry, { delayMs: 0 });
});

test('an empty list of leftovers is not the built-in list', (t) => {
  t.deepEqual(parse('leftovers: { replace: [] }').replaceLeftovers, []);
  t.is(parse('leftovers: {}').replaceLeftovers, undefined);
});

test('needs may be empty or point down', (t) => {
  const { stages } = parse(
    'stages: [{name: a, targets: a.b, needs: [b, b]}, {name: b, targets: c.d, needs: []}]',
  );
  t.deepEqual(
    stages.map(({ needs }) => needs),
    [['b'], []],
  );
});

test('arguments stay as they were typed', (t) => {
  const [gate] =
    parse(withTarget('wait_for: { command: [check, 1.10, 007, true, ""] }')).stages[0]?.gates ?? [];
  t.like(gate, { argv: ['check', '1.10', '007', 'true', ''] });
});

test('a regular expression may begin with flags', (t) => {
  t.deepEqual(parse('errors: [{ match: (?is)timed.out, class: network }]').errors[0]?.match, /timed.out/is);
});

test('an anchor can be used hundreds of times', (t) => {
  const uses = Array.from({ length: 300 }, (_, i) => `\n  - { name: s${i}, targets: a.b, retry: *r }`);
  t.is(parse(`retry: &r { attempts: 2 }\nstages:${uses.join('')}`).stages[299]?.retry.attempts, 2);
});

for (const text of [
  '',
  '\n\n',
  '# nothing yet\n',
  '---\n',
  'version: 1',
  'stages:\nlanes:\nerrors:\nretry:\nleftovers:',
]) {
  test(`no content: ${JSON.stringify(text)}`, (t) => t.deepEqual(meaning(parse(text)), NO_MANIFEST));
}

for (const target of [
  'module.a',
  'module.a["x.y z"].module.b[0]',
  'module.a[0].azurerm_subnet.my-subnet["a\\"]"]',
  'data.azurerm_client_config.this',
  'azurerm_subnet.süd',
  '*',
  '*.this',
  'databricks_*',
  'module.*.azurerm_subnet.*',
  'module.a[*].azurerm_subnet.this["app-*"]',
]) {
  test(`a target: ${target}`, (t) =>
    t.is(parse(stage(`targets: '${target}'`)).stages[0]?.targets[0]?.text, target));
}

const SPELLINGS: Record<string, [text: string, plainly: string]> = {
  'a byte-order mark': [`\uFEFF${SAMPLE}`, SAMPLE],
  CRLF: [SAMPLE.replaceAll('\n', '\r\n'), SAMPLE],
  CR: [SAMPLE.replaceAll('\n', '\r'), SAMPLE],
  'comments and trailing spaces': [SAMPLE.replaceAll('\n', '  # note  \n   \n'), SAMPLE],
  'document markers': [`---\n${SAMPLE}---\n`, SAMPLE],
  'numbers in quotes': [SAMPLE.replace(/: (\d)\b(?=[ ,\n])/g, ': "$1"'), SAMPLE],
  'lone values for lists': [SAMPLE.replace(/: \[([^,\n]+)\]\n/g, ': $1\n'), SAMPLE],
  'a lone gate and program': [
    withTarget('wait_for: { command: ./up.sh }'),
    withTarget('wait_for: [{ command: [./up.sh] }]'),
  ],
  'merge keys, where own keys and earlier mappings win': [
    `stages:
      - &a { name: a, targets: &t [a.b], parallelism: 1 }
      - { name: b, <<: [{ parallelism: 2 }, *a], exclude: *t }`,
    `stages:
      - { name: a, targets: a.b, parallelism: 1 }
      - { name: b, targets: a.b, parallelism: 2, exclude: a.b }`,
  ],
};

for (const [title, [text, plainly]] of Object.entries(SPELLINGS)) {
  test(`means the same with ${title}`, (t) => {
    t.not(text, plainly);
    t.deepEqual(meaning(parse(text)), meaning(parse(plainly)));
  });
}

test('a hook is a list of commands, and a program without arguments needs no brackets', (t) => {
  const { stages, onSuccess, onFailure } = parse(
    `${withTarget("before: [[./open.sh, '${output.vault}', 007], ./check.sh]")}
    after: []
on_success: ./notify.sh
on_failure: [./close.sh, ../page.sh]`,
  );
  t.deepEqual(stages[0]?.before, [
    { argv: ['./open.sh', '${output.vault}', '007'], at: { file: 'stages.yaml', line: 4, column: 14 } },
    { argv: ['./check.sh'], at: { file: 'stages.yaml', line: 4, column: 51 } },
  ]);
  t.is(stages[0]?.after, undefined);
  t.deepEqual(
    [onSuccess, onFailure].map((hooks) => hooks?.map(({ argv }) => argv)),
    [[['./notify.sh']], [['./close.sh'], ['../page.sh']]],
  );
});
