import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { getSystemErrorMap } from 'node:util';
import { decode, NotALog } from '../classify/log/decode.js';
import { type Finding, LogExplainer } from '../classify/log/explainer.js';
import { suggestErrorsEntry } from '../classify/suggest.js';
import { loadManifest } from '../manifest/load.js';
import { indent, inert, inertJson, lines, oneLine, paragraphs } from '../report/text.js';
import { secretsOf, type Secrets } from '../secrets/secrets.js';
import { UserError } from '../terraform/diagnostic.js';
import { parseExplain } from './explain-arguments.js';
import type { Caller } from './caller.js';

const HELP = `Usage: azstage explain [FILE] [--json] [--manifest FILE]

Finds the errors in a Terraform or CI log and says, for each, what went wrong,
whether a retry can help and what to do. Reads standard input if FILE is left
out or is "-". Terraform does not have to be installed.

The \`errors\` entries of the manifest apply, so you can try one on an old log.

  --json           Print an array of {class, retry, rule, address, cause,
                   advice, ids}
  --manifest FILE  Use this manifest, not the stages.yaml of the current folder
                   or of -chdir=DIR (AZSTAGE_MANIFEST)
  --help           Print this text
`;

interface Format {
  /** `index` counts from 0. */
  finding(finding: Finding, index: number): string;
  end(total: number, transient: number): string;
}

const JSON_FORMAT: Format = {
  finding({ verdict }, index) {
    const { retry, rule, address = null, cause, advice, ids, code, status, waitMs } = verdict;
    const entry = { class: verdict.class, retry, rule, address, cause, advice, ids, code, status, waitMs };
    return `${index === 0 ? '[' : ','}\n  ${inertJson(entry)}`;
  },
  end: (total) => (total === 0 ? '[]\n' : '\n]\n'),
};

const HUMAN_FORMAT: Format = {
  finding({ error, verdict }, index) {
    const ids = Object.entries(verdict.ids).map(([kind, id]) => `${kind} ${id}`);
    const wait = verdict.retry && verdict.waitMs !== undefined ? ` after ${verdict.waitMs / 1000} s` : '';
    const body = paragraphs(
      lines(
        `Class:  ${verdict.class}, ${verdict.retry ? `retry${wait}` : 'do not retry'} (rule ${verdict.rule})`,
        `Cause:  ${verdict.cause}`,
        `Advice: ${verdict.advice}`,
        ids.length > 0 && `Ids:    ${ids.join(', ')}`,
      ),
      verdict.rule === 'unknown' && suggestErrorsEntry(verdict),
      // The bar keeps tools that look for "Error: " at the start of a line from counting it again.
      paragraphs(error.summary, error.detail).replace(/^(.?)/gm, (first) => (first ? `| ${first}` : '|')),
    );
    return inert(`${index + 1}. ${verdict.address ?? '(no address)'}\n${indent(body, 3)}\n\n`);
  },
  end: (total, transient) =>
    total === 0
      ? 'No errors found.\n'
      : `${total} ${total === 1 ? 'error' : 'errors'}, ${transient} worth a retry.\n`,
};

/** One piece of output for each piece of input, so that neither the log nor its errors are held. */
async function* report(
  input: AsyncIterable<Uint8Array>,
  format: Format,
  explainer: LogExplainer,
  secrets: Secrets,
): AsyncGenerator<string> {
  let total = 0;
  let transient = 0;
  const render = (findings: Iterable<Finding>) => {
    let text = '';
    for (const finding of findings) {
      text += format.finding(secrets.maskAll(finding), total++);
      if (finding.verdict.retry) transient++;
    }
    return text;
  };
  for await (const text of decode(input)) yield render(explainer.push(text));
  yield render(explainer.end()) + format.end(total, transient);
}

function fail(message: string): number {
  process.stderr.write(`azstage explain: ${inert(oneLine(message))}\n`);
  return 1;
}

/** `azstage explain`, given the arguments after that word. Returns the exit code. */
export async function explain(args: string[], caller: Caller): Promise<number> {
  let asked;
  try {
    asked = parseExplain(args, caller);
  } catch (error) {
    if (error instanceof UserError) return fail(error.detail || error.message);
    throw error;
  }
  if (asked.help) {
    process.stdout.write(HELP);
    return 0;
  }
  if (asked.file === undefined && process.stdin.isTTY) return fail('name a log file, or pipe one in');

  const { file = '-', json, folder, manifestFile } = asked;
  const explainer = new LogExplainer((await loadManifest(folder, manifestFile)).errors);
  try {
    const input = file === '-' ? process.stdin : createReadStream(file);
    await pipeline(
      report(input, json ? JSON_FORMAT : HUMAN_FORMAT, explainer, secretsOf(caller.env)),
      process.stdout,
      {
        end: false,
      },
    );
    return 0;
  } catch (error) {
    const { code, errno = 0, syscall, message } = error as NodeJS.ErrnoException;
    // The reader, such as `head`, has all it wants.
    if (code === 'EPIPE') return 0;
    if (syscall === undefined && !(error instanceof NotALog)) throw error;
    const what = syscall === 'write' ? 'write the output' : `read ${file === '-' ? 'standard input' : file}`;
    return fail(`cannot ${what}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}
