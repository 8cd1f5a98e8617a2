// How far a destroy has come with its stages.
import type { DeleteOrder } from '../../schedule/stages/reverse.js';
import type { Message } from '../../terraform/stream.js';

interface Rule {
  stage: string;
  /** How many deletes are left at each address. */
  left: Map<string, number>;
  then: Set<string>;
  failed?: string;
}

export interface Blocker {
  address: string;
  stage: string;
  failed: boolean;
}

export class Order {
  readonly #rules: Rule[];

  constructor(orders: DeleteOrder[]) {
    this.#rules = orders.map(({ stage, first, then }) => {
      const left = new Map<string, number>();
      for (const address of first) left.set(address, (left.get(address) ?? 0) + 1);
      return { stage, left, then: new Set(then) };
    });
  }

  see({ type, hook }: Message): void {
    const address = hook?.resource?.addr ?? '';
    for (const rule of hook?.action === 'delete' ? this.#rules : []) {
      const count = rule.left.get(address) ?? 0;
      if (count > 0 && type === 'apply_errored') rule.failed ??= address;
      if (type !== 'apply_complete') continue;
      if (count > 1) rule.left.set(address, count - 1);
      else rule.left.delete(address);
    }
  }

  /** A delete that has to end before the one at these addresses may start. One that has failed goes first. */
  blocker(addresses: string[]): Blocker | undefined {
    const rules = this.#rules.filter(
      ({ left, then }) => left.size > 0 && addresses.every((it) => then.has(it)),
    );
    const rule = rules.find(({ failed }) => failed !== undefined) ?? rules[0];
    if (!rule || addresses.length === 0) return undefined;
    const [next = ''] = rule.left.keys();
    return { address: rule.failed ?? next, stage: rule.stage, failed: rule.failed !== undefined };
  }
}
