// What the relay is told about an apply, and the -parallelism that Terraform gets for it.
import { laneReasons, Lanes, narrowestLane } from '../lanes/lanes.js';
import { deleteOrder } from '../plan/stages/reverse.js';
import type { Work } from '../plan/work.js';
import { destroys, writes, type Change, type Plan } from '../terraform/plan.js';
import { leavesOf } from './decide/addresses.js';
import type { Job } from './types.js';

const TERRAFORM_DEFAULT = 10;
/** Resource Manager refills 10 writes a second, which 50 creates use up only if each takes under 5 s. */
const PLAIN_CREATES = 50;
/**
 * Room for writes that wait for a retry, or in a lane that azstage learns during the apply. It is small, because
 * Terraform prints "Creating..." for each write that has a slot, even while the relay holds it.
 */
const SPARE_SLOTS = 20;
/** How many of a change's values the relay gets, to tell which address a call is for. */
const LEAVES = 64;

export interface Relayed {
  job: Job;
  /** Terraform's `-parallelism`, which is higher than `shown` where the relay needs room to hold calls. */
  parallelism?: number;
  /** The limit that the user is told of. Absent where the default limits hold. */
  shown?: number;
  /** Why lanes have lowered `shown`, if they have. */
  reasons: string[];
}

type PlanContents = Pick<Plan, 'changes' | 'invocations' | 'provisioned'>;

/** `limit` goes to Terraform unchanged, unless a lane that the relay cannot keep is narrower. */
export function jobFor(
  work: Work,
  plan: PlanContents,
  how: { limit?: number } & Pick<Job, 'mayPlanAgain' | 'postponed'>,
): Relayed {
  const lanes = new Lanes(work);
  const conflicts = lanes.unrelayed(plan.changes);
  const shown = narrowestLane(conflicts, how.limit);
  const relayed = plan.changes.filter((it) => writes(it) && work.relayed(it));
  const order = relayed.length > 0 ? deleteOrder(work, plan.changes) : [];
  const { more = 0, plainCreates } = shown === undefined ? moreSlots(work, lanes, plan, order) : {};
  const parallelism = more > 0 ? TERRAFORM_DEFAULT + more : shown;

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
    plainCreates,
    mayPlanAgain: how.mayPlanAgain,
    postponed: how.postponed,
  };
  return { job, parallelism, shown, reasons: laneReasons(conflicts) };
}

/**
 * How far Terraform's `-parallelism` is raised above ten. Each plain create and each call that the relay holds takes
 * one of Terraform's slots, and the relay keeps all other calls at ten.
 */
function moreSlots(
  work: Pick<Work, 'relayed'>,
  lanes: Lanes,
  { changes, invocations, provisioned = [] }: PlanContents,
  order: Job['order'],
): { more?: number; plainCreates?: Job['plainCreates'] } {
  const writing = changes.filter(writes);
  if (writing.length <= TERRAFORM_DEFAULT) return {};
  const relayed = writing.filter(work.relayed);
  const blocks = new Set(provisioned);
  const provisions = (it: Change) => blocks.has(it.address.block) && (it.action !== 'update' || destroys(it));
  const waitingDeletes = new Set(order.flatMap(({ then }) => then));
  const waitsForOrder = (it: Change) => waitingDeletes.has(it.address.text);

  // Only Terraform's own limit keeps provisioners, actions and providers outside the relay at ten.
  // A `terraform_data` without a provisioner does nothing that needs a limit.
  const isBeyondRelay = (it: Change) =>
    provisions(it) || (!work.relayed(it) && it.address.type !== 'terraform_data');
  if (writing.filter(isBeyondRelay).length + invocations.length > TERRAFORM_DEFAULT)
    return { more: relayed.filter(waitsForOrder).length };

  const addresses = relayed.filter((it) => isAzureCreate(it) && !provisions(it)).map((it) => it.address.text);
  const held = relayed.filter((it) => waitsForOrder(it) || lanes.seats(it).length > 0).length;
  const wider = Math.min(addresses.length, PLAIN_CREATES - TERRAFORM_DEFAULT);
  return {
    more: Math.min(relayed.length, wider + held + SPARE_SLOTS),
    plainCreates: wider > 0 ? { addresses, limit: PLAIN_CREATES } : undefined,
  };
}

/** The creates of `azapi_update_resource` and `azapi_resource_action` change something that already exists. */
function isAzureCreate({ action, deposed, address: { type } }: Change): boolean {
  return action === 'create' && deposed.length === 0 && /^(azurerm_|azapi_resource$)/.test(type);
}
