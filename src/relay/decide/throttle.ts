/**
 * How many calls one provider configuration may have in flight. There is no limit until a call is throttled.
 * Then it is half the usual ten, halves again with more throttling, and grows by one for every two successes.
 */
export class Throttle {
  inFlight = 0;
  /** Counts the times that the limit was lowered. A call remembers it when it is sent. */
  round = 0;
  #limit = Infinity;

  constructor(private readonly usual: number) {}

  isFull(): boolean {
    return this.inFlight + 1 > this.#limit;
  }

  /** Calls that were sent together are throttled together, so only the first of a round lowers the limit. */
  lower(sentInRound: number): void {
    if (sentInRound < this.round) return;
    this.round++;
    this.#limit = Math.ceil(Math.min(this.#limit, this.usual) / 2);
  }

  raise(): void {
    this.#limit += 0.5;
  }
}
