/**
 * Items that wait, in one queue for each thing that is waited for. While the first of a queue still has to wait,
 * so do the others, and they need not be looked at. That keeps the cost of a long lane linear.
 */
export class Queues<Item extends { number: number }, Key> {
  // `Array.shift` copies a long array, so each queue remembers where it starts.
  readonly #queues = new Map<Key, { items: Item[]; start: number }>();

  push(key: Key, item: Item): void {
    const queue = this.#queues.get(key);
    if (queue) queue.items.push(item);
    else this.#queues.set(key, { items: [item], start: 0 });
  }

  first(key: Key): Item | undefined {
    const queue = this.#queues.get(key);
    return queue?.items[queue.start];
  }

  last(key: Key): Item | undefined {
    return this.#queues.get(key)?.items.at(-1);
  }

  removeFirst(key: Key): void {
    const queue = this.#queues.get(key);
    if (queue && ++queue.start === queue.items.length) this.#queues.delete(key);
  }

  /** The queue whose first item has the lowest `number` goes first. */
  keys(): Key[] {
    const numberOf = (key: Key) => this.first(key)?.number ?? 0;
    return [...this.#queues.keys()].sort((a, b) => numberOf(a) - numberOf(b));
  }
}
