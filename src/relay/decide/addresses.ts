// A call to a provider has a type and values, but no address. Terraform prints the address just before it calls.
import type { Message } from '../../terraform/stream.js';
import { entriesOf, memberOf, textOf } from '../../terraform/values.js';
import type { CallAction, Expected } from '../types.js';
import { requiredOf, StepIndex } from './step-index.js';

const LONGEST_LEAF = 400;

/** Each known value with its path, such as `.tags.team=web`. List indexes are left out, because a set has no order. */
export function leavesOf(value: unknown, path = ''): string[] {
  const text = textOf(value);
  if (text !== undefined) return text === '' ? [] : [`${path}=${text.slice(-LONGEST_LEAF)}`];
  // Only the first values are kept, so top-level ones such as the name and the id go first.
  const members = entriesOf(value).sort(
    ([, a], [, b]) => Number(typeof a === 'object') - Number(typeof b === 'object'),
  );
  return members.flatMap(([key, member]) => leavesOf(member, Array.isArray(value) ? path : `${path}.${key}`));
}

/** A create, update, delete, read or refresh for which Terraform has printed `apply_start` or `refresh_start`. */
interface StartedStep {
  address: string;
  /** Its action and resource type, such as `create azurerm_subnet`. */
  kind: string;
  id?: string;
  /** Counts up in the order in which Terraform started them. */
  number: number;
  /** The values that the plan knows, which the call to the provider must have too. */
  required: string[];
  /** Set once a call was matched to it: `surely` if no other step fitted that call. */
  claimed?: 'surely' | 'perhaps';
}

/**
 * The steps that Terraform has started and not ended. azstage has the same facts in `ApplyLog`, but the relay is
 * another process, and has to keep lanes even after azstage was killed.
 */
export class StartedSteps {
  /** By kind and address. */
  readonly #open = new Map<string, StartedStep[]>();
  /** The steps that a call may still be for: those that are not `surely` claimed. */
  readonly #unsure: StepIndex<StartedStep>;
  #started = 0;
  /** For each kind of step, how many Terraform has started whose call has not reached the relay yet. */
  readonly #uncalled = new Map<string, number>();
  readonly #provisioning = new Set<string>();
  /**
   * Addresses, not steps: when an object and its deposed copy change at the same time, Terraform prints only one
   * `apply_complete` for their address.
   */
  readonly #working = new Set<string>();

  constructor(private readonly expected: ReadonlyMap<string, Expected>) {
    this.#unsure = new StepIndex(expected.values());
  }

  /** The number of addresses with a step that has surely not ended. */
  get working(): number {
    return this.#working.size;
  }

  get provisioning(): number {
    return this.#provisioning.size;
  }

  see({ type, hook }: Message): void {
    const address = hook?.resource?.addr;
    const action = type.startsWith('refresh_') ? 'refresh' : hook?.action;
    if (address === undefined) return;
    if (type === 'provision_start') this.#provisioning.add(address);
    else if (type === 'provision_complete' || type === 'provision_errored')
      this.#provisioning.delete(address);
    if (typeof action !== 'string') return;
    const kind = `${action} ${hook?.resource?.resource_type}`;
    const key = `${kind} ${address}`;
    const steps = this.#open.get(key) ?? [];
    if (type === 'apply_start' || type === 'refresh_start') {
      const required = requiredOf(action, this.expected.get(address));
      const step = { address, kind, id: hook?.id_value, number: this.#started++, required };
      this.#open.set(key, [...steps, step]);
      this.#unsure.add(step);
      this.#working.add(address);
      this.#uncalled.set(kind, (this.#uncalled.get(kind) ?? 0) + 1);
    } else if (/^(apply|refresh)_(complete|errored)$/.test(type)) {
      const step = steps.find(({ claimed }) => claimed) ?? steps[0];
      if (step) this.#unsure.delete(step);
      if (step && steps.length > 1) steps.splice(steps.indexOf(step), 1);
      else this.#open.delete(key);
      this.#working.delete(address);
    }
  }

  /** The provider has answered a delete. Terraform prints no `apply_errored` if that of a deposed object failed. */
  answered(address: string): void {
    this.#working.delete(address);
  }

  /** The addresses that a write may be for, the best guess first. None if this Terraform has started no such write. */
  claim(action: CallAction, type: string, before: unknown, after: unknown): string[] {
    const kind = `${action} ${type}`;
    const uncalled = this.#uncalled.get(kind) ?? 0;
    if (uncalled === 0) return [];
    const candidates = this.#candidates(action, kind, before, after);
    const best = candidates.find(({ claimed }) => !claimed) ?? candidates[0];
    if (!best) return [];
    best.claimed = candidates.length === 1 ? 'surely' : 'perhaps';
    if (best.claimed === 'surely') this.#unsure.delete(best);
    this.#uncalled.set(kind, uncalled - 1);
    return [...new Set([best, ...candidates].map(({ address }) => address))];
  }

  /** The addresses that a refresh or a data source may be for. Data sources of one type cannot be told apart. */
  reading(action: 'refresh' | 'read', type: string, id?: string): string[] {
    const all = this.#ofKind(`${action} ${type}`);
    const fitting = all.filter((it) => it.id === id);
    const candidates = fitting.length > 0 ? fitting : all;
    const best = candidates.find(({ claimed }) => !claimed) ?? candidates[0];
    if (best) best.claimed = 'perhaps';
    return best ? [...new Set([best, ...candidates].map(({ address }) => address))] : [];
  }

  /** The steps that a write may be for, oldest first: those with its id, else those with its values, else all of its kind. */
  #candidates(action: CallAction, kind: string, before: unknown, after: unknown): StartedStep[] {
    // The id comes first. The plan's values are those of the current object, so they do not fit a deposed one.
    const id = textOf(memberOf(before, 'id'));
    const sameId = id === undefined ? [] : this.#unsure.withId(kind, id);
    const unsure = this.#unsure.all(kind);
    if (sameId.length === 1) return sameId;
    if (unsure.size === 1) return [...unsure];
    const values = new Set(requiredOf(action, { before: leavesOf(before), after: leavesOf(after) }));
    const fits = ({ required }: StartedStep) => required.every((it) => values.has(it));
    const fitting = this.#unsure.fitting(kind, values).sort((a, b) => a.number - b.number);
    if (sameId.length === 0 && fitting.length > 0) return fitting;
    const pool = sameId.length > 0 ? sameId : unsure.size > 0 ? [...unsure] : this.#ofKind(kind);
    return pool.some(fits) ? pool.filter(fits) : pool;
  }

  #ofKind(kind: string): StartedStep[] {
    return [...this.#open.values()].flat().filter((it) => it.kind === kind);
  }
}
