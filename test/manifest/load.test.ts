import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { execa } from 'execa';
import { emptyManifestWarning, loadManifest } from '../../src/manifest/load.js';
import { parseManifest } from '../../src/manifest/parse.js';
import { ManifestError } from '../../src/manifest/problems.js';
import { NO_MANIFEST } from '../../src/manifest/types.js';
import { meaning, SAMPLE } from './fixtures.js';

function folder(t: ExecutionContext, files: Record<string, string | Buffer> = {}): string {
  const dir = mkdtempSync(join(tmpdir(), 'azstage-manifest-'));
  t.teardown(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

const refuses = (t: ExecutionContext, loading: Promise<unknown>, message: RegExp) =>
  t.throwsAsync(loading, { instanceOf: ManifestError, message });

test('a folder without a manifest has none', async (t) => {
  t.is(await loadManifest(folder(t, { 'stages.example.yaml': SAMPLE })), NO_MANIFEST);
});

for (const name of ['stages.yaml', 'stages.yml', 'Stages.YAML']) {
  test(`finds ${name}`, async (t) => {
    const dir = folder(t, { [name]: SAMPLE });
    t.deepEqual(await loadManifest(dir), parseManifest(SAMPLE, join(dir, name)));
  });
}

test('two manifests are an error unless one is chosen', async (t) => {
  const dir = folder(t, { 'stages.yaml': '', 'stages.yml': SAMPLE });
  await refuses(t, loadManifest(dir), /stages\.yml:1:1: .*stages\.yaml exists too/);
  t.is((await loadManifest(dir, join(dir, 'stages.yml'))).stages.length, 4);
});

test('says why a file cannot be read', async (t) => {
  const dir = folder(t);
  await refuses(t, loadManifest(dir, join(dir, 'other.yaml')), /other\.yaml:1:1: cannot read .*no such file/);
  await refuses(t, loadManifest(dir, dir), /it is a folder/);
  symlinkSync(join(dir, 'gone'), join(dir, 'stages.yaml'));
  await refuses(t, loadManifest(dir), /no such file/);
});

test('the size limit counts bytes', async (t) => {
  const atLimit = `##${'é'.repeat(512 * 1024 - 1)}`;
  t.deepEqual((await loadManifest(folder(t, { 'stages.yaml': atLimit }))).stages, []);
  await refuses(t, loadManifest(folder(t, { 'stages.yaml': `${atLimit}\n` })), /at most 1 MiB/);
});

const marked = `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`;
for (const [encoding, bytes] of Object.entries({
  'UTF-8': Buffer.from(marked),
  'UTF-16LE': Buffer.from(marked, 'utf16le'),
  'UTF-16BE': Buffer.from(marked, 'utf16le').swap16(),
})) {
  test(`reads ${encoding} with a byte-order mark and CRLF`, async (t) => {
    const manifest = await loadManifest(folder(t, { 'stages.yaml': bytes }));
    t.deepEqual(meaning(manifest), meaning(parseManifest(SAMPLE, 'stages.yaml')));
  });
}

test('other encodings are named as the cause, but not for a comment', async (t) => {
  const saved = (encoding: BufferEncoding) =>
    loadManifest(folder(t, { 'stages.yaml': Buffer.from(SAMPLE, encoding) }));
  await refuses(t, saved('latin1'), /^[^\n]*:7:45: this value is not valid UTF-8[^\n]*$/);
  await refuses(t, saved('utf16le'), /save it as UTF-8/);
});

test('a manifest that says nothing gets a warning, and a missing one does not', async (t) => {
  const warning = async (files: Record<string, string>) =>
    emptyManifestWarning(await loadManifest(folder(t, files)));
  for (const text of ['', '# stages: later', 'version: 1\nstages:'])
    t.regex((await warning({ 'stages.yaml': text })) ?? '', /stages\.yaml is empty/);
  t.is(await warning({ 'stages.yaml': 'retry: { attempts: 2 }' }), undefined);
  t.is(await warning({}), undefined);
});

test('the parser is loaded only when there is a manifest', async (t) => {
  // yaml is CommonJS, so the require cache shows whether it was loaded.
  const script = `
    import { createRequire } from 'node:module';
    import { loadManifest } from './src/manifest/load.ts';
    const require = createRequire(import.meta.url);
    for (const dir of process.argv.slice(1)) {
      await loadManifest(dir);
      console.log(require.resolve('yaml') in require.cache);
    }`;
  const dirs = [folder(t), folder(t, { 'stages.yaml': SAMPLE })];
  const { stdout } = await execa(
    process.execPath,
    ['--import=tsx', '--input-type=module', '-e', script, ...dirs],
    {
      env: { FORCE_COLOR: '0' },
    },
  );
  t.is(stdout, 'false\ntrue');
});
