// Runs one command of a hook.
import { quote } from '../manifest/problems.js';
import type { Hook } from '../manifest/types.js';
import { runCommand } from '../terraform/command.js';
import { UserError } from '../terraform/diagnostic.js';
import { commandText } from './view.js';

/** The hook's key in the manifest. */
export type HookKey = 'before' | 'after' | 'finally' | 'on_success' | 'on_failure';

export interface HookOccasion {
  kind: HookKey;
  /** `destroy` for the hooks around a destroy. */
  stage?: string;
  /** For a hook that runs once for each key of a batch. */
  key?: string;
}

export interface HookEvent extends HookOccasion {
  type: 'hook';
  phase: 'start' | 'output' | 'complete' | 'errored';
  /** The command as the manifest has it, with its references not filled in. */
  hook: string;
  /** A line of its output, or how it ended. */
  detail: string;
}

export interface HookTools {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Fills in the `${...}` references of one word. */
  fill(template: string): Promise<string>;
  mask(text: string): string;
  emit(event: HookEvent): void;
}

/** A hook has no time limit of its own. This is the longest that a timer can wait. */
const NO_LIMIT_MS = 2 ** 31 - 1;
/** How many of the last lines of output the error repeats, for reports that are read without the log. */
const LINES_IN_ERROR = 20;

const AFTERWARDS: Record<HookKey, string> = {
  before: 'The changes that it precedes were not applied.',
  after:
    "The stage's changes are applied. The next apply repeats this hook only if work that needs the stage is left. Otherwise, run it yourself.",
  finally: 'What the before hook began may not have been undone.',
  on_success: 'All changes are applied.',
  on_failure: 'The apply had failed before it.',
};

/** Throws a UserError if the command fails. The first paragraph of the error's detail is advice. */
export async function runHook(hook: Hook, occasion: HookOccasion, tools: HookTools): Promise<void> {
  const [{ cwd, env, signal }, { kind, stage, key }] = [tools, occasion];
  const tell = (phase: HookEvent['phase'], detail = '') =>
    tools.emit({
      type: 'hook',
      phase,
      kind,
      stage,
      ...(key !== undefined && { key }),
      hook: commandText(hook),
      detail,
    });
  const whose =
    (stage === undefined ? '' : ` of stage ${stage}`) + (key === undefined ? '' : ` for ${quote(key)}`);
  const failure = (what: string, ...more: string[]) =>
    new UserError(
      `The ${kind} hook${whose} failed: ${what}`,
      [`Check the command at ${hook.at.file}:${hook.at.line}. ${AFTERWARDS[kind]}`, ...more]
        .filter(Boolean)
        .join('\n\n'),
    );

  const argv: string[] = [];
  for (const template of hook.argv) {
    const word = await tools.fill(template).catch((error: unknown) => {
      throw error instanceof UserError ? failure(error.message, error.detail) : error;
    });
    if (word.includes('\0'))
      throw failure('an argument holds a NUL character, which no program can be given');
    argv.push(word);
  }

  tell('start');
  const { ok, ending, output } = await runCommand(argv, { cwd, env, signal, timeoutMs: NO_LIMIT_MS });
  // Masked as a whole, because a secret can span several lines.
  const lines = tools
    .mask(output)
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== '');
  for (const line of lines) tell('output', line);
  tell(ok ? 'complete' : 'errored', ending);
  signal.throwIfAborted();
  if (!ok) throw failure(`${argv[0]} ${ending}`, lines.slice(-LINES_IN_ERROR).join('\n'));
}
