import { existsSync } from 'node:fs';
import { applyArgs, planArgs, type PlanOptions } from './argv.js';
import { UserError } from './diagnostic.js';
import { parseGraph, type Dependencies } from './graph.js';
import { LargeJson } from './large-json.js';
import { planFrom, secretsOfState } from './plan-json.js';
import type { Plan } from './plan.js';
import { runProcess, type Attach, type Command, type Exit } from './process.js';
import { noSpace, type Scratch } from './scratch.js';
import { exitDiagnostic, StreamReader, type Message, type CommandOutcome } from './stream.js';
import { parseVersion, type Tool } from './version.js';

/** Where and how Terraform is started. */
export interface Launch {
  binary: string;
  /** The caller's working directory. */
  cwd: string;
  /** The value of `-chdir`, as given. */
  chdir?: string;
  /** The caller's environment without `TF_CLI_ARGS*`. */
  env: NodeJS.ProcessEnv;
}

export interface PlanOutcome extends CommandOutcome {
  /** A plan that fails late still writes a partial file; one that fails early writes none. */
  file?: string;
}

/** One method for each Terraform command that a run needs. */
export class Terraform {
  /** Answers to prompts for variables; the environment is read by the same rules as a prompt. */
  readonly extraEnv: NodeJS.ProcessEnv = {};
  /** For the commands that only read. A plan and an apply are each given their own. */
  attach?: Attach;
  /** The plan file that the run applies, if it was given one. */
  savedPlan?: string;
  readonly #versions = new Set<string | undefined>();

  constructor(
    private readonly launch: Launch,
    private readonly scratch: Scratch,
    private readonly signal: AbortSignal,
    /** `-var` and `-var-file` flags, for commands that need them only when a module's source does. */
    private readonly variableFlags: () => string[],
    /** What keeps each command in the run's workspace. */
    private readonly workspaceEnv: () => NodeJS.ProcessEnv = () => ({}),
  ) {}

  async version(): Promise<Tool> {
    const { binary, cwd, env } = this.launch;
    // Otherwise it waits for an online check for upgrades.
    const command = { binary, cwd, args: ['version'], env: { ...env, CHECKPOINT_DISABLE: '1' } };
    const { stdout, stderr } = await runProcess(command, this.scratch, this.signal);
    this.signal.throwIfAborted();
    return parseVersion(binary, stdout.trim() || stderr.trim());
  }

  async plan(
    options: PlanOptions,
    onMessage: (message: Message) => void,
    attach?: Attach,
  ): Promise<PlanOutcome> {
    const file = this.scratch.path('plan');
    const see = (message: Message) => {
      if (message.type === 'version') this.#versions.add(message['@message']);
      onMessage(message);
    };
    const outcome = await this.#stream(planArgs(file, options), see, attach);
    // A version manager follows a file such as .terraform-version, and the binary's link can be changed too.
    if (this.#versions.size > 1) {
      throw new UserError(
        'The version of Terraform has changed during the run',
        `${this.launch.binary} was ${[...this.#versions].join(', and is now ')}. Nothing was applied with that. Run again.`,
      );
    }
    return { ...outcome, file: existsSync(file) ? file : undefined };
  }

  apply(
    file: string,
    options: { parallelism?: number; flags: string[] },
    onMessage: (message: Message) => void,
    attach?: Attach,
  ): Promise<CommandOutcome> {
    return this.#stream(applyArgs(file, options.parallelism, options.flags), onMessage, attach);
  }

  async showPlan(file: string): Promise<Plan> {
    return planFrom(await this.#showJson(file));
  }

  showDiff(file: string, color: boolean): Promise<string> {
    return this.#read(color ? ['show'] : ['show', '-no-color'], [file]);
  }

  /** With a `signal` of its own, this also works after the run was interrupted. */
  async stateSecrets(file?: string, signal?: AbortSignal): Promise<unknown[]> {
    return secretsOfState(await this.#showJson(file, signal));
  }

  async graph(): Promise<Dependencies> {
    const command = ['graph', '-type=plan'];
    // The file that `-generate-config-out` wrote makes an import block with a `provider` invalid, but not in the plan.
    const fromPlan = (error: unknown) => {
      if (this.savedPlan === undefined) throw error;
      return this.#read([...command, `-plan=${this.savedPlan}`]).catch(() => Promise.reject(error as Error));
    };
    return parseGraph(await this.#read(command).catch(fromPlan));
  }

  pullState(signal?: AbortSignal): Promise<string> {
    return this.#read(['state', 'pull'], [], undefined, signal);
  }

  async #stream(
    args: string[],
    onMessage: (message: Message) => void,
    attach?: Attach,
  ): Promise<CommandOutcome> {
    const reader = new StreamReader(onMessage);
    return reader.finish(await this.#run(args, { attach }, reader.read));
  }

  async #showJson(file?: string, signal?: AbortSignal): Promise<unknown> {
    let json = new LargeJson();
    await this.#read(
      ['show', '-json'],
      file === undefined ? [] : [file],
      () => (json = new LargeJson()).write,
      signal,
    );
    return json.end();
  }

  /** `newReader` is called for each try. */
  async #read(
    command: string[],
    operands: string[] = [],
    newReader?: () => Command['onOutput'],
    signal = this.signal,
  ): Promise<string> {
    const run = (flags: string[]) =>
      this.#run([...command, ...flags, ...operands], { onOutput: newReader?.(), signal });
    const first = await run([]);
    if (first.code === 0) return first.stdout;
    // Most versions refuse variables here, so they are offered only after a failure. The last try rides out a blip.
    const variables = this.variableFlags();
    for (const flags of variables.length > 0 ? [variables, []] : [[]]) {
      const { code, stdout } = await run(flags);
      if (code === 0) return stdout;
    }
    signal.throwIfAborted();
    if (first.diskFull) throw noSpace();
    const { summary, detail } = exitDiagnostic(first);
    throw new UserError(summary, detail);
  }

  #run(
    args: string[],
    {
      attach = this.attach,
      onOutput,
      signal = this.signal,
    }: Pick<Command, 'attach' | 'onOutput'> & { signal?: AbortSignal },
    onLine?: (line: string) => void,
  ): Promise<Exit> {
    const { binary, cwd, chdir, env } = this.launch;
    const command = {
      binary,
      cwd,
      args: chdir === undefined ? args : [`-chdir=${chdir}`, ...args],
      env: { ...env, ...this.extraEnv, ...this.workspaceEnv() },
      attach,
      onOutput,
    };
    return runProcess(command, this.scratch, signal, onLine);
  }
}
