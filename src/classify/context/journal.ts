// An index of a run's writes, so that judging an error costs the same among ten writes as among ten thousand.
import { stepsOf, withoutKeys, type Address } from '../../terraform/address.js';
import type { Change } from '../../terraform/plan.js';
import type { Written } from '../types.js';
import { writeKeys } from './keys.js';
import { factsOf } from './resource.js';

/** One create, update or delete that Terraform has started: an entry of the run's journal. */
export interface JournalEntry {
  change: Change;
  action: 'create' | 'update' | 'delete';
  /** The object's id, once the step has succeeded. */
  id?: string;
  startedAt: number;
  /** Absent while the step is in flight. */
  endedAt?: number;
  ok?: boolean;
}

/** Thousands of writes can share a key, such as the instances of one block. Any of them explains an error as well as another. */
const LATEST = 20;

/** The key of a block's instances inside one instance of a module, such as `module.region["east"]`. */
export const blockKey = (block: string, modules: readonly string[]): string =>
  `block ${block} ${modules.join('.')}`;

export const modulesOf = (address: Address): string[] => stepsOf(address).slice(0, -1);

/** The module instances around `address` that are also around `block`, outermost first. */
export function sharedModules(address: Address, block: Address): string[] {
  const [own, others] = [modulesOf(address), modulesOf(block)];
  const fork = own.findIndex((step, i) => withoutKeys(step) !== withoutKeys(others[i] ?? ''));
  return fork < 0 ? own : own.slice(0, fork);
}

export class Journal {
  static readonly #known = new WeakMap<readonly JournalEntry[], Journal>();

  readonly #latest = new Map<string, JournalEntry[]>();
  readonly #byAddress = new Map<string, JournalEntry[]>();
  readonly #written = new Map<JournalEntry, Written>();
  readonly #inFlight = new Set<JournalEntry>();
  #count = 0;

  /** `steps` may have grown since the last call, and those in flight may have ended. Only these are indexed again. */
  static of(steps: readonly JournalEntry[]): Journal {
    const journal = Journal.#known.get(steps) ?? new Journal();
    Journal.#known.set(steps, journal);
    // A create gets its id when it ends.
    for (const step of journal.#inFlight) if (step.endedAt !== undefined) journal.#index(step);
    for (const step of steps.slice(journal.#count)) {
      const { text } = step.change.address;
      journal.#byAddress.set(text, [...journal.at(text), step]);
      journal.#index(step);
    }
    journal.#count = steps.length;
    return journal;
  }

  /** Oldest first. */
  at(address: string): readonly JournalEntry[] {
    return this.#byAddress.get(address) ?? [];
  }

  /** The latest steps under the key, each with what it wrote. */
  find(key: string): [JournalEntry, Written][] {
    return (this.#latest.get(key) ?? []).map((step) => [step, this.#written.get(step) as Written]);
  }

  #index(step: JournalEntry): void {
    if (step.endedAt === undefined) this.#inFlight.add(step);
    else this.#inFlight.delete(step);
    if (step.ok === false) return;
    const { change, action, id } = step;
    const written = { ...factsOf(change.address.text, change, action, id), action };
    this.#written.set(step, written);
    const modules = modulesOf(change.address);
    const blockKeys = [[], ...modules.map((_, i) => modules.slice(0, i + 1))].map((outer) =>
      blockKey(change.address.block, outer),
    );
    for (const key of [...writeKeys(written), ...blockKeys]) {
      const others = (this.#latest.get(key) ?? []).filter((it) => it !== step && it.ok !== false);
      this.#latest.set(key, [...others.slice(1 - LATEST), step]);
    }
  }
}
