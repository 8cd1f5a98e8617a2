// Which call may go to its provider now. It does no I/O and reads no clock.
import type { ErrorClass } from '../../manifest/types.js';
import type { CallAction, Job, Notice, Wait } from '../types.js';
import type { LaneRules, Write } from '../../lanes/rules.js';
import type { Order } from './order.js';
import type { Throttle } from './throttle.js';

export interface Call extends Write {
  addresses: string[];
  action: CallAction;
  throttle: Throttle;
}

/** `unsent` says why a write is answered with an error instead. */
export type Turn = 'go' | { unsent: string };

const INTERRUPTED = { unsent: 'The run was interrupted while it waited for its turn.' };
const NO_ROOM = { unsent: 'It waits for a delete that Terraform has not started. The next pass has it.' };

export class Traffic {
  readonly #waiting = new Map<Call, { take(turn: Turn): void; told?: Wait['kind'] }>();
  readonly #flying = new Map<Call, { round: number; beside: Set<Call> }>();
  #stopped = false;
  /** Running provisioners, which Terraform's limit counts too. */
  provisioning = 0;

  constructor(
    private readonly job: Pick<Job, 'limit' | 'slots' | 'mayPlanAgain'>,
    private readonly lanes: LaneRules,
    private readonly order: Order,
    private readonly tell: (notice: Notice) => void,
  ) {}

  get waiting(): number {
    return this.#waiting.size;
  }

  enter(call: Call, take: (turn: Turn) => void): void {
    this.#waiting.set(call, { take });
    this.#consider(call);
    // With every slot of Terraform's held for order, the deletes that they wait for could never start.
    if (this.#waiting.size >= this.job.slots && this.#allWaitForOrder()) this.#giveWay(call);
  }

  leave(call: Call, failure?: { class?: ErrorClass; text: string }): void {
    const { round = 0, beside = [] } = this.#flying.get(call) ?? {};
    this.#flying.delete(call);
    call.throttle.inFlight--;
    if (!failure) call.throttle.raise();
    if (failure?.class === 'throttling') call.throttle.lower(round);
    const collided = failure?.class === 'contention' && call.action !== 'read';
    const entry = collided ? this.lanes.collide(call, [...beside], failure.text) : undefined;
    if (entry !== undefined) this.tell({ type: 'learned', entry });
    this.advance();
  }

  /** Lets go, oldest first, whatever no longer has to wait. */
  advance(): void {
    for (const call of this.#waiting.keys()) {
      if (this.#isFull() && !this.#stopped) return;
      this.#consider(call);
    }
  }

  /** For when Terraform has gone quiet while `working` at so many addresses: what the held deletes wait for is not going to start. */
  breakStall(working: number): void {
    if (this.#waiting.size < working || !this.#allWaitForOrder()) return;
    const calls = [...this.#waiting.keys()];
    for (const call of this.job.mayPlanAgain ? calls : calls.slice(0, 1)) this.#giveWay(call);
  }

  /** No write starts from now on. */
  stop(): void {
    this.#stopped = true;
    this.advance();
  }

  #consider(call: Call): void {
    if (this.#stopped) return this.#end(call, call.action === 'read' ? 'go' : INTERRUPTED);
    const blocker = this.#blocker(call);
    if (blocker?.failed)
      return this.#end(call, { unsent: `${blocker.address} has to be deleted first, and was not.` });
    if (blocker)
      return this.#hold(
        call,
        'order',
        () => `${blocker.address} (stage ${blocker.stage} is destroyed first)`,
      );
    const rival = [...this.#flying.keys()].find((other) => this.lanes.between(call, other));
    if (rival) return this.#hold(call, 'lane', () => this.#ahead(call, rival));
    if (call.throttle.isFull())
      return this.#hold(call, 'throttling', () => 'other calls to end, as its provider was throttled');
    if (!this.#isFull()) this.#end(call, 'go');
  }

  /** The write just ahead of it in its lane, which is what it waits for until its turn comes. */
  #ahead(call: Call, rival: Call): string {
    const queue = [...this.#waiting.keys()];
    const isAhead = (other: Call) =>
      this.#waiting.get(other)?.told === 'lane' && this.lanes.between(call, other);
    const ahead = queue.slice(0, queue.indexOf(call)).findLast(isAhead) ?? rival;
    return `${ahead.addresses[0] ?? ahead.type} (lane ${this.lanes.between(call, ahead)})`;
  }

  #hold(call: Call, kind: Wait['kind'], waitsFor: () => string): void {
    const [waiting, [address]] = [this.#waiting.get(call), call.addresses];
    if (!waiting || waiting.told === kind || address === undefined || call.action === 'read') return;
    this.tell({ type: 'held', address, kind, waitsFor: waitsFor() });
    waiting.told = kind;
  }

  #end(call: Call, turn: Turn): void {
    const waiting = this.#waiting.get(call);
    this.#waiting.delete(call);
    if (turn === 'go') {
      if (waiting?.told) this.tell({ type: 'released', address: call.addresses[0] ?? '' });
      for (const { beside } of this.#flying.values()) beside.add(call);
      this.#flying.set(call, { round: call.throttle.round, beside: new Set(this.#flying.keys()) });
      call.throttle.inFlight++;
    }
    waiting?.take(turn);
  }

  /** Another pass can still keep the order. Without one, the order gives way. */
  #giveWay(call: Call): void {
    this.#end(call, this.job.mayPlanAgain ? NO_ROOM : 'go');
  }

  #blocker(call: Call) {
    return call.action === 'delete' ? this.order.blocker(call.addresses) : undefined;
  }

  #allWaitForOrder(): boolean {
    return this.#flying.size === 0 && [...this.#waiting.keys()].every((call) => this.#blocker(call));
  }

  /** The limit matters only where Terraform's own was raised. */
  #isFull(): boolean {
    return this.job.slots > this.job.limit && this.#flying.size + this.provisioning >= this.job.limit;
  }
}
