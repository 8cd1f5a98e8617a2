// A Terraform configuration in a temporary folder, with its own Azure, for tests, the demo and the benchmark.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { execa, type Options } from 'execa';
import { Azure, type AzureOptions } from './azure/index.js';
import { keepProvider } from './kept-provider.js';
import { localProviders } from './providers.js';
import { recorder } from './recorder.js';
import { Scriptable, type ScriptableOptions } from './scriptable/index.js';
import { readState } from './state.js';
import { root, toolPath, type Tool } from './toolchain.js';

/** Contents by relative path. `null` deletes, and a script that starts with `#!` is executable. */
export type Files = Record<string, string | Uint8Array | null>;

export interface ProjectOptions {
  files?: Files;
  /** A folder to copy first, relative to the repository. */
  fixture?: string;
  /** A running simulator to share, or the options for a new one. */
  azure?: Azure | AzureOptions;
  /** Gives the project the scriptable provider, as `p.scriptable`. */
  scriptable?: Scriptable | ScriptableOptions;
  tool?: Tool;
  env?: Record<string, string | undefined>;
  /** `false` leaves the folder uninitialised. */
  init?: boolean;
  /** Terraform at the cost that users pay: a true `init`, checksums, plugin TLS and Go's memory settings. */
  fullCost?: boolean;
  /** Each provider starts once, which halves a command's cost. Not for signals, crashes or two runs at once. */
  keepProviders?: boolean;
}

export interface RunOptions extends Pick<Options, 'cwd' | 'env' | 'input' | 'detached' | 'stdio' | 'stdin'> {
  /** Runs bin/azstage.js, whose waits are real. */
  realClock?: boolean;
}

/** Ava's `t`, or anything else that cleans up afterwards. */
export interface Owner {
  teardown(cleanUp: () => void): void;
}

type Arguments = (string | RunOptions)[];

const optionsOf = (args: Arguments) => args.find((arg) => typeof arg !== 'string') ?? {};

const USUAL_PROVIDERS = ['azurerm', 'vault', 'databricks'];

export const realBin = join(root, 'bin', 'azstage.js');
export const virtualClockBin = join(root, 'test', 'support', 'azstage.js');

export class Project {
  readonly dir: string;
  /** The `TMPDIR` of everything that runs here. */
  readonly tmp: string;
  /** The whole environment of everything that runs here. Only PATH is inherited. */
  readonly env: Record<string, string | undefined>;
  /** The Terraform processes that azstage has started here, oldest first. */
  readonly started;
  readonly #providers;
  readonly #named = new Set<string>();
  /** The folders that `init` has linked providers into, each with its code at that time. */
  readonly #linked = new Map<string, string>();

