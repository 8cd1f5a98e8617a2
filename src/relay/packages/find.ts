// Which providers the relay runs. Terraform starts every other one itself, with all its own checks.
import { join } from 'node:path';
import { LOCK_FILE, parseLockFile } from '../../terraform/lock-file.js';
import { readIfThere, type Workdir } from '../../terraform/workdir.js';
import type { Fallback, ProviderSource, Reattach } from '../types.js';
import { devOverrides } from './dev-overrides.js';

const ARCHITECTURES: Record<string, string> = { x64: 'amd64', ia32: '386' };
const PLATFORM = `${process.platform}_${ARCHITECTURES[process.arch] ?? process.arch}`;

export interface FoundProviders {
  providers: ProviderSource[];
  fallbacks: Fallback[];
}

/** Whether a source as users write it, such as `azurerm` or `Azure/azapi`, names the one that is spelled in full. */
export function namesSource(written: string, source: string): boolean {
  const name = written.includes('/') ? written : `hashicorp/${written}`;
  return `/${source}`.toLowerCase().endsWith(`/${name.toLowerCase()}`);
}

/** Every provider of the lock file, unless the user has chosen another program for it. */
export function findProviders(workdir: Workdir, env: NodeJS.ProcessEnv): FoundProviders {
  const none = (reason: string) => ({ providers: [], fallbacks: [{ reason }] });
  const attached = usersAttachments(env);
  if (!attached) return none('azstage cannot read TF_REATTACH_PROVIDERS');
  const locked = parseLockFile(readIfThere(workdir.path(LOCK_FILE)));
  if (!locked) return none(`azstage cannot read ${LOCK_FILE}`);
  if (process.platform === 'win32' && locked.length + Object.keys(attached).length > 0)
    return none('on Windows it would need a TCP port, which any user of the machine could connect to');

  const found: FoundProviders = { providers: [], fallbacks: [] };
  for (const [source, running] of Object.entries(attached)) {
    // Without `Test`, Terraform ends the user's process when it is done with it, which the relay would prevent.
    if (running.Test && running.Protocol === 'grpc') found.providers.push({ source, running });
    else found.fallbacks.push({ source, reason: 'TF_REATTACH_PROVIDERS names it without "Test": true' });
  }
  const overridden = devOverrides(env);
  const cache = join(workdir.path(env.TF_DATA_DIR || '.terraform'), 'providers');
  for (const source of overridden) found.fallbacks.push({ source, reason: 'it is under dev_overrides' });
  for (const { source, version, hashes } of locked) {
    if ([...Object.keys(attached), ...overridden].some((it) => namesSource(it, source))) continue;
    found.providers.push({ source, version, hashes, folder: join(cache, source, version, PLATFORM) });
  }
  return found;
}

/** Undefined if the variable is malformed, which is for Terraform to say. */
function usersAttachments(env: NodeJS.ProcessEnv): Record<string, Reattach> | undefined {
  try {
    const entries = JSON.parse(env.TF_REATTACH_PROVIDERS || '{}') as Record<string, Reattach>;
    return Object.values(entries).every(({ Addr }) => typeof Addr.String === 'string') ? entries : undefined;
  } catch {
    return undefined;
  }
}
