// Which writes must not overlap, as far as the run has found out.
import type { Seat } from './seats.js';
import { learnLane, type Writer } from './learn.js';

export interface Write extends Writer {
  seats: Seat[];
  /** How many of its attempts have met another operation. */
  collisions: number;
}

const isShared = (a: Seat, b: Seat) =>
  a.name === b.name && (a.parent === b.parent || a.parent === undefined || b.parent === undefined);

export class LaneRules {
  /** The lanes that are not strict, and have had their first collision. */
  readonly #collided = new Set<string>();
  /** The name of each learned lane, by its parent's key. */
  readonly #learned = new Map<string, string>();
  /** The members of a lane that have collided before. */
  readonly #losers = new WeakSet<Write>();

  /** The lane that keeps two writes apart, if any does. */
  between(a: Write, b: Write): string | undefined {
    const holds = (seat: Seat) => seat.strict || this.#collided.has(`${seat.name} ${seat.parent}`);
    const seat = a.seats.find((it) => b.seats.some((other) => isShared(it, other)) && holds(it));
    if (seat) return seat.name;
    const parent = a.parents.find(
      ({ key }) => this.#learned.has(key) && b.parents.some((it) => it.key === key),
    );
    if (parent) return this.#learned.get(parent.key);
    // Once can be chance. Writes that keep colliding, with no parent to go by, take turns.
    return a.type === b.type &&
      Math.max(a.collisions, b.collisions) > 1 &&
      Math.min(a.collisions, b.collisions) > 0
      ? 'retry'
      : undefined;
  }

  /** Takes note that a write met another operation. Gives the manifest's entry if that taught a new lane. */
  collide(loser: Write, beside: Write[], error: string): string | undefined {
    for (const { name, parent } of loser.seats) this.#collided.add(`${name} ${parent}`);
    if (loser.parents.some(({ key }) => this.#learned.has(key))) return undefined;
    // Its own lane may explain a first collision. From then on that lane holds, so the rival is outside it.
    if (loser.seats.length > 0 && !this.#losers.has(loser)) return void this.#losers.add(loser);
    const lane = learnLane(loser, beside, error);
    if (lane) this.#learned.set(lane.key, lane.name);
    else if (loser.seats.length === 0) loser.collisions++;
    return lane?.entry;
  }
}
