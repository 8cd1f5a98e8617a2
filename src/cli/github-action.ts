// The "Run azstage" step of action.yml. It is the step's top process, the only one that a cancellation signals,
// and so it is also what writes the step's outputs.
import { appendFileSync, existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { split } from 'shlex';
import { named, skimFlags } from './flags.js';
import { main } from './main.js';
import { reportFilesIn } from './options.js';
import { RUN_COMMANDS } from './run-flags.js';

const { env } = process;
const { AZSTAGE_ACTION_COMMAND: command = '', AZSTAGE_ACTION_ARGS: args = '', RUNNER_TEMP = '' } = env;

function wordsOf(text: string): string[] | undefined {
  try {
    return split(text);
  } catch {
    console.error('::error::args has a quote that is not closed, or ends in a backslash.');
    return undefined;
  }
}

/** A `--report` flag overrides AZSTAGE_REPORT, so the files that it names become flags too. */
function reportFlags(words: string[], report: string): string[] {
  const hasOwn = named(skimFlags(words), 'report').length > 0;
  const others = hasOwn ? [] : reportFilesIn(skimFlags([]), { cwd: process.cwd(), env });
  return [...others, report].map((file) => `--report=${file}`);
}

const report = RUN_COMMANDS.some((name) => name === command)
  ? join(mkdtempSync(join(RUNNER_TEMP, 'azstage-report-')), 'azstage.md')
  : '';
const words = wordsOf(args);
const exitCode = words ? await main([command, ...(report ? reportFlags(words, report) : []), ...words]) : 1;

// Without a report, the pull request would go on showing that of an earlier commit.
if (report && !existsSync(report)) {
  writeFileSync(report, `### azstage: ${command} did not run\n\nThe log of the job says why.\n`);
}
if (env.GITHUB_OUTPUT) appendFileSync(env.GITHUB_OUTPUT, `exit-code=${exitCode}\nreport=${report}\n`);
process.exitCode = exitCode;