  constructor(
    private readonly owner: Owner,
    private readonly options: ProjectOptions,
    readonly azure: Azure,
    readonly scriptable: Scriptable,
  ) {
    const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'azstage-test-')));
    owner.teardown(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
    this.dir = join(home, 'work');
    this.tmp = join(home, 'tmp');
    for (const folder of [this.dir, this.tmp]) fs.mkdirSync(folder);
    this.#providers = localProviders(home);
    const { env, started } = recorder(join(home, 'recorder'), toolPath(options.tool));
    this.started = started;
    this.env = {
      PATH: process.env.PATH,
      HOME: home,
      TMPDIR: this.tmp,
      TF_CLI_CONFIG_FILE: this.#providers.cliConfiguration,
      CHECKPOINT_DISABLE: '1',
      AZSTAGE_REPORT: join(home, 'report.json'),
      ...(!options.fullCost && { GOGC: 'off', GOMEMLIMIT: '768MiB', TF_DISABLE_PLUGIN_TLS: '1' }),
      ...azure.env(home),
      ...scriptable.env(),
      ...env,
      ...options.env,
    };
  }

  /** Runs any program here. The last argument may be options. A failure is a result, not an exception. */
  run(program: string, ...args: Arguments) {
    const { env, cwd = '.', input, stdio, stdin, detached } = optionsOf(args);
    return execa(
      program,
      args.filter((arg) => typeof arg === 'string'),
      {
        ...(stdio ? { stdio } : { stdin: stdin ?? (input === undefined ? 'ignore' : 'pipe') }),
        cwd: this.path(String(cwd)),
        env: { ...this.env, ...env },
        extendEnv: false,
        reject: false,
        all: true,
        input,
        detached,
      },
    );
  }

  terraform = (...args: Arguments) => this.run(toolPath(this.options.tool), ...args);

  azstage = (...args: Arguments) =>
    this.run(process.execPath, optionsOf(args).realClock ? realBin : virtualClockBin, ...args);

  /** Call again after adding a module or a backend. Starts Terraform only if it has to. */
  async init(folder = '.') {
    const source = this.#code(folder);
    const full = this.options.fullCost || /\b(backend "|cloud \{)|"backend":/.test(source);
    if (full || /\bmodule\b/.test(source)) {
      const { exitCode, all } = await this.terraform(full ? 'init' : 'get', '-no-color', { cwd: folder });
      if (exitCode !== 0) throw new Error(`The project could not be initialised:\n${all}`);
    }
    if (this.options.fullCost) return;
    for (const it of fs.readdirSync(this.dir, { recursive: true, withFileTypes: true }))
      if (it.isFile() && /\.(tf|tofu)/.test(it.name)) this.#notice(this.read(join(it.parentPath, it.name)));
    this.#linked.set(folder, source);
    this.#link(folder);
  }

  /** As after a real `init`, only the providers that the files name are locked: the relay starts each locked one. */
  #link(folder: string) {
    const usual = this.options.scriptable ? ['scriptable'] : [...this.#named];
    const source = String(this.#linked.get(folder));
    this.#providers.linkInto(
      this.path(folder),
      (name) => usual.includes(name) || source.includes(`/${name}"`),
    );
  }

  /** A test may write its configuration after `init`, which then counts for the usual providers. */
  #notice(text: string) {
    const added = USUAL_PROVIDERS.filter((name) => !this.#named.has(name) && text.includes(name));
    for (const name of added) this.#named.add(name);
    if (added.length > 0 && !this.options.scriptable)
      for (const folder of this.#linked.keys()) this.#link(folder);
  }

  async keepProviders() {
    const code = this.#code('.');
    const attachments: Record<string, object> = {};
    for (const { source, folder } of this.#providers.packages) {
      if (!code.includes(source)) continue;
      const { attachment, stop } = await keepProvider(folder, { ...this.env, TMPDIR: this.env.HOME });
      this.owner.teardown(stop);
      attachments[source] = attachment;
    }
    this.env.TF_REATTACH_PROVIDERS = JSON.stringify(attachments);
  }

  #code(folder: string) {
    return fs
      .readdirSync(this.path(folder))
      .filter((name) => /\.tf(\.json)?$/.test(name))
      .map((name) => this.read(join(folder, name)))
      .join('\n');
  }

  path = (name: string) => resolve(this.dir, name);

  exists = (name: string) => fs.existsSync(this.path(name));

  read = (name: string) => fs.readFileSync(this.path(name), 'utf8');

  write(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      const mode = typeof content === 'string' && content.startsWith('#!') ? 0o755 : 0o644;
      if (content === null) fs.rmSync(this.path(name));
      else fs.writeFileSync(this.path(name), content, { mode });
      if (content !== null && /\.(tf|tofu)/.test(name)) this.#notice(String(content));
    }
  }

  /** The local state file. */
  state = () => readState(this.path('terraform.tfstate'));

  /** The JSON report of the last azstage run that was given no `--report`. */
  report = () => JSON.parse(this.read(String(this.env.AZSTAGE_REPORT)));

  /** The same files and state in a new folder. It shares this Azure unless `options` gives another. */
  copy = (options: ProjectOptions = {}) =>
    project(this.owner, { ...this.options, files: {}, fixture: this.dir, azure: this.azure, ...options });
}

async function ownedAzure(owner: Owner, options?: AzureOptions) {
  const azure = await Azure.start(options);
  owner.teardown(() => {
    azure.stop();
    if (azure.escapes.length > 0) throw new Error(`Something tried to reach ${azure.escapes.join(', ')}`);
  });
  return azure;
}

export async function project(owner: Owner, options: ProjectOptions = {}) {
  const azure = options.azure instanceof Azure ? options.azure : await ownedAzure(owner, options.azure);
  const scriptable =
    options.scriptable instanceof Scriptable ? options.scriptable : new Scriptable(options.scriptable);
  if (options.scriptable && scriptable !== options.scriptable) owner.teardown(await scriptable.start());
  const created = new Project(owner, options, azure, scriptable);
  if (options.fixture) {
    const filter = (path: string) => !basename(path).startsWith('.terraform');
    fs.cpSync(resolve(root, options.fixture), created.dir, { recursive: true, filter });
  }
  created.write(options.files ?? {});
  if (options.init !== false) await created.init();
  if (options.keepProviders) await created.keepProviders();
  return created;
}
