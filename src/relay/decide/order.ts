// How far a destroy has come with its stages.
import type { DeleteOrder } from '../../plan/stages/reverse.js';
import type { Message } from '../../terraform/stream.js';

interface Rule {
  stage: string;
  /** The addresses that are not done, each with the number of objects to delete there. */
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
  /** Counts the times that a rule was met or has failed. In between, a delete that has a blocker keeps having one. */
  changes = 0;
  readonly #rules: Rule[];
  /** How many deletes each witness has seen to succeed at an address. */
  readonly #deleted = { terraform: new Map<string, number>(), provider: new Map<string, number>() };

  constructor(orders: DeleteOrder[]) {
    this.#rules = orders.map(({ stage, first, then }) => {
      const left = new Map<string, number>();
      for (const address of first) left.set(address, (left.get(address) ?? 0) + 1);
      return { stage, left, then: new Set(then) };
    });
  }

  see({ type, hook }: Message): void {
    if (hook?.action !== 'delete' || (type !== 'apply_complete' && type !== 'apply_errored')) return;
    this.ended('terraform', hook.resource?.addr ?? '', type === 'apply_complete');
  }

  /** Neither witness sees all: Terraform can miss the end of a deposed object, and some providers are not relayed. */
  ended(witness: 'terraform' | 'provider', address: string, ok: boolean): void {
    const deleted = (this.#deleted[witness].get(address) ?? 0) + Number(ok);
    this.#deleted[witness].set(address, deleted);
    for (const rule of this.#rules) {
      const objects = rule.left.get(address);
      if (objects === undefined) continue;
      if (!ok) rule.failed ??= address;
      if (deleted >= objects) rule.left.delete(address);
      if (rule.left.size === 0 || (!ok && rule.failed === address)) this.changes++;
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
