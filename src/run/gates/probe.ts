import { lookup } from 'node:dns/promises';
import { runCommand } from '../../terraform/command.js';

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
  argv: string[],
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Probe> {
  const { ok, ending, output } = await runCommand(argv, { cwd, env, timeoutMs, signal });
  const said = output.trim().split('\n').at(-1);
  return { ok, detail: `${argv[0]} ${ending}${said ? `: ${said}` : ''}` };
}
