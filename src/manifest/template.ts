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

/** A quoted key, which may spell anything, or `[each.key]`. */
const INDEX = /"(?:[^"\\]|\\.)*"|\[each\.key\]/g;

/** Whether a reference is `each.key`, or holds it as in `module.region[each.key].azurerm_public_ip.this.fqdn`. */
function refersToEachKey(reference: string): boolean {
  return reference === 'each.key' || (reference.match(INDEX)?.some((it) => it === '[each.key]') ?? false);
}

/** A gate, check or hook that has such a text runs once for each key of a batch. */
export function usesEachKey(text: string): boolean {
  return splitTemplate(text).some((part) => typeof part !== 'string' && refersToEachKey(part.reference));
}

/** Puts an index, such as `["east"]` or `[0]`, in the place of each `[each.key]` of a reference. */
export function withEachKey(reference: string, index: string): string {
  return reference.replace(INDEX, (found) => (found === '[each.key]' ? index : found));
}

function eachKeyMistake(reference: string): string | undefined {
  if (reference === 'each.key') return undefined;
  const stray = /(?<![\w.-])(?:each\.\w+|count\.index)/.exec(reference.replace(INDEX, '[]'))?.[0];
  if (stray === undefined) return undefined;
  return stray === 'each.key'
    ? `bad reference ${quote(reference)}: each.key stands alone, as \${each.key}, or as an index, as in \${module.region[each.key].TYPE.NAME.id}`
    : `a manifest has no ${stray}; each.key gives the instance key, for a count too`;
}

export function templateMistake(text: string): string | undefined {
  for (const match of text.matchAll(TOKEN)) {
    const { reference, unclosed } = match.groups ?? {};
    if (unclosed)
      return `unclosed reference ${quote(unclosed)}: add "}", or write "$\${" for a literal "\${"`;
    if (reference?.trim() === '') {
      return 'empty reference "${}": name an attribute or an output, such as ${output.workspace_url}';
    }
    const mistake = eachKeyMistake(reference?.trim() ?? '');
    if (mistake !== undefined) return mistake;
  }
  return undefined;
}
