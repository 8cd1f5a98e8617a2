import { describeStages } from '../report/stages.js';
import type { Found } from '../terraform/binary.js';
import { withoutExtraArguments } from './extra-arguments.js';
import { interruptibly } from './interrupts.js';
import type { Caller } from './caller.js';
import type { Subcommand } from './route.js';
import { parseStages } from './stages-arguments.js';

export async function stages(call: Subcommand, caller: Caller, find: () => Found): Promise<number> {
  const { chdir = call.chdir, manifestFile, variables, format, why } = parseStages(call.args, caller);
  const launch = { ...withoutExtraArguments(find()), cwd: caller.cwd, chdir, manifestFile, variables };
  return interruptibly(async (signal) => {
    const text = await describeStages(launch, { format, why }, signal);
    process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
    return 0;
  });
}
