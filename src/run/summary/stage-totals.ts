import type { StageResult } from './types.js';

type Figures = Omit<StageResult, 'name' | 'result' | 'counts'> & { started: boolean };

const NOT_STARTED: Figures = { passes: 0, attempts: 0, workingMs: 0, waitingMs: 0, started: false };

/** The figures of the stage summary. Stages that share a pass each count all of its time. */
export class StageTotals {
  readonly #stages = new Map<string, Figures>();

  of(stage: string): Figures {
    const figures = this.#stages.get(stage) ?? { ...NOT_STARTED };
    this.#stages.set(stage, figures);
    return figures;
  }

  names(): string[] {
    return [...this.#stages.keys()];
  }
}
