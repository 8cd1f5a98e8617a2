// One `terraform apply` reads its workspace, backend, configuration, variables and providers once. A run that plans
// several times must not pick up what changes meanwhile, such as by a `git checkout` while it waits at a gate.
import { join, relative } from 'node:path';
import { UserError } from '../../terraform/diagnostic.js';
import { LOCK_FILE } from '../../terraform/lock-file.js';
import { checksumIfThere, configFilesIn, type Workdir } from '../../terraform/workdir.js';
import type { Variables } from './variables.js';

export class Binding {
  readonly workspace: string;
  readonly #inputs: Map<string, string>;
  #hasMoved = false;

  constructor(
    private readonly workdir: Workdir,
    private readonly variables: Variables,
  ) {
    this.workspace = workdir.workspace();
    this.#inputs = this.#read();
  }

  /**
   * What keeps Terraform in the run's workspace. It is empty until someone selects another, because provisioners
   * inherit it, and a Terraform that one of them starts has workspaces of its own.
   */
  readonly env = (): NodeJS.ProcessEnv => {
    this.#hasMoved ||= this.workdir.workspace() !== this.workspace;
    return this.#hasMoved ? { TF_WORKSPACE: this.workspace } : {};
  };

  refuseIfChanged(): void {
    const now = this.#read();
    const names = new Set([...this.#inputs.keys(), ...now.keys()]);
    const changed = [...names].filter((name) => now.get(name) !== this.#inputs.get(name));
    if (changed.length === 0) return;
    throw new UserError(
      'The configuration has changed during the run',
      `These files are not what the run started with: ${changed.join(', ')}. Nothing was applied from them. Run again.`,
    );
  }

  #read(): Map<string, string> {
    const { workdir, variables } = this;
    const files = [
      ...[...workdir.modules().values()].flatMap((dir) =>
        // Either tool's files count: a change to one that is ignored is too rare to tell apart.
        [...configFilesIn(dir, false), ...configFilesIn(dir, true)].map((name) => join(dir, name)),
      ),
      ...[...variables.files(), LOCK_FILE].map((name) => workdir.path(name)),
    ];
    const inputs = new Map(files.map((file) => [relative(workdir.dir, file), checksumIfThere(file)]));
    return inputs.set(
      `${relative(workdir.dir, workdir.backendFile)} (the backend)`,
      JSON.stringify(workdir.backend()),
    );
  }
}
