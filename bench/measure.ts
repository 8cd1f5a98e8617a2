// How every part runs its contenders, and prints what it found.
import { project, type Owner, type Project, type ProjectOptions } from '../test/support/project.js';
import { toolPath } from '../test/support/toolchain.js';

export interface Bench extends Owner {
  /** Overrides each part's own number of runs. */
  runs?: number;
  /** Multiplies Azure's times and the sizes of inputs. */
  scale: number;
}

export type Run = ReturnType<Project['run']>;
export type Tool = (p: Project, ...args: string[]) => Run;

export const APPLY = ['apply', '-auto-approve', '-input=false'];

export const TOOLS = {
  terraform: (p, ...args) => p.terraform(...args),
  azstage: (p, ...args) => p.azstage(...args, { realClock: true }),
} satisfies Record<string, Tool>;

/** A project as users have it: none of the tests' shortcuts, and none of their recording. */
export function usersProject(bench: Bench, options: ProjectOptions) {
  const env = { AZSTAGE_TERRAFORM: toolPath(), AZSTAGE_REPORT: undefined, NODE_EXTRA_CA_CERTS: undefined };
  return project(bench, { ...options, fullCost: true, env });
}

/** For a step that has to work if the figures are to mean anything. */
export async function must(run: Run) {
  const { exitCode, all, command } = await run;
  if (exitCode !== 0) throw new Error(`${command} exited with ${exitCode}:\n${String(all).slice(-3000)}`);
}

/** Runs the commands one after another, and gives their outcome, their time and their requests to Azure. */
export async function measure(p: Project, ...commands: (() => Run)[]) {
  const [reads, writes] = [p.azure.reads().length, p.azure.writes().length];
  const results = [];
  for (const command of commands) results.push(await command());
  const broken = Object.values(p.azure.states()).filter((state) => state === 'Failed').length;
  const failed = results.some(({ exitCode }) => exitCode !== 0);
  return {
    outcome: `${failed ? 'failed' : 'ok'}${broken > 0 ? `, ${broken} broken` : ''}`,
    seconds: results.reduce((sum, { durationMs }) => sum + durationMs / 1000, 0),
    reads: p.azure.reads().length - reads,
    writes: p.azure.writes().length - writes,
  };
}

export type Measured = Awaited<ReturnType<typeof measure>>;

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

export const isOk = (...runs: Measured[]) => runs.every(({ outcome }) => outcome === 'ok');

/**
 * The contenders take turns, so that a slow moment hits all alike. Prints and gives each one's median run. Of two
 * contenders it gives the turn with the median ratio, because a shared machine's speed can halve between turns.
 */
export async function inTurns<Name extends string, Result extends Measured>(
  title: string,
  runs: number,
  contenders: Record<Name, () => Promise<Result>>,
) {
  const all = Object.entries<() => Promise<Result>>(contenders).map(([name, run]) => ({
    name,
    run,
    results: [] as Result[],
  }));
  for (let turn = 0; turn < runs; turn++) for (const { run, results } of all) results.push(await run());

  const times = all.map(({ results }) => results.map(({ seconds }) => seconds));
  const ratios = all.length === 2 ? times[1].map((seconds, turn) => seconds / times[0][turn]) : undefined;
  const rows = all.map(({ name, results }, index) => {
    const values = ratios ?? times[index];
    // One failed run is not averaged away.
    return [name, results.find((it) => !isOk(it)) ?? results[values.indexOf(median(values))]] as const;
  });
  console.log(`\n${title} (${runs === 1 ? 'one run' : `median of ${runs}`})`);
  console.table(
    Object.fromEntries(rows.map(([name, it]) => [name, { ...it, seconds: Number(it.seconds.toFixed(2)) }])),
  );
  return Object.fromEntries(rows) as Record<Name, Result>;
}

export const bothTools = <Result>(run: (tool: Tool) => Promise<Result>) => ({
  terraform: () => run(TOOLS.terraform),
  azstage: () => run(TOOLS.azstage),
});

/** Prints whether a goal was reached, and fails the benchmark if not. */
export function goal(text: string, reached: boolean) {
  console.log(`${reached ? 'reached' : 'MISSED '}  ${text}`);
  if (!reached) process.exitCode = 1;
}

/** Prints a ratio to Terraform's time that is hoped for. Missing it does not fail the benchmark. */
export function aim(most: number, ratio: number) {
  console.log(
    `${ratio <= most ? 'reached' : 'short  '}  the aim of ${most} times Terraform's time: ${ratio.toFixed(2)}`,
  );
}

export function goalAgainstTerraform(
  most: number,
  { terraform, azstage }: Record<keyof typeof TOOLS, Measured>,
) {
  const ratio = azstage.seconds / terraform.seconds;
  goal(
    `at most ${most} times Terraform's time: ${ratio.toFixed(2)}`,
    isOk(terraform, azstage) && ratio <= most,
  );
}
