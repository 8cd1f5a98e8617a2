import { ManifestError } from '../manifest/problems.js';
import { formatUserError, formatUserErrorAsJson } from '../report/diagnostic.js';
import { clip, oneLine } from '../report/text.js';
import { secretsOf } from '../secrets/secrets.js';
import { UserError } from '../terraform/diagnostic.js';
import { withExtraArguments } from './extra-arguments.js';
import { isOn, skimFlags } from './flags.js';
import type { RunCommand } from './route.js';

function describe(error: unknown): [summary: string, detail: string] {
  const masked = (text: string) => secretsOf(process.env).mask(text);
  if (error instanceof UserError) return [masked(error.message), masked(error.detail)];
  if (error instanceof ManifestError) return ['Invalid manifest', masked(error.message)];
  const stack = process.env.AZSTAGE_DEBUG && error instanceof Error ? error.stack : undefined;
  const what = clip(oneLine(masked(error instanceof Error ? error.message : String(error))), 100);
  return [
    `Unexpected failure${stack ? '' : ' (set AZSTAGE_DEBUG=1 for details)'}: ${what}`,
    masked(stack ?? ''),
  ];
}

/** The mistake may be in `TF_CLI_ARGS` itself. */
function wordsOf(argv: string[], command?: RunCommand): string[] {
  try {
    return command === undefined ? argv : withExtraArguments(command, argv, process.env);
  } catch {
    return argv;
  }
}

/** For what ends a command outside a run. Under `-json`, a run's caller reads errors from the event stream. */
export function printFailure(error: unknown, argv: string[], command?: RunCommand) {
  const flags = skimFlags(wordsOf(argv, command));
  if (command !== undefined && isOn(flags, 'json')) {
    process.stdout.write(formatUserErrorAsJson(...describe(error)));
    return;
  }
  const color = process.stderr.isTTY === true && !isOn(flags, 'no-color') && !process.env.NO_COLOR;
  process.stderr.write(formatUserError(...describe(error), color));
}
