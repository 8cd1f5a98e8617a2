import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import type { ExecutionContext } from 'ava';
import { createReporter, type ReporterOptions } from '../../src/report/index.js';
import type { RunEvent } from '../../src/run/events.js';
import type { Summary } from '../../src/run/summary/types.js';

export function stream(onText: (text: string) => void, more: object = {}): NodeJS.WriteStream {
  const writable = new Writable({
    decodeStrings: false,
    write(text: string, _encoding, done) {
      onText(text);
      done();
    },
  });
  return Object.assign(writable, more) as NodeJS.WriteStream;
}

/** A reporter on streams that are no terminal, and what it has written to them. */
export async function reporting(options: Partial<ReporterOptions> = {}) {
  const written = { stdout: '', stderr: '', all: '' };
  const capture = (name: 'stdout' | 'stderr') =>
    stream((text) => {
      written[name] += text;
      written.all += text;
    });
  const reporter = await createReporter({
    stdout: capture('stdout'),
    stderr: capture('stderr'),
    env: {},
    json: false,
    color: false,
    compactWarnings: false,
    reportFiles: [],
    dir: '/repo/infra',
    cwd: '/repo',
    ...options,
  });
  return { reporter, written };
}

export async function report(events: RunEvent[], options: Partial<ReporterOptions> = {}) {
  const { reporter, written } = await reporting(options);
  for (const event of events) reporter.emit(event);
  const ok = await reporter.close();
  return { ...written, ok };
}

export const endingIn = (summary: Summary, before: RunEvent[] = []): RunEvent[] => [
  ...before,
  { type: 'summary', summary },
];

export function temporaryFolder(t: ExecutionContext): string {
  const folder = mkdtempSync(join(tmpdir(), 'azstage-report-'));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
