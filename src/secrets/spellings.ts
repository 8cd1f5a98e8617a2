// The ways in which an error or a log can spell a secret.

/**
 * Azure quotes names in whatever case it likes, so all text is compared in lower case. Every character keeps its
 * place: `İ` alone would become two, and `Σ` has a second small form at the end of a word.
 */
export function folded(text: string): string {
  return text.replaceAll('İ', 'i').toLowerCase().replaceAll('ς', 'σ');
}

/** Yields them one at a time, because a secret can have many megabytes. Some may come twice. */
export function* spellings(secret: string): Generator<string> {
  for (const text of new Set(/[^\0-\x7f]/.test(secret) ? unicodeForms(secret) : [secret])) {
    yield* text.split('\n').map((line) => line.trim());
    yield text;
    // The padding is often left out.
    yield Buffer.from(text)
      .toString('base64')
      .slice(0, Math.ceil((Buffer.byteLength(text) * 4) / 3));
    // As `set -x` prints it.
    if (text.includes("'")) yield text.replaceAll("'", "'\\''");
    yield* inJson(text);
    yield* inUrl(text);
  }
}

/** Terraform composes accents with their letters, and a change of case can change the letters: `ß` becomes `SS`. */
function unicodeForms(secret: string): string[] {
  const composed = secret.normalize();
  return [secret, composed, composed.toLowerCase(), composed.toUpperCase()];
}

/** Go also escapes HTML, and Python all but ASCII. An error that quotes a request's body escapes it again. */
function* inJson(text: string): Generator<string> {
  const quote = (it: string) => JSON.stringify(it).slice(1, -1);
  const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  for (const json of escapings(quote(text), [/[<>&]/g, /[^\0-\x7f]/g], escape)) {
    if (json !== text) yield* [json, quote(json)];
  }
}

/** Encoders differ in the punctuation that they escape, and a query writes a space as `+`. */
function* inUrl(text: string): Generator<string> {
  const encoded = encodeURIComponent(text.replace(/\p{Surrogate}/gu, '\uFFFD'));
  const escape = (char: string) => `%${char.charCodeAt(0).toString(16)}`;
  for (const url of escapings(encoded, [/[!'()*]/g, /[!'()~]/g], escape)) {
    if (url !== text) yield url;
    if (url.includes('%20')) yield url.replaceAll('%20', '+');
  }
}

/** The text itself, and then the text with each kind of character escaped, if it has any. */
function* escapings(text: string, kinds: RegExp[], escape: (char: string) => string): Generator<string> {
  yield text;
  for (const kind of kinds) if (text.search(kind) >= 0) yield text.replace(kind, escape);
}
