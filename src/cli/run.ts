// `plan`, `apply` and `destroy`: joins the command line, the engine and the reporter.
import { readFileSync } from 'node:fs';
import type { RelayProcess } from '../relay/start.js';
import { detectCi } from '../report/ci/systems.js';
import { formatNote } from '../report/diagnostic.js';
import { checkReportFile, createReporter, writeReportsEarly } from '../report/index.js';
import { PLAIN } from '../report/style.js';
import { inert } from '../report/text.js';
import type { Clock, Host } from '../run/events.js';
import { run } from '../run/run.js';
import type { Summary } from '../run/summary/types.js';
import { secretsOf } from '../secrets/secrets.js';
import type { Found } from '../terraform/binary.js';
import { UserError } from '../terraform/diagnostic.js';
import { Workdir } from '../terraform/workdir.js';
import { decodeText } from '../text.js';
import { startTrace } from '../trace/index.js';
import { withoutExtraArguments } from './extra-arguments.js';
import { interruptibly } from './interrupts.js';
import { nextSteps } from './next-step.js';
import { staticTokenWarning } from './oidc.js';
import type { Caller } from './caller.js';
import { folderName, terragruntUnit } from './origin.js';
import { ask } from './prompt.js';
import type { Subcommand, RunCommand } from './route.js';
import { parseRun } from './run-arguments.js';

function readAddresses(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read the addresses in ${file}`, (error as Error).message);
  }
}

export async function planOrApply(
  { command, chdir, args }: Subcommand & { command: RunCommand },
  caller: Caller,
  find: () => Found,
  clock: Clock,
  relayProcess?: RelayProcess,
): Promise<number> {
  const { cwd, env } = caller;
  const launch = { ...withoutExtraArguments(find()), cwd, chdir };
  const workdir = new Workdir(launch);
  const parsed = parseRun(command, args, caller, (file) => readAddresses(workdir.path(file)));
  const { view } = parsed;
  for (const file of view.reportFiles) checkReportFile(file);

  const { stdout, stderr } = process;
  const reporter = await createReporter({ stdout, stderr, env, dir: workdir.dir, cwd, ...view });
  const trace = await startTrace(`azstage ${command}`, launch.env, clock);
  const request = { ...launch, ...parsed.request, env: trace.env, relayProcess };
  const unit = terragruntUnit(caller);
  const origin = unit ? { unit: unit.name } : { folder: folderName(workdir.dir, env) };
  const automated = Boolean(env.TF_IN_AUTOMATION || detectCi(env));
  const commandLine = { command, chdir, flags: parsed.flags, underTerragrunt: Boolean(unit), automated };
  const withContext = (summary: Summary) => ({
    ...summary,
    ...origin,
    next: nextSteps(summary, commandLine),
  });
  const host: Host = {
    emit(given) {
      const event = given.type === 'summary' ? { ...given, summary: withContext(given.summary) } : given;
      trace.emit(event);
      reporter.emit(event);
    },
    writeReports: (summary, spare) => writeReportsEarly(view.reportFiles, spare, withContext(summary)),
    async ask(question, signal) {
      await reporter.pause();
      return ask(question, { stdin: process.stdin, stdout, color: view.color }, signal);
    },
  };

  async function perform(signal: AbortSignal) {
    const note = request.command === 'apply' && staticTokenWarning(env, clock.now());
    if (note) host.emit({ type: 'note', note });
    const summary = await run(request, host, clock, signal).catch(async (error: unknown) => {
      await reporter.close();
      throw error;
    });
    const reported = await reporter.close();
    if (!reported || summary.result !== 'succeeded') return 1;
    return parsed.detailedExitCode && summary.plan?.hasChanges ? 2 : 0;
  }

  async function closeTrace() {
    const text = await trace.close();
    if (text)
      stderr.write(`${inert(formatNote({ level: 'warning', text: secretsOf(env).mask(text) }, PLAIN))}\n`);
  }
  // Through the reporter, or it would tear the live view.
  return interruptibly(
    (signal) => perform(signal).finally(closeTrace),
    (text) => host.emit({ type: 'stderr', text }),
  );
}
