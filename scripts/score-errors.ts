/**
 * Scores the classifier on a corpus of labelled errors, by their text alone and in the context of a run.
 *
 *   npx tsx scripts/score-errors.ts CORPUS.jsonl
 *
 * Exits 1 if, on the unambiguous cases, it retries too few transient errors or any other error.
 */
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { classify } from '../src/classify/classify.js';
import { errorsIn } from '../src/classify/log/index.js';
import type { Context } from '../src/classify/types.js';
import { ERROR_CLASSES } from '../src/manifest/types.js';
import { busyRun, unrelatedRun } from '../test/classify/runs.js';

const REQUIRED_RECALL = 0.97;

const Case = z.object({
  id: z.string(),
  class: z.enum(ERROR_CLASSES),
  retry: z.boolean(),
  ambiguous: z.boolean().default(false),
  text: z.string(),
});

function readCases(file: string): z.infer<typeof Case>[] {
  return readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line, index) => {
      if (line.trim() === '') return [];
      try {
        return [Case.parse(JSON.parse(line))];
      } catch (error) {
        const [issue] = error instanceof z.ZodError ? error.issues : [];
        const why = issue ? `${issue.path.join('.')}: ${issue.message}` : 'not JSON';
        throw new Error(`${file}:${index + 1}: ${why}`, { cause: error });
      }
    });
}

type Label = z.infer<typeof Case>;

/** The step that failed, as far as the provider's first word tells. */
const actionIn = ({ text }: Label) =>
  /\bdelet(?:ing|ion of)\b|#Delete/i.test(text.slice(0, 200)) ? 'delete' : 'create';

/** The corpus has only texts, so the runs are made up. Where a run has a tie, the label no longer holds. */
const SETTINGS: { title: string; held: boolean; context: (label: Label) => Context }[] = [
  { title: 'The text alone', held: true, context: () => ({}) },
  {
    title: 'In a run that wrote unrelated resources',
    held: true,
    context: (it) => unrelatedRun(actionIn(it)),
  },
  { title: 'In a run with a tie of every kind', held: false, context: (it) => busyRun(actionIn(it)) },
];

function resultOf(label: Label, context: Context) {
  const verdicts = errorsIn(label.text).map((error) => classify(error, context));
  // As in a run, one error that is not transient decides for all.
  const verdict = verdicts.find(({ retry }) => !retry) ?? verdicts[0];
  const { retry = false, class: kind = 'unknown', rule = 'unknown', attempts } = verdict ?? {};
  return { label, retry, class: kind, rule, rechecked: !retry && attempts !== undefined };
}

function report(title: string, results: ReturnType<typeof resultOf>[], listed: boolean): boolean {
  const transient = results.filter(({ label }) => label.retry);
  const others = results.filter(({ label }) => !label.retry);
  const [recalled = 0, wronglyRetried = 0] = [transient, others].map(
    (group) => group.filter((r) => r.retry).length,
  );
  const sameClass = results.filter((r) => r.class === r.label.class).length;
  console.log(
    `  ${title}: retried ${recalled} of ${transient.length} transient and ${wronglyRetried} of ${others.length} others; ` +
      `same class ${sameClass} of ${results.length}`,
  );
  const show = (side: { class: string; retry: boolean }) => `${side.class}${side.retry ? ', retry' : ''}`;
  for (const it of listed ? results : []) {
    if (it.rechecked)
      console.log(`    - ${it.label.id}: not transient, but a run checks again briefly (${it.rule})`);
    if (it.retry === it.label.retry && it.class === it.label.class) continue;
    console.log(`    - ${it.label.id}: labelled ${show(it.label)}; got ${show(it)} (${it.rule})`);
  }
  return wronglyRetried === 0 && recalled >= REQUIRED_RECALL * transient.length;
}

function score(cases: Label[], { title, held, context }: (typeof SETTINGS)[number]): boolean {
  console.log(held ? title : `${title} (not held to the bar)`);
  const results = cases.map((label) => resultOf(label, context(label)));
  const passed = report(
    'Unambiguous',
    results.filter(({ label }) => !label.ambiguous),
    held,
  );
  report(
    'Ambiguous (not held to the bar)',
    results.filter(({ label }) => label.ambiguous),
    held,
  );
  return passed || !held;
}

// The reader, such as `head`, has all it wants. The exit code still gives the score.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  const [file, ...extra] = process.argv.slice(2);
  if (file === undefined || extra.length > 0) throw new Error('usage: score-errors.ts CORPUS.jsonl');
  const cases = readCases(file);
  if (cases.length === 0) throw new Error(`${file}: no cases`);
  const passed = SETTINGS.map((setting) => score(cases, setting)).every(Boolean);
  console.log(passed ? 'PASS' : 'FAIL');
  process.exitCode = passed ? 0 : 1;
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
