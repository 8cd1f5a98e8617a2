import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { execa } from 'execa';
import { runCommand } from '../../src/terraform/command.js';

const options = { cwd: '.', env: process.env, timeoutMs: 60_000, signal: new AbortController().signal };

/** A process that has ended, and that nothing has waited for yet, still has its number. */
async function isRunning(pid: string) {
  const { stdout } = await execa('ps', ['-o', 'stat=', '-p', pid.trim()], { reject: false });
  return /^\s*[^Z\s]/.test(stdout);
}

test('a command gets its words and its input as they are, and says how it ended', async (t) => {
  const script = 'cat; echo "$0" >&2; exit 3';
  const result = await runCommand(['sh', '-c', script, '$(id) *'], { ...options, input: 'in' });
  t.like(result, { ok: false, exitCode: 3, ending: 'exited with 3', stdout: 'in', stderr: '$(id) *' });
  t.like(await runCommand(['true'], { ...options, input: 'unread'.repeat(100_000) }), { ok: true });
  t.regex((await runCommand(['./no-such-program'], options)).ending, /^failed: .*ENOENT/);
});

test('a timeout ends what the command started, even if that ignores SIGTERM', async (t) => {
  const script = '(trap "" TERM; exec sleep 60) & echo $!; wait';
  const result = await runCommand(['sh', '-c', script], { ...options, timeoutMs: 1000 });
  t.like(result, { ok: false, timedOut: true, ending: 'timed out' });
  t.regex(result.stdout, /^\d+$/);
  t.false(await isRunning(result.stdout));
});

test('an interrupt ends what the command started', async (t) => {
  const cwd = mkdtempSync(join(tmpdir(), 'azstage-test-'));
  t.teardown(() => rmSync(cwd, { recursive: true }));
  const interrupt = new AbortController();
  const script = 'sleep 60 & echo $! > new; mv new pid; wait';
  const running = runCommand(['sh', '-c', script], { ...options, cwd, signal: interrupt.signal });
  while (!existsSync(join(cwd, 'pid'))) await sleep(10);
  const pid = readFileSync(join(cwd, 'pid'), 'utf8');
  t.true(await isRunning(pid));
  interrupt.abort();
  t.like(await running, { ok: false, timedOut: false, ending: 'was interrupted' });
  t.false(await isRunning(pid));
});
