import { findProviders } from '../relay/packages/find.js';
import { startRelay, stopRelay, type RelayProcess } from '../relay/start.js';
import { Workdir } from '../terraform/workdir.js';
import { withExtraArguments } from './extra-arguments.js';
import type { Caller } from './caller.js';
import { relayIn } from './relay-options.js';
import type { Subcommand, RunCommand } from './route.js';
import { readRunFlags } from './run-flags.js';

/** Lets the relay check the providers while `work` loads the rest of azstage. Terraform has to wait for both. */
export async function withEarlyRelay(
  { command, chdir, args }: Subcommand & { command: RunCommand },
  caller: Caller,
  work: (relay?: RelayProcess) => Promise<number>,
): Promise<number> {
  const { relay: enabled } = relayIn(
    readRunFlags(command, withExtraArguments(command, args, caller.env)),
    caller,
  );
  const workdir = new Workdir({ binary: '', ...caller, chdir });
  const relay = enabled ? startRelay(findProviders(workdir, caller.env).providers, caller.env) : undefined;
  try {
    return await work(relay);
  } finally {
    if (relay) await stopRelay(relay);
  }
}
