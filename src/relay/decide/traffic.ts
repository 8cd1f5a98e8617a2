// Which call may go to its provider now. It does no I/O and reads no clock.
// A call is "held" from when it reaches the relay until it is sent, or answered with an error instead.
import type { ErrorClass } from '../../manifest/types.js';
import type { CallAction, Job, Notice, Wait } from '../types.js';
import type { LaneRules, LaneWrite } from '../../lanes/rules.js';
import { InFlight } from './in-flight.js';
import type { Order } from './order.js';
import { Queues } from './queues.js';
import type { Throttle } from './throttle.js';

export interface Call extends LaneWrite {
  addresses: string[];
  action: CallAction;
  throttle: Throttle;
}

/** How a call's wait ends: it goes to its provider, or it is answered with an error, for the reason in `unsent`. */
export type Turn = 'go' | { unsent: string };

interface Held {
  call: Call;
  /** Counts up in the order of arrival. */
  number: number;
  take(turn: Turn): void;
  /** The kind of wait that the user was last told of. */
  told?: Wait['kind'];
}

/** What keeps a call from being sent. */
interface Obstacle {
  queue: string | Throttle;
  /** Whether it concerns only the writes to one parent, and not a whole provider or apply. */
  ofParent?: boolean;
  /** What the user is told. Absent for the limits of 10 and 50, as Terraform does not mention its own limit either. */
  wait?: Wait;
}

const INTERRUPTED = { unsent: 'The run was interrupted while it waited for its turn.' };
const NO_ROOM = { unsent: 'It waits for a delete that Terraform has not started. The next pass has it.' };
const POSTPONED = { unsent: 'A later pass deletes the old object, once nothing uses it.' };
const THROTTLED: Wait = { kind: 'throttling', waitsFor: 'other calls to end, as its provider was throttled' };

export class Traffic {
  /** Running provisioners, which Terraform's limit counts too. */
  provisioning = 0;
  readonly #inFlight = new InFlight<Call>();
  /** For each call in flight, how often its provider's limit had been lowered when it was sent. */
  readonly #rounds = new Map<Call, number>();
  readonly #queues = new Queues<Held, Obstacle['queue']>();
  /** In a destroy, the deletes that wait for those of a later stage. */
  readonly #heldForOrder = new Set<Held>();
  readonly #plainCreates: ReadonlySet<string>;
  #plainInFlight = 0;
  #orderSeen = 0;
  #arrived = 0;
  #held = 0;
  #stopped = false;

  constructor(
    private readonly job: Pick<Job, 'limit' | 'slots' | 'mayPlanAgain' | 'plainCreates' | 'postponed'>,
    private readonly lanes: LaneRules,
    private readonly order: Order,
    private readonly tell: (notice: Notice) => void,
  ) {
    this.#plainCreates = new Set(job.plainCreates?.addresses);
  }

  get held(): number {
    return this.#held;
  }

