// The state lock is free between two passes, so another run can write the state. azstage notices that by the state's
// serial.
import { PlanFile } from '../../terraform/plan-file.js';
import { parseState, type State } from '../../terraform/state.js';
import { readIfThere } from '../../terraform/workdir.js';
import { flagValue, type Request } from '../request.js';
import type { Project } from './open.js';

/** With a `signal` of its own, this also works after the run was interrupted. */
export async function currentState(
  { workdir, terraform }: Project,
  request: Request,
  signal?: AbortSignal,
): Promise<State> {
  // `state pull` does not take the flag.
  const file = flagValue(request, 'state');
  return parseState(file ? (readIfThere(workdir.path(file)) ?? '') : await terraform.pullState(signal));
}

const serialIn = (planFile: string) => {
  const state = PlanFile.open(planFile)?.state();
  return state && (state.serial ?? 0);
};

export class StateWatch {
  #own?: Promise<number | undefined>;
  #hasChanged = false;

  constructor(private readonly read: () => Promise<State>) {}

  /** Starts to read the serial that an apply has left. Without it, each plan is still compared with the approval. */
  remember(): void {
    this.#own = this.read().then(
      ({ serial = 0 }) => serial,
      () => undefined,
    );
  }

  async settle(): Promise<void> {
    await this.#own;
  }

  /** Checks whether a plan was made from this run's own state. Before any apply, that is the state of `earlierPlan`. */
  async compareWith(planFile: string, earlierPlan: string): Promise<void> {
    const own = this.#own ? await this.#own : serialIn(earlierPlan);
    if (own === undefined || serialIn(planFile) === own) return;
    this.#hasChanged = ((await this.read()).serial ?? 0) !== own;
  }

  /** Whether another run has written the state since this was last called. */
  takeChanged(): boolean {
    const hasChanged = this.#hasChanged;
    this.#hasChanged = false;
    return hasChanged;
  }
}
