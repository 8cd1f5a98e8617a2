import type { Summary } from '../../run/summary/types.js';
import { printable } from '../text.js';
import { effortOf } from '../words/effort.js';

/** Goes up only when a reader of older reports would be misled. Fields may be added without that. */
export const FORMAT_VERSION = 1;

export function render(summary: Summary): string {
  const { outputs, ...run } = summary;
  // Colour codes are noise in a diff or an error, but an output's value has to stay exact.
  const plain = JSON.parse(JSON.stringify(run), (_, value: unknown) =>
    typeof value === 'string' ? printable(value) : value,
  ) as object;
  return `${JSON.stringify({ format_version: FORMAT_VERSION, ...plain, effort: effortOf(summary), outputs }, undefined, 2)}\n`;
}
