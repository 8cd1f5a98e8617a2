// What users copy from: the JSON Schema, and the manifests in the docs and examples.
import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import test from 'ava';
import { execa } from 'execa';
import { parse } from 'yaml';
import { parseManifest } from '../../src/manifest/parse.js';
import { manifestSchema } from '../../src/manifest/schema.js';
import { SAMPLE } from './fixtures.js';

const read = (file: string) => readFileSync(file, 'utf8');
const ajv = new Ajv({ allowUnionTypes: true });
const fitsSchema = ajv.compile(JSON.parse(read('schemas/stages.schema.json')));

const filesIn = (dir: string, name: RegExp) =>
  readdirSync(dir)
    .filter((file) => name.test(file))
    .map((file) => `${dir}/${file}`);

/** A block is a manifest if it has a top-level key of one. Pipelines have `stages` too, but those have jobs or scripts. */
function manifestsIn(page: string): { place: string; text: string }[] {
  const markdown = read(page);
  const manifestKey = new RegExp(`^(${Object.keys(manifestSchema.shape).join('|')}):`, 'm');
  return [...markdown.matchAll(/^( *)```ya?ml\b.*\n([^]*?)^\1```/gm)]
    .map(({ 1: indent = '', 2: body = '', index }) => ({
      place: `${page}:${markdown.slice(0, index).split('\n').length}`,
      text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
    }))
    .filter(({ text }) => manifestKey.test(text) && !/^[ -]*(jobs|steps|script|workflows):/m.test(text));
}

const manifests = [
  ...[...filesIn('.', /\.md$/), ...filesIn('docs', /\.md$/)].flatMap(manifestsIn),
  ...filesIn('.', /^stages\.example\.yaml$/).map((place) => ({ place, text: read(place) })),
];

test('there are manifests to check', (t) => {
  t.true(manifests.some(({ place }) => place.startsWith('docs/manifest.md')));
});

for (const { place, text } of [...manifests, { place: 'the sample with every key', text: SAMPLE }]) {
  test(`${place} passes the parser and the JSON Schema`, (t) => {
    t.notThrows(() => parseManifest(text, place));
    t.true(fitsSchema(parse(text, { merge: true })), ajv.errorsText(fitsSchema.errors));
  });
}

for (const [text, valid] of Object.entries({
  'retry: { delay: 0 }': true,
  'stages:': true,
  'stages: [{ name: a, providers: b, wait_for: { command: [sleep, 1] } }]': true,
  'on_success: [[sleep, 1], ./notify.sh]': true,
  'on_failure: ./notify.sh': true,
  'on_failure: { command: a }': false,
  'stages: [{ name: a, targets: a.b, rollout: { order: 0, batch: [2, 12.5%] } }]': true,
  'stages: [{ name: a, targets: a.b, rollout: { batch: 0 } }]': false,
  'stages: [{ name: a, targets: a.b, rollout: { batch: half } }]': false,
  'version: 2': false,
  'stage: []': false,
  'retry: { delay: 5 }': false,
  'retry: { delay: soon }': false,
  'retry: { attempts: 0 }': false,
  'stages: [{ name: a }]': false,
  'stages: [{ name: rest, targets: a.b }]': false,
  'stages: [{ name: a, targets: a.b, wait_for: [{ http: a, command: b }] }]': false,
  'errors: [{ match: a, class: flaky }]': false,
})) {
  test(`the JSON Schema and the parser agree on ${text}`, (t) => {
    t.is(fitsSchema(parse(text)), valid);
    t[valid ? 'notThrows' : 'throws'](() => parseManifest(text, 'stages.yaml'));
  });
}

test('the reference has a row for every key', (t) => {
  const keys = [...read('schemas/stages.schema.json').matchAll(/"(\w+)": \{\s+"description"/g)].map(
    ([, key]) => key,
  );
  const reference = read('docs/manifest.md');
  t.true(keys.includes('max_delay'));
  t.deepEqual(
    keys.filter((key) => !new RegExp(`^\\| (\`\\w+\`, )?\`${key}\``, 'm').test(reference)),
    [],
  );
});

test('the files in schemas/ are up to date', async (t) => {
  await t.notThrowsAsync(execa(process.execPath, ['--import=tsx', 'scripts/generate-schemas.ts', '--check']));
});
