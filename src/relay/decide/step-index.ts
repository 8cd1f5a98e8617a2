// Finds the steps that a call may be for without comparing it with each: thousands can be open behind one lane.
import type { Expected } from '../types.js';

/** The values that a call must have, if it is this step of a change. A create has no old ones, and a delete no new. */
export function requiredOf(action: string, { before = [], after = [] }: Partial<Expected> = {}): string[] {
  return [
    ...(action === 'create' ? [] : before.map((leaf) => `before${leaf}`)),
    ...(action === 'delete' ? [] : after.map((leaf) => `after${leaf}`)),
  ];
}

/**
 * Indexes each step by its id, and by the planned value that the fewest other changes have, which is usually its name.
 */
export class StepIndex<Step extends { kind: string; id?: string; required: string[] }> {
  readonly #changesWith = new Map<string, number>();
  readonly #steps = new Map<string, Set<Step>>();

  constructor(expected: Iterable<Expected>) {
    for (const change of expected) {
      for (const value of requiredOf('update', change))
        this.#changesWith.set(value, (this.#changesWith.get(value) ?? 0) + 1);
    }
  }

  add(step: Step): void {
    for (const key of this.#keysOf(step)) this.#steps.set(key, (this.#steps.get(key) ?? new Set()).add(step));
  }

  delete(step: Step): void {
    for (const key of this.#keysOf(step)) {
      const steps = this.#steps.get(key);
      if (steps?.delete(step) && steps.size === 0) this.#steps.delete(key);
    }
  }

  all(kind: string): ReadonlySet<Step> {
    return this.#steps.get(kind) ?? new Set();
  }

  withId(kind: string, id: string): Step[] {
    return [...this.all(`${kind} id ${id}`)];
  }

  /** The steps whose required values are all among `values`. */
  fitting(kind: string, values: ReadonlySet<string>): Step[] {
    return ['', ...values]
      .flatMap((value) => [...this.all(`${kind} with ${value}`)])
      .filter(({ required }) => required.every((it) => values.has(it)));
  }

  #keysOf({ kind, id, required }: Step): string[] {
    const count = (value: string) => this.#changesWith.get(value) ?? Infinity;
    const rarest = required.reduce((a, b) => (count(b) < count(a) ? b : a), '');
    return [kind, `${kind} with ${rarest}`, ...(id === undefined ? [] : [`${kind} id ${id}`])];
  }
}
