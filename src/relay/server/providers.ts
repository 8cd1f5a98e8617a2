// All the providers of a run, each started with the environment of the Terraform that it serves.
import { isDeepStrictEqual } from 'node:util';
import { credentialsIn } from '../../secrets/environment.js';
import { Workdir } from '../../terraform/workdir.js';
import { withoutOuterRelay } from '../outer-run.js';
import { findProviders } from '../packages/find.js';
import { verified, type Executable } from '../packages/verify.js';
import type { ProviderSource, Reattach } from '../types.js';
import type { Engine } from './engine.js';
import { Provider } from './provider.js';
import { areAlike, surroundingsOf, type Surroundings } from './surroundings.js';

export class Providers {
  /** The providers with the environment of the latest Terraform command, which the next most likely shares. */
  latest: Provider[] = [];
  #surroundings?: Surroundings;
  /** The configuration's folder. */
  #cwd = '';
  #sources: ProviderSource[] = [];
  #programs: { source: string; program: Executable | Reattach }[] = [];
  readonly #all: Provider[] = [];
  #unverified?: string;

  constructor(
    private readonly engine: Engine,
    private readonly folder: string,
    private readonly closing: Promise<void>,
  ) {}

  /** If one package fails its checksum, the relay starts none. Terraform then refuses the run in its own words. */
  verify(sources: ProviderSource[]): void {
    this.#sources = sources;
    try {
      this.#programs = sources.map((it) => ({
        source: it.source,
        program: 'running' in it ? it.running : verified(it.source, it.folder, it.hashes),
      }));
    } catch (error) {
      this.#unverified = (error as Error).message;
    }
  }

  /** Starts each provider once. One that does not start is left to Terraform. */
  async open(given: Surroundings): Promise<void> {
    const { engine, folder, closing } = this;
    if (this.#unverified) engine.tell({ type: 'fallback', fallback: { reason: this.#unverified } });
    [this.#cwd, this.#surroundings] = [given.cwd, given];
    const all = this.#programs.map(
      (it) => new Provider(it.source, it.program, { ...given, folder, closing }),
    );
    this.#all.push(...all);
    const open = (provider: Provider) =>
      provider.open().then(
        () => [provider],
        ({ message: reason }: Error) => {
          engine.tell({ type: 'fallback', fallback: { source: provider.source, reason } });
          return [];
        },
      );
    this.latest = (await Promise.all(all.map(open))).flat();
  }

  /** The providers for a Terraform that azstage has started itself, with no wrapper script in between. */
  direct(env: NodeJS.ProcessEnv): Provider[] {
    return this.#in({ cwd: this.#cwd, env });
  }

  /** For the Terraform with this process id, which a wrapper has started. Throws if the relay cannot serve it. */
  behindWrapper(pid: number): Provider[] {
    const seen = surroundingsOf(pid);
    if (!seen) throw new Error('runs Terraform as another user or in a sandbox');
    if (seen.cwd !== this.#cwd) throw new Error(`runs Terraform in another folder, ${seen.cwd}`);
    const env = withoutOuterRelay({ ...seen.env, AZSTAGE_RELAY_FOLDER: this.folder });
    this.engine.tell({ type: 'credentials', values: credentialsIn(env) });
    const { providers } = findProviders(new Workdir({ binary: '', cwd: seen.cwd, env }), env);
    if (!isDeepStrictEqual(providers, this.#sources))
      throw new Error('chooses other providers, such as by TF_DATA_DIR or TF_CLI_CONFIG_FILE');
    return this.#in({ ...seen, env });
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#all.map((provider) => provider.close()));
  }

  /** If the environment differs from the last command's, the providers are started afresh with this one. */
  #in(surroundings: Surroundings): Provider[] {
    if (this.#surroundings && areAlike(this.#surroundings, surroundings)) return this.latest;
    for (const provider of this.latest) void provider.dropSpare();
    this.#surroundings = surroundings;
    this.latest = this.latest.map((provider) => provider.in({ umask: undefined, ...surroundings }));
    this.#all.push(...this.latest);
    return this.latest;
  }
}
