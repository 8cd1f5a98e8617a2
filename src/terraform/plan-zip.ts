import { crc32, inflateRawSync } from 'node:zlib';
import AdmZip from 'adm-zip';
import { UserError } from './diagnostic.js';

const DEFLATED = 8;

/** The archive around a plan. An entry is unpacked only when it is read: with large values each is huge. */
export class PlanZip {
  readonly #zip: AdmZip;
  /** An entry is often read several times in a row, and may be too large to keep. */
  readonly #recent = new Map<string, WeakRef<Buffer>>();

  constructor(bytes: Buffer, required: string[]) {
    const open = () => new AdmZip(bytes, { readEntries: true, noSort: true });
    this.#zip = reading('it is not a whole zip archive', open);
    const missing = required.find((name) => !this.has(name));
    if (missing) throw damaged(`it has no entry "${missing}"`);
  }

  has(name: string): boolean {
    return this.#zip.getEntry(name) !== null;
  }

  names(): string[] {
    return this.#zip.getEntries().map(({ entryName }) => entryName);
  }

  /** If `parse` throws, the entry counts as damaged. */
  read<T>(name: string, parse: (bytes: Buffer) => T): T {
    return reading(`its entry "${name}" cannot be read`, () => {
      const bytes = this.#recent.get(name)?.deref() ?? unpacked(this.#zip.getEntry(name));
      this.#recent.set(name, new WeakRef(bytes));
      return parse(bytes);
    });
  }

  /** Sets an entry, and returns the whole file. The other entries are not packed again. */
  with(name: string, content: Buffer): Buffer {
    this.#recent.delete(name);
    this.#zip.addFile(name, content);
    return this.#zip.toBuffer();
  }
}

/** The library's own `getData` needs twice the memory. */
function unpacked(entry: AdmZip.IZipEntry | null): Buffer {
  if (!entry || entry.header.method !== DEFLATED) return entry?.getData() ?? Buffer.alloc(0);
  const { size, crc } = entry.header;
  const bytes = inflateRawSync(entry.getCompressedData(), {
    chunkSize: size + 64,
    maxOutputLength: size + 1,
  });
  if (crc32(bytes) !== crc) throw new Error('The checksum differs');
  return bytes;
}

const damaged = (why: string) =>
  new UserError(
    `The plan file is damaged: ${why}`,
    'Fetch the file again if it was copied here, or make a new plan.',
  );

/** A parser's own message may quote the file, which holds secrets. */
function reading<T>(failure: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof UserError ? error : damaged(failure);
  }
}
