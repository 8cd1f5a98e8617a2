import { factsOf } from '../context/resource.js';
import type { RawError, RecentWrite } from '../types.js';
import { Draft } from './draft.js';
import { eventIn, type LoggedWrite } from './events.js';
import { cleanLine, type Line, LineSplitter } from './lines.js';
import { type Marker, markerOf } from './markers.js';

/** Words that `Error: ` or `error: ` follows in the middle of a message, where a line may have been wrapped. */
const WRAPPED = /\b(?:Original|OData|with|following|rpc|Output:)$/;
/** Longer unmarked text is some other program's log, not a piece of an error. */
const FRAGMENT_LINES = 300;
/** Only the latest writes are kept, so that a huge log cannot fill memory. */
const WRITE_LIMIT = 1000;

/** Finds the errors in a log that arrives in pieces. It holds one error at a time. */
export class ErrorSplitter {
  /** What the log has shown being created or updated so far. It gives ids, but no values or dependencies. */
  readonly writes: RecentWrite[] = [];

  readonly #lines = new LineSplitter();
  /** The diagnostic being read. Without a draft, it is text to drop, such as a warning. */
  #open: { draft?: Draft; foreign?: boolean; repeated?: boolean } | undefined;
  #inBox = false;
  /** Whether the log has shown an error since a CI task last repeated the errors. */
  #hasShownError = false;
  #previous = '';
  /** The unmarked text, for as long as it may be a piece of an error in a log that marks none. */
  #fragment: Draft | undefined = new Draft();

  /** Lazy, so that `writes` is as of each error when that error is yielded. */
  *push(text: string): Generator<RawError> {
    for (const line of this.#lines.push(text)) yield* this.#read(cleanLine(line));
  }

  *end(): Generator<RawError> {
    yield* this.#read(cleanLine(this.#lines.end()));
    yield* this.#close();
    const fragment = this.#fragment?.finish();
    if (fragment !== undefined) yield fragment;
  }

  *#read(line: Line): Generator<RawError> {
    const { text, box } = line;
    const event = box === undefined ? eventIn(text) : undefined;
    if (event !== undefined) {
      yield* this.#close();
      this.#fragment = undefined;
      this.#noteWritten(event.written);
      this.#hasShownError ||= event.error !== undefined;
      if (event.error !== undefined) yield event.error;
    } else if (box === 'top' || box === 'bottom') {
      yield* this.#close();
      this.#inBox = box === 'top';
    } else {
      const marker = this.#markerOf(line);
      this.#previous = text;
      if (marker === undefined) this.#add(text);
      else yield* this.#follow(marker, line);
    }
  }

  #markerOf({ text, box }: Line): Marker | undefined {
    // A box holds one diagnostic, so a later `Error: ` in it is quoted, as from a provisioner.
    if (this.#open !== undefined && this.#inBox && box === 'side') return undefined;
    const marker = markerOf(text);
    if (marker?.kind === 'quoting' && this.#open?.draft?.ofProvisioner && this.#previous !== '')
      return undefined;
    return marker?.kind === 'error' && this.#isQuoted(text, marker.foreign) ? undefined : marker;
  }

  /** Whether a line that looks like a new error is part of the text before it, where no box tells. */
  #isQuoted(text: string, foreign: boolean): boolean {
    const open = this.#open;
    if (WRAPPED.test(this.#previous.slice(-12))) return (open?.draft ?? this.#fragment) !== undefined;
    if (open === undefined) return false;
    if (foreign) return !open.foreign;
    // Terraform leaves a line empty before its own errors, and indents the values in a diff.
    return open.draft ? open.draft.ofProvisioner && this.#previous !== '' : text.startsWith('      ');
  }

  #add(text: string): void {
    if (this.#open !== undefined) return this.#open.draft?.add(text);
    this.#fragment?.add(text);
    if ((this.#fragment?.lines ?? 0) > FRAGMENT_LINES) this.#fragment = undefined;
  }

  *#follow(marker: Marker, { box }: Line): Generator<RawError> {
    // CI systems mix stdout into stderr, so progress can land in the middle of a box.
    if (!this.#inBox || ['error', 'quoting', 'repeated'].includes(marker.kind)) yield* this.#close();
    switch (marker.kind) {
      case 'error': {
        const draft = new Draft();
        draft.add(marker.text);
        this.#open = { draft, foreign: marker.foreign };
        this.#inBox &&= box === 'side';
        this.#fragment = undefined;
        break;
      }
      case 'repeated':
        this.#open = this.#hasShownError ? {} : { draft: new Draft(), repeated: true };
        this.#open.draft?.add(marker.text);
        this.#fragment = undefined;
        this.#hasShownError = false;
        break;
      case 'quoting':
        this.#open = {};
        break;
      case 'progress':
        this.#noteWritten(marker.written);
        this.#fragment &&= new Draft();
        break;
      case 'success':
        this.#fragment = undefined;
        break;
      case 'aside':
    }
  }

  *#close(): Generator<RawError> {
    const error = this.#open?.draft?.finish();
    const repeated = this.#open?.repeated;
    this.#open = undefined;
    if (error === undefined) return;
    this.#hasShownError ||= !repeated;
    const summaries = repeated ? error.summary.split(' | ') : [];
    yield* summaries.length > 1 ? summaries.map((it) => ({ summary: it.trim(), detail: '' })) : [error];
  }

  #noteWritten(written: LoggedWrite | undefined): void {
    if (!written?.id) return;
    const { address, action, id } = written;
    this.writes.push({ ...factsOf(address, undefined, action, id), action, overlapped: false });
    if (this.writes.length > WRITE_LIMIT) this.writes.shift();
  }
}
