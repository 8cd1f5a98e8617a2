import test from 'ava';
import fc from 'fast-check';
import { classify } from '../../src/classify/classify.js';
import { errorsIn } from '../../src/classify/log/index.js';
import { ERROR_CLASSES } from '../../src/manifest/types.js';
import { azureId, busyRun, run, stepOf, unrelatedRun } from './runs.js';
import { boxed, id, raw, RULES } from './samples.js';

const SEED = 20260302;
const tree = { address: 'azurerm_tree.t', values: { name: 'south' } };
const orchard = azureId('Orchard/orchards/north');
const ladder = { address: 'azurerm_ladder.l', id: azureId('Orchard/ladders/l'), old: { orchard } };
const RUNS = {
  'used-until-update': {
    ...run({ address: 'azurerm_orchard.o', id: orchard, action: 'delete' }),
    plannedUpdates: [stepOf({ ...ladder, action: 'update' }).change],
  },
  'not-released-yet': busyRun('delete'),
  'names-recent-write': run({ address: 'azurerm_ladder.l' }, tree),
  'name-not-freed-yet': run(tree, { ...tree, action: 'delete' }),
};

for (const rule of RULES) {
  test(`${rule.id} decides its sample, also boxed and wrapped`, (t) => {
    const context = RUNS[rule.id] ?? (rule.onlyAfter || rule.action ? busyRun('create') : {});
    const verdict = classify(raw(rule.sample), context);
    t.like(verdict, { rule: rule.id, class: rule.class });
    t.notRegex(verdict.advice, /[{}]/);

    const wrapped = `Error: ${rule.sample}`.replace(/(.{30,}?) /g, '$1\n');
    const found = errorsIn(boxed(wrapped)).map((error) => classify(error, context).rule);
    t.deepEqual(found, [rule.id]);

    if (rule.onlyAfter !== undefined) {
      t.like(classify(raw(rule.sample), unrelatedRun(context.action)), { class: 'permanent', retry: false });
    }
  });
}

test('every code that a rule lists leads to it', (t) => {
  for (const rule of RULES.filter(({ says, uncoded }) => !says && !uncoded)) {
    for (const code of rule.codes ?? [])
      t.is(classify(raw(`Code="${code}" Message="No."`)).rule, rule.id, code);
  }
});

test('rule ids are unique', (t) => {
  t.is(new Set(RULES.map((rule) => rule.id)).size, RULES.length);
});

test('no rule repeats without bound or keeps state between matches', (t) => {
  for (const { id, says, unless, codeLike } of RULES) {
    for (const pattern of [says, unless, codeLike].filter((pattern) => pattern !== undefined)) {
      t.notRegex(pattern.source.replace(/\\./g, 'x'), /[*+]|\{\d+,\}/, id);
      t.notRegex(pattern.flags, /[gy]/, id);
    }
  }
});

const WORDS = [
  '429',
  '503',
  '500',
  '404',
  '403',
  'timeout',
  'throttled',
  'quota',
  'conflict',
  'retry',
  'EOF',
];
const CODES = ['TooManyRequests', 'InternalServerError', 'ScopeLocked', 'NotFound', 'PERMISSION_DENIED'];
const PHRASES = ['connection reset', 'too many requests', 'status 503', 'already exists', 'quota exceeded'];
const joined = (parts: string[], by: string, minLength = 1) =>
  fc.array(fc.constantFrom(...parts), { minLength, maxLength: 3 }).map((words) => words.join(by));
const name = joined([...WORDS, ...CODES], '-');
const displayName = joined([...WORDS, ...CODES, ...PHRASES], ' ');

/** The places where a name stands in an error. */
const mention = fc.oneof(
  name.map((n) => `(${id('Subnet', n)})`),
  name.map((n) => `See /subscriptions/429/resourceGroups/${n}/providers/Microsoft.Web/sites/${n}`),
  name.map((n) => `See "https://${n}.example/${n}?timeout=503"`),
  name.map((n) => `In module.m.azurerm_subnet.s_${n}`),
  joined([...WORDS, ...CODES], '-', 2).map((n) => `On Application Gateway ${n} here`),
  displayName.map((n) => `For group "${n}"`),
  displayName.map((n) => `For catalog '${n}'`),
  fc.constant('Object 00000429-0503-0500-0404-000000000429'),
);

test('digits and words inside a name or id never change a class', (t) => {
  const sample = fc.constantFrom('Something nobody has seen.', ...RULES.map((rule) => rule.sample));
  const property = fc.property(sample, name, mention, (text, n, mentioned) => {
    const expected = classify(raw(text)).class;
    const renamed = text.replace(/\b(?:orchard|crates)\b/g, `x-${n}`);
    return [renamed, `${text} ${mentioned}`].every(
      (variant) => classify(raw(variant, `azurerm_subnet.s["${n}"]`)).class === expected,
    );
  });
  t.notThrows(() => fc.assert(property, { seed: SEED, numRuns: 3000 }));
});

test('any text gets a verdict with a short cause on one line', (t) => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 12 }),
    fc.constantFrom(
      '{',
      '}',
      '"',
      "'",
      '\\',
      '\n',
      '\n\n',
      ': ',
      'Error: ',
      '╷',
      '│ ',
      '╵',
      '\u001b[',
      'Code="',
    ),
    fc.constantFrom('{"@level":"error"', ',"type":"diagnostic"', ',"diagnostic":', 'null', '  with a.b,\n'),
    fc
      .tuple(fc.constantFrom(...RULES), fc.nat(80), fc.nat(80))
      .map(([r, at, n]) => r.sample.slice(at, at + n)),
  );
  const property = fc.property(fc.array(piece, { maxLength: 25 }), (pieces) => {
    const text = pieces.join('');
    return [raw(text), ...errorsIn(text)].every((error) => {
      const verdict = classify(error);
      return ERROR_CLASSES.includes(verdict.class) && /^[^\p{Cc}]{1,300}$/u.test(verdict.cause);
    });
  });
  t.notThrows(() => fc.assert(property, { seed: SEED, numRuns: 2000 }));
});
