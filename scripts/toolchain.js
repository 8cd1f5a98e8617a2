// The pinned programs behind the tests, the demo and the benchmark, and where each one lives.
// Plain JavaScript without dependencies, because setup.js reads it before `npm ci` has run.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const root = resolve(import.meta.dirname, '..');
export const toolchainDir = join(root, '.toolchain');

/**
 * Each tool gets a conda prefix of its own. The first of `commands` that exists is the tool.
 * Where the version is what a test is about, a build from PATH has to print `version`.
 */
export const tools = {
  'terraform-1.15.5': { packages: ['terraform=1.15.5'], commands: ['terraform', 'tofu'] },
  'terraform-1.5.7': {
    packages: ['terraform=1.5.7'],
    commands: ['terraform'],
    version: /^Terraform v1\.5\./,
  },
  'opentofu-1.11.5': { packages: ['opentofu=1.11.5'], commands: ['tofu'] },
  terragrunt: { packages: ['terragrunt=1.0.6'], commands: ['terragrunt'] },
  actionlint: { packages: ['actionlint=1.7'], commands: ['actionlint'] },
  postgresql: { packages: ['postgresql=18'], commands: ['initdb'] },
  'node-24': { packages: ['nodejs=24'], commands: ['node'], version: /^v24\./ },
};

export const defaultTool = 'terraform-1.15.5';
export const toolUnderTest = process.env.AZSTAGE_TEST_TOOL || defaultTool;

export const providers = {
  azurerm: '4.74.0',
  vault: '5.9.0',
  random: '3.9.0',
  azuread: '3.8.0',
  kubernetes: '3.1.0',
};

/** Laid out as a Terraform filesystem mirror. */
export const providerMirror = join(toolchainDir, 'providers', 'plugins');

/**
 * Written last, so that a half-finished installation is never taken for a whole one.
 * @param {string} name
 */
export const receiptOf = (name) => join(toolchainDir, name, 'installed');

/** @param {string} file */
function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * @param {string[]} commands in order of preference
 * @param {string[]} folders
 */
export function which(commands, folders = (process.env.PATH ?? '').split(delimiter)) {
  return commands.flatMap((command) => folders.map((folder) => resolve(folder, command))).find(isProgram);
}

export const findConda = () => which(['micromamba', 'mamba', 'conda']);

export const findChromium = () =>
  which(process.env.CHROME_BIN ? [process.env.CHROME_BIN] : ['chromium', 'chromium-browser']);

/**
 * The pinned build. PATH counts only without conda, so that it never stands in for a skipped setup.
 * @param {keyof typeof tools} name
 */
export function findTool(name) {
  const { commands, version } = tools[name];
  if (existsSync(receiptOf(name))) return which(commands, [join(toolchainDir, name, 'bin')]);
  const found = findConda() ? undefined : which([name, ...commands]);
  if (!found || !version) return found;
  const env = { ...process.env, CHECKPOINT_DISABLE: '1' };
  return version.test(spawnSync(found, ['--version'], { env }).stdout.toString()) ? found : undefined;
}
