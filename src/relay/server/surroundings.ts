// What a provider inherits from the Terraform that starts it. If `terraform` is a wrapper script or a version
// manager's shim, that can differ from what azstage has: the wrapper may export ARM_SUBSCRIPTION_ID, for example.
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
} from 'node:fs';
import { isDeepStrictEqual } from 'node:util';

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Absent if it is the relay's own. */
  umask?: number;
}

/** Go writes the name of the main module into each program, near the end of the file. */
const MAIN_MODULES = ['hashicorp/terraform', 'opentofu/opentofu'].map((it) => `\nmod\tgithub.com/${it}\t`);
const [CHUNK, OVERLAP] = [1 << 20, 64];
/** Any shell script changes these, and they mean nothing to a provider. */
const SHELLS_OWN = ['_', 'SHLVL', 'PWD', 'OLDPWD'];

const programs = new Map<string, boolean>();

/** False for a script, and for a compiled shim. */
export function isTerraformItself(file: string): boolean {
  let descriptor;
  try {
    descriptor = openSync(file, 'r');
    const { dev, ino, size, mtimeMs } = fstatSync(descriptor);
    const key = [dev, ino, size, mtimeMs].join();
    const found = programs.get(key) ?? namesMainModule(descriptor, size);
    programs.set(key, found);
    return found;
  } catch {
    // It may be executable without being readable, or be another user's process.
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function namesMainModule(descriptor: number, size: number): boolean {
  const buffer = Buffer.allocUnsafe(CHUNK + OVERLAP);
  for (let end = size; end > 0; end -= CHUNK) {
    const read = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, Math.max(0, end - CHUNK)));
    if (MAIN_MODULES.some((name) => read.includes(name))) return true;
  }
  return false;
}

/** Only Linux shows the exact environment of another process. */
export const canSeeProcesses = (): boolean =>
  process.platform === 'linux' && existsSync('/proc/self/environ');

/** The Terraform processes that a wrapper has started or become. Those that their provisioners start do not count. */
export function terraformsUnder(wrapper: number): number[] {
  let parents: [pid: number, parent: number][] | undefined;
  const search = (pid: number): number[] =>
    isTerraformItself(`/proc/${pid}/exe`)
      ? [pid]
      : (parents ??= parentsOfAll()).flatMap(([child, parent]) => (parent === pid ? search(child) : []));
  return search(wrapper);
}

function parentsOfAll(): [pid: number, parent: number][] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      try {
        return [
          Number(pid),
          Number(/\) \S (\d+) [^)]*$/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1]),
        ];
      } catch {
        // It has just ended.
        return [Number(pid), 0];
      }
    });
}

/** Undefined if the process has another user, network or file system than the relay, as in a sandbox. */
export function surroundingsOf(pid: number): Surroundings | undefined {
  try {
    const [theirs, ours] = [pid, process.pid].map(confinementOf);
    if (!isDeepStrictEqual(theirs, ours)) return undefined;
    const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    const pairs = variables.flatMap((it) => (it.indexOf('=') > 0 ? [it.split(/=(.*)/s, 2)] : []));
    const [umask, own] = [pid, process.pid].map((it) => statusOf(it, 'Umask'));
    return {
      cwd: readlinkSync(`/proc/${pid}/cwd`),
      env: Object.fromEntries(pairs) as NodeJS.ProcessEnv,
      umask: umask === undefined || umask === own ? undefined : parseInt(umask, 8),
    };
  } catch {
    return undefined;
  }
}

function statusOf(pid: number, field: string): string | undefined {
  return new RegExp(`^${field}:\\s*(.*)`, 'm').exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
}

function confinementOf(pid: number): unknown[] {
  const links = ['root', 'ns/mnt', 'ns/net', 'ns/user'].filter((it) => existsSync(`/proc/self/${it}`));
  return [
    statusOf(pid, 'Uid'),
    statusOf(pid, 'Gid'),
    ...links.map((it) => readlinkSync(`/proc/${pid}/${it}`)),
  ];
}

/** Whether a provider that was started with one folder and environment can serve a Terraform that has the other. */
export function areAlike(one: Surroundings, other: Surroundings): boolean {
  const names = Object.keys({ ...one.env, ...other.env }).filter((name) => !SHELLS_OWN.includes(name));
  return (
    one.cwd === other.cwd && one.umask === other.umask && names.every((it) => one.env[it] === other.env[it])
  );
}
