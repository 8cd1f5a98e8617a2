// The calls that providers are working on, indexed by lane and by parent.
import { groupsOf, type Limit, type LaneWrite } from '../../lanes/rules.js';

interface Flight<Call> {
  groups: string[];
  /** Every call that was in flight at some time during this one. */
  beside: Set<Call>;
}

export class InFlight<Call extends LaneWrite> {
  readonly #flights = new Map<Call, Flight<Call>>();
  readonly #groups = new Map<string, Set<Call>>();

  get size(): number {
    return this.#flights.size;
  }

  add(call: Call): void {
    const groups = groupsOf(call);
    for (const { beside } of this.#flights.values()) beside.add(call);
    this.#flights.set(call, { groups, beside: new Set(this.#flights.keys()) });
    for (const group of groups) this.#groups.set(group, (this.#groups.get(group) ?? new Set()).add(call));
  }

  /** Gives the calls that ran beside it. */
  remove(call: Call): Iterable<Call> {
    const { groups = [], beside = [] } = this.#flights.get(call) ?? {};
    this.#flights.delete(call);
    for (const group of groups) {
      const calls = this.#groups.get(group);
      calls?.delete(call);
      if (calls?.size === 0) this.#groups.delete(group);
    }
    return beside;
  }

  /** The calls that count against a limit. */
  under({ groups }: Limit): Call[] {
    return groups.flatMap((group) => [...(this.#groups.get(group) ?? [])]);
  }
}
