/** How many calls one provider configuration may have in flight. Throttling halves it, and successes raise it again. */
export class Throttle {
  inFlight = 0;
  /** Counts the times that the limit was lowered. A call remembers it when it is sent. */
  round = 0;
  #limit = Infinity;

  constructor(private readonly usual: number) {}

  isFull(): boolean {
    return this.inFlight + 1 > this.#limit;
  }

  /** The calls of one burst are all refused, and count once. */
  lower(sentInRound: number): void {
    if (sentInRound < this.round) return;
    this.round++;
    this.#limit = Math.ceil(Math.min(this.#limit, this.usual) / 2);
  }

  raise(): void {
    this.#limit = this.#limit + 0.5 >= this.usual ? Infinity : this.#limit + 0.5;
  }
}
