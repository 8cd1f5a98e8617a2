import { lookup } from 'node:dns/promises';
import { execa } from 'execa';

export interface Probe {
  ok: boolean;
  /** What was seen, for the log. */
  detail: string;
}

/** One request must not use up the whole of a gate's time. */
const REQUEST_MS = 30_000;

export async function probeHttp(given: string, timeoutMs: number, signal: AbortSignal): Promise<Probe> {
  const url = /^[a-z][a-z0-9+.-]*:\/\//i.test(given) ? given : `https://${given}`;
  const limit = new AbortController();
  const stop = () => limit.abort(new Error('no answer in time'));
  const timer = setTimeout(stop, Math.min(timeoutMs, REQUEST_MS));
  signal.addEventListener('abort', stop);
  let seen: string;
  try {
    const response = await fetch(url, { redirect: 'manual', signal: limit.signal });
    await response.body?.cancel();
    if (response.status < 400) return { ok: true, detail: `${url} answered ${response.status}` };
    seen = `answered ${response.status}`;
  } catch (error) {
    const { message, code } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    seen = `failed: ${message || code}`;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
  }
  return { ok: false, detail: `${url} ${seen}${signal.aborted ? '' : await resolution(url)}` };
}

/** A private workspace that resolves to a public address is the usual reason for a gate to stay shut. */
async function resolution(url: string): Promise<string> {
  try {
    const { hostname } = new URL(url);
    const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true });
    return ` (${hostname} resolves to ${found.map(({ address }) => address).join(', ')})`;
  } catch {
    // The request's own error has said so.
    return '';
  }
}

export async function probeCommand(
  [program = '', ...args]: string[],
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Probe> {
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: timeoutMs,
    cancelSignal: signal,
    forceKillAfterDelay: 1000,
  });
  // What the program started may hold its output open long after it has gone.
  child.once('exit', () =>
    setTimeout(() => [child.stdout, child.stderr].map((it) => it.destroy()), 100).unref(),
  );
  const { exitCode, timedOut, all, originalMessage } = await child;
  const how = exitCode === undefined ? `failed: ${originalMessage || 'killed'}` : `exited with ${exitCode}`;
  const said = (all as string | undefined)?.trim().split('\n').at(-1);
  return {
    ok: exitCode === 0,
    detail: `${program} ${timedOut ? 'timed out' : how}${said ? `: ${said}` : ''}`,
  };
}
