import { closeSync, openSync, readFileSync, rmSync } from 'node:fs';
import { execa, type StdoutStderrOption } from 'execa';
import { UserError } from './diagnostic.js';
import type { Scratch } from './scratch.js';
import { Tail } from './tail.js';

export interface Command {
  binary: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  attach?: Attach;
  /** For a command that only reads: takes its output piece by piece, in place of `Exit.stdout`. */
  onOutput?: (piece: Buffer) => void;
}

/** Puts something between one Terraform process and its providers. `catchUp` reads what it has printed so far. */
export type Attach = (command: {
  binary: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  stdout: string;
  stderr: string;
  catchUp: () => void;
}) => Promise<Attachment | undefined>;

export interface Attachment {
  env: NodeJS.ProcessEnv;
  started(pid: number): void;
  /**
   * Whether the command has changed nothing, and has to be run again without the attachment. From then on its output
   * is dropped. `printed` is its latest output.
   */
  mustRunAgain(printed: string): boolean;
  end(exitCode?: number): Promise<void>;
}

export interface Exit {
  /** Absent when a signal ended it. */
  code?: number;
  signal?: string;
  /** Empty when it went to `onLine` or `onOutput`. */
  stdout: string;
  stderr: string;
  /** The temporary folder had no room left when it ended. */
  diskFull?: boolean;
}

const POLL_MS = 40;
// Windows has no gentle signal; there Terraform shares the console and hears Ctrl-C itself.
const POSIX = process.platform !== 'win32';

/**
 * Runs Terraform so that its state survives whatever happens to azstage. In a session of its own it hears
 * no signal but the one forwarded here, and with its output in files it cannot die of a broken pipe.
 * A command without `onLine` only reads, and so prints to a pipe: a full disk would cut a file short unnoticed.
 */
export async function runProcess(
  command: Command,
  scratch: Scratch,
  signal: AbortSignal,
  onLine?: (line: string) => void,
): Promise<Exit> {
  const { binary, args, cwd, env, attach, onOutput } = command;
  signal.throwIfAborted();
  const [stdoutFile, stderrFile] = [scratch.path('stdout'), scratch.path('stderr')];
  const catchUp = () => onLine && tail.read();
  const attachment = await attach?.({ binary, args, env, stdout: stdoutFile, stderr: stderrFile, catchUp });
  if (signal.aborted) await attachment?.end();
  signal.throwIfAborted();
  // The relay adds what providers print to the second file.
  const descriptors = [openSync(stdoutFile, 'w', 0o600), openSync(stderrFile, 'a', 0o600)];
  const [stdout, stderr] = descriptors as StdoutStderrOption[];
  const options = { cwd, extendEnv: false, detached: POSIX, cleanup: false, reject: false } as const;
  const child = execa(binary, args, {
    ...options,
    env: { ...env, ...attachment?.env },
    stdin: 'ignore',
    stdout: onLine ? stdout : 'pipe',
    stderr,
    buffer: false,
  });
  for (const descriptor of descriptors) closeSync(descriptor);
  if (child.pid !== undefined) attachment?.started(child.pid);

  let interrupted = false;
  let failure: { error: unknown } | undefined;
  const tail = new Tail(stdoutFile, (line) => {
    // Some runners signal every process, and a second interrupt makes Terraform drop what is in flight.
    interrupted ||= line.includes('"@message":"Interrupt received.');
    try {
      if (!attachment?.mustRunAgain(line)) onLine?.(line);
    } catch (error) {
      failure ??= { error };
    }
  });
  const pieces: Buffer[] = [];
  child.stdout?.on('data', onOutput ?? ((piece: Buffer) => pieces.push(piece)));
  const interrupt = () => {
    catchUp();
    if (POSIX && !interrupted) child.kill('SIGINT');
  };
  signal.addEventListener('abort', interrupt, { once: true });
  const poll = onLine && setInterval(() => tail.read(), POLL_MS);

  const result = await child;
  signal.removeEventListener('abort', interrupt);
  clearInterval(poll);
  catchUp();
  tail.close();
  const diskFull = scratch.isFull();
  await attachment?.end(result.exitCode);
  if (failure) throw failure.error;
  if (result.exitCode === undefined && result.signal === undefined) {
    throw new UserError(`Cannot start ${binary}`, result.originalMessage);
  }
  const exit = {
    code: result.exitCode,
    signal: result.signal,
    diskFull,
    stdout: Buffer.concat(pieces).toString(),
    stderr: readFileSync(stderrFile, 'utf8'),
  };
  // On Windows a provider that is still closing may hold them open; the folder goes at the end anyway.
  if (POSIX) for (const file of [stdoutFile, stderrFile]) rmSync(file);
  return attachment?.mustRunAgain(exit.stderr) ? runProcess(command, scratch, signal, onLine) : exit;
}
