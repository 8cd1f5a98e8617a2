import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { execaNode } from 'execa';

const script = (name: string, ...args: string[]) =>
  execaNode(`scripts/${name}.ts`, args, { nodeOptions: ['--import=tsx'], reject: false });

function corpus(t: ExecutionContext, ...cases: object[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'azstage-score-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'corpus.jsonl');
  writeFileSync(file, cases.map((entry) => JSON.stringify(entry)).join('\n'));
  return file;
}

test("every case of the project's corpus gets its label", async (t) => {
  const { exitCode, stdout } = await script('score-errors', 'test/classify/corpus.jsonl');
  t.notRegex(stdout, /labelled/);
  t.is(exitCode, 0);
});

test('scoring fails on one permanent error that is retried, and names it', async (t) => {
  const file = corpus(t, { id: 'odd-one', class: 'permanent', retry: false, text: 'Code="ServerBusy"' });
  const { exitCode, stdout } = await script('score-errors', file);
  t.regex(stdout, /odd-one: labelled permanent; got contention, retry \(server-busy\)/);
  t.is(exitCode, 1);
});

test('scoring names the place of a malformed case', async (t) => {
  const { exitCode, stderr } = await script(
    'score-errors',
    corpus(t, { id: 'a', class: 'server', retry: true }),
  );
  t.regex(stderr, /^\S+corpus\.jsonl:1: text: [^\n]+$/);
  t.is(exitCode, 1);
});

test('scoring ends quietly, with its verdict, when the reader has gone', async (t) => {
  const scoring = script('score-errors', 'test/classify/corpus.jsonl');
  scoring.stdout.destroy();
  t.like(await scoring, { exitCode: 0, stderr: '' });
});

test('docs/error-rules.md is up to date', async (t) => {
  t.like(await script('generate-error-docs', '--check'), { exitCode: 0, stderr: '' });
});
