import { distance } from 'fastest-levenshtein';
import type { Manifest, Problem } from './types.js';

/** Every mistake found in a manifest, in the order of the file. */
export class ManifestError extends Error {
  override readonly name = 'ManifestError';
  readonly problems: Problem[];
  /** What was valid, so that its targets can be checked in the same run. Its `needs` may be unsound. */
  readonly partial?: Manifest;

  constructor(problems: Problem[], partial?: Manifest) {
    const sorted = problems.toSorted((a, b) => a.at.line - b.at.line || a.at.column - b.at.column);
    // A mistake under an anchor is found again at each alias.
    const byText = new Map(sorted.map((problem) => [formatProblem(problem), problem]));
    super([...byText.keys()].join('\n'));
    this.problems = [...byText.values()];
    this.partial = partial;
  }
}

/** For a mistake that belongs to the file as a whole. */
export function fileError(file: string, message: string): ManifestError {
  return new ManifestError([{ at: { file, line: 1, column: 1 }, message }]);
}

function formatProblem({ at, message }: Problem): string {
  return `${at.file}:${at.line}:${at.column}: ${message}`;
}

/** The closest candidate, if it is close enough to be what was meant. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  // Comparing takes time by the square of the length, and nobody misspells a text as long as this.
  if (word.length > 300) return undefined;
  let best: string | undefined;
  // Two edits is one swapped pair of letters.
  let limit = Math.max(word.length > 3 ? 2 : 1, Math.floor(word.length / 3));
  for (const candidate of candidates) {
    if (Math.abs(word.length - candidate.length) > limit) continue;
    const edits = distance(word.toLowerCase(), candidate.toLowerCase());
    if (edits > limit) continue;
    best = candidate;
    limit = edits - 1;
  }
  return best;
}

export function shorten(text: string): string {
  return text.length > 120 ? `${text.slice(0, 117)}...` : text;
}

/** The user's text for a message: on one line, and cut short. */
export function quote(text: string): string {
  // Invisible characters are often the very mistake.
  const visible = shorten(text).replace(
    /(?! )[\p{C}\p{Z}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
  return visible.includes('"') ? `'${visible}'` : `"${visible}"`;
}
