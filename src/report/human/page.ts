import type { Sink } from '../sink.js';
import { inert, inertInColour } from '../text.js';

/** What tfcmt takes for a failed run. */
// eslint-disable-next-line no-control-regex
const LOOKS_FATAL = /^(?=(?:\u001b\[[\d;]{0,40}m|[│|] ){0,8}Error:)/gm;

type Spacing = 'line' | 'paragraph';

/** Lines and paragraphs for people. All text passes through here, so no view can forget to make it inert. */
export class Page {
  readonly #stdout: Sink;
  readonly #stderr: Sink;
  readonly #inert: (text: string) => string;
  #last?: { sink: Sink; kind: Spacing };

  constructor(stdout: Sink, stderr: Sink, color: boolean) {
    this.#stdout = stdout;
    this.#stderr = stderr;
    this.#inert = color ? inertInColour : inert;
  }

  line(text: string): void {
    this.#write(this.#stdout, 'line', this.harmless(text));
  }

  /** A line with an empty one above it. */
  heading(text: string): void {
    if (this.#last) this.#last.kind = 'paragraph';
    this.line(text);
  }

  paragraph(text: string): void {
    this.#write(this.#stdout, 'paragraph', this.harmless(text));
  }

  /** For when someone else writes next, and spaces their own text. */
  handOver(): void {
    this.#last = undefined;
  }

  /** A command of azstage's own for the CI system. */
  marker(command: string): void {
    this.#write(this.#stdout, 'line', command);
  }

  /** The only text that may start a line with `Error:`. All of it below the first line is indented. */
  error(text: string): void {
    this.#write(this.#stderr, 'paragraph', this.#inert(text));
  }

  /** To stderr, in whole lines: two pieces of a command cannot meet again there. */
  relay(text: string): void {
    if (text !== '') this.#stderr.write(`${this.harmless(text).replace(/\n$/, '')}\n`);
  }

  /** Inert, and with no line that looks like a fatal error. */
  harmless(text: string): string {
    return this.#inert(text).replace(LOOKS_FATAL, ' ');
  }

  #write(sink: Sink, kind: Spacing, text: string): void {
    if (text === '') return;
    // The gap ends the earlier text, so that stderr starts with its error.
    if (this.#last?.kind === 'paragraph' || kind === 'paragraph') this.#last?.sink.write('\n');
    sink.write(`${text}\n`);
    this.#last = { sink, kind };
  }
}
