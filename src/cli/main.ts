// Commands are imported when they are needed: a pass-through must not wait for the engine to load.
import { withoutOuterRelay } from '../relay/outer-run.js';
import type { Clock } from '../run/events.js';
import { findTerraform } from '../terraform/binary.js';
import { passThrough } from '../terraform/pass-through.js';
import { realClock } from './clock.js';
import { endLike } from './exit-code.js';
import { route, type Route } from './route.js';

async function dispatch(to: Route, clock: Clock): Promise<number> {
  const caller = { cwd: process.cwd(), env: withoutOuterRelay(process.env) };
  const wanted = to.terraform ?? (caller.env.AZSTAGE_TERRAFORM || undefined);
  const find = () => findTerraform({ ...caller, wanted, startedAs: process.argv[1] });

  if (caller.env.COMP_LINE) {
    await (await import('./completion.js')).complete(caller.env, find);
    return 0;
  }
  switch (to.kind) {
    case 'pass-through':
      return endLike(await passThrough(find(), to.args));
    case 'init':
      return (await import('./init.js')).init(find(), to.args, clock);
    case 'help':
      await (await import('./help.js')).help(to.topic, find);
      return to.asked ? 0 : 1;
    case 'explain':
      return (await import('./explain.js')).explain(to.args, caller);
    case 'stages':
      return (await import('./stages.js')).stages(to, caller, find);
    case 'comment':
      return (await import('./comment.js')).comment(to, caller, clock);
    case 'install-completion':
      // Under Terraform's name, the command to be completed is Terraform's.
      if (/(terraform|tofu)[\d.]*$/.test(process.argv[1] ?? ''))
        return endLike(await passThrough(find(), to.args));
      (await import('./install-completion.js')).installCompletion(to.install);
      return 0;
    case 'run':
      return (await import('./early-relay.js')).withEarlyRelay(to, caller, async (relay) => {
        const { planOrApply } = await (await import('./load-run.js')).loadRunCommand();
        return planOrApply(to, caller, find, clock, relay);
      });
  }
}

/** Resolves to the exit code. */
export async function main(argv: string[], { clock = realClock }: { clock?: Clock } = {}): Promise<number> {
  let to: Route | undefined;
  try {
    // When a shell asks for completions, the arguments are words of a line that is still being typed.
    to = route(process.env.COMP_LINE ? [] : argv);
    return await dispatch(to, clock);
  } catch (error) {
    (await import('./failure.js')).printFailure(error, argv, to?.kind === 'run' ? to.command : undefined);
    return 1;
  }
}
