import type { Summary } from '../../run/summary/types.js';
import { printable } from '../text.js';
import { type Effort, effortOf } from '../words/effort.js';

/** Goes up only when a reader of older reports would be misled. Fields may be added without that. */
const FORMAT_VERSION = 1;

/**
 * What `azstage --report FILE.json` writes. Fields may be added. Times are in milliseconds.
 * @title azstage report
 */
export interface Report extends Summary {
  format_version: typeof FORMAT_VERSION;
  /** What azstage did for the run, and where the time went. */
  effort?: Effort;
}

export function render(summary: Summary): string {
  const { outputs, ...run } = summary;
  // Colour codes are noise in a diff or an error, but an output's value has to stay exact.
  const plain = JSON.parse(JSON.stringify(run), (_, value: unknown) =>
    typeof value === 'string' ? printable(value) : value,
  ) as typeof run;
  const report: Report = { format_version: FORMAT_VERSION, ...plain, effort: effortOf(summary), outputs };
  return `${JSON.stringify(report, undefined, 2)}\n`;
}
