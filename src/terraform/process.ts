import { closeSync, openSync, readFileSync, readSync, rmSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { execa, type StdoutStderrOption } from 'execa';
import { UserError } from './diagnostic.js';
import type { Scratch } from './scratch.js';

export interface Command {
  binary: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  /** Absent when a signal ended it. */
  code?: number;
  signal?: string;
  /** Empty when it went to `onLine`. */
  stdout: string;
  stderr: string;
}

const POLL_MS = 40;
// Windows has no gentle signal; there Terraform shares the console and hears Ctrl-C itself.
const POSIX = process.platform !== 'win32';

/**
 * Runs Terraform so that its state survives whatever happens to azstage. In a session of its own it hears
 * no signal but the one forwarded here, and with its output in files it cannot die of a broken pipe.
 */
export async function runProcess(
  { binary, args, cwd, env }: Command,
  scratch: Scratch,
  signal: AbortSignal,
  onLine?: (line: string) => void,
): Promise<Exit> {
  signal.throwIfAborted();
  const [stdoutFile, stderrFile] = [scratch.path('stdout'), scratch.path('stderr')];
  const descriptors = [openSync(stdoutFile, 'w', 0o600), openSync(stderrFile, 'w', 0o600)];
  const [stdout, stderr] = descriptors as StdoutStderrOption[];
  const options = { cwd, env, extendEnv: false, detached: POSIX, cleanup: false, reject: false } as const;
  const child = execa(binary, args, { ...options, stdin: 'ignore', stdout, stderr });
  for (const descriptor of descriptors) closeSync(descriptor);

  let interrupted = false;
  let failure: { error: unknown } | undefined;
  const tail = new Tail(stdoutFile, (line) => {
    // Some runners signal every process, and a second interrupt makes Terraform drop what is in flight.
    interrupted ||= line.includes('"@message":"Interrupt received.');
    try {
      onLine?.(line);
    } catch (error) {
      failure ??= { error };
    }
  });
  const interrupt = () => {
    if (onLine) tail.read();
    if (POSIX && !interrupted) child.kill('SIGINT');
  };
  signal.addEventListener('abort', interrupt, { once: true });
  const poll = onLine && setInterval(() => tail.read(), POLL_MS);

  const result = await child;
  signal.removeEventListener('abort', interrupt);
  clearInterval(poll);
  if (onLine) tail.read();
  tail.close();
  if (failure) throw failure.error;
  if (result.exitCode === undefined && result.signal === undefined) {
    throw new UserError(`Cannot start ${binary}`, result.originalMessage);
  }
  const exit = {
    code: result.exitCode,
    signal: result.signal,
    stdout: onLine ? '' : readFileSync(stdoutFile, 'utf8'),
    stderr: readFileSync(stderrFile, 'utf8'),
  };
  // On Windows a provider that is still closing may hold them open; the folder goes at the end anyway.
  if (POSIX) for (const file of [stdoutFile, stderrFile]) rmSync(file);
  return exit;
}

/** Follows a growing file, a whole line at a time. */
class Tail {
  readonly #descriptor: number;
  readonly #decoder = new StringDecoder('utf8');
  readonly #buffer = Buffer.allocUnsafe(1 << 16);
  #partial = '';

  constructor(
    file: string,
    private readonly onLine: (line: string) => void,
  ) {
    this.#descriptor = openSync(file, 'r');
  }

  read(): void {
    for (let size; (size = readSync(this.#descriptor, this.#buffer)) > 0;) {
      const lines = this.#decoder.write(this.#buffer.subarray(0, size)).split('\n');
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop() ?? '';
      for (const line of lines) this.onLine(line);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
    if (this.#partial !== '') this.onLine(this.#partial);
  }
}
