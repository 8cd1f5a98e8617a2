import { lstatSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DISK_FULL, UserError } from './diagnostic.js';

const DAY_MS = 24 * 3600 * 1000;
const PROBE_BYTES = 16 * 1024;

/** A folder that only this user can read, for plans and captured output: both hold secrets. */
export class Scratch {
  readonly #dir: string;
  #count = 0;

  constructor() {
    sweep();
    this.#dir = writing(() => mkdtempSync(resolve(tmpdir(), `azstage-run-${process.pid}-`)));
  }

  /** A path never given before: a failed plan leaves an older file of its name in place. */
  path(name: string): string {
    return join(this.#dir, `${++this.#count}-${name}`);
  }

  write(name: string, content: string | Uint8Array): string {
    const path = this.path(name);
    writing(() => writeFileSync(path, content, { mode: 0o600 }));
    return path;
  }

  /** It tries a write, because the free space would not tell of a quota. */
  isFull(): boolean {
    const path = join(this.#dir, 'probe');
    try {
      writeFileSync(path, Buffer.alloc(PROBE_BYTES));
      return false;
    } catch (error) {
      return isNoSpace(error);
    } finally {
      rmSync(path, { force: true });
    }
  }

  /** A plan holds the whole state, and a long run makes many. */
  removePlansBut(wanted: (string | undefined)[]): void {
    const plans = readdirSync(this.#dir).filter((name) => name.endsWith('-plan'));
    for (const file of plans.map((name) => join(this.#dir, name))) if (!wanted.includes(file)) rmSync(file);
  }

  remove(): void {
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

const isNoSpace = (error: unknown) =>
  ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '');

export const noSpace = () =>
  new UserError(
    DISK_FULL,
    `Free some space in ${tmpdir()}, or set TMPDIR to a folder on another disk, and run again.`,
  );

function writing<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw isNoSpace(error) ? noSpace() : error;
  }
}

/** Removes what killed runs left. The day's grace is for a Terraform that outlived its run. */
function sweep(): void {
  for (const name of readdirSync(tmpdir())) {
    const pid = /^azstage-run-(\d+)-\w{6}$/.exec(name)?.[1];
    if (pid === undefined || isAlive(Number(pid))) continue;
    const path = join(tmpdir(), name);
    try {
      const { mtimeMs, uid } = lstatSync(path);
      if (Date.now() - mtimeMs > DAY_MS && uid === (process.getuid?.() ?? uid))
        rmSync(path, { recursive: true });
    } catch {
      // Another run swept it first.
    }
  }
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
