import { combine, NO_COUNTS, sum } from './counts.js';
import type { Counts, StageResult } from './types.js';

type Figures = Omit<StageResult, 'name' | 'result' | 'counts'> & { started: boolean };

/** The figures of the stage summary. Stages that share a pass each count all of its time. */
export class Tally {
  readonly #stages = new Map<string, Figures>();
  readonly #applied = new Map<string, { stage: string; counts: Counts }>();

  of(stage: string): Figures {
    const figures = this.#stages.get(stage) ?? {
      passes: 0,
      attempts: 0,
      workingMs: 0,
      waitingMs: 0,
      started: false,
    };
    this.#stages.set(stage, figures);
    return figures;
  }

  names(): string[] {
    return [...this.#stages.keys()];
  }

  /** Counts no more than was planned: a retry's extra steps are attempts, not changes. */
  count(address: string, stage: string, steps: Counts, planned: Counts): void {
    const earlier = this.#applied.get(address) ?? { stage, counts: NO_COUNTS };
    const capped = combine(sum([earlier.counts, steps]), planned, Math.min);
    this.#applied.set(address, { stage: earlier.stage, counts: combine(earlier.counts, capped, Math.max) });
  }

  counts(stage?: string): Counts {
    const applied = [...this.#applied.values()].filter((it) => stage === undefined || it.stage === stage);
    return sum(applied.map(({ counts }) => counts));
  }
}
