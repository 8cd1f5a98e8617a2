import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** macOS allows 104 bytes for a socket's path. The folder and a provider's socket add up to 40 to this. */
const LONGEST_TMPDIR = 60;

/** A folder for sockets. They have no authentication, so only this user can enter it. */
export function privateFolder(): string | undefined {
  const usual = resolve(tmpdir());
  try {
    return mkdtempSync(join(Buffer.byteLength(usual) > LONGEST_TMPDIR ? '/tmp' : usual, 'azstage-relay-'));
  } catch {
    return undefined;
  }
}
