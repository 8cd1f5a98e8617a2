// Output values as `terraform apply` prints them.
import type { Output } from '../../run/summary/types.js';

/** A type as Terraform writes it in JSON: `"string"`, `["list", "string"]`, `["object", {...}]`. */
function split(type: unknown): [kind: unknown, inner: unknown] {
  return Array.isArray(type) ? [type[0], type[1]] : [type, undefined];
}

function memberType(type: unknown, key: string | number): unknown {
  const [kind, inner] = split(type);
  return kind === 'object' || kind === 'tuple' ? (inner as Record<string | number, unknown>)[key] : inner;
}

function typeName(type: unknown): string {
  const [kind, inner] = split(type);
  if (kind === 'object' || kind === 'tuple' || inner === undefined) return String(kind);
  return `${String(kind)} of ${typeName(inner)}`;
}

function formatNull(type: unknown): string {
  const [kind, inner] = split(type);
  if (kind === 'string' || kind === 'number' || kind === 'bool') return `to${kind}(null)`;
  if (kind === 'list' || kind === 'set' || kind === 'map')
    return `to${kind}(null) /* of ${typeName(inner)} */`;
  return kind === 'object' || kind === 'tuple' ? `null /* ${kind} */` : 'null';
}

function formatString(text: string, nested: boolean): string {
  if (!text.includes('\n')) return JSON.stringify(text);
  const rows = new Set(text.split('\n').map((row) => row.trim()));
  let delimiter = 'EOT';
  while (rows.has(delimiter)) delimiter += '_';
  return `${nested ? '<<-' : '<<'}${delimiter}\n${text}\n${delimiter}`;
}

function formatValue(value: unknown, type: unknown, nested: boolean): string {
  if (value === null || value === undefined) return formatNull(type);
  if (typeof value === 'string') return formatString(value, nested);
  if (typeof value !== 'object') return JSON.stringify(value);
  const [kind] = split(type);
  const member = (item: unknown, key: string | number) => formatValue(item, memberType(type, key), true);
  const [open, rows, close] = Array.isArray(value)
    ? ['[', value.map((item, index) => `${member(item, index)},`), ']']
    : ['{', sorted(value).map(([key, item]) => `${JSON.stringify(key)} = ${member(item, key)}`), '}'];
  const text =
    rows.length === 0 ? open + close : `${open}\n${rows.join('\n').replace(/^/gm, '  ')}\n${close}`;
  return kind === 'list' || kind === 'set' || kind === 'map' ? `to${kind}(${text})` : text;
}

function sorted<T>(record: Record<string, T> | object): [string, T][] {
  return Object.entries(record as Record<string, T>).sort(([a], [b]) => (a < b ? -1 : 1));
}

export function formatOutputs(outputs: Record<string, Output>): string {
  return sorted<Output>(outputs)
    .map(
      ([name, { sensitive, value, type }]) =>
        `${name} = ${sensitive ? '<sensitive>' : formatValue(value, type, false)}`,
    )
    .join('\n');
}
