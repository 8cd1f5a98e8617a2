import { quote } from './problems.js';

export type TemplatePart = string | { reference: string };

/** An escape, a reference (whose quoted keys may hold a brace), or all that follows an unclosed `${`. */
const TOKEN = /\$\$\{|\$\{(?<reference>(?:"(?:[^"\\]|\\.)*"|[^"{}])*)\}|(?<unclosed>\$\{.*)/gs;

/** Splits the text of a gate or a hook at its `${...}` references. `$${` is a literal `${`, as in Terraform. */
export function splitTemplate(text: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let literal = '';
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    const { reference, unclosed } = match.groups ?? {};
    literal += text.slice(end, match.index);
    end = match.index + match[0].length;
    if (reference === undefined) {
      literal += unclosed ?? '${';
    } else {
      parts.push(literal, { reference: reference.trim() });
      literal = '';
    }
  }
  return [...parts, literal + text.slice(end)].filter((part) => part !== '');
}

export function templateMistake(text: string): string | undefined {
  for (const match of text.matchAll(TOKEN)) {
    const { reference, unclosed } = match.groups ?? {};
    if (unclosed)
      return `unclosed reference ${quote(unclosed)}: add "}", or write "$\${" for a literal "\${"`;
    if (reference?.trim() === '') {
      return 'empty reference "${}": name an attribute or an output, such as ${output.workspace_url}';
    }
  }
  return undefined;
}
