// Terraform skips the lock file's checksums for a provider that it attaches to, so the relay checks them.
import { createHash } from 'node:crypto';
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';

export interface Executable {
  path: string;
  /** Changes if the file is replaced, as by an `init` that shares the plugin cache. */
  stamp: string;
}

export function stampOf(path: string): string {
  const { ino, size, mtimeMs } = statSync(path);
  return `${ino} ${size} ${mtimeMs}`;
}

/** The program in a provider's folder. Throws if there is none, or if the lock file would refuse it. */
export function verified(source: string, folder: string, hashes: string[]): Executable {
  const prefix = `terraform-provider-${source.replace(/.*\//, '')}`;
  const name = readdirSync(folder)
    .sort()
    .find((it) => it.startsWith(prefix) && /^($|[_.])/.test(it.slice(prefix.length)));
  if (name === undefined) throw new Error(`${folder} holds no provider`);
  const path = join(folder, name);
  const stamp = stampOf(path);
  if (hashes.length > 0 && !hashes.includes(packageHash(folder)))
    throw new Error(`${folder} matches no checksum in the lock file`);
  return { path, stamp };
}

/** The `h1:` scheme: a hash of the list that `sha256sum` would print for the files, sorted by name. */
export function packageHash(folder: string): string {
  const names = filesIn(folder, '').sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const list = names.map((name) => `${fileHash(join(folder, name))}  ${name}\n`).join('');
  return `h1:${createHash('sha256').update(list).digest('base64')}`;
}

function filesIn(folder: string, prefix: string): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(folder, `${prefix}${entry.name}/`) : [prefix + entry.name],
  );
}

function fileHash(file: string): string {
  const [hash, buffer, descriptor] = [createHash('sha256'), Buffer.allocUnsafe(1 << 18), openSync(file, 'r')];
  for (let size; (size = readSync(descriptor, buffer)) > 0;) hash.update(buffer.subarray(0, size));
  closeSync(descriptor);
  return hash.digest('hex');
}
