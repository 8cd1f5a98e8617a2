import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import fc from 'fast-check';
import { parseManifest } from '../../src/manifest/parse.js';
import { ManifestError } from '../../src/manifest/problems.js';
import { DEFERRED_POLICIES, ERROR_CLASSES, type Manifest } from '../../src/manifest/types.js';
import { writeManifest } from '../../src/manifest/write.js';
import { meaning, SAMPLE } from './fixtures.js';

test('writes comments, and leaves out the defaults', (t) => {
  const manifest = parseManifest(
    `stages:
      - { name: a, needs: [], targets: "azurerm_subnet.*" }
      - { name: b, needs: a, providers: databricks, wait_for: { http: example.test, timeout: 10m } }
      - { name: constructor, needs: [], targets: 'a.b["c"]' }
lanes: [{ name: l, members: { a.b: [] } }]`,
    'stages.yaml',
  );
  const comments = {
    header: 'Inferred.',
    stages: { a: 'First.', b: 'Two\nlines.' },
    lanes: { l: 'Shared.' },
  };
  t.is(
    writeManifest(manifest, comments),
    `# Inferred.

version: 1

stages:
  # First.
  - name: a
    targets: ["azurerm_subnet.*"]

  # Two
  # lines.
  - name: b
    providers: [databricks]
    wait_for:
      - http: example.test

  - name: constructor
    needs: []
    targets: ['a.b["c"]']

lanes:
  # Shared.
  - name: l
    members:
      a.b: []
`,
  );
});

const at = { file: '', line: 0, column: 0 };
const few = <T>(item: fc.Arbitrary<T>, minLength = 0) => fc.array(item, { minLength, maxLength: 3 });
const awkward = fc.constantFrom(
  'null',
  '~',
  'true',
  '1.10',
  '<<',
  '*a',
  '#',
  '- a',
  'a: b',
  '“a”',
  'a\u00A0b',
  '---',
  '?\n!',
);
const line = fc.oneof(awkward, fc.string());
const text = fc.oneof(
  line,
  few(line).map((lines) => lines.join('\n')),
);
const name = line.filter((each) => each !== '' && each === each.trim() && !each.includes('\n'));
const target = fc.oneof(
  fc.constantFrom('a.b', 'a.b[0]', 'module.a', '*', '*.this', 'databricks_*'),
  line.map((key) => `a.b[${JSON.stringify(key)}]`),
);
const located = (texts: fc.Arbitrary<string>) => texts.map((each) => ({ text: each, at }));
const ms = fc.nat(100_000_000);
const count = fc.integer({ min: 1, max: 50 });
const retry = fc.record({ attempts: count, delayMs: ms, maxDelayMs: ms, budgetMs: ms }, { requiredKeys: [] });

const gate = fc
  .tuple(
    fc.record({ successes: count, timeoutMs: ms.map((each) => each + 1), intervalMs: ms }),
    fc.oneof(
      fc.constantFrom('${output.url}/a#b', 'http://a:1').map((url) => ({ kind: 'http' as const, url })),
      few(text.filter((each) => !each.includes('${'))).map((args) => ({
        kind: 'command' as const,
        argv: ['my check', ...args],
      })),
    ),
  )
  .map(([timing, check]) => ({ ...timing, ...check, at }));

const hooks = few(
  few(text.filter((each) => !each.includes('${'))).map((args) => ({ argv: ['my hook', ...args], at })),
  1,
);

const stage = fc.record(
  {
    name,
    needsMask: fc.nat(7),
    targets: few(located(target), 1),
    providers: few(located(fc.constantFrom('databricks', 'databricks.workspace'))),
    exclude: few(located(target)),
    gates: few(gate),
    before: hooks,
    after: hooks,
    finally: hooks,
    rollout: fc.record({
      at: fc.constant(at),
      order: fc.uniqueArray(line, { maxLength: 3 }).map((keys) => keys.map((each) => ({ text: each, at }))),
      batch: few(fc.oneof(fc.record({ count }), fc.record({ percent: count })), 1),
      bakeMs: fc.constant(0),
    }),
    verify: few(gate, 1),
    optionalKeys: fc.constant(true),
    ignoreDeleteOrder: fc.constant(true),
    retry,
    parallelism: count,
    deferred: fc.constantFrom(...DEFERRED_POLICIES),
  },
  { requiredKeys: ['name', 'needsMask', 'targets', 'providers', 'exclude', 'gates', 'retry'] },
);
const byName = { selector: (each: { name: string }) => each.name, maxLength: 4 };
const member = fc.record({ pattern: located(target), attributes: few(fc.constantFrom('name', 'a.b')) });

const manifest: fc.Arbitrary<Manifest> = fc.record(
  {
    stages: fc.uniqueArray(stage, byName).map((stages) =>
      stages.map(({ needsMask, ...rest }, index) => ({
        ...rest,
        at,
        needs: stages.slice(0, index).flatMap((above, bit) => (needsMask & (1 << bit) ? above.name : [])),
      })),
    ),
    retry,
    lanes: fc.uniqueArray(
      fc.record({
        name,
        members: fc.uniqueArray(member, {
          selector: ({ pattern }) => pattern.text,
          minLength: 1,
          maxLength: 3,
        }),
      }),
      byName,
    ),
    errors: few(
      fc.record({
        match: fc.constantFrom(/a: b/, /\d+ "x" 'y'/, /a\/b.*/is, /[*#]/),
        class: fc.constantFrom(...ERROR_CLASSES),
        targets: few(located(target)),
      }),
    ),
    onSuccess: hooks,
    onFailure: hooks,
    protect: few(located(target), 1),
    destroy: fc.record({ before: hooks, after: hooks, finally: hooks }, { requiredKeys: [] }),
    replaceLeftovers: few(fc.constant('azurerm_private_endpoint')),
  },
  { requiredKeys: ['stages', 'retry', 'lanes', 'errors'] },
);

test('what is written parses back to the same manifest, whatever the comments', (t) => {
  const property = fc.property(manifest, text, (original, comment) => {
    const each = (list: { name: string }[]) => Object.fromEntries(list.map((item) => [item.name, comment]));
    const yaml = writeManifest(original, {
      header: comment,
      stages: each(original.stages),
      lanes: each(original.lanes),
    });
    deepStrictEqual(meaning(parseManifest(yaml, 'stages.yaml')), meaning(original));
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 150 }));
});

test('a damaged manifest is refused with a place, or else survives being written', (t) => {
  const junk = fc.oneof(text, fc.constantFrom('\n', '\t', '[', '{', '&a ', '*a', '? ', '!!set ', '|\n', '"'));
  const property = fc.property(fc.nat(SAMPLE.length), fc.nat(30), junk, (start, length, inserted) => {
    try {
      const parsed = parseManifest(
        SAMPLE.slice(0, start) + inserted + SAMPLE.slice(start + length),
        'damaged',
      );
      deepStrictEqual(meaning(parseManifest(writeManifest(parsed), 'written')), meaning(parsed));
    } catch (error) {
      if (!(error instanceof ManifestError) || !/^damaged:\d+:\d+: \S/.test(error.message)) throw error;
    }
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 300 }));
});
