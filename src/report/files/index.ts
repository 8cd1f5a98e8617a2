import { accessSync, constants, existsSync, mkdirSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import type { Summary } from '../../run/summary/types.js';
import { UserError } from '../../terraform/diagnostic.js';

/** Each is loaded only when a report of its kind is asked for. */
const FORMATS: Record<string, () => Promise<{ render: (summary: Summary) => string }>> = {
  '.json': () => import('./json.js'),
  '.md': () => import('./markdown.js'),
  '.xml': () => import('./junit.js'),
  '.html': () => import('./html/index.js'),
};

function formatOf(path: string) {
  const format = FORMATS[extname(path).toLowerCase()];
  if (format) return format;
  const known = 'A report is named .json, .md (Markdown), .xml (JUnit) or .html.';
  throw new UserError(`Unknown kind of report: ${path}`, known);
}

function unwritable(path: string, error: unknown): UserError {
  return new UserError(
    `Cannot write the report ${path}`,
    error instanceof Error ? error.message : String(error),
  );
}

/** Refuses now what would otherwise fail after the whole run. Makes missing folders. */
export function checkReportFile(path: string): void {
  formatOf(path);
  try {
    mkdirSync(dirname(path), { recursive: true });
    const exists = existsSync(path);
    if (exists && statSync(path).isDirectory()) throw new Error('It is a folder.');
    accessSync(exists ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** Returns what went wrong, if anything did. */
export async function writeReport(path: string, summary: Summary): Promise<UserError | undefined> {
  const { render } = await formatOf(path)();
  const text = render(summary);
  return writeFile(path, text).then(
    () => undefined,
    (error) => unwritable(path, error),
  );
}

/** For hooks, which run before the reports are final. Returns the path of the JSON one: the user's, or else `spare`. */
export async function writeReportsEarly(paths: string[], spare: string, summary: Summary): Promise<string> {
  const refusals = await Promise.all(paths.map((path) => writeReport(path, summary)));
  const own = paths.find((path, i) => extname(path).toLowerCase() === '.json' && !refusals[i]);
  const refusal = own === undefined && (await writeReport(spare, summary));
  if (refusal) throw refusal;
  return own ?? spare;
}
