// The state lock is free between two passes. A change that comes back after this run applied it may be a perpetual
// diff, or another run may have written over it, and only state can tell which.
import { PlanFile } from '../../terraform/plan-file.js';
import { differingInstances, parseState, type State } from '../../terraform/state.js';
import { readIfThere } from '../../terraform/workdir.js';
import { flagValue, type Request } from '../request.js';
import type { Project } from './open.js';

export async function currentState({ workdir, terraform }: Project, request: Request): Promise<State> {
  // `state pull` does not take the flag.
  const file = flagValue(request, 'state');
  return parseState(file ? (readIfThere(workdir.path(file)) ?? '') : await terraform.pullState());
}

export class StateWatch {
  #own?: Promise<State>;
  #changed: string[] = [];

  constructor(private readonly read: () => Promise<State>) {}

  /** Starts to read state as an apply has left it. If that fails, everything in it will count as changed. */
  remember(): void {
    this.#own = this.read().catch(() => ({}));
  }

  async settle(): Promise<void> {
    await this.#own;
  }

  /** Checks whether the plan was made from the state that was remembered. */
  async compareWith(planFile: string): Promise<void> {
    const own = await this.#own;
    if (!own || (own.serial !== undefined && PlanFile.open(planFile)?.state().serial === own.serial)) return;
    const current = await this.read();
    this.#own = Promise.resolve(current);
    this.#changed = [...this.#changed, ...differingInstances(own, current)];
  }

  /** The addresses that others have changed, each told once. */
  takeChanged(): string[] {
    return this.#changed.splice(0);
  }
}