  enter(call: Call, take: (turn: Turn) => void): void {
    const held = { call, take, number: this.#arrived++ };
    this.#held++;
    this.#admit(held);
    // If deletes that are held for order take all of Terraform's slots, the deletes that they wait for can never start.
    if (this.#held >= this.job.slots && this.#allHeldForOrder()) this.#giveWay(held);
  }

  leave(call: Call, failure?: { class?: ErrorClass; text: string }): void {
    const beside = this.#inFlight.remove(call);
    this.#plainInFlight -= Number(this.#isPlainCreate(call));
    call.throttle.inFlight--;
    if (!failure) call.throttle.raise();
    if (failure?.class === 'throttling') call.throttle.lower(this.#rounds.get(call) ?? 0);
    this.#rounds.delete(call);
    const collided = failure?.class === 'contention' && call.action !== 'read';
    const entry = collided ? this.lanes.collide(call, [...beside], failure.text) : undefined;
    if (entry !== undefined) this.tell({ type: 'learned', entry });
    this.advance();
  }

  /** Sends whatever no longer has to wait. */
  advance(): void {
    for (const queue of this.#queues.keys()) this.#advanceQueue(queue);
    if (this.#orderSeen === this.order.changes && !this.#stopped) return;
    this.#orderSeen = this.order.changes;
    const deletes = [...this.#heldForOrder];
    this.#heldForOrder.clear();
    for (const held of deletes) this.#admit(held);
  }

  /**
   * Called when Terraform has printed nothing for a while, with `working` changes started and not finished. If all of
   * them are deletes that wait for a later stage's deletes, Terraform is not going to start those, so these stop waiting.
   */
  breakStall(working: number): void {
    if (this.#held < working || !this.#allHeldForOrder()) return;
    const deletes = [...this.#heldForOrder];
    for (const held of this.job.mayPlanAgain ? deletes : deletes.slice(0, 1)) this.#giveWay(held);
  }

  /** No write starts from now on. */
  stop(): void {
    this.#stopped = true;
    this.advance();
  }

  #admit(held: Held): void {
    const { action, addresses } = held.call;
    if (action === 'delete' && addresses.some((it) => this.job.postponed?.includes(it)))
      return this.#answer(held, POSTPONED);
    const blocker = action === 'delete' && !this.#stopped ? this.order.blocker(addresses) : undefined;
    if (!blocker) return this.#sendOrQueue(held, this.#obstacle(held.call));
    const { address, stage, failed } = blocker;
    if (failed) return this.#answer(held, { unsent: `${address} has to be deleted first, and was not.` });
    this.#heldForOrder.add(held);
    this.#tellOf(held, { kind: 'order', waitsFor: `${address} (stage ${stage} is destroyed first)` });
  }

  #advanceQueue(queue: Obstacle['queue']): void {
    for (let held; (held = this.#queues.first(queue));) {
      const obstacle = this.#obstacle(held.call);
      // A call that still has to wait moves only to a narrower queue: from the apply's to its provider's to its parent's.
      // If it could move back, all the calls of a lane would change queues each time that any call ended.
      const isNarrower = obstacle?.ofParent || (obstacle?.wait && queue === this.#generalQueue(held.call));
      if (obstacle && (obstacle.queue === queue || !isNarrower)) return;
      this.#queues.removeFirst(queue);
      this.#sendOrQueue(held, obstacle);
    }
  }

  #sendOrQueue(held: Held, obstacle?: Obstacle): void {
    if (!obstacle)
      return this.#answer(held, this.#stopped && held.call.action !== 'read' ? INTERRUPTED : 'go');
    this.#queues.push(obstacle.queue, held);
    if (obstacle.wait) this.#tellOf(held, obstacle.wait);
  }

  #obstacle(call: Call): Obstacle | undefined {
    if (this.#stopped) return undefined;
    for (const limit of this.lanes.limitsOf(call, this.job.limit)) {
      const rivals = this.#inFlight.under(limit);
      if (rivals.length < limit.width) continue;
      const queue = `${limit.width} of ${limit.groups.join()}`;
      // The user is told of the write just ahead in the lane, which stays true until this one's turn comes.
      const ahead = this.#queues.last(queue)?.call ?? rivals[0];
      const waitsFor = `${ahead?.addresses[0] ?? ahead?.type} (lane ${limit.lane})`;
      return { queue, ofParent: true, wait: limit.lane ? { kind: 'lane', waitsFor } : undefined };
    }
    if (call.throttle.isFull()) return { queue: call.throttle, wait: THROTTLED };
    return this.#isFullFor(call) ? { queue: this.#generalQueue(call) } : undefined;
  }

  #generalQueue(call: Call): string {
    return this.#isPlainCreate(call) ? 'plain creates' : 'other calls';
  }

  /** Where Terraform's `-parallelism` was not raised, Terraform keeps the limit itself. */
  #isFullFor(call: Call): boolean {
    const { slots, limit, plainCreates } = this.job;
    const busy = this.#inFlight.size + this.provisioning;
    if (slots <= limit) return false;
    if (busy >= (plainCreates?.limit ?? limit)) return true;
    return !this.#isPlainCreate(call) && busy - this.#plainInFlight >= limit;
  }

  /** A call may be for any of its addresses, so each of them has to be a plain create. */
  #isPlainCreate({ action, addresses }: Call): boolean {
    return action === 'create' && addresses.length > 0 && addresses.every((it) => this.#plainCreates.has(it));
  }

  #tellOf(held: Held, wait: Wait): void {
    const [address] = held.call.addresses;
    if (held.told === wait.kind || address === undefined || held.call.action === 'read') return;
    held.told = wait.kind;
    this.tell({ type: 'held', address, ...wait });
  }

  #answer(held: Held, turn: Turn): void {
    const { call } = held;
    this.#held--;
    if (turn === 'go') {
      if (held.told) this.tell({ type: 'released', address: call.addresses[0] ?? '' });
      this.#inFlight.add(call);
      this.#plainInFlight += Number(this.#isPlainCreate(call));
      this.#rounds.set(call, call.throttle.round);
      call.throttle.inFlight++;
    }
    held.take(turn);
  }

  /** If another pass will follow, declines this delete so that it runs there. Otherwise sends it now, out of stage order. */
  #giveWay(held: Held): void {
    if (this.#heldForOrder.delete(held)) this.#answer(held, this.job.mayPlanAgain ? NO_ROOM : 'go');
  }

  #allHeldForOrder(): boolean {
    return this.#inFlight.size === 0 && this.#heldForOrder.size === this.#held;
  }
}
