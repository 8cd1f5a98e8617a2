import { blockOf, resourceOf } from '../../terraform/address.js';
import { TARGET_BYTES, targetBytes } from '../../terraform/argv.js';
import { UserError } from '../../terraform/diagnostic.js';
import type { Change } from '../../terraform/plan.js';
import type { DestroyGroups } from './destroy-groups.js';
import { groupBy } from '../../collections.js';
import type { Work } from '../work.js';

/** Turns changes into `-target` addresses. */
export class Targets {
  readonly #pending;

  constructor(
    private readonly work: Work,
    private readonly destroyGroups: DestroyGroups,
  ) {
    this.#pending = groupBy(work.changes, ({ address }) => resourceOf(address));
  }

  /** Whole resources where possible: Terraform's cost grows with the square of the number of targets. */
  of(changes: Change[]): string[] {
    const { piecemeal } = this.work;
    return [...groupBy(changes, ({ address }) => resourceOf(address))].flatMap(([resource, some]) => {
      const whole =
        some.length > 1 &&
        some.length === this.#pending.get(resource)?.length &&
        piecemeal !== true &&
        !some.some((change) => piecemeal.has(blockOf(change)));
      return whole ? [resource] : some.map(({ address }) => address.text);
    });
  }

  /** Splits changes, dependencies first, until each part's targets fit on a command line. */
  fit(changes: Change[]): Change[][] {
    if (this.#bytes(changes) <= TARGET_BYTES) return [changes];
    const byBlock = groupBy(changes, blockOf);
    const parts: Change[][][] = [];
    let room = 0;
    for (const nodes of this.destroyGroups.inOrder(byBlock.keys())) {
      const own = nodes.flatMap((node) => byBlock.get(node) ?? []);
      const together = nodes.length > 1 || this.#bytes(own) <= TARGET_BYTES;
      for (const batch of together ? [own] : own.map((change) => [change])) {
        const bytes = this.#bytes(batch);
        if (bytes > TARGET_BYTES) throw tooMany(batch);
        if (bytes > room) {
          parts.push([]);
          room = TARGET_BYTES;
        }
        parts.at(-1)?.push(batch);
        room -= bytes;
      }
    }
    return parts.map((part) => part.flat());
  }

  #bytes(changes: Change[]): number {
    return this.of(changes).reduce((sum, target) => sum + targetBytes(target), 0);
  }
}

function tooMany(changes: Change[]): UserError {
  return new UserError(
    'Too many changes for one targeted pass',
    `${changes.length} changes around ${changes[0]?.address.text} must share a pass to keep Terraform's order of ` +
      'destruction, and their addresses do not fit on a command line. Apply them first with -target on their module.',
  );
}
