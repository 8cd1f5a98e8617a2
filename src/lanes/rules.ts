// How many writes to one parent may run at once, by the lanes that are built in, in the manifest, or learned in this run.
import type { Seat } from './seats.js';
import { learnLane, type Writer } from './learn.js';

export interface LaneWrite extends Writer {
  seats: Seat[];
  /** How often Azure has refused it because of another operation, where azstage found no parent to make a lane of. */
  collisions: number;
}

/** A write has to wait while `width` writes of these groups are in flight. */
export interface Limit {
  groups: string[];
  width: number;
  /** Absent for the limit on the children of any one parent, which is no lane. */
  lane?: string;
}

const wholeLane = ({ name }: Seat) => JSON.stringify(['lane', name]);
const laneOfParent = ({ name, parent }: Pick<Seat, 'name' | 'parent'>) =>
  JSON.stringify(['lane', name, parent]);
const childrenOf = (key: string) => `children of ${key}`;
const collided = (type: string, times: number) => `${type} that collided ${times} times or more`;

/** The groups that a write counts in while it is in flight. */
export function groupsOf({ type, seats, parents, collisions }: LaneWrite): string[] {
  return [
    ...seats.flatMap((seat) => [wholeLane(seat), laneOfParent(seat)]),
    ...parents.map(({ key }) => childrenOf(key)),
    ...[1, 2].filter((times) => collisions >= times).map((times) => collided(type, times)),
  ];
}

export class LaneRules {
  /** The lanes that have had a collision. One that is not strict takes turns from then on. */
  readonly #collided = new Set<string>();
  /** The name of each learned lane, by its parent's key. */
  readonly #learned = new Map<string, string>();
  /** The members of a lane that have collided before. */
  readonly #refusedBefore = new WeakSet<LaneWrite>();

  /** `usual` is how many children of one parent may be written at once where no lane says otherwise. */
  limitsOf({ type, seats, parents, collisions }: LaneWrite, usual: number): Limit[] {
    const limits = seats.map((seat): Limit => {
      const { name, parent, strict, width } = seat;
      // A parent that is not known may be any parent.
      const groups = parent === undefined ? [wholeLane(seat)] : [seat, { name }].map(laneOfParent);
      return strict || this.#collided.has(laneOfParent(seat))
        ? { groups, width, lane: name }
        : { groups, width: usual };
    });
    for (const { key } of parents) {
      const lane = this.#learned.get(key);
      limits.push({ groups: [childrenOf(key)], width: lane === undefined ? usual : 1, lane });
    }
    // One collision can be chance. After its second, a write takes turns with those of its type that have had any.
    if (collisions > 0)
      limits.push({ groups: [collided(type, collisions > 1 ? 1 : 2)], width: 1, lane: 'retry' });
    return limits;
  }

  /**
   * Records that Azure refused a write because of another operation, while the writes `beside` were in flight.
   * If azstage learns a new lane from that, it returns the lane's entry for the manifest.
   */
  collide(refused: LaneWrite, beside: LaneWrite[], error: string): string | undefined {
    for (const seat of refused.seats) this.#collided.add(laneOfParent(seat));
    if (refused.parents.some(({ key }) => this.#learned.has(key))) return undefined;
    // A member's first collision may be with another member. Its lane takes turns from now on, so a second collision
    // must be with a write outside the lane.
    const hasLane = refused.seats.some(({ width }) => width === 1);
    if (hasLane && !this.#refusedBefore.has(refused)) return void this.#refusedBefore.add(refused);
    const lane = learnLane(refused, beside, error);
    if (lane) this.#learned.set(lane.key, lane.name);
    else if (!hasLane) refused.collisions++;
    return lane?.entry;
  }
}
