import type { Message } from '../../terraform/stream.js';
import { Tail } from '../../terraform/tail.js';

const FOLLOWED = /"type":"((apply|refresh|provision)_(start|complete|errored))"/;

/** Terraform's `-json` output. The relay reads it for itself, so that lanes hold when azstage is gone. */
export class OutputReader {
  /** False where a wrapper around Terraform keeps its output back. */
  isLive = false;
  #tail?: Tail;
  #closed = false;

  constructor(
    private readonly file: string,
    private readonly onMessage: (message: Message) => void,
  ) {}

  /** True if a step has started or ended since the last time. */
  read(): boolean {
    if (this.#closed) return false;
    const before = this.#count;
    (this.#tail ??= new Tail(this.file, this.#line)).read();
    return this.#count > before;
  }

  close(): void {
    if (!this.#closed) this.#tail?.close();
    this.#closed = true;
  }

  #count = 0;

  readonly #line = (line: string): void => {
    this.isLive ||= line.startsWith('{');
    if (!FOLLOWED.test(line)) return;
    this.#count++;
    try {
      this.onMessage(JSON.parse(line) as Message);
    } catch {
      // A line that a full disk cut short. azstage reports that.
    }
  };
}
