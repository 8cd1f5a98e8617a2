// A destroy takes the stages in reverse. This keeps track of which deletes have ended, and so of which may start.
import type { DeleteOrder } from '../../plan/stages/reverse.js';
import type { Message } from '../../terraform/stream.js';

/** The deletes of `stage` have to end before any delete in `then` starts. */
interface StageDeletes {
  stage: string;
  /** The stage's addresses that are not deleted yet, each with its number of objects, deposed ones included. */
  left: Map<string, number>;
  then: Set<string>;
  /** The first of the stage's addresses whose delete failed. */
  failed?: string;
}

export interface Blocker {
  address: string;
  stage: string;
  failed: boolean;
}

export class Order {
  /** Goes up when a stage's deletes have all ended, or one has failed. Only then can a waiting delete stop waiting. */
  changes = 0;
  readonly #rules: StageDeletes[];
  /** How many deletes have succeeded at each address, by Terraform's output and by the providers' answers. */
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

  /**
   * Both sources are needed. Terraform may print nothing when the delete of a deposed object ends, and the relay sees
   * no answers for `terraform_data` or for a provider that Terraform starts itself.
   */
  ended(source: 'terraform' | 'provider', address: string, ok: boolean): void {
    const deleted = (this.#deleted[source].get(address) ?? 0) + Number(ok);
    this.#deleted[source].set(address, deleted);
    for (const rule of this.#rules) {
      const objects = rule.left.get(address);
      if (objects === undefined) continue;
      if (!ok) rule.failed ??= address;
      if (deleted >= objects) rule.left.delete(address);
      if (rule.left.size === 0 || (!ok && rule.failed === address)) this.changes++;
    }
  }

  /** A delete that has to end before the one at these addresses may start. A failed one is preferred, as it ends the wait. */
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
