import type { RequestInit, Response } from 'undici';
import { proxyFor } from './proxy.js';

/** Sends one request by the route that Terraform would take, and follows no redirect. */
export async function request<T>(
  url: string,
  init: RequestInit,
  env: NodeJS.ProcessEnv,
  read: (response: Response) => T | Promise<T>,
): Promise<T> {
  const { Agent, fetch, ProxyAgent } = await import('undici');
  const proxy = proxyFor(url, env);
  const dispatcher = proxy === undefined ? new Agent() : new ProxyAgent({ uri: proxy, proxyTunnel: false });
  try {
    return await read(await fetch(url, { ...init, redirect: 'manual', dispatcher }));
  } finally {
    await dispatcher.destroy();
  }
}

/** Why a request got no answer. The outermost error only ever says "fetch failed". */
export function reasonFor({ cause, message, code }: NodeJS.ErrnoException): string | undefined {
  return cause instanceof Error ? reasonFor(cause) : message || code;
}
