// HCL as the parser gives it: JSON, with expressions left as text.
import { setFlagsFromString } from 'node:v8';
import { entriesOf, isRecord } from './values.js';

export type Body = Record<string, unknown>;

/** Parses HCL or its JSON form. The parser is WebAssembly and slow to start, so it loads only when needed. */
export async function parseHcl(name: string, text: string): Promise<Body> {
  if (name.endsWith('.json')) return JSON.parse(text) as Body;
  const { parse } = await (parser ??= loadParser());
  return parse(name, text);
}

let parser: ReturnType<typeof loadParser> | undefined;

function loadParser() {
  // Node would spend most of a second optimising the parser in the background, while Terraform needs the cores.
  // Even 400 kB of HCL is parsed sooner without that.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  return import('@cdktn/hcl2json');
}

/**
 * The variables of a file that `parseHcl` refuses, so that their values are still masked. The file has a syntax
 * error, or syntax that is newer than the parser. In doubt a variable counts as sensitive.
 */
export function skimVariables(name: string, text: string): Body {
  const isJson = name.endsWith('.json');
  const headings = [
    ...text.matchAll(isJson ? /"([^"\s]+)"\s*:\s*[[{]/g : /\bvariable\s+"?([^"\s{]+)"?\s*\{/g),
  ];
  const marksIn = (part: string) =>
    ['sensitive', 'ephemeral'].filter((mark) =>
      new RegExp(`\\b${mark}\\b(?!"?\\s*[=:]\\s*false)`).test(part),
    );
  // In JSON, any key may be a variable or a block inside one.
  const shared = isJson ? marksIn(text) : undefined;
  const variable = headings.map(({ index, 1: label = '' }, i) => {
    const block = text.slice(index, headings[i + 1]?.index);
    const marks = (shared ?? marksIn(block)).map((mark): [string, unknown] => [mark, true]);
    const value = /\bdefault"?\s*[=:]\s*"((?:[^"\\\n]|\\.)*)/.exec(block)?.[1];
    return { [label]: { ...Object.fromEntries(marks), default: value } };
  });
  return { variable };
}

/** A nested block or a list of them, as a list. */
export function bodiesIn(value: unknown): Body[] {
  return (Array.isArray(value) ? value : [value]).filter(isRecord);
}

/** The parser wraps an expression in `${...}`; the JSON form does not. */
export function expression(value: unknown): string | undefined {
  return typeof value === 'string' ? value.replace(/^\$\{([^]*)\}$/, '$1').trim() : undefined;
}

/** For a setting such as `sensitive`. The parser does not evaluate, so an expression such as `!false` counts too. */
export function mayBeTrue(value: unknown): boolean {
  return value != null && value !== false && expression(value) !== 'false';
}

/** An index may be an expression with brackets of its own. */
export function withoutIndexes(address: string): string {
  const shorter = address.replace(/\[[^[\]]*\]/g, '');
  return shorter === address ? address : withoutIndexes(shorter);
}

/** What a parsed value may spell once Terraform evaluates it, which the parser does not. `text` is its source. */
export function literalsIn(value: unknown, text: string): unknown[] {
  if (typeof value === 'number')
    return Number.isSafeInteger(value) ? [value] : [value, ...(text.match(/[\d.]{16,}/g) ?? [])];
  if (typeof value !== 'string') return entriesOf(value).flatMap(([, member]) => literalsIn(member, text));
  const quoted = value.startsWith('${')
    ? [...value.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, it = '']) => it.replace(/\\(["\\])/g, '$1'))
    : [];
  return [value, ...quoted].flatMap((it) => [it, it.replace(/([$%])\1\{/g, '$1{')]);
}
