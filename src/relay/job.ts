// What the relay is told about an apply, and the -parallelism that Terraform gets for it.
import { laneReasons, Lanes } from '../lanes/lanes.js';
import { deleteOrder } from '../plan/stages/reverse.js';
import type { Work } from '../plan/work.js';
import { writes, type Change } from '../terraform/plan.js';
import { leavesOf } from './decide/addresses.js';
import type { Job } from './types.js';

const TERRAFORM_DEFAULT = 10;
/** Any write may come to wait for a retry, or in a lane that is learned. Terraform shows each as started, though. */
const SPARE_SLOTS = 20;
const LEAVES = 64;

export interface Relayed {
  job: Job;
  /** For Terraform. */
  parallelism?: number;
  /** The limit to tell the user of, and the lanes that call for it. */
  shown?: number;
  reasons: string[];
}

/** `limit` is the user's or the stage's, and goes to Terraform unchanged. */
export function jobFor(
  work: Work,
  changes: Change[],
  how: { limit?: number; mayPlanAgain: boolean },
): Relayed {
  const lanes = new Lanes(work);
  const reasons = laneReasons(lanes.unrelayed(changes));
  const shown = reasons.length > 0 ? 1 : how.limit;
  const writing = changes.filter(writes);
  const relayed = writing.filter(work.relayed);
  const order = relayed.length > 0 ? deleteOrder(work, changes) : [];

  // A held call takes one of Terraform's slots, so Terraform gets more, and the relay keeps the usual limit.
  const waiting = new Set(order.flatMap(({ then }) => then));
  const held = relayed.filter((it) => waiting.has(it.address.text) || lanes.seats(it).length > 0).length;
  // What the relay does not see, such as the provisioners of terraform_data, would use the spare slots up.
  const spare = writing.length - relayed.length > TERRAFORM_DEFAULT ? 0 : SPARE_SLOTS;
  const more = writing.length > TERRAFORM_DEFAULT ? Math.min(relayed.length, held + spare) : 0;
  const parallelism = shown ?? (more > 0 ? TERRAFORM_DEFAULT + more : undefined);

  const job: Job = {
    changes: relayed.map((change) => ({
      address: change.address.text,
      before: leavesOf(change.before).slice(0, LEAVES),
      after: leavesOf(change.after).slice(0, LEAVES),
      sensitive: change.afterSensitive,
      lanes: lanes.ownLanes(change),
    })),
    order,
    slots: parallelism ?? TERRAFORM_DEFAULT,
    limit: shown ?? TERRAFORM_DEFAULT,
    mayPlanAgain: how.mayPlanAgain,
  };
  return { job, parallelism, shown, reasons };
}
