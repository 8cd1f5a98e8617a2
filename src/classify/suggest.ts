import { typeOf } from './parse/address.js';
import type { Verdict } from './types.js';

/** The parts of a cause that a pattern must leave open: names, ids and numbers, and where the cause was cut. */
const VARYING = /"[^"]*"|(?<!\w)'[^']*'|\S*[\d/…]\S*|: /;
/** Where a cause was put together or cut, as after a URL, and so departs from the error's text. */
const JOINT = /: |…|(?<=:\/\/\S*)(?=[\s"'])/;
const LONGEST = 80;

function steadiestPart(cause: string): string {
  const longest = (parts: string[]) =>
    parts.reduce((a, b) => (b.trim().length > a.length ? b.trim() : a), '');
  const part = longest(cause.split(VARYING));
  // A word or two would match other errors as well.
  const literal = part.length >= 12 ? part : longest(cause.split(JOINT));
  return [...literal].slice(0, LONGEST).join('').trim();
}

/** The manifest entry, as YAML, that makes azstage retry errors like this one. */
export function suggestErrorsEntry(verdict: Verdict): string {
  const pattern = (verdict.code ?? steadiestPart(verdict.cause)).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const type = typeOf(verdict.address);
  const lines = ['errors:', `  - match: '${pattern.replaceAll("'", "''")}'`, '    class: server'];
  // Patterns in `targets` match managed resources only.
  if (type !== undefined && !type.startsWith('data.')) lines.push(`    targets: ['${type}.*']`);
  return lines.join('\n');
}
