import { withoutColour } from '../parse/text.js';

/** Above this a line or an error loses its middle, which bounds memory whatever the log holds. */
export const TEXT_LIMIT = 2 * 1024 * 1024;

/** Appends, keeping the first and the last part of what has grown too long. */
export function appendBounded(text: string, more: string): string {
  const whole = text + more;
  if (whole.length <= TEXT_LIMIT) return whole;
  return `${whole.slice(0, TEXT_LIMIT / 4)} … ${whole.slice(-TEXT_LIMIT / 4)}`;
}

/** A log that was converted to CRLF twice has two CRs before each LF. */
const LINE_END = /\r{0,2}\n|\r/;

/** Cuts text that arrives in pieces into lines, which end in LF, CRLF or CR. */
export class LineSplitter {
  #partial = '';
  /** The CRs at the end of the last piece, whose LF may open the next. */
  #held = '';

  push(piece: string): string[] {
    const text = this.#held + piece;
    this.#held = /\r*$/.exec(text.slice(-2))?.[0] ?? '';
    const lines = text.slice(0, text.length - this.#held.length).split(LINE_END);
    lines[0] = appendBounded(this.#partial, lines[0] ?? '');
    this.#partial = lines.pop() ?? '';
    return lines;
  }

  end(): string {
    return this.#partial;
  }
}

export interface Line {
  text: string;
  /** Its part in the box that Terraform draws around a diagnostic. */
  box?: 'top' | 'side' | 'bottom';
}

const BOX = /(╷)|(╵)|│ ?/;
const CI_PREFIX = new RegExp(
  [
    '^\\uFEFF?',
    // `gh run view --log` puts the job and the step first; GitLab adds a stream number after the time
    '(?:(?:[^\\t]{1,200}\\t){2}(?=\\uFEFF?\\d{4}-))?\\uFEFF?',
    '(?:\\[?(?:\\d{4}[-/]\\d\\d[-/]\\d\\d[T ])?\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?(?:Z|[+-]\\d\\d:?\\d\\d)?\\]?(?: \\d\\d[OE](?:[ +]|$)| |$))?',
    // Terragrunt
    '(?:(?:STDOUT|STDERR|ERROR) {1,3}(?:\\[[^\\]]{1,300}\\] )?(?:terraform|tofu)(?:\\.exe)?: ?)?',
    '(?:##\\[error\\]|::error(?: [^:]{0,300})?::)?',
  ].join(''),
);
/** Unboxed output draws the same bar before the values under a source snippet. */
const VALUE = /^ {4}│ \S{1,300} (?:is|has|will be) /;
/** How far into a line a prefix may reach. */
const PREFIX_LIMIT = 400;

/** A line as Terraform wrote it: without colour, what a CI system put before it, and the box. */
export function cleanLine(raw: string): Line {
  // Text that is copied from a browser can have no-break spaces.
  const text = withoutColour(raw).replaceAll('\u00a0', ' ').trimEnd().replace(CI_PREFIX, '');
  const box = text.startsWith('{') || VALUE.test(text) ? null : BOX.exec(text.slice(0, PREFIX_LIMIT));
  // Box characters that come after "Error: " belong to text that the error quotes, and stay.
  if (box === null || text.slice(0, box.index).includes('Error: ')) return { text };
  if (box[1] !== undefined) {
    // Some wrappers join the whole box into one line.
    const error = text.indexOf('Error: ', box.index);
    return error < 0 ? { text: '', box: 'top' } : { text: text.slice(error) };
  }
  if (box[2] !== undefined) return { text: '', box: 'bottom' };
  return { text: text.slice(box.index + box[0].length), box: 'side' };
}
