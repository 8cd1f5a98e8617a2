// TF_CLI_ARGS and TF_CLI_ARGS_<command>.
import { split } from 'shlex';
import type { Found } from '../terraform/binary.js';
import { UserError } from '../terraform/diagnostic.js';

function wordsOf(variable: string, env: NodeJS.ProcessEnv): string[] {
  try {
    return split(env[variable] ?? '');
  } catch {
    throw new UserError(
      `Error parsing extra CLI args from ${variable}`,
      'invalid command line string: a quote is not closed, or it ends in a backslash.',
    );
  }
}

/** Later words win, so the order is Terraform's precedence: the command line, TF_CLI_ARGS, then the command's own. */
export function withExtraArguments(command: string, args: string[], env: NodeJS.ProcessEnv): string[] {
  return [...wordsOf(`TF_CLI_ARGS_${command}`, env), ...wordsOf('TF_CLI_ARGS', env), ...args];
}

/** Left in place, a `-target` there would be added to every pass, and a `-var-file` would break `show`. */
export function withoutExtraArguments({ binary, env }: Found): Found {
  const kept = Object.entries(env).filter(([name]) => !/^TF_CLI_ARGS(_|$)/i.test(name));
  return { binary, env: Object.fromEntries(kept) };
}
