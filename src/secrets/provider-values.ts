// The secrets among the values that pass between Terraform and a provider.
import type { Diagnostic } from '../terraform/diagnostic.js';
import { entriesOf, memberOf } from '../terraform/values.js';
import { SHORTEST } from './text-index.js';

/** The values of the attributes with these names, at any depth. */
export function attributesNamed(value: unknown, names: Set<string>): unknown[] {
  return entriesOf(value).flatMap(([name, member]) =>
    names.has(name) ? [member] : attributesNamed(member, names),
  );
}

/** Write-only arguments are in the configuration, and null in the planned state. */
export function writeOnly(config: unknown, planned: unknown): unknown[] {
  return entriesOf(config).flatMap(([name, member]) =>
    name.endsWith('_wo') || (typeof member === 'string' && memberOf(planned, name) === null)
      ? [member]
      : writeOnly(member, memberOf(planned, name)),
  );
}

/**
 * For the error of a refresh that is retried while Terraform still plans. Any value of the object may come from a
 * sensitive variable, and only the finished plan says which do. So all of them are cut out of the error.
 */
export function withoutValues(error: Diagnostic, values: unknown): Diagnostic {
  const text = `${error.summary}\n${error.detail}`.toLowerCase();
  const strings = (value: unknown): string[] =>
    typeof value === 'string' ? [value] : entriesOf(value).flatMap(([, member]) => strings(member));
  const quoted = strings(values).filter((it) => it.length >= SHORTEST && text.includes(it.toLowerCase()));
  if (quoted.length === 0) return error;
  const longestFirst = quoted.sort((a, b) => b.length - a.length).map((it) => it.replace(/[^\w\s]/g, '\\$&'));
  const pattern = new RegExp(`(?<![a-z])(${longestFirst.join('|')})(?![a-z])`, 'gi');
  return {
    ...error,
    summary: error.summary.replace(pattern, '...'),
    detail: error.detail.replace(pattern, '...'),
  };
}
