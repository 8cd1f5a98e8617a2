// Runs a program that the user named, such as the command of a gate. Terraform itself is started in process.ts.
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';

export interface CommandOptions {
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  /** The program's standard input. Without it, that is empty. */
  input?: string;
  timeoutMs: number;
  signal: AbortSignal;
}

export interface CommandResult {
  /** It exited with 0, and was neither interrupted nor too late. */
  ok: boolean;
  exitCode?: number;
  timedOut: boolean;
  /** Follows the program's name in a sentence: "exited with 3", "timed out", "failed: spawn x ENOENT". */
  ending: string;
  stdout: string;
  stderr: string;
  /** Both streams, in the order in which they arrived. */
  output: string;
}

/** The time between SIGTERM and SIGKILL. */
const GRACE_MS = 1000;
const POLL_MS = 20;
/** How long output is still read after the program has exited. */
const DRAIN_MS = 100;
// Windows has no process groups. There only the program itself is ended.
const POSIX = process.platform !== 'win32';

/**
 * Runs `argv` without a shell. On a timeout or an interrupt it ends the program and all that the program has
 * started. What a program leaves running when it exits by itself, such as a tunnel, is left alone.
 */
export async function runCommand(
  [program = '', ...args]: string[],
  { cwd, env, input = '', timeoutMs, signal }: CommandOptions,
): Promise<CommandResult> {
  signal.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    input,
    all: true,
    reject: false,
    detached: POSIX,
  });
  // A process that it started may hold its output open long after it has gone.
  child.once('exit', () => {
    setTimeout(() => [child.stdout, child.stderr].forEach((it) => it.destroy()), DRAIN_MS).unref();
  });

  let stopping: Promise<void> | undefined;
  const stop = () => void (stopping ??= endGroup(child.pid));
  // A longer timer would overflow and fire at once.
  const timer = setTimeout(stop, Math.min(timeoutMs, 2 ** 31 - 1));
  signal.addEventListener('abort', stop);
  const { exitCode, signal: killedBy, originalMessage, stdout = '', stderr = '', all = '' } = await child;
  clearTimeout(timer);
  signal.removeEventListener('abort', stop);
  await stopping;

  const timedOut = stopping !== undefined && !signal.aborted;
  let ending = `exited with ${exitCode}`;
  if (stopping) ending = timedOut ? 'timed out' : 'was interrupted';
  else if (killedBy) ending = `was killed by ${killedBy}`;
  else if (exitCode === undefined) ending = `failed: ${originalMessage}`;
  return { ok: exitCode === 0 && !stopping, exitCode, timedOut, ending, stdout, stderr, output: all };
}

async function endGroup(leader: number | undefined): Promise<void> {
  if (leader === undefined) return;
  const send = (signal: NodeJS.Signals | 0) => {
    try {
      return process.kill(POSIX ? -leader : leader, signal);
    } catch {
      // No process of the group is left.
      return false;
    }
  };
  send('SIGTERM');
  for (let waited = 0; send(0); waited += POLL_MS) {
    if (waited >= GRACE_MS) return void send('SIGKILL');
    await sleep(POLL_MS);
  }
}
