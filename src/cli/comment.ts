import { readFileSync } from 'node:fs';
import { extname, relative, sep } from 'node:path';
import { currentJob, postComment } from '../comment/index.js';
import { seconds } from '../report/words/basic.js';
import type { Clock } from '../run/events.js';
import { UserError } from '../terraform/diagnostic.js';
import { Workdir } from '../terraform/workdir.js';
import { decodeText } from '../text.js';
import { lastOf, readFlags, undefinedFlag, type FlagTypes } from './flags.js';
import type { Caller } from './caller.js';
import { reportPath, terragruntUnit } from './origin.js';
import type { Subcommand } from './route.js';

export const COMMENT_FLAGS: FlagTypes = { key: 'value' };

/** Only Markdown: a plan or a state file named by mistake would publish its secrets. */
function readReport(file: string): string {
  if (extname(file).toLowerCase() !== '.md') {
    throw new UserError(`${file} is not a Markdown report`, 'Write one with: azstage plan --report plan.md');
  }
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read the report ${file}`, (error as Error).message);
  }
}

/** The configuration's folder or Terragrunt unit, and its workspace unless that is the default one. */
function defaultKey(workdir: Workdir, checkout: Workdir, unit?: string): string {
  const folder = unit ?? (relative(checkout.dir, workdir.dir).replaceAll(sep, '/') || '.');
  return workdir.workspace() === 'default' ? folder : `${folder} (workspace ${workdir.workspace()})`;
}

/** `azstage comment`. Returns the exit code. */
export async function comment({ chdir, args }: Subcommand, caller: Caller, clock: Clock): Promise<number> {
  const flags = readFlags(args, COMMENT_FLAGS);
  const [file, ...others] = flags.positionals;
  if (flags.unknown[0] !== undefined) throw undefinedFlag(flags.unknown[0]);
  if (file === undefined || others.length > 0) {
    throw new UserError(
      'Expected one report, after any options',
      'Usage: azstage comment [--key NAME] FILE.md',
    );
  }
  const report = readReport(reportPath(file, caller));
  const wait = (ms: number) => {
    process.stderr.write(`The rate limit for this token is reached. Trying again in ${seconds(ms)}.\n`);
    return clock.sleep(ms, new AbortController().signal);
  };
  const { checkout = caller.cwd, pullRequest } = currentJob({
    env: caller.env,
    now: () => clock.now(),
    wait,
  });
  if (!pullRequest) {
    process.stdout.write('This job does not run for a pull request, so there is nothing to comment on.\n');
    return 0;
  }
  const folder = (path?: string) => new Workdir({ ...caller, binary: '', chdir: path });
  const key =
    lastOf(flags, 'key') ?? defaultKey(folder(chdir), folder(checkout), terragruntUnit(caller)?.name);
  process.stdout.write(`${await postComment(pullRequest, key, report)} the comment on the pull request.\n`);
  return 0;
}
