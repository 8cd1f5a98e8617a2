import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { runCommand } from '../terraform/command.js';
import { reasonFor, request } from '../http/request.js';
import { proxyFor } from '../http/proxy.js';

export interface Probe {
  ok: boolean;
  /** What was seen, for the log. */
  detail: string;
}

/** One request must not use up the whole of a gate's time. */
const REQUEST_MS = 30_000;

export async function probeHttp(
  given: string,
  timeoutMs: number,
  signal: AbortSignal,
  env: NodeJS.ProcessEnv,
): Promise<Probe> {
  const url = /^[a-z][a-z0-9+.-]*:\/\//i.test(given) ? given : `https://${given}`;
  const timeout = AbortSignal.timeout(Math.min(timeoutMs, REQUEST_MS));
  let seen: string;
  try {
    const status = await request(url, { signal: AbortSignal.any([signal, timeout]) }, env, (it) => it.status);
    if (status < 400) return { ok: true, detail: `${url} answered ${status}` };
    seen = `answered ${status}`;
  } catch (error) {
    seen = `failed: ${timeout.aborted ? 'no answer in time' : reasonFor(error as Error)}`;
  }
  // The proxy's address is not shown, because it may hold a password.
  if (proxyFor(url, env)) return { ok: false, detail: `${url} ${seen} (through the proxy)` };
  return { ok: false, detail: `${url} ${seen}${signal.aborted ? '' : await resolution(url)}` };
}

/** A private workspace that resolves to a public address is the usual reason for a gate to stay shut. */
async function resolution(url: string): Promise<string> {
  try {
    const { hostname } = new URL(url);
    if (isIP(hostname.replace(/^\[|\]$/g, ''))) return '';
    const found = await lookup(hostname, { all: true });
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
