import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { decodeText } from '../text.js';
import { MAX_BYTES, refuseIfTooLarge } from './limit.js';
import { fileError } from './problems.js';
import { NO_MANIFEST, type Manifest } from './types.js';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
};

/** Reads `explicitFile` (a relative one from the current folder), or else the manifest in `dir`, if any. */
export async function loadManifest(dir: string, explicitFile?: string): Promise<Manifest> {
  const file = explicitFile ?? (await findManifest(dir));
  if (file === undefined) return NO_MANIFEST;
  const bytes = await readBytes(file);
  refuseIfTooLarge(file, bytes.length);
  // Loaded late: a run without a manifest should not pay for zod and yaml.
  const { parseManifest } = await import('./parse.js');
  return parseManifest(decodeText(bytes), file);
}

/** A file that was emptied by mistake would otherwise apply everything at once, without a word. */
export function emptyManifestWarning({ source, ...settings }: Manifest): string | undefined {
  if (!source || !isDeepStrictEqual(settings, NO_MANIFEST)) return undefined;
  return `${source.file} is empty, so this run has none of your stages, gates or hooks. Restore the file, or delete it if you need none.`;
}

async function findManifest(dir: string): Promise<string | undefined> {
  // Terraform has the better message for a folder that is not there.
  const names = await readdir(dir).catch(() => []);
  // Letter case is ignored, so that what works on a Windows laptop is not silently skipped on a Linux runner.
  const [file, other] = names
    .filter((name) => /^stages\.ya?ml$/i.test(name))
    .sort()
    .map((name) => join(dir, name));
  if (other) throw fileError(other, `${file} exists too; remove one of them, or choose with --manifest`);
  return file;
}

/** Reads one byte past the limit and no further; a pipe has no size to ask for. */
async function readBytes(file: string): Promise<Buffer> {
  try {
    return await buffer(createReadStream(file, { end: MAX_BYTES }));
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw fileError(file, `cannot read the manifest: ${REASONS[code] ?? message}`);
  }
}
