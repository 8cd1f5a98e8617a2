// Every `output -json` pays for this file's imports, hence node:child_process and not execa.
import { spawn } from 'node:child_process';
import type { Found } from './binary.js';
import { UserError } from './diagnostic.js';

export const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Ending {
  /** One of the two is null. */
  code: number | null;
  signal: NodeJS.Signals | null;
  interrupted: boolean;
}

/** Takes a stream's bytes, which otherwise go straight to azstage's own stream. */
export type Taps = Partial<Record<'stdout' | 'stderr', (chunk: Buffer) => void>>;

/**
 * Node does not say whether a signal went to the whole process group, where Terraform has had it already, or to
 * azstage alone. An idle `cat` in the group does: it has died of the first kind. Asking ends it.
 */
function groupWitness(): () => Promise<boolean> {
  // On Windows the console signals both, and a signal from Node would kill outright.
  if (process.platform === 'win32') return () => Promise.resolve(true);
  const env = { PATH: `/bin:/usr/bin:${process.env.PATH}` };
  const cat = spawn('cat', { env, stdio: ['pipe', 'ignore', 'ignore'] });
  cat.unref();
  const signalled = new Promise<boolean>((resolve) => {
    cat.on('exit', (_code, signal) => resolve(signal !== null));
    cat.on('error', () => resolve(process.stdin.isTTY === true));
  });
  return () => {
    cat.stdin.destroy();
    return signalled;
  };
}

/** Runs Terraform as if the caller had: same streams, terminal and process group, and one interrupt for one. */
export async function passThrough({ binary, env }: Found, args: string[], taps: Taps = {}): Promise<Ending> {
  let interrupted = false;
  const interrupt = (signal: NodeJS.Signals) => {
    // CI runners follow SIGINT with SIGTERM, and a second interrupt makes Terraform abandon its state.
    if (interrupted) return;
    interrupted = true;
    void groupWasSignalled().then((was) => was || child.kill(signal === 'SIGHUP' ? 'SIGINT' : signal));
  };
  for (const signal of INTERRUPTS) process.on(signal, interrupt);

  const child = spawn(binary, args, {
    env,
    stdio: ['inherit', taps.stdout ? 'pipe' : 'inherit', taps.stderr ? 'pipe' : 'inherit'],
  });
  const groupWasSignalled = groupWitness();
  if (taps.stdout) child.stdout?.on('data', taps.stdout);
  if (taps.stderr) child.stderr?.on('data', taps.stderr);

  try {
    return await new Promise((resolve, reject) => {
      child.on('close', (code, signal) => resolve({ code, signal, interrupted }));
      child.on('error', ({ message }) => reject(new UserError(`${binary} could not be started`, message)));
    });
  } finally {
    void groupWasSignalled();
    for (const signal of INTERRUPTS) process.off(signal, interrupt);
  }
}
