// Starts the relay's process. Verifying the providers' checksums takes it half a second, so this is done before the rest of
// azstage loads.
import { fork, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ProviderSource, ToRelay } from './types.js';

// The built program, also for tests that run this file from src/.
const PROGRAM = fileURLToPath(new URL('../../dist/relay/main.js', import.meta.url));
/** macOS allows 104 bytes for a socket's path. The folder and a provider's socket add up to 40 to this. */
const LONGEST_TMPDIR = 60;

export interface RelayProcess {
  child: ChildProcess;
  /** Resolves once the process has ended, and no provider or socket of it is left. */
  ended: Promise<void>;
}

/** Undefined without providers, or without a folder for sockets. The process ends once it is disconnected. */
export function startRelay(providers: ProviderSource[], env: NodeJS.ProcessEnv): RelayProcess | undefined {
  const folder = providers.length > 0 ? privateFolder() : undefined;
  if (folder === undefined) return undefined;
  // In a session of its own, it hears no Ctrl-C and outlives a killed azstage, as Terraform does.
  const child = fork(PROGRAM, [folder], {
    execArgv: [],
    // It makes no TLS connection, and Node takes a tenth of a second to read extra certificates.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    detached: true,
    stdio: ['ignore', 'ignore', env.AZSTAGE_DEBUG ? 'inherit' : 'ignore', 'ipc'],
  });
  const ended = new Promise((done) => child.on('exit', done).on('error', done)).then((code) => {
    if (code !== 0) endProviders(child);
    rmSync(folder, { recursive: true, force: true });
  });
  child.send?.({ type: 'check', providers } satisfies ToRelay, () => undefined);
  return { child, ended };
}

export async function stopRelay({ child, ended }: RelayProcess): Promise<void> {
  if (child.connected) child.disconnect();
  await ended;
}

/** A folder for sockets. They have no authentication, so only this user can enter it. */
function privateFolder(): string | undefined {
  const usual = resolve(tmpdir());
  try {
    return mkdtempSync(join(Buffer.byteLength(usual) > LONGEST_TMPDIR ? '/tmp' : usual, 'azstage-relay-'));
  } catch {
    return undefined;
  }
}

/** The providers of a relay that was killed are still in its process group. */
function endProviders({ pid }: ChildProcess): void {
  try {
    if (pid !== undefined) process.kill(-pid, 'SIGKILL');
  } catch {
    // None was left.
  }
}
