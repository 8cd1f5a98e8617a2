import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Follows a growing file, a whole line at a time. */
export class Tail {
  readonly #descriptor: number;
  readonly #decoder = new StringDecoder('utf8');
  readonly #buffer = Buffer.allocUnsafe(1 << 16);
  #partial = '';

  constructor(
    file: string,
    private readonly onLine: (line: string) => void,
  ) {
    this.#descriptor = openSync(file, 'r');
  }

  read(): void {
    for (let size; (size = readSync(this.#descriptor, this.#buffer)) > 0;) {
      const lines = this.#decoder.write(this.#buffer.subarray(0, size)).split('\n');
      lines[0] = this.#partial + lines[0];
      this.#partial = lines.pop() ?? '';
      for (const line of lines) this.onLine(line);
    }
  }

  close(): void {
    closeSync(this.#descriptor);
    if (this.#partial !== '') this.onLine(this.#partial);
  }
}
