// The one place where a user's file becomes text: UTF-8, unless a byte-order mark says UTF-16. The mark is dropped.
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

const LONGEST_MARK = 3;

export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** For a file that may be too large to hold. The pieces can be cut anywhere. */
export async function* decodePieces(
  pieces: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string> {
  let unread: Uint8Array = new Uint8Array();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const piece of pieces) {
    unread = decoder ? piece : Buffer.concat([unread, piece]);
    if (unread.length >= LONGEST_MARK) decoder ??= new TextDecoder(getBOMEncoding(unread) ?? 'utf-8');
    if (decoder) yield decoder.decode(unread, { stream: true });
  }
  yield decoder ? decoder.decode() : decodeText(unread);
}
