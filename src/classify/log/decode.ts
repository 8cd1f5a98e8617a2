import { decodePieces } from '../../text.js';

export class NotALog extends Error {}

/** How much of the start is checked. Further on, a log can quote any bytes. */
const HEAD = 8;

/** The text of a log. One that cannot be read is refused, or it would pass for a log without errors. */
export async function* decode(
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string> {
  let head = '';
  for await (const text of decodePieces(pieces)) {
    head += text.slice(0, HEAD - head.length);
    if (head.includes('\0')) {
      throw new NotALog(
        'it is not UTF-8 text, nor UTF-16 with a byte-order mark. Unpack it if it is an archive, or save it as UTF-8',
      );
    }
    yield text;
  }
}
