// Which providers the relay stands before. Terraform starts every other one itself, with all its own checks.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { configFilesIn, namesIn, readIfThere, type Workdir } from '../../terraform/workdir.js';
import type { ProviderSource, Reattach } from '../types.js';
import { constraintsIn, satisfies, withoutComments } from './constraints.js';

const ARCHITECTURES: Record<string, string> = { x64: 'amd64', ia32: '386' };
const PLATFORM = `${process.platform}_${ARCHITECTURES[process.arch] ?? process.arch}`;

export function lockedIn(lockFile: string): { source: string; version: string; hashes: string[] }[] {
  return [...withoutComments(lockFile).matchAll(/provider\s+"([^"]+)"\s*\{([^}]*)\}/g)].map(
    ([, source = '', body = '']) => ({
      source,
      version: /\bversion\s*=\s*"([^"]+)"/.exec(body)?.[1] ?? '',
      hashes: body.match(/(?<=")\w+:[^"]+(?=")/g) ?? [],
    }),
  );
}

/** Whether a source as users write it, such as `azurerm` or `Azure/azapi`, names the one that is spelled in full. */
export function names(written: string, source: string): boolean {
  const name = written.includes('/') ? written : `hashicorp/${written}`;
  return `/${source}`.toLowerCase().endsWith(`/${name.toLowerCase()}`);
}

/** None if Terraform would refuse to run, so that it does. */
export function findProviders(workdir: Workdir, env: NodeJS.ProcessEnv): ProviderSource[] {
  const attached = usersAttachments(env);
  if (!attached) return [];
  const locked = lockedIn(readIfThere(workdir.path('.terraform.lock.hcl')) ?? '');
  const code = locked.length > 0 ? configurationTexts(workdir).map(withoutComments) : [];
  const constraints = code.flatMap(constraintsIn);
  const chosenByUser = [...Object.keys(attached), ...devOverrides(env)];
  const cache = join(workdir.path(env.TF_DATA_DIR || '.terraform'), 'providers');

  // Without `Test`, Terraform ends the user's process when it is done with it, which the relay would prevent.
  const found: ProviderSource[] = Object.entries(attached)
    .filter(([, running]) => running.Test && running.Protocol === 'grpc')
    .map(([source, running]) => ({ source, running }));
  for (const { source, version, hashes } of locked) {
    const type = source.replace(/.*\//, '').replace(/[^\w-]/g, '');
    const mention = new RegExp(
      `["/]${type}["_]|\\b(resource|data|provider)\\s+${type}[_\\s]|\\b${type}\\s*=\\s*\\{`,
      'i',
    );
    if (chosenByUser.some((it) => names(it, source)) || !code.some((text) => mention.test(text))) continue;
    if (constraints.some((it) => it.type === type && !satisfies(version, it.constraint))) return [];
    found.push({ source, hashes, folder: join(cache, source, version, PLATFORM) });
  }
  return found;
}

export function configurationTexts(workdir: Workdir): string[] {
  const files = [...workdir.modules().values()].flatMap((dir) =>
    [false, true].flatMap((tofu) => configFilesIn(dir, tofu).map((name) => join(dir, name))),
  );
  return [...new Set(files)].map((file) => readIfThere(file) ?? '');
}

/** Undefined if the variable is malformed, which is for Terraform to say. */
export function usersAttachments(env: NodeJS.ProcessEnv): Record<string, Reattach> | undefined {
  try {
    const entries = JSON.parse(env.TF_REATTACH_PROVIDERS || '{}') as Record<string, Reattach>;
    return Object.values(entries).every(({ Addr }) => typeof Addr.String === 'string') ? entries : undefined;
  } catch {
    return undefined;
  }
}

/** The sources under `dev_overrides` in any file that Terraform or OpenTofu may read its CLI configuration from. */
function devOverrides(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? homedir();
  const xdg = join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'opentofu');
  const inFolders = [join(home, '.terraform.d'), xdg].flatMap((dir) =>
    namesIn(dir)
      .filter((name) => /\.tfrc(\.json)?$/.test(name))
      .map((name) => join(dir, name)),
  );
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  const usual = [join(home, '.terraformrc'), join(home, '.tofurc'), join(xdg, 'tofurc'), ...inFolders];
  return (named ? [named] : usual)
    .flatMap(
      (file) => withoutComments(readIfThere(file) ?? '').match(/dev_overrides[^{]*\{("[^"]*"|[^"}])*/g) ?? [],
    )
    .flatMap((block) => block.match(/[\w./-]+(?="?\s*[=:])/g) ?? []);
}
